"""The owner's pages."""

from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from knox.models import AuthToken

from cobaltshop.admin.site import site
from cobaltshop.presenters.report import report
from cobaltshop.presenters.sales_report import sales_report
from cobaltshop.selectors import sign_ins
from notifications.transports import email, sms
from orders.models import Extra, Machine
from workshop.models import Role, TimeOff, User, Workshop

MOST_LOCKS = 20
PERIODS = {"30": 30, "90": 90, "365": 365}


@site.page("report/", "report", Role.OWNER)
def report_page(request: HttpRequest) -> HttpResponse:
    days = PERIODS.get(request.GET.get("days", ""), 90)
    now = timezone.now()
    since = now - timedelta(days=days)
    charts = [*report(since, now, Workshop.objects.get().calendar), *sales_report(since, now)]
    return site.show(
        request,
        "admin/shop/report.html",
        "Report",
        charts=charts,
        days=days,
        periods=PERIODS.values(),
    )


@site.page("settings/", "settings", Role.OWNER)
def settings_page(request: HttpRequest) -> HttpResponse:
    return site.show(
        request,
        "admin/shop/settings.html",
        "Settings",
        shop=Workshop.objects.get(),
        machines=Machine.objects.order_by("retired", "ram_gb", "id").prefetch_related(
            "part_uses__part"
        ),
        extras=Extra.objects.order_by("retired", "name").prefetch_related("part_uses__part"),
        time_off=TimeOff.objects.filter(last_date__gte=timezone.localdate()).reverse(),
        past_time_off=TimeOff.objects.filter(last_date__lt=timezone.localdate()),
        staff=User.objects.filter(is_active=True).order_by("username"),
        locks=sign_ins.locks(timezone.now())[:MOST_LOCKS],
        tokens=AuthToken.objects.select_related("user").order_by("created"),
        providers={"Email": email.is_set_up(), "SMS": sms.is_set_up()},
    )
