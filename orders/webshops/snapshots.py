"""A snapshot is a web shop's order as one webhook describes it.

The functions here combine all the snapshots of one order.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import IntEnum
from itertools import groupby

from orders.limits import MOST_EXTRAS, MOST_MACHINES
from orders.pricing import NOTHING, pennies, share_out
from orders.webshops.money import Charge, Figures, Movement, movements

LONGEST_CODE = 100
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Payment(IntEnum):
    """When two snapshots have the same time the higher value wins.

    A tie therefore never undoes a payment or a cancellation.
    """

    UNPAID = 0
    PAID = 1
    CANCELLED = 2


@dataclass(frozen=True)
class Line:
    sku: str
    title: str
    quantity: int
    # The price of one unit, after discounts and including tax.
    price: Decimal | None = None
    properties: Mapping[str, str] = field(default_factory=dict)
    # For some of the properties, the web shop's own key and value behind what the buyer saw.
    slugs: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # The web shop's id for the line. Unlike its SKU, it outlasts any change to the catalogue.
    id: str = ""
    # For the whole quantity.
    vat: Decimal = NOTHING

    @property
    def key(self) -> str:
        return self.id or self.code

    @property
    def charge(self) -> Charge:
        amount = pennies((self.price or NOTHING) * self.quantity)
        return Charge(self.title or self.sku, amount, self.vat, self.quantity)

    @property
    def unit_prices(self) -> list[Decimal]:
        """They differ by a penny where they must, to add up. No order holds more than are given."""
        count = min(self.quantity, MOST_MACHINES * MOST_EXTRAS + 1)
        return share_out(pennies((self.price or NOTHING) * count), [1] * count)

    @property
    def code(self) -> str:
        """What the owner maps to a machine: the SKU, or the title of a line that has none."""
        return (self.sku or self.title).casefold()[:LONGEST_CODE].strip()

    def __str__(self) -> str:
        return f"{self.quantity} x {self.title}{f' ({self.sku})' if self.sku else ''}"


@dataclass(frozen=True)
class Snapshot:
    payment: Payment = Payment.UNPAID
    placed_at: datetime | None = None
    changed_at: datetime | None = None
    customer: Mapping[str, str] = field(default_factory=dict)
    address: Mapping[str, str] = field(default_factory=dict)
    country: str = ""
    billing: Mapping[str, str] = field(default_factory=dict)
    figures: Figures = field(default_factory=Figures)
    currency: str = ""
    lines: tuple[Line, ...] = ()
    note: str = ""
    po_number: str = ""
    shipping_method: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    test: bool = False
    fulfilled: bool = False
    # The buyer has not finished checking out, and may never do so.
    draft: bool = False
    deleted: bool = False
    restored: bool = False
    collection: bool = False

    @property
    def is_in_pounds(self) -> bool:
        return self.currency in ("", "GBP")

    @property
    def was_fulfilled_long_ago(self) -> bool:
        """Says whether this is an update to an order that was fulfilled long ago.

        No machine is dispatched within a day, so a new order never counts.
        """
        age = (self.changed_at or _LONG_AGO) - (self.placed_at or _LONG_AGO)
        return self.fulfilled and age > timedelta(days=1)


def oldest_first(snapshots: Iterable[Snapshot]) -> list[Snapshot]:
    """Sorts oldest first. Ties are broken by content, so the order of arrival never matters."""
    return sorted(
        snapshots, key=lambda s: (not s.draft, s.changed_at or _LONG_AGO, s.payment, repr(s))
    )


def snapshots_with_lines(snapshots: Iterable[Snapshot]) -> list[Snapshot]:
    """Returns the snapshots that have order lines, newest first."""
    return [snapshot for snapshot in reversed(oldest_first(snapshots)) if snapshot.lines]


def money_moved(snapshots: Iterable[Snapshot]) -> list[Movement]:
    """Oldest first."""
    return list(movements(each.figures for each in oldest_first(snapshots) if each.is_in_pounds))


def payment_status(snapshots: Sequence[Snapshot]) -> Payment:
    """The latest payment, cancellation or refund decides whether the order is paid.

    A later "unpaid" status undoes none of them. `snapshots` are in the order that they arrived.
    """
    if _is_deleted(snapshots):
        return Payment.CANCELLED
    newest_first = reversed(oldest_first(snapshots))
    decided = (s.payment for s in newest_first if s.payment is not Payment.UNPAID)
    return next(decided, Payment.UNPAID)


def _is_deleted(snapshots: Sequence[Snapshot]) -> bool:
    """A deletion has no timestamp, so only the order of arrival and the count can place it.

    It stands if it came last, unless it could be the one that an earlier arrival restored.
    """
    deletions = [s.deleted for s in snapshots if s.deleted or s.restored]
    restorations = sum(not deleted for deleted, _ in groupby(deletions))
    return bool(deletions) and deletions[-1] and sum(deletions) > restorations
