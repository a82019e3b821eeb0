"""The lists and pages of cards, deliveries and parts."""

from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from builds.models import StressTest
from cobaltshop.admin.record_lists import ExportableAdmin, ReadOnlyAdmin
from cobaltshop.admin.site import site
from cobaltshop.import_export import exports
from stock.models import Card, Delivery, Part
from stock.queries.holds import kept_for_holds
from workshop.calendar import local_date
from workshop.text import sanitise, without_scanner_marks


@admin.register(Card, site=site)
class CardAdmin(ExportableAdmin):
    export = exports.CARDS
    role = None
    list_display = ["serial", "status", "machine", "supplier", "received_at", "fault"]
    list_select_related = ["item__order", "delivery"]
    list_filter = ["status"]
    search_fields = ["serial"]
    row_buttons = ("main", "quarantine", "restock", "serial")

    @admin.display(ordering="item__order__reference")
    def machine(self, card: Card) -> str:
        return str(card.item or "")

    @admin.display(ordering="delivery__supplier")
    def supplier(self, card: Card) -> str:
        return card.supplier

    def page_context(self, request: HttpRequest, card: Card) -> dict[str, Any]:
        return {
            "title": f"Card {card}",
            "events": card.events.select_related("item__order").order_by("-id"),
            "claims": card.claims.select_related("delivery").order_by("-id"),
            "tests": StressTest.objects.filter(card=card)
            .select_related("build__item__order")
            .order_by("-id"),
        }

    def get_search_results(
        self, request: HttpRequest, found: QuerySet[Card], typed: str
    ) -> tuple[QuerySet[Card], bool]:
        return found.filter(
            serial__icontains=without_scanner_marks(sanitise(typed))
        ) if typed else found, False


@admin.register(Delivery, site=site)
class DeliveryAdmin(ReadOnlyAdmin):
    role = None
    list_display = ["supplier", "of", "expected_date", "quantity", "received", "status"]
    list_display_links = None
    list_select_related = ["part"]
    row_buttons = ("receive", "take-back", "change")

    @admin.display(ordering="part__name")
    def of(self, delivery: Delivery) -> str:
        return str(delivery.part or "Cards")

    def status(self, delivery: Delivery) -> str:
        return delivery.status(local_date(timezone.now())).capitalize()


@admin.register(Part, site=site)
class PartAdmin(ReadOnlyAdmin):
    role = None
    list_display = ["name", "sku", "on_hand", "lead_days"]

    def page_context(self, request: HttpRequest, part: Part) -> dict[str, Any]:
        entries = part.ledger.select_related("item__order", "item__build", "delivery")
        return {
            "kept_for_holds": kept_for_holds(timezone.now()),
            "uses": part.uses.select_related("machine", "extra"),
            "ledger": Paginator(entries.order_by("-id"), 100).get_page(request.GET.get("page")),
        }
