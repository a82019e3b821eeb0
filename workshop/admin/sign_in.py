"""The password, and then the code."""

from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from cobaltshop.admin.site import site
from cobaltshop.ip_addresses import client_ip
from cobaltshop.workflows import accounts
from workshop.acts import Act
from workshop.admin import half_signed_in
from workshop.admin.account_forms import CodeForm, SignInForm
from workshop.models import Workshop
from workshop.queries import sign_ins


def locked_out(request: HttpRequest, *args: object) -> HttpResponse:
    """django-axes calls this too, after the view has run, so the page is rendered at once."""
    shown = {**site.each_context(request), "title": "Too many wrong passwords"}
    return render(request, "workshop/accounts/locked_out.html", shown, status=429)


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "workshop/accounts/sign_in.html"
    redirect_authenticated_user = True

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        own = {**site.each_context(self.request), "title": "Sign in"}
        return super().get_context_data(**kwargs) | own

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if sign_ins.is_address_locked(client_ip(request), timezone.now()):
            return locked_out(request)
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        user = form.get_user()
        if not (user.has_two_factor or Workshop.current().require_two_factor):
            return super().form_valid(form)
        half_signed_in.begin(self.request, user, self.get_success_url())
        return redirect("admin:code")


site.open_page("login/", "login")(SignIn.as_view())


@site.open_page("login/code/", "code")
def code(request: HttpRequest) -> HttpResponse:
    if (user := half_signed_in.user(request)) is None:
        return start_again(request)
    if not user.has_two_factor:
        return redirect("admin:required_set_up")
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        act, had = Act(user.username, timezone.now()), len(sign_ins.recovery_codes(user))
        if not (why := accounts.check_code(user.pk, act, code=form.cleaned_data["code"])):
            next_page = half_signed_in.finish(request, user)
            _warn_of_recovery_codes(request, had, len(sign_ins.recovery_codes(user)))
            return redirect(next_page)
        form.add_error("code", why)
    return site.show(request, "workshop/accounts/code.html", "Enter your code", form=form)


def _warn_of_recovery_codes(request: HttpRequest, had: int, left: int) -> None:
    if left < had or left < 3:
        lost = " If your phone is lost, the owner can reset two-factor sign-in." * (left < had)
        messages.warning(request, f"Recovery codes left: {left}. Make more under Account.{lost}")


@site.open_page("logout/", "logout")
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    messages.success(request, "You are signed out.")
    return redirect("admin:login")


def start_again(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("admin:index")
    messages.info(request, "That took too long. Sign in again.")
    return redirect("admin:login")
