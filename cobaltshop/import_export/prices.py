"""What one order of a sheet comes to. A figure that could be read in two ways is asked about."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from orders.limits import LONGEST_ONE_OFF
from orders.pricing import NOTHING, PENNY, Terms, pennies, share_out
from workshop.money import percent
from workshop.sheets import cells
from workshop.sheets.questions import Questions
from workshop.sheets.tables import ImportIssues, Row

ORDER, ROW = "order", "row"
_WHOSE = {ORDER: "It is for the whole order", ROW: "It is for that row alone"}
_REPEATED = "is the same on several rows of an order"
# A machine is seldom sold further than this from its price, and an order of two is far further.
_NEAR = Decimal("0.25")


@dataclass
class SheetLine:
    """A row of machines, or with a `name`, of other goods. Each amount includes VAT."""

    row: Row
    count: int
    name: str = ""
    # For each unit, from the catalogue.
    listed: Decimal | None = None
    extras: Decimal = NOTHING
    is_left_out: bool = False
    # For all the row's units without their extras, as the sheet has it.
    amount: Decimal | None = None

    @property
    def expected(self) -> Decimal | None:
        """With its extras."""
        if self.amount is None and self.listed is None:
            return NOTHING if self.name else None
        own = (self.listed or NOTHING) * self.count if self.amount is None else self.amount
        return own + self.extras * self.count

    @property
    def unit_prices(self) -> Sequence[Decimal | None]:
        if self.amount is None:
            return [None] * self.count
        return share_out(self.amount, [1] * self.count)


@dataclass
class Charges:
    vat_rate: Decimal
    carriage: Decimal = NOTHING
    one_offs: list[dict[str, Any]] = field(default_factory=list)

    def add(self, name: str, price: Decimal, **more: object) -> None:
        line = {"name": name[:LONGEST_ONE_OFF], "quantity": 1, "price": str(pennies(price))}
        self.one_offs.append(line | more)

    def total_with(self, lines: Sequence[SheetLine]) -> Decimal | None:
        """For machines, since other goods are among the one-off lines."""
        goods = sum((Decimal(each["price"]) for each in self.one_offs), self.carriage)
        return None if (machines := expected(lines)) is None else machines + goods

    @property
    def order_fields(self) -> dict[str, Any]:
        rates = dict.fromkeys(["vat_included", "vat_rate"], self.vat_rate)
        return {**rates, "carriage": self.carriage, "one_offs": self.one_offs}


def expected(lines: Sequence[SheetLine]) -> Decimal | None:
    amounts = [line.expected for line in lines]
    return None if None in amounts else sum(filter(None, amounts), NOTHING)


def is_near(amount: Decimal, to: Decimal | None) -> bool:
    return to is not None and abs(amount - to) <= to * _NEAR


def once_or_each(
    questions: Questions,
    name: str,
    amounts: Sequence[tuple[Row, Decimal]],
    fits: Callable[[Decimal], bool],
) -> Decimal:
    """Adds up a column, unless its rows only repeat a figure that is the order's."""
    added = sum((amount for _, amount in amounts), NOTHING)
    if len(amounts) < 2 or not added or len({amount for _, amount in amounts}) > 1:
        return added
    row, once = amounts[0]
    if fits(once) != fits(added):
        return once if fits(once) else added
    return added if questions.reading(row, name, _REPEATED, _WHOSE) == ROW else once


class PriceReader:
    """Reads one order. A web shop's figures are `exact`, so its VAT is kept to the penny."""

    def __init__(
        self,
        questions: Questions,
        rows: Sequence[Row],
        lines: Sequence[SheetLine],
        vat_rate: Decimal,
        *,
        exact: bool = False,
    ) -> None:
        self.questions, self.rows, self.lines, self.exact = questions, rows, lines, exact
        self.left_out = {line.row.number for line in lines if line.is_left_out}
        self.slack = PENNY * sum(line.count for line in lines)
        self.vats = [(r, vat) for r, vat in self._column("vat") if "%" not in r.cells["vat"]]
        is_untaxed = (every := self._column("vat")) and not any(vat for _, vat in every)
        self.charges = Charges(NOTHING if is_untaxed else vat_rate)
        self.up = 1 + self.charges.vat_rate / 100

    def read(self) -> Charges:
        """Also gives each line its amount."""
        totals = self._totals("total", "net_total")
        for line in self.lines:
            self._price(line)
        totals = totals or self._totals_under_price()
        if totals:
            self._follow_totals(totals)
        else:
            self.charges.carriage = self._carriage(lambda amount: False)
            self._take_off_discount()
        self._follow_vat(has_totals=bool(totals))
        for line in self.lines:
            if line.name and line.amount and not line.is_left_out:
                name = f"{line.count} x {line.name}" if line.count > 1 else line.name
                self.charges.add(name, line.amount, **({"web": True} if self.exact else {}))
        return self.charges

    def _amount(self, row: Row, name: str) -> Decimal | None:
        # Nobody need mend a row that is left out.
        issues = ImportIssues() if row.number in self.left_out else self.questions.issues
        return issues.read(row, name, lambda cell: cells.parse_amount(cell.removesuffix("%")))

    def _column(self, name: str) -> list[tuple[Row, Decimal]]:
        amounts = ((row, self._amount(row, name)) for row in self.rows if name in row.cells)
        return [(row, amount) for row, amount in amounts if amount is not None]

    def _with_vat(self, row: Row, *names: str) -> Decimal | None:
        """From the first of these cells that has a figure."""
        for name in names:
            if (amount := self._amount(row, name)) is None:
                continue
            said = cells.says_vat_is_included(row.cells[name])
            if said or (said is None and not name.startswith("net_")):
                return amount
            gross = pennies(amount * self.up)
            # The sheet's own rounding decides the last penny.
            own = (amount + vat for theirs, vat in self.vats if theirs is row)
            return next((each for each in own if abs(each - gross) <= self.slack), gross)
        return None

    def _totals(self, *names: str) -> list[tuple[Row, Decimal]]:
        found = ((row, self._with_vat(row, *names)) for row in self.rows)
        return [(row, amount) for row, amount in found if amount]

    def _price(self, line: SheetLine) -> None:
        if (whole := self._with_vat(line.row, "line_total")) is not None:
            line.amount = max(whole - line.extras * line.count, NOTHING)
        elif (each := self._with_vat(line.row, "price", "net_price")) is not None:
            line.amount = each * line.count

    def _totals_under_price(self) -> list[tuple[Row, Decimal]]:
        """A column called Price may hold what the row, or the order, came to."""
        prices = self._totals("price", "net_price")
        listed = {line.row.number: line for line in self.lines if line.listed}
        whole = sum(((ln.listed or NOTHING) * ln.count for ln in listed.values()), NOTHING)
        for row, amount in prices:
            name, line = _name(row, "price", "net_price"), listed.get(row.number)
            if not line or "line_total" in row.cells or is_near(amount, line.listed):
                continue
            is_like_total = is_near(amount, whole) or is_near(amount / line.count, line.listed)
            if is_like_total and not re.search("unit|each", row.headings[name], re.IGNORECASE):
                choices = {"total": "It is a total", "each": "It is for each machine"}
                if self.questions.reading(row, name, "looks like a total", choices) != "total":
                    return []
                for each in self.lines:
                    each.amount = each.amount if each.name else None
                return [(row, amount) for row, amount in prices if row.number in listed]
        return []

    def _carriage(self, fits: Callable[[Decimal], bool]) -> Decimal:
        return once_or_each(self.questions, "carriage", self._totals("carriage"), fits)

    def _follow_totals(self, totals: Sequence[tuple[Row, Decimal]]) -> None:
        (row, first), lines = totals[0], {line.row.number: line for line in self.lines}
        name = _name(row, "total", "net_total", "price", "net_price")
        if self._is_the_orders(totals, name, lines):
            groups = [(row, first, self.lines)]
        else:
            groups = [(r, total, [lines[r.number]]) for r, total in totals if r.number in lines]
        spare = sum(total - (expected(own) or NOTHING) for _, total, own in groups)
        self.charges.carriage = self._carriage(lambda amount: amount == spare)
        carriages = dict.fromkeys((r.number for r, _ in self._totals("carriage")), 1)
        weights = [carriages.get(r.number, 0) for r, _, _ in groups]
        shares = share_out(self.charges.carriage, weights) if groups else []
        for (theirs, total, own), carriage in zip(groups, shares, strict=True):
            self._share(theirs, total, own, carriage)

    def _is_the_orders(
        self, totals: Sequence[tuple[Row, Decimal]], name: str, lines: Mapping[int, SheetLine]
    ) -> bool:
        row, total = totals[0]
        if len(self.lines) == 1 or row.number not in lines:
            return True
        if len({amount for _, amount in totals}) > 1:
            return False
        own, whole = lines[row.number].expected, expected(self.lines)
        if total in (own, whole):
            return total == whole
        if is_near(total, own) != is_near(total, whole):
            return is_near(total, whole)
        doubt = _REPEATED if len(totals) > 1 else "is on only one row of an order"
        return self.questions.reading(row, name, doubt, _WHOSE) != ROW

    def _share(
        self, row: Row, total: Decimal, lines: Sequence[SheetLine], carriage: Decimal
    ) -> None:
        """Makes these lines, with the carriage, come to the total."""
        extras = sum((line.extras * line.count for line in lines), NOTHING)
        given = sum((line.amount or NOTHING for line in lines), NOTHING)
        left = max(total - carriage - extras, NOTHING)
        if unpriced := [line for line in lines if line.amount is None and not line.name]:
            is_listed = all(line.listed for line in unpriced)
            weights = [line.count * (line.listed or 1 if is_listed else 1) for line in unpriced]
            _give(unpriced, max(left - given, NOTHING), weights)
        elif all(line.amount is None for line in lines):
            _give(lines, left, [line.count for line in lines])
        elif total != given + extras and left != given:
            self._settle_difference(row, lines, given, left, total)

    def _settle_difference(
        self, row: Row, lines: Sequence[SheetLine], given: Decimal, left: Decimal, total: Decimal
    ) -> None:
        """The lines' own prices come to `given`, and the total leaves `left` for them."""
        weights, carriage = [line.amount or NOTHING for line in lines], self.charges.carriage
        if carriage and abs((given + carriage) * self.up - total) <= self.slack:
            self.charges.carriage = pennies(carriage * self.up)
            return _give(lines, total - self.charges.carriage, weights)
        if min(abs(given - left), abs(given * self.up - left)) <= self.slack:
            return _give(lines, left, weights)
        name, doubt = _name(row, "total", "net_total"), "is not what the prices come to"
        choices = {"total": "The total is what was charged", "prices": "The prices are"}
        guess = "total" if is_near(left, given) else None
        if self.questions.reading(row, name, doubt, choices, guess) != "total":
            return None
        if left < given:
            return _give(lines, left, weights)
        return self.charges.add("Other charges", left - given)

    def _take_off_discount(self) -> None:
        choices = {
            "already": "The price is after it already",
            "pounds": "Take off that many pounds, unless it has a % sign",
            "percent": "Take off that percentage",
        }
        lines = {line.row.number: line for line in self.lines}
        for row, off in self._column("discount"):
            line = lines.get(row.number)
            if not (off and line and line.expected) or "line_total" in row.cells:
                continue
            how = self.questions.reading(row, "discount", "has no total beside it", choices)
            if how in ("pounds", "percent"):
                is_percent = "%" in row.cells["discount"] or how == "percent"
                off = pennies(line.expected * off / 100) if is_percent else off
                line.amount = max(line.expected - line.extras * line.count - off, NOTHING)

    def _follow_vat(self, *, has_totals: bool) -> None:
        goods = self.charges.total_with(self.lines)
        if not (self.vats and goods and self.charges.vat_rate):
            return
        row, first = self.vats[0]
        counts = {line.row.number: line.count for line in self.lines}
        added = sum((vat for _, vat in self.vats), NOTHING)
        per_unit = sum((vat * counts.get(r.number, 1) for r, vat in self.vats), NOTHING)

        def is_vat_on(net: Decimal) -> bool:
            due = net * (self.up - 1)
            return any(abs(each - due) <= self.slack for each in (first, added, per_unit))

        sums = (goods, goods - self.charges.carriage)
        if self.exact:
            self._keep_vat(added, row)
        elif any(is_vat_on(each / self.up) for each in sums):
            return
        elif any(map(is_vat_on, sums)) and all(ln.amount is not None for ln in self.lines):
            self.questions.issues.warn("Its VAT shows that its price is before VAT", row.number)
            if is_vat_on(goods):
                self.charges.carriage = pennies(self.charges.carriage * self.up)
            for line in self.lines:
                line.amount = pennies((line.amount or NOTHING) * self.up)
        elif has_totals or any(line.amount for line in self.lines):
            doubt = f"is not {percent(self.charges.vat_rate)} of the price"
            choices = {"sheet": "The sheet's VAT is right", "usual": "Use the usual rate"}
            if self.questions.reading(row, "vat", doubt, choices) == "sheet":
                self._keep_vat(added, row)

    def _keep_vat(self, theirs: Decimal, row: Row) -> None:
        if self.left_out:
            return
        terms = Terms(self.charges.vat_rate, self.charges.vat_rate)
        prices = [self.charges.carriage, *(Decimal(o["price"]) for o in self.charges.one_offs)]
        for line in self.lines:
            units = [line.amount] if line.name else [*line.unit_prices, *[line.extras] * line.count]
            prices += filter(None, units)
        if difference := theirs - sum(terms.split(price).vat for price in prices):
            name = f"{row.headings['vat']} as the sheet has it"
            self.charges.add(name, NOTHING, vat=str(difference), web=self.exact)


def _give(lines: Sequence[SheetLine], amount: Decimal, weights: Sequence[Decimal | int]) -> None:
    for line, share in zip(lines, share_out(amount, weights), strict=True):
        line.amount = share


def _name(row: Row, *names: str) -> str:
    return next(name for name in names if name in row.cells)
