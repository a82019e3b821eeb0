"""The cards and parts that need someone."""

from stock.models import Card, Delivery
from stock.queries import buying
from stock.queries.levels import stock_levels
from workshop.declarations.panel import EVERYONE, TODAY, Day, Panel, Rows, Section, Shown


def _shortages(day: Day) -> Shown[buying.Advice]:
    """Cards are listed if there are any to order, and a part if it will run out."""
    cards, *parts = buying.advice(day.shop, stock_levels(day.today), day.now)
    return Shown(
        [cards] * bool(cards.cover.order_now or cards.cover.for_sold)
        + [each for each in parts if each.cover.runs_out]
    )


DELIVERIES_DUE = Panel(
    Section.WORKSHOP,
    "Deliveries due from suppliers",
    query=Rows(Delivery.objects.awaited().filter(expected_date__lte=TODAY).select_related("part")),
    template="stock/panels/deliveries.html",
    roles=EVERYONE,
    see_all="stock_delivery_changelist",
)
CARDS_TO_DEAL_WITH = Panel(
    Section.WORKSHOP,
    "Cards to deal with",
    query=Rows(Card.objects.needing_attention().select_related("item__order")),
    template="stock/panels/cards.html",
    roles=EVERYONE,
    see_all="stock",
)
SHORTAGES = Panel(Section.SUPPLIES, query=_shortages, template="stock/panels/shortages.html")
