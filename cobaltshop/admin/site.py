import secrets
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from unfold.sites import UnfoldAdminSite

from cobaltshop import kept_forms
from cobaltshop.admin import links
from workshop.acts import Act
from workshop.models import Role, User

View = Callable[..., HttpResponse]
AnyView = Callable[..., HttpResponseBase]


class MenuItem(NamedTuple):
    title: str
    icon: str
    url_name: str
    role: Role | None = None

    @property
    def path(self) -> str:
        return links.page(self.url_name)


MENU = {
    "": [
        MenuItem("Today", "today", "index"),
        MenuItem("Board", "view_kanban", "board"),
        MenuItem("Timeline", "view_timeline", "timeline"),
        MenuItem("Stock", "inventory_2", "stock"),
    ],
    "Sales": [
        MenuItem("Phone order", "add_call", "phone_order", Role.SALES),
        MenuItem("Calls", "call", "calls", Role.SALES),
        MenuItem("Quotes", "request_quote", "orders_quote_changelist", Role.SALES),
        MenuItem("Orders", "receipt_long", "orders_order_changelist", Role.SALES),
        MenuItem("Invoicing", "payments", "invoicing", Role.SALES),
        MenuItem("Customers", "group", "orders_customer_changelist", Role.SALES),
        MenuItem("Messages", "mail", "notifications_message_changelist", Role.SALES),
        MenuItem("Web shop inbox", "storefront", "orders_webhook_changelist", Role.SALES),
        MenuItem("Sizing", "straighten", "sizing", Role.SALES),
    ],
    "Workshop": [
        MenuItem("Shipping", "local_shipping", "shipping", Role.BUILDER),
        MenuItem("Returns", "assignment_return", "returns_return_changelist"),
        MenuItem("Builds", "build", "builds_build_changelist"),
        MenuItem("Cards", "memory", "stock_card_changelist"),
        MenuItem("Import", "upload_file", "import"),
    ],
    "Owner": [
        MenuItem("Report", "bar_chart", "report", Role.OWNER),
        MenuItem("Settings", "settings", "settings", Role.OWNER),
    ],
}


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


class ShopSite(UnfoldAdminSite):  # type: ignore[misc]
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
        if not (allowed := bool(super().has_permission(request))):
            kept_forms.keep(request)
        return allowed

    def get_urls(self) -> list[URLPattern]:
        # Ours come first, so that they replace the stock front page and search.
        return [*self.pages, *super().get_urls()]

    def show(
        self, request: HttpRequest, template: str, title: str, /, **context: Any
    ) -> HttpResponse:
        context = {**self.each_context(request), "title": title, **context}
        return TemplateResponse(request, template, context)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        menu = list(_menu(request.user, request.path)) if isinstance(request.user, User) else []
        return {
            **super().each_context(request),
            "menu": menu,
            "now": timezone.now(),
            "page_key": secrets.token_hex(8),
        }

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """The menu goes by job, not by app, so nothing needs this list."""
        return []

    def app_index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:index")


def _menu(user: User, here: str) -> Iterator[tuple[str, list[tuple[MenuItem, bool]]]]:
    # The index is left out because every address in the admin begins with it.
    paths = [item.path for items in MENU.values() for item in items if item.url_name != "index"]
    current = max(filter(here.startswith, paths), key=len, default=here)
    for heading, items in MENU.items():
        if allowed := [(item, item.path == current) for item in items if user.holds(item.role)]:
            yield heading, allowed


site = ShopSite()
