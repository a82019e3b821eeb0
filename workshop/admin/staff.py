"""Staff accounts."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cobaltshop.admin.site import act_of, require, site, staff
from cobaltshop.workflows.shop import note_staff_change
from workshop.models import Role, User

_HELP = {
    "email": "Lets them use Forgot my password.",
    "is_active": (
        "Switching it off signs them out and stops their API tokens. It also stops the bench "
        "tickets that they printed, so any test that is running on one has to start again."
    ),
}


class MemberForm(forms.ModelForm[User]):
    """Django's own has a field for the password, which has a page of its own here."""


class NewPasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    """To stop someone signing in, the owner switches their account off."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields.pop("usable_password", None)


@admin.register(User, site=site)
class StaffAdmin(UserAdmin[User]):
    """Accounts are switched off and never deleted, because the history names them."""

    form, add_form, change_password_form = MemberForm, UserCreationForm, NewPasswordForm
    change_user_password_template = "workshop/accounts/change_members_password.html"
    add_form_template = change_form_template = "workshop/accounts/member.html"
    filter_horizontal = ()
    list_filter = ()
    fieldsets = [(None, {"fields": ["username", "email", "role", "is_active"]})]
    add_fieldsets = ((None, {"fields": ["username", "email", "role", "password1", "password2"]}),)

    def has_view_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return staff(request).owns

    has_add_permission = has_change_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """An owner cannot demote themselves, so the shop always has one.

        Their own address can reset their password, so it is changed under Account, which asks.
        """
        return ["email", "role", "is_active"] if obj == request.user else []

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in _HELP:
            kwargs["help_text"] = _HELP[db_field.name]
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require(request, Role.OWNER)
        return redirect("admin:staff")

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        """One's own is changed on the page that asks for the present one."""
        if self.get_object(request, id) == request.user:
            return redirect("admin:password_change")
        return super().user_change_password(request, id, form_url)

    def response_add(
        self, request: HttpRequest, obj: User, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        messages.success(request, f"{obj} can now sign in.")
        return redirect("admin:staff")

    def log_addition(self, request: HttpRequest, obj: User, message: Any) -> Any:
        note_staff_change(obj, "was added", act_of(request))
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: User, message: Any) -> Any:
        note_staff_change(obj, "was changed" if obj.is_active else "is off", act_of(request))
        return super().log_change(request, obj, message)
