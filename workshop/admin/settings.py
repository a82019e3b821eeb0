"""The Settings pages."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from knox.models import AuthToken

from cobaltshop.admin.site import site
from notifications.transports import email, sms
from workshop.models import Logo, Role, TimeOff, User, Workshop
from workshop.queries import sign_ins

MOST_LOCKS = 20


@site.page("settings/", "settings", Role.OWNER)
def shop_page(request: HttpRequest) -> HttpResponse:
    today = timezone.localdate()
    shown = {
        "shop": Workshop.current(),
        "time_off": TimeOff.objects.filter(last_date__gte=today).reverse(),
        "past_time_off": TimeOff.objects.filter(last_date__lt=today),
        "has_logo": Logo.objects.exclude(png=b"").exists(),
        "providers": {"Email": email.is_set_up(), "SMS": sms.is_set_up()},
    }
    return site.show(request, "workshop/settings.html", "Shop settings", **shown)


@site.page("settings/logo.png", "logo", Role.OWNER)
def logo(request: HttpRequest) -> HttpResponse:
    return HttpResponse(Logo.current(), content_type="image/png")


@site.page("settings/staff/", "staff", Role.OWNER)
def staff_page(request: HttpRequest) -> HttpResponse:
    shown = {
        "shop": Workshop.current(),
        "staff": User.objects.order_by("-is_active", "username"),
        "locks": sign_ins.locks(timezone.now())[:MOST_LOCKS],
    }
    return site.show(request, "workshop/staff.html", "Staff", **shown)


@site.page("settings/advanced/", "advanced", Role.OWNER)
def advanced_page(request: HttpRequest) -> HttpResponse:
    tokens = AuthToken.objects.select_related("user").order_by("created")
    return site.show(
        request, "workshop/advanced.html", "Advanced", shop=Workshop.current(), tokens=tokens
    )
