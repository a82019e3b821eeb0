"""Changing a part's count, which is only ever done together with an entry in its ledger."""

from collections.abc import Mapping

from orders.models import Extra, Machine, OrderItem
from stock.models import Delivery, LedgerEntry, Part, PartUse
from stock.models.parts import MOST_ON_HAND
from workshop.acts import Act
from workshop.errors import Refused


def record(
    part: Part,
    change: int,
    kind: LedgerEntry.Kind,
    act: Act,
    *,
    reason: str = "",
    item: OrderItem | None = None,
    delivery: Delivery | None = None,
) -> None:
    """The part's version rises, so that a stock take from a page opened before this is refused."""
    if part.on_hand + change < 0:
        raise Refused(f"That needs {-change} of the part {part}, and the shop has {part.on_hand}.")
    if part.on_hand + change > MOST_ON_HAND:
        raise Refused(f"A count cannot be more than {MOST_ON_HAND:,}.")
    part.on_hand, part.version = part.on_hand + change, part.version + 1
    part.save(update_fields=["on_hand", "version"])
    links = {"reason": reason, "item": item, "delivery": delivery}
    part.ledger.create(
        at=act.now, by=act.by, kind=kind, change=change, on_hand=part.on_hand, **links
    )


def set_uses(goods: Machine | Extra, quantities: Mapping[Part, int]) -> bool:
    """Returns whether anything changed."""
    if {use.part: use.quantity for use in goods.part_uses.select_related("part")} == quantities:
        return False
    goods.part_uses.all().delete()
    owner = {"machine" if isinstance(goods, Machine) else "extra": goods}
    PartUse.objects.bulk_create(
        PartUse(part=part, quantity=quantity, **owner) for part, quantity in quantities.items()
    )
    return True
