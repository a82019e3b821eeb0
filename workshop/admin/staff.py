"""Staff accounts."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest
from django.utils.html import format_html
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from cobaltshop.admin.links import page
from cobaltshop.admin.site import act_of, site, staff
from cobaltshop.workflows.shop import note_staff_change
from workshop.models import User

_HELP = {
    "email": "Lets them use Forgot my password.",
    "is_active": (
        "Switching it off signs them out and stops their API tokens. It also stops the bench "
        "tickets that they printed, so any test that is running on one has to start again."
    ),
}


@admin.register(User, site=site)
class StaffAdmin(UserAdmin[User], ModelAdmin):  # type: ignore[misc]
    """Accounts are switched off and never deleted, because the history names them."""

    form, add_form, change_password_form = UserChangeForm, UserCreationForm, AdminPasswordChangeForm
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role"]
    filter_horizontal = ()
    fieldsets = [(None, {"fields": ["username", "email", "new_password", "role", "is_active"]})]
    add_fieldsets = ((None, {"fields": ["username", "email", "role", "password1", "password2"]}),)

    def has_view_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return staff(request).owns

    has_add_permission = has_change_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """An owner cannot demote themselves, so the shop always has one."""
        return ["new_password", *(["role", "is_active"] if obj == request.user else [])]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in _HELP:
            kwargs["help_text"] = _HELP[db_field.name]
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @admin.display(description="Password")
    def new_password(self, user: User) -> str:
        return format_html(
            '<a class="btn" href="{}">Set a new password</a>',
            page("auth_user_password_change", user.pk),
        )

    def log_addition(self, request: HttpRequest, obj: User, message: Any) -> Any:
        note_staff_change(obj, "was added", act_of(request))
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: User, message: Any) -> Any:
        note_staff_change(obj, "was changed" if obj.is_active else "is off", act_of(request))
        return super().log_change(request, obj, message)
