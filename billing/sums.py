"""What a document says and what a refund should be. Every amount is exact to the penny."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any, Self

from orders.pricing import NOTHING, Bill, Totals
from workshop.money import percent


@dataclass(frozen=True)
class Entry:
    """One line of a document. `net` and `vat` are for the whole quantity."""

    description: str
    net: Decimal
    vat: Decimal
    quantity: int = 1
    detail: str = ""

    @classmethod
    def of(cls, description: str, totals: Totals) -> Self:
        return cls(description, totals.net, totals.vat)

    @property
    def net_each(self) -> Decimal:
        return self.net / self.quantity

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"net": str(self.net), "vat": str(self.vat)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "net": Decimal(stored["net"]), "vat": Decimal(stored["vat"])})


def total_of(entries: Iterable[Entry]) -> Totals:
    return sum((Totals(each.net, each.vat) for each in entries), Totals())


def entries_of(bill: Bill) -> Iterator[Entry]:
    """The discount is inside each amount, because an accounts system would round it differently."""
    for row in bill.rows:
        is_discounted = row.charged_each != row.each
        note = f" (after {percent(bill.terms.discount)} discount)" * is_discounted
        line = row.line
        yield Entry(line.name + note, row.charged.net, row.charged.vat, line.quantity, line.detail)


def excess(
    invoiced: Mapping[Decimal, Totals], rate: Decimal, worth: Totals
) -> Iterator[tuple[Decimal, Totals]]:
    """For each rate of VAT, what stands invoiced and should not. `rate` is the order's own.

    Rounding can leave the net too low and the VAT too high. Only what is too high is credited.
    """
    for each, standing in invoiced.items():
        over = standing - worth if each == rate else standing
        if (too_much := Totals(max(over.net, NOTHING), max(over.vat, NOTHING))).gross:
            yield each, too_much


def credit_for_refund(value: Decimal, proposed: Decimal, chosen: Decimal) -> Decimal:
    """What a returned machine of this value is credited, if staff choose another refund.

    What they keep back is not credited, and what they pay above its value is. Anything between
    is a deposit paid back, which leaves more to pay on the rest of the order.
    """
    return value - max(proposed - chosen, NOTHING) + max(chosen - value, NOTHING)
