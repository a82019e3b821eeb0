"""Setting up an authenticator app, and the recovery codes that stand in for it."""

from base64 import b32encode
from datetime import timedelta
from textwrap import wrap
from typing import Any

import segno
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django_otp.plugins.otp_totp.models import TOTPDevice, default_key

from cobaltshop.admin.links import page
from cobaltshop.admin.site import site, staff
from cobaltshop.workflows import accounts
from workshop.acts import Act
from workshop.admin import half_signed_in
from workshop.admin.account_forms import FirstCodeAndPasswordForm, FirstCodeForm
from workshop.admin.sign_in import start_again
from workshop.errors import Invalid
from workshop.forms import ShopForm
from workshop.models import User
from workshop.queries import sign_ins

# This is long enough for a reload or a second tap not to lose them.
CODES_SHOWN_FOR = timedelta(minutes=10)


@site.page("account/two-factor/", "set_up", None)
def set_up(request: HttpRequest) -> HttpResponse:
    user, form = staff(request), FirstCodeAndPasswordForm(request)
    if user.has_two_factor:
        return redirect("admin:recovery_codes")
    if _turned_on(request, user, form):
        return show_recovery_codes(request, page("account"))
    return site.show(
        request,
        "workshop/accounts/two_factor.html",
        "Set up two-factor sign-in",
        **_shown(request, user, form),
    )


@site.open_page("login/set-up/", "required_set_up")
def required_set_up(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("admin:recovery_codes")
    if (user := half_signed_in.user(request)) is None:
        return start_again(request)
    if user.has_two_factor:
        return redirect("admin:code")
    form = FirstCodeForm(request.POST if request.method == "POST" else None)
    if _turned_on(request, user, form):
        return show_recovery_codes(request, half_signed_in.finish(request, user))
    return site.show(
        request,
        "workshop/accounts/set_up.html",
        "Set up two-factor sign-in",
        **_shown(request, user, form),
    )


def _key(request: HttpRequest, user: User) -> str:
    """It stays the same through a reload or a wrong code, because the app may have it already."""
    return str(request.session.setdefault(f"authenticator_key_{user.pk}", default_key()))


def _shown(request: HttpRequest, user: User, form: ShopForm) -> dict[str, Any]:
    device = TOTPDevice(user=user, key=_key(request, user))
    return {
        "form": form,
        "app_link": device.config_url,
        "picture": segno.make(device.config_url, micro=False).svg_data_uri(scale=4, light="#fff"),
        "key": " ".join(wrap(b32encode(device.bin_key).decode(), 4)),
    }


def _turned_on(request: HttpRequest, user: User, form: ShopForm) -> bool:
    if not form.is_valid():
        return False
    try:
        accounts.turn_on_two_factor(
            user.pk,
            Act(user.username, timezone.now()),
            key=_key(request, user),
            code=form.cleaned_data["code"],
            session=request.session.session_key,
        )
    except Invalid as error:
        form.reject(error.errors)
        return False
    del request.session[f"authenticator_key_{user.pk}"]
    return True


def show_recovery_codes(request: HttpRequest, next_page: str) -> HttpResponse:
    request.session["recovery_codes"] = [(timezone.now() + CODES_SHOWN_FOR).timestamp(), next_page]
    return redirect("admin:recovery_codes")


@site.page("account/recovery-codes/", "recovery_codes", None)
def recovery_codes(request: HttpRequest) -> HttpResponse:
    until, next_page = request.session.get("recovery_codes", [0, page("account")])
    if request.method == "POST":
        request.session["recovery_codes"] = [0, next_page]
        return redirect(next_page)
    codes = sign_ins.recovery_codes(staff(request))
    if timezone.now().timestamp() > until or not codes:
        return redirect("admin:account")
    return site.show(
        request, "workshop/accounts/recovery_codes.html", "Recovery codes", codes=codes
    )
