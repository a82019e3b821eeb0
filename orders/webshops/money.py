"""A web shop's own figures for an order, and the money that they show to have moved."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from orders.pricing import NOTHING


class Charge(NamedTuple):
    """`amount` includes `vat`. Both are for the whole quantity."""

    name: str
    amount: Decimal
    vat: Decimal = NOTHING
    quantity: int = 1


class Movement(NamedTuple):
    """A payment, or if the amount is negative, a refund."""

    amount: Decimal
    at: datetime | None
    # The web shop's id for a refund.
    id: str = ""


@dataclass(frozen=True)
class Figures:
    """None is for a figure that the web shop did not give."""

    total: Decimal | None = None
    vat: Decimal | None = None
    delivery: tuple[Charge, ...] = ()
    fees: tuple[Charge, ...] = ()
    # All that has been received, before any refund.
    paid: Movement | None = None
    refunds: tuple[Movement, ...] = ()
    # Its status says that everything was paid back, whatever refunds it lists.
    is_refunded: bool = False
    at: datetime | None = None


def movements(oldest_first: Iterable[Figures]) -> Iterator[Movement]:
    """A total that falls moves no money. A refund that fails or is deleted has come back."""
    received, standing = NOTHING, dict[str, Movement]()
    for figures in oldest_first:
        if figures.paid and figures.paid.amount > received:
            at = figures.at if received else figures.paid.at
            yield Movement(figures.paid.amount - received, at)
            received = figures.paid.amount
        listed = {refund.id: refund for refund in figures.refunds}
        unlisted = received + sum(refund.amount for refund in listed.values())
        if figures.is_refunded and unlisted > 0:
            listed[""] = Movement(-unlisted, figures.at)
        if figures.paid or listed:
            yield from _changes(standing, listed, figures.at)
            standing = listed


def _changes(
    before: dict[str, Movement], after: dict[str, Movement], at: datetime | None
) -> Iterator[Movement]:
    new = [refund for key, refund in after.items() if key not in before]
    change = sum(r.amount for r in after.values()) - sum(r.amount for r in before.values())
    if sum(refund.amount for refund in new) == change:
        yield from new
    elif change:
        yield Movement(Decimal(change), at)
