"""Forgot my password."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.urls import reverse_lazy
from django.utils import timezone

from cobaltshop.admin.site import site
from cobaltshop.ip_addresses import client_ip
from cobaltshop.workflows import accounts
from cobaltshop.workflows.rate_limits import allow_request
from notifications.transports import email
from workshop import limits
from workshop.acts import Act
from workshop.admin.account_forms import ForgottenForm

TITLE = "Forgot my password"


@site.open_page("forgot-password/", "forgot_password")
def forgot_password(request: HttpRequest) -> HttpResponse:
    """The answer is the same for any address, so that it tells a stranger nothing."""
    form, now = ForgottenForm(request.POST if request.method == "POST" else None), timezone.now()
    if not email.is_set_up():
        return site.show(request, "workshop/accounts/forgot_password.html", TITLE)
    if form.is_valid():
        if allow_request(limits.FORMS_PER_VISITOR, client_ip(request), now):
            accounts.send_password_links(form.cleaned_data["email"], now)
            return site.show(
                request, "workshop/accounts/forgot_password.html", "Check your email", asked=True
            )
        form.add_error(None, "There have been too many requests from here. Try again in an hour.")
    return site.show(request, "workshop/accounts/forgot_password.html", TITLE, form=form)


class NewPassword(PasswordResetConfirmView):
    """It signs nobody in, so a second factor is still asked for."""

    template_name = "workshop/accounts/new_password.html"
    success_url = reverse_lazy("admin:login")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        own = {**site.each_context(self.request), "title": "Choose a new password"}
        return super().get_context_data(**kwargs) | own

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        act = Act(form.user.username, timezone.now())
        accounts.note_new_password(form.user.pk, act, address=client_ip(self.request))
        messages.success(self.request, f"The password for {form.user} is changed. Sign in with it.")
        return response


site.open_page("new-password/<uidb64>/<token>/", "new_password")(NewPassword.as_view())
