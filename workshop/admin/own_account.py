"""What each member of staff can change about their own account."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cobaltshop.admin.links import page
from cobaltshop.admin.site import act_of, site, staff
from cobaltshop.workflows import accounts
from workshop.admin.account_forms import EmailForm, PasswordAgainForm
from workshop.admin.two_factor import show_recovery_codes
from workshop.errors import Refused
from workshop.models import Role, Workshop
from workshop.queries import sign_ins


@site.page("account/", "account", None)
def account(request: HttpRequest) -> HttpResponse:
    codes_left = len(sign_ins.recovery_codes(staff(request)))
    shown = {"codes_left": codes_left, "is_required": Workshop.current().require_two_factor}
    return site.show(request, "workshop/accounts/account.html", "Your account", **shown)


@site.page("account/email/", "own_email", None)
def own_email(request: HttpRequest) -> HttpResponse:
    form = EmailForm(request, initial={"email": staff(request).email})
    if not form.is_valid():
        return _ask(request, form, "Save email address")
    accounts.change_email(staff(request).pk, act_of(request), address=form.cleaned_data["email"])
    messages.success(request, "Your email address is saved.")
    return redirect("admin:account")


@site.page("account/new-codes/", "new_codes", None)
def new_codes(request: HttpRequest) -> HttpResponse:
    if not staff(request).has_two_factor:
        return redirect("admin:account")
    if not (form := PasswordAgainForm(request)).is_valid():
        return _ask(request, form, "Make new recovery codes", "The old ones will stop working.")
    accounts.replace_recovery_codes(staff(request).pk, act_of(request))
    return show_recovery_codes(request, page("account"))


@site.page("account/turn-off/", "turn_off", None)
def turn_off(request: HttpRequest) -> HttpResponse:
    if not staff(request).has_two_factor:
        return redirect("admin:account")
    if request.method == "GET" and Workshop.current().require_two_factor:
        messages.error(request, accounts.TWO_FACTOR_REQUIRED)
        return redirect("admin:account")
    if not (form := PasswordAgainForm(request)).is_valid():
        about = "Your password alone will then open your account."
        return _ask(request, form, "Turn off two-factor sign-in", about)
    try:
        accounts.turn_off_two_factor(staff(request).pk, act_of(request))
        messages.success(request, "Two-factor sign-in is off.")
    except Refused as error:
        messages.error(request, str(error))
    return redirect("admin:account")


@site.page("account/reset-two-factor/", "reset_own_two_factor", Role.OWNER)
def reset_two_factor(request: HttpRequest) -> HttpResponse:
    if not (form := PasswordAgainForm(request)).is_valid():
        about = "You are signed out everywhere, and your app and recovery codes stop working."
        return _ask(request, form, "Reset two-factor", about)
    accounts.reset_two_factor(staff(request).pk, act_of(request), gave_password=True)
    return redirect("admin:index")


def _ask(
    request: HttpRequest, form: PasswordAgainForm, title: str, about: str = ""
) -> HttpResponse:
    return site.show(
        request, "workshop/form.html", title, form=form, about=about, back=page("account")
    )
