"""What the shop makes on a machine. Every amount is before VAT."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_for
from orders.models import Extra, Order, OrderItem
from orders.pricing import NOTHING
from stock.models import Delivery, card_of


class Costs:
    """None means that a cost is not recorded. A margin that left it out would flatter."""

    @cached_property
    def of_extras(self) -> dict[str, Decimal | None]:
        return dict(Extra.objects.values_list("sku", "cost"))

    @cached_property
    def of_next_card(self) -> Decimal | None:
        """What a card cost when the shop last ordered some."""
        priced = Delivery.objects.of_cards().exclude(unit_cost=None).order_by("-id")
        return priced.values_list("unit_cost", flat=True).first()

    def of_parts(self, item: OrderItem) -> Decimal | None:
        """Its model and its extras."""
        if item.cost is not None:
            return item.cost  # type: ignore[no-any-return]
        if item.machine.cost is None:
            return None
        return added([item.machine.cost, *(self.of_extras.get(sku) for sku in item.extra_skus)])

    def of_card(self, item: OrderItem) -> Decimal | None:
        build = records.build_of(item)
        card = build.card if build else card_of(item)
        return card.cost if card else self.of_next_card


def added(costs: list[Decimal | None]) -> Decimal | None:
    return None if None in costs else sum(filter(None, costs), NOTHING)


@dataclass(frozen=True)
class Margin:
    sale: Decimal | None
    cost: Decimal | None

    @property
    def amount(self) -> Decimal | None:
        return None if self.sale is None or self.cost is None else self.sale - self.cost

    @property
    def share(self) -> str:
        return f"{self.amount / self.sale:.1%}" if self.amount is not None and self.sale else ""


def of_machines(items: list[OrderItem], order: Order) -> Margin:
    """At the order's discount. Carriage and one-off lines have no cost, and are left out."""
    costs, totals = Costs(), bill_for(items, order).totals
    each = [cost for item in items for cost in (costs.of_parts(item), costs.of_card(item))]
    return Margin(totals.net if totals else None, added(each))
