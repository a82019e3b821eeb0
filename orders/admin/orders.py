"""The list of orders, an order's own page, and the shop's history."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html

from billing.queries import sales
from cobaltshop.admin import buttons
from cobaltshop.admin.record_lists import ExportableAdmin, OrderColumn, ReadOnlyAdmin
from cobaltshop.admin.site import require, site
from cobaltshop.import_export import exports
from cobaltshop.selectors import search
from cobaltshop.templatetags.shop import short_day
from orders.admin import order_page
from orders.models import Event, Order
from workshop.calendar import local_date
from workshop.forms import whole_number
from workshop.models import Role
from workshop.money import pounds


class AccountsFilter(admin.SimpleListFilter):
    title, parameter_name = "invoice and payment", "to_settle"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return sales.ToSettle.choices

    def queryset(self, request: HttpRequest, found: QuerySet[Order]) -> QuerySet[Order]:
        what = self.value()
        return sales.to_settle(found, what) if what and what in sales.ToSettle.values else found


@admin.register(Order, site=site)
class OrderAdmin(ExportableAdmin):
    export = exports.ORDERS
    role = Role.SALES
    list_display = ["number", "customer_name", "machines", "value", "state", "promised", "placed"]
    above_list = "orders/partials/above_orders.html"
    list_filter = ["status", "delivery_zone", AccountsFilter]
    search_fields = ["reference"]
    search_help_text = "Name, phone, email, postcode or any number"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Order]:
        shown = ("reference", "po_number", "name", "organisation", "status", "placed_at")
        return Order.objects.only(
            *shown, "machines", "total", "promised_date", "sale_flags", "queue_flags"
        )

    def get_object(self, request: HttpRequest, object_id: str, *args: Any) -> Order | None:
        return order_page.read(whole_number(object_id))

    def get_search_results(
        self, request: HttpRequest, found: QuerySet[Order], typed: str
    ) -> tuple[QuerySet[Order], bool]:
        return found.filter(pk__in=search.order_ids(typed)) if typed else found, False

    @admin.display(description="Reference", ordering="reference")
    def number(self, order: Order) -> str:
        return _with_beneath(format_html('<span class="whole">{}</span>', order), order.po_number)

    @admin.display(description="Name", ordering="name")
    def customer_name(self, order: Order) -> str:
        return _with_beneath(order.name, order.organisation)

    @admin.display(ordering="total")
    def value(self, order: Order) -> str:
        """With VAT."""
        return _unbroken("" if order.total is None else pounds(order.total))

    @admin.display(description="Status", ordering="status")
    def state(self, order: Order) -> str:
        flags = buttons.flags(order)
        return (
            format_html("{} {}", order.status.capitalize(), flags)
            if flags
            else order.status.capitalize()
        )

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require(request, self.role)
        found = {"enquiries": search.enquiries(request.GET.get("q", ""))}
        return super().changelist_view(request, found)

    @admin.display(ordering="promised_date")
    def promised(self, order: Order) -> str:
        return _unbroken(short_day(order.promised_date))

    @admin.display(ordering="placed_at")
    def placed(self, order: Order) -> str:
        day = local_date(order.placed_at)
        is_this_year = day.year == timezone.now().year
        return _unbroken(short_day(day) if is_this_year else f"{day.day} {day:%b %Y}")

    def page_context(self, request: HttpRequest, order: Order) -> dict[str, Any]:
        return {"title": f"{order} · {order.name}", "page": order_page.OrderPage(request, order)}


def _with_beneath(main: str, note: str) -> str:
    return format_html("<span>{}<small>{}</small></span>", main, note) if note else main


def _unbroken(text: str) -> str:
    return text and format_html('<span class="whole">{}</span>', text)


@admin.register(Event, site=site)
class EventAdmin(OrderColumn, ReadOnlyAdmin):
    list_display = ["at", "by", "reference", "text", "detail"]
    list_select_related = ["order"]
    list_display_links = None
