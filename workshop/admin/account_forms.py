"""The forms for signing in, and for changing one's own account."""

from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth.forms import AuthenticationForm
from django.core.validators import MaxLengthValidator
from django.http import HttpRequest

from cobaltshop.admin.site import staff
from workshop.forms import ShopForm, email_field


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That username and password do not match. Capital letters matter in both."
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Django gives this limit only to the browser, and a failed attempt's name is stored.
        self.fields["username"].validators.append(MaxLengthValidator(150))


def code_field(label: str, **attrs: object) -> forms.CharField:
    always = {"autocomplete": "one-time-code", "autocapitalize": "off", "spellcheck": "false"}
    return forms.CharField(label=label, max_length=20, widget=forms.TextInput(always | attrs))


class CodeForm(ShopForm):
    code = code_field("Code", autofocus=True)


class FirstCodeForm(ShopForm):
    code = code_field("The six-digit code that the app now shows", inputmode="numeric")


class ForgottenForm(ShopForm):
    email = email_field(
        label="Your email address", attrs={"autofocus": "", "autocomplete": "email"}
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["email"].required = True


class PasswordAgainForm(ShopForm):
    """A browser that was left signed in must not be enough to take over the account."""

    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: HttpRequest, **kwargs: Any) -> None:
        super().__init__(request.POST if request.method == "POST" else None, **kwargs)
        self.request = request

    def clean_password(self) -> None:
        # Going through `authenticate` makes wrong guesses count towards a lock.
        name, typed = staff(self.request).username, self.cleaned_data["password"]
        if authenticate(self.request, username=name, password=typed) is None:
            raise forms.ValidationError("That is not your password.")


class EmailForm(PasswordAgainForm):
    email = email_field(help_text="Only used to send you a link if you forget your password.")
    field_order = ["email"]


class FirstCodeAndPasswordForm(PasswordAgainForm, FirstCodeForm):
    field_order = ["password"]
