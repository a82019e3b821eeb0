"""What a web order has besides its machines and extras, so that its total is the web shop's."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from orders.limits import LONGEST_ONE_OFF
from orders.pricing import NOTHING, PENNY, Terms, Totals, pennies
from orders.webshops.money import Charge
from orders.webshops.snapshots import Line, Snapshot
from workshop.money import pounds

DIFFERENCE = "Difference from the web shop's total"
ROUNDING = "VAT as the web shop rounded it"


@dataclass(frozen=True)
class Charges:
    vat_rate: Decimal
    carriage: Decimal
    # As `Order.one_offs` has them.
    one_offs: tuple[dict[str, Any], ...]
    # What a person must be told, if the lines do not add up.
    doubt: str = ""

    @property
    def order_fields(self) -> dict[str, Any]:
        rates = dict.fromkeys(["vat_included", "vat_rate"], self.vat_rate)
        return {**rates, "carriage": self.carriage, "one_offs": list(self.one_offs)}


def charges_of(
    snapshot: Snapshot, is_built: Callable[[Line], bool], usual_rate: Decimal
) -> Charges | None:
    """None if the order is not in pounds, or a line has no price."""
    figures, lines = snapshot.figures, [line for line in snapshot.lines if line.quantity]
    if not (snapshot.is_in_pounds and lines) or any(line.price is None for line in lines):
        return None
    built = [line for line in lines if is_built(line)]
    others = [*(line.charge for line in lines if not is_built(line)), *figures.fees]
    every = [*(line.charge for line in built), *others, *figures.delivery]
    listed = _total(every)
    gross = listed.gross if figures.total is None else figures.total
    vat = listed.vat if figures.vat is None else figures.vat
    slack = PENNY * (1 + sum(each.quantity for each in every))
    usual = Terms(usual_rate, usual_rate)
    is_usual = figures.vat is None or abs(usual.split(gross).vat - vat) <= slack
    rate = usual_rate if is_usual else _rate(_total(line.charge for line in built), usual, slack)
    terms = Terms(rate, rate)

    def follows_rate(charge: Charge) -> bool:
        return is_usual or abs(terms.split(charge.amount).vat - charge.vat) <= PENNY

    carriage = _total(filter(follows_rate, figures.delivery)).gross
    others += [each for each in figures.delivery if not follows_rate(each)]
    one_offs = [_one_off(each, own_vat=not follows_rate(each)) for each in others if each.amount]
    prices = [carriage, *(price for line in built for price in line.unit_prices)]
    ours = sum((terms.split(price).vat for price in prices), _vat_in(one_offs, terms))
    charges = Charges(rate, carriage, tuple(one_offs))
    if gross == listed.gross and (figures.vat is None or vat == ours):
        return charges
    short = gross - listed.gross
    rest = Charge(DIFFERENCE, short, terms.split(short).vat if figures.vat is None else vat - ours)
    doubt = ""
    if not rest.amount and abs(rest.vat) > slack:
        doubt = (
            f"The totals agree, but its lines have {pounds(ours)} VAT and the web shop says "
            f"{pounds(ours + rest.vat)}. A line on the order makes up the difference. Find out "
            "which is right, and then dismiss this."
        )
    elif rest.amount:
        doubt = (
            f"Its lines come to {pounds(listed.gross)} with {pounds(ours)} VAT, but the web shop's "
            f"total is {pounds(gross)} with {pounds(ours + rest.vat)} VAT. The difference is a "
            "line on the order. Find out what it is for, and then dismiss this."
        )
    last = _one_off(rest if doubt else rest._replace(name=ROUNDING), own_vat=True)
    return replace(charges, one_offs=(*one_offs, last), doubt=doubt)


def _total(charges: Iterable[Charge]) -> Totals:
    return sum((Totals(each.amount - each.vat, each.vat) for each in charges), Totals())


def _rate(built: Totals, usual: Terms, slack: Decimal) -> Decimal:
    if built.net <= 0 or abs(usual.split(built.gross).vat - built.vat) <= slack:
        return usual.vat_rate
    return pennies(min(max(round(built.vat * 100 / built.net, 1), NOTHING), Decimal(100)))


def _one_off(charge: Charge, *, own_vat: bool) -> dict[str, Any]:
    """A quantity that does not divide its amount to the penny is one line, with all of it."""
    name, count = charge.name, charge.quantity
    if count > 1 and (own_vat or pennies(charge.amount / count) * count != charge.amount):
        name, count = f"{count} x {name}", 1
    line = {"name": name[:LONGEST_ONE_OFF], "quantity": count, "web": True}
    vat = {"vat": str(pennies(charge.vat))} if own_vat else {}
    return line | {"price": str(pennies(charge.amount / count))} | vat


def _vat_in(one_offs: Sequence[dict[str, Any]], terms: Terms) -> Decimal:
    return sum(
        (
            Decimal(each.get("vat", terms.split(Decimal(each["price"])).vat)) * each["quantity"]
            for each in one_offs
        ),
        NOTHING,
    )
