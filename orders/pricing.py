"""What an order comes to.

Every price includes VAT. Each unit is rounded to the penny by itself, and all the rest is addition.
So a quantity times its unit price is its line, and the lines are the total, on every document.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, Self

NOTHING = Decimal("0.00")
PENNY = Decimal("0.01")


def pennies(amount: Decimal) -> Decimal:
    return amount.quantize(PENNY, ROUND_HALF_UP)


def share_out(amount: Decimal, weights: Sequence[Decimal | int]) -> list[Decimal]:
    """In proportion, or equally if there is no weight at all. The shares add up to the penny."""
    weights = weights if any(weights) else [1] * len(weights)
    whole = sum(weights)
    so_far = [pennies(amount * each / whole) for each in accumulate(weights)]
    return [after - before for before, after in pairwise([NOTHING, *so_far])]


@dataclass(frozen=True)
class Totals:
    net: Decimal = NOTHING
    vat: Decimal = NOTHING

    @property
    def gross(self) -> Decimal:
        return self.net + self.vat

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.net + other.net, self.vat + other.vat)

    def __sub__(self, other: "Totals") -> "Totals":
        return self + other * -1

    def part(self, gross: Decimal) -> "Totals":
        """That much of it, with its share of the VAT. The whole of it is exactly itself."""
        vat = pennies(gross * self.vat / self.gross) if self.gross else NOTHING
        return Totals(gross - vat, vat)

    def __mul__(self, quantity: int) -> "Totals":
        return Totals(self.net * quantity, self.vat * quantity)


@dataclass(frozen=True)
class Terms:
    """All are percentages. The prices include VAT at one rate, and it is charged at the other."""

    vat_included: Decimal
    vat_rate: Decimal
    discount: Decimal = NOTHING

    def net(self, price: Decimal) -> Decimal:
        return pennies(price * 100 / (100 + self.vat_included))

    def split(self, price: Decimal) -> Totals:
        """At the rate that it includes, the price is kept exactly. At any other, its net is."""
        net = self.net(price)
        is_as_priced = self.vat_rate == self.vat_included
        return Totals(net, price - net if is_as_priced else pennies(net * self.vat_rate / 100))

    def discounted(self, price: Decimal) -> Decimal:
        return pennies(price * (100 - self.discount) / 100)


@dataclass(frozen=True)
class Line:
    kind: str  # machine, extra, one_off or carriage
    code: str
    name: str
    quantity: int
    price: Decimal | None
    detail: str = ""
    # The VAT in the price, if a web shop charged other than the order's rate on this line.
    vat: Decimal | None = None


@dataclass(frozen=True)
class Row:
    """A line's amounts. `each` is before any discount, and `charged_each` is after it."""

    line: Line
    each: Totals
    charged_each: Totals

    @property
    def amount(self) -> Totals:
        return self.each * self.line.quantity

    @property
    def charged(self) -> Totals:
        return self.charged_each * self.line.quantity


@dataclass(frozen=True)
class Bill:
    lines: tuple[Line, ...]
    terms: Terms

    @cached_property
    def rows(self) -> list[Row]:
        """A line with no price has amounts of nothing."""
        return [self._row(line) for line in self.lines]

    def _row(self, line: Line) -> Row:
        prices = line.price or NOTHING, self._charged_price(line)
        return Row(line, *(self._split(line, price) for price in prices))

    def _split(self, line: Line, price: Decimal) -> Totals:
        if line.vat is None or self.terms.vat_rate != self.terms.vat_included:
            return self.terms.split(price)
        own = Totals((line.price or NOTHING) - line.vat, line.vat)
        return own if price == own.gross else own.part(price)

    def _charged_price(self, line: Line) -> Decimal:
        price = line.price or NOTHING
        return price if line.kind == "carriage" else self.terms.discounted(price)

    @property
    def goods(self) -> list[Row]:
        """Carriage is shown apart from these, below the discount that it does not get."""
        return [row for row in self.rows if row.line.kind != "carriage"]

    @property
    def net_charged(self) -> Decimal:
        """Unlike `totals`, it counts the rest if a machine has no price."""
        nets = (self._split(ln, self._charged_price(ln)).net * ln.quantity for ln in self.lines)
        return sum(nets, NOTHING)

    @property
    def has_mixed_rates(self) -> bool:
        """A few pence of rounding do not count."""
        own = (line for line in self.lines if line.vat is not None)
        return any(
            abs((ln.vat or NOTHING) - self.terms.split(ln.price or NOTHING).vat) >= 1 for ln in own
        )

    @property
    def net_goods(self) -> Decimal:
        return sum((row.amount.net for row in self.goods), NOTHING)

    @property
    def net_carriage(self) -> Decimal:
        return sum((row.amount.net for row in self.rows), NOTHING) - self.net_goods

    @property
    def shows_rounding(self) -> bool:
        """Whether someone who works the percentages out from the totals gets different pennies."""
        totals, terms = self.totals or Totals(), self.terms
        expected = (totals.net * terms.vat_rate / 100, self.net_goods * terms.discount / 100)
        return tuple(map(pennies, expected)) != (totals.vat, self.net_discount)

    def is_same_as(self, other: "Bill") -> bool:
        """The order of the lines does not matter."""
        return (Counter(self.lines), self.terms) == (Counter(other.lines), other.terms)

    @property
    def unpriced(self) -> list[Line]:
        return [line for line in self.lines if line.price is None]

    @property
    def net_discount(self) -> Decimal:
        return sum((row.amount.net - row.charged.net for row in self.rows), NOTHING)

    @property
    def totals(self) -> Totals | None:
        """None if any machine has no price, because a part of the total would mislead."""
        return None if self.unpriced else sum((row.charged for row in self.rows), Totals())

    def as_dict(self) -> dict[str, Any]:
        lines = [
            asdict(line) | {"price": None if line.price is None else str(line.price)}
            for line in self.lines
        ]
        return {"lines": lines, "terms": {k: str(v) for k, v in asdict(self.terms).items()}}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        lines = (
            Line(**line | {"price": line["price"] and Decimal(line["price"])})
            for line in stored["lines"]
        )
        return cls(tuple(lines), Terms(**{k: Decimal(v) for k, v in stored["terms"].items()}))
