import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.admin import AdminSite
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from cobaltshop import kept_forms
from cobaltshop.admin.menu import menu_for
from workshop.acts import Act
from workshop.models import Role, User

View = Callable[..., HttpResponse]
AnyView = Callable[..., HttpResponseBase]


def staff(request: HttpRequest) -> User:
    """For views behind the admin's sign-in."""
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def require(request: HttpRequest, role: Role | None) -> None:
    if not staff(request).holds(role):
        raise PermissionDenied


def act_of(request: HttpRequest, version: int | None = None) -> Act:
    return Act(staff(request).username, timezone.now(), version)


class ShopSite(AdminSite):
    password_change_template = "workshop/accounts/change_password.html"
    password_change_done_template = "workshop/accounts/password_changed.html"

    def __init__(self) -> None:
        super().__init__()
        self.pages: list[URLPattern] = []
        self.disable_action("delete_selected")

    def page(self, route: str, name: str, role: Role | None) -> Callable[[View], View]:
        """Adds a page that only this role may open. None lets in any member of staff."""

        def add(view: View) -> View:
            @wraps(view)
            def guarded(request: HttpRequest, **captured: Any) -> HttpResponse:
                require(request, role)
                return view(request, **captured)

            self.pages.append(path(route, self.admin_view(guarded), name=name))
            return view

        return add

    def open_page(self, route: str, name: str) -> Callable[[AnyView], AnyView]:
        """Adds a page for someone who is not signed in yet."""

        def add(view: AnyView) -> AnyView:
            self.pages.append(
                path(route, never_cache(sensitive_post_parameters()(view)), name=name)
            )
            return view

        return add

    def has_permission(self, request: HttpRequest) -> bool:
        if not (allowed := super().has_permission(request)):
            kept_forms.keep(request)
        return allowed

    def get_urls(self) -> list[URLPattern | URLResolver]:
        # Ours come first, so that they replace the stock front page and search.
        return [*self.pages, *super().get_urls()]

    def show(
        self, request: HttpRequest, template: str, title: str, /, **context: Any
    ) -> HttpResponse:
        context = {**self.each_context(request), "title": title, **context}
        return TemplateResponse(request, template, context)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        user = request.user
        menu, tabs = menu_for(user, request.path) if isinstance(user, User) else ([], [])
        return {"menu": menu, "tabs": tabs, "now": timezone.now(), "page_key": secrets.token_hex(8)}

    def app_index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return redirect("admin:index")


site = ShopSite()
