"""The web shop inbox, and the SKUs by which it is read."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.text import Truncator

from cobaltshop.admin.record_lists import OrderColumn, ReadOnlyAdmin
from cobaltshop.admin.site import site
from cobaltshop.templatetags.shop import moment
from orders.models import Extra, Machine, Sku, Webhook
from orders.queries.webshop_orders import WebshopOrder, unknown_lines_of
from workshop.connections import Connections
from workshop.models import Role
from workshop.text import sanitise

_EVENTS = {
    "order.deleted": "Deleted in the web shop.",
    "order.restored": "Restored in the web shop.",
}


@admin.register(Webhook, site=site)
class WebhookAdmin(OrderColumn, ReadOnlyAdmin):
    role = Role.SALES
    list_display = ["sale", "received", "status", "reference", "why"]
    list_select_related = ["order"]
    list_filter = ["status", "source"]
    above_list = "orders/partials/above_webhooks.html"
    search_fields = ["number"]
    search_help_text = "The web shop's order number"
    row_buttons = ("correct", "figures", "dismiss")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Webhook]:
        return Webhook.objects.defer("body")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        differ = Webhook.objects.held().filter(money_differs=True).count()
        return super().changelist_view(request, {"differ": differ})

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        return [Case(When(status=Webhook.Status.HELD, then=0), default=1).asc(), "-id"]

    def get_search_results(
        self, request: HttpRequest, found: QuerySet[Webhook], typed: str
    ) -> tuple[QuerySet[Webhook], bool]:
        return found.filter(
            pk__in=Webhook.objects.numbered(sanitise(typed))
        ) if typed else found, False

    @admin.display(ordering="number")
    def sale(self, webhook: Webhook) -> str:
        return str(webhook)

    @admin.display(ordering="received_at")
    def received(self, webhook: Webhook) -> str:
        return moment(webhook.received_at)

    @admin.display(ordering="reason")
    def why(self, webhook: Webhook) -> str:
        return Truncator(webhook.reason or _EVENTS.get(webhook.topic, "")).chars(200)

    def page_context(self, request: HttpRequest, webhook: Webhook) -> dict[str, Any]:
        sale = WebshopOrder(webhook)
        return {
            "sale": sale,
            "newest": sale.newest,
            "unknown": {line.code for line in unknown_lines_of(webhook)},
            "webhooks": sale.webhooks.defer("body"),
        }


@site.page("skus/", "skus", Role.OWNER)
def skus(request: HttpRequest) -> HttpResponse:
    mapped = list(Sku.objects.select_related("machine", "extra").order_by("code"))
    own_codes = [
        *Machine.objects.values_list("slug", "name"),
        *Extra.objects.values_list("sku", "name"),
    ]
    taken = {sku.code for sku in mapped}
    defaults = [(code, name) for code, name in own_codes if code.casefold() not in taken]
    hooks = [
        (
            source.label,
            f"{settings.PUBLIC_URL}{reverse(f'{source}_hook')}/",
            name,
            bool(Connections()[name]),
        )
        for source in Webhook.Source
        for name in [f"{source.name}_WEBHOOK_SECRET"]
    ]
    return site.show(
        request, "orders/skus.html", "Web shops", skus=mapped, defaults=defaults, hooks=hooks
    )
