"""The Stock pages: cards, counted parts, and what to buy."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from cobaltshop.admin.site import site
from returns.models import Claim
from stock.models import Card, Delivery, Part
from stock.queries import buying
from stock.queries.holds import kept_for_holds
from stock.queries.levels import stock_levels
from workshop.calendar import local_date
from workshop.models import Workshop


@site.page("stock/", "stock", None)
def cards_page(request: HttpRequest) -> HttpResponse:
    shown = {
        "levels": stock_levels(timezone.localdate()),
        "cards": Card.objects.needing_attention().select_related("item__order"),
        "claims": Claim.objects.owed().select_related("card", "delivery"),
    }
    return site.show(request, "stock/stock.html", "RTX 5090 cards", **shown)


@site.page("stock/parts/", "parts", None)
def parts_page(request: HttpRequest) -> HttpResponse:
    on_order = Delivery.objects.awaited().exclude(part=None).select_related("part")
    parts = Part.objects.order_by("retired", "name")
    return site.show(
        request,
        "stock/parts.html",
        "Counted parts",
        parts=parts,
        deliveries=on_order,
        kept_for_holds=kept_for_holds(timezone.now()),
    )


@site.page("stock/buying/", "buying", None)
def buying_page(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    advice = buying.advice(Workshop.current(), stock_levels(local_date(now)), now)
    quoted = buying.in_open_quotes(now)
    rows = [(each, quoted[each.sku]) for each in advice]
    return site.show(request, "stock/buying.html", "What to buy", advice=rows)
