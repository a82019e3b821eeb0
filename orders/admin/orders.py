"""The list of orders, an order's own page, and the shop's history."""

from typing import Any

from django.contrib import admin
from django.db.models import Max, OuterRef, QuerySet, Subquery, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from cobaltshop.admin import buttons
from cobaltshop.admin.record_lists import ExportableAdmin, OrderColumn, ReadOnlyAdmin
from cobaltshop.admin.site import require, site
from cobaltshop.import_export import exports
from cobaltshop.selectors import labels, records, search
from cobaltshop.selectors.bills import bill_of
from cobaltshop.templatetags.shop import short_day
from notifications.models import Message
from orders.models import Event, Order, OrderItem
from orders.queries import quote_rules, sales
from orders.queries.balances import balance_of
from returns import queries as return_queries
from shipping.queries import shipments
from sizing.queries import sizing_advice
from workshop.calendar import local_date
from workshop.models import Role
from workshop.money import pounds

_ITEMS = OrderItem.objects.filter(order=OuterRef("pk"), cancelled_at=None, work="")
_FIRST_MACHINE = Subquery(_ITEMS.values("machine__name")[:1])
_VALUE = Subquery(_ITEMS.values("order").annotate(total=Sum("price")).values("total"))
_LAST_PROMISE = Subquery(
    _ITEMS.values("order").annotate(last=Max("build__promised_dispatch_date")).values("last")
)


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
    list_display = [
        "reference",
        "name",
        "organisation",
        "po_number",
        "machines",
        "value",
        "status",
        "flags",
        "promised",
        "placed",
    ]
    list_before_template = "orders/partials/above_orders.html"
    list_filter = ["status", "delivery_zone", AccountsFilter]
    search_fields = ["reference"]
    search_help_text = (
        "Reference, name, phone, email, postcode, serial, or PO, invoice or tracking number"
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Order]:
        return records.orders()

    def get_search_results(
        self, request: HttpRequest, found: QuerySet[Order], typed: str
    ) -> tuple[QuerySet[Order], bool]:
        return found.filter(pk__in=search.order_ids(typed)) if typed else found, False

    @admin.display(ordering=_FIRST_MACHINE)
    def machines(self, order: Order) -> str:
        return ", ".join(labels.model_name(item) for item in records.uncancelled_items(order))

    @admin.display(ordering=_VALUE)
    def value(self, order: Order) -> str:
        """With VAT. It sorts by the machines' prices alone."""
        totals = bill_of(order).totals if records.uncancelled_items(order) else None
        return pounds(totals.gross) if totals else ""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require(request, self.role)
        found = {"enquiries": search.enquiries(request.GET.get("q", ""))}
        return super().changelist_view(request, found)

    def flags(self, order: Order) -> str:
        return buttons.flags(*order.items.all())

    @admin.display(ordering=_LAST_PROMISE)
    def promised(self, order: Order) -> str:
        builds = filter(None, map(records.build_of, records.uncancelled_items(order)))
        return short_day(
            max(filter(None, (b.promised_dispatch_date for b in builds)), default=None)
        )

    @admin.display(ordering="placed_at")
    def placed(self, order: Order) -> str:
        day = local_date(order.placed_at)
        return short_day(day) + (f" {day.year}" if day.year != timezone.now().year else "")

    def page_context(self, request: HttpRequest, order: Order) -> dict[str, Any]:
        records.prefetch_checks(order)
        records.prefetch_returns(order)
        sent = list(order.messages.defer("body", "html").order_by("-id"))
        quotes = list(order.quotes.defer("pdf").order_by("-revision")) if order.quoted_at else []
        return {
            "title": f"{order} · {order.name}",
            "bill": bill_of(order),
            "balance": balance_of(order),
            "is_past_sale": records.is_past_sale(order),
            "quotes": quotes,
            "quote_state": quotes and quotes[0].state(timezone.localdate()),
            "has_unsent_changes": quotes and quote_rules.has_unsent_changes(order, quotes[0]),
            "machines": sizing_advice.for_order(order),
            "webhooks": list(order.webhooks.defer("body").order_by("id")),
            "link_holders": _former_addresses_with_link(order, sent),
            "shipments": shipments.of_order(order),
            "returns": return_queries.of_order(order),
            "calls": order.calls.order_by("-id"),
            "sent": sent,
            "replies": order.replies.order_by("-id"),
            "events": order.events.select_related("item").order_by("-id"),
        }


def _former_addresses_with_link(order: Order, sent: list[Message]) -> list[str]:
    """The messages on the page show whether there can be any, which usually saves a query."""
    recipients = {message.recipient for message in sent if message.is_for_customer}
    return (
        records.former_addresses_with_link(order) if recipients - {order.email, order.phone} else []
    )


@admin.register(Event, site=site)
class EventAdmin(OrderColumn, ReadOnlyAdmin):
    list_display = ["at", "by", "reference", "text", "detail"]
    list_select_related = ["order"]
    list_display_links = None
