"""The Settings page."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from knox.models import AuthToken

from cobaltshop.admin.site import site
from notifications.transports import email, sms
from orders.models import Extra, Machine
from workshop.models import Role, TimeOff, User, Workshop
from workshop.queries import sign_ins

MOST_LOCKS = 20


@site.page("settings/", "settings", Role.OWNER)
def settings_page(request: HttpRequest) -> HttpResponse:
    return site.show(
        request,
        "workshop/settings.html",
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
