from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orders.pricing import Bill, Line, Terms

prices = st.decimals(0, "9999999.99", places=2)
rates = st.decimals(0, 100, places=2)
lines = st.builds(
    Line,
    kind=st.sampled_from(["machine", "extra", "carriage"]),
    code=st.just("x"),
    name=st.just("X"),
    quantity=st.integers(1, 1000),
    price=prices,
)
terms = st.builds(Terms, rates, rates, rates) | st.builds(lambda r, d: Terms(r, r, d), rates, rates)
bills = st.builds(Bill, st.lists(lines, min_size=1, max_size=8).map(tuple), terms)
HALF_A_PENNY = Fraction(1, 200)


def one(price, *terms, quantity=1):
    line = Line("machine", "x", "X", quantity, Decimal(price))
    found = Bill((line,), Terms(*map(Decimal, terms))).totals
    return tuple(str(each) for each in (found.net, found.vat, found.gross))


@pytest.mark.parametrize(
    ("price", "terms", "quantity", "expected"),
    [
        ("4299.00", (20, 20, 0), 1, ("3582.50", "716.50", "4299.00")),
        ("4000.00", (20, 20, 0), 3, ("9999.99", "2000.01", "12000.00")),
        ("4299.00", (20, 0, 0), 1, ("3582.50", "0.00", "3582.50")),
        ("4299.00", (20, 5, 0), 1, ("3582.50", "179.13", "3761.63")),
        ("4299.00", (20, 20, 5), 2, ("6806.76", "1361.34", "8168.10")),
        ("4299.00", (20, 20, 100), 1, ("0.00", "0.00", "0.00")),
        ("4299.00", (0, 0, 0), 1, ("4299.00", "0.00", "4299.00")),
        ("0.03", (20, 20, 0), 1, ("0.03", "0.00", "0.03")),
    ],
)
def test_worked_examples(price, terms, quantity, expected):
    assert one(price, *terms, quantity=quantity) == expected


@given(bills)
def test_every_figure_is_whole_pennies_and_adds_up(bill):
    totals, rows = bill.totals, bill.rows
    assert totals.net + totals.vat == totals.gross
    assert sum(row.each.net * row.line.quantity for row in rows) - bill.net_discount == totals.net
    assert sum(row.charged_each.net * row.line.quantity for row in rows) == totals.net
    assert sum(row.charged.vat for row in rows) == totals.vat
    for figure in (totals.net, totals.vat, bill.net_discount):
        assert figure >= 0
        assert figure.as_tuple().exponent == -2


@given(bills)
def test_at_the_rate_that_they_include_the_prices_are_what_is_paid(bill):
    plain = replace(bill, terms=Terms(bill.terms.vat_included, bill.terms.vat_included))
    assert plain.totals.gross == sum(line.price * line.quantity for line in bill.lines)


@given(bills, rates)
def test_no_rate_changes_the_net(bill, rate):
    other = replace(bill, terms=replace(bill.terms, vat_rate=rate))
    assert other.totals.net == bill.totals.net
    assert rate or other.totals.gross == bill.totals.net


@given(bills)
def test_rounding_costs_at_most_a_penny_a_unit(bill):
    """The exact figures are worked out here in fractions."""
    included, rate, discount = (Fraction(each) / 100 for each in vars(bill.terms).values())
    exact_net = sum(
        Fraction(line.price) * line.quantity * (1 if line.kind == "carriage" else 1 - discount)
        for line in bill.lines
    ) / (1 + included)
    allowed = 2 * HALF_A_PENNY * sum(line.quantity for line in bill.lines)
    assert abs(Fraction(bill.totals.net) - exact_net) <= allowed
    assert abs(Fraction(bill.totals.vat) - Fraction(bill.totals.net) * rate) <= allowed


@given(bills)
def test_how_machines_are_grouped_into_lines_changes_nothing(bill):
    split = [replace(line, quantity=part) for line in bill.lines for part in (1, line.quantity - 1)]
    assert replace(bill, lines=tuple(split)).totals == bill.totals


@given(bills)
def test_a_stored_bill_comes_back_the_same(bill):
    assert Bill.from_dict(bill.as_dict()) == bill


def test_a_missing_price_leaves_no_total():
    both = (Line("machine", "a", "A", 1, Decimal(1)), Line("machine", "b", "B", 1, None))
    assert Bill(both, Terms(Decimal(20), Decimal(20))).totals is None
