"""What a sheet's orders come to, and what is paid. The catalogue has 4,799 and 5,999."""

import tracemalloc
from decimal import Decimal

import pytest

from cobaltshop.selectors.bills import bill_of
from orders.models import Machine, Order
from stock.models import Card
from tests.import_export.samples import (
    as_csv,
    issue_text,
    problem_cells,
    run_card_import,
    run_import,
    sheet,
)
from tests.import_export.test_own_sheets import ROW
from tests.import_export.test_shopify import FIRST, line
from tests.support.needs import shared_file
from workshop.sheets.questions import FIGURES

MAX = {"Machine": "Cobalt Max"}


@pytest.fixture(autouse=True)
def prices(shop):
    for slug, price in {"cobalt": 4799, "cobalt-max": 5999}.items():
        Machine.objects.filter(slug=slug).update(price=price)


def order_of(*rows):
    return sheet(*({"Order no": "J1"} | ROW | row for row in rows))


def figures():
    order = Order.objects.get()
    assert bool(order.paid_at) == (order.balance <= 0)
    return order.total, order.paid_amount or 0


@pytest.mark.parametrize(
    ("rows", "total", "paid"),
    [
        ([{"Price (ex VAT)": "3750", "VAT": "750", "Paid": "yes"}], 4500, 4500),
        ([{"Price excl. VAT": "3750"}], 4500, 0),
        ([{"Net price": "3999.18", "VAT": "799.83", "Paid": "4799.01"}], "4799.01", "4799.01"),
        ([{"Price": "3750", "VAT": "750"}], 4500, 0),
        ([{"Price": "4500", "VAT": "750"}], 4500, 0),
        ([{"Price": "3750", "Total": "4500"}], 4500, 0),
        ([{"Net": "3750", "VAT": "750", "Gross": "4500"}], 4500, 0),
        ([{"Price": "3750 + VAT"}], 4500, 0),
        ([{"Price ex VAT": "3750", "VAT": "0"}], 3750, 0),
        ([{"Price": "4799", "Delivery": "60", "Paid": "4859"}], 4859, 4859),
        ([{"Delivery": "60", "Total": "4859"}], 4859, 0),
        ([{"Price": "4799", "Total": "4500"}], 4500, 0),
        ([{"Price": "4799", "Total": "4900"}], 4900, 0),
        ([{"Qty": "3", "Total": "14000", "Paid": "14000"}], 14000, 14000),
        ([{"Machine": "2 x Cobalt"}], 9598, 0),
        ([{"Machine": "Cobalt Max x2", "Total": "11000"}], 11000, 0),
        ([{"Total": "10798", "Paid": "yes"}, MAX], 10798, 10798),
        (
            [{"Total": "10500", "Paid": "10500"}, MAX | {"Total": "10500", "Paid": "10500"}],
            10500,
            10500,
        ),
        ([{"Total": "4500", "Paid": "4500"}] * 2, 9000, 9000),
        ([{"Total": "4500"}, MAX | {"Total": "5500"}], 10000, 0),
        ([{"Price": "4799", "Paid": "2000", "Balance": "7598"}] * 2, 9598, 2000),
        ([{"Price": "4799", "Balance": "0"}], 4799, 4799),
        ([{"Price": "4799", "Balance": "no"}], 4799, 4799),
        ([{"Price": "4799", "Paid": "1000", "Balance": "£0.00"}], 4799, 4799),
        ([{"Price": "4799", "Balance": "799"}], 4799, 4000),
        ([{"Price": "4799", "Paid": "5000"}], 4799, 5000),
        ([{"Total": "10798", "Paid": "10798", "Shipped": "yes"}, MAX], 5999, 5999),
    ],
)
def test_the_figures_are_what_the_buyer_was_charged_and_has_paid(rows, total, paid):
    outcome = run_import(order_of(*rows))
    assert outcome.issues.problems == []
    assert figures() == (Decimal(total), Decimal(paid))
    assert outcome.new[0].total == Decimal(total)


@pytest.mark.parametrize(
    ("rows", "answer", "total", "paid"),
    [
        ([{"Price": "4799", "Paid": "2000"}] * 2, "order", 9598, 2000),
        ([{"Price": "4799", "Paid": "2000"}] * 2, "row", 9598, 4000),
        ([{"Total": "6500"}] * 2, "order", 6500, 0),
        ([{"Total": "6500"}] * 2, "row", 13000, 0),
        ([{"Qty": "2", "Price": "9500"}], "total", 9500, 0),
        ([{"Price": "10798"}, MAX], "total", 10798, 0),
        ([{"Price": "4799", "Discount": "99"}], "pounds", 4700, 0),
        ([{"Price": "5000", "Discount": "10%"}], "percent", 4500, 0),
        ([{"Price": "4799", "Discount": "99"}], "already", 4799, 0),
        ([{"Price": "4799", "Total": "47.99"}], "prices", 4799, 0),
        ([{"Price": "4200", "VAT": "200"}], "sheet", 4200, 0),
    ],
)
def test_a_figure_that_could_be_read_in_two_ways_is_asked_about(rows, answer, total, paid):
    asked = run_import(order_of(*rows))
    [question] = asked.questions.about(FIGURES)
    assert (question.answer, Order.objects.count()) == (None, 0)
    run_import(order_of(*rows), answers={"words": {FIGURES: {question.text: answer}}})
    assert figures() == (total, paid)


def test_a_priced_row_that_is_no_machine_is_a_line_of_the_order():
    rows = order_of({"Price": "4799", "Paid": "5099"}, {"Machine": "Monitor", "Price": "300"})
    run_import(rows, answers={"words": {"machine": {"Monitor": "(none)"}}})
    assert figures() == (5099, 5099)


@pytest.mark.parametrize(
    ("cells", "column", "words"),
    [
        ({"Price + VAT": "4500"}, "Price + VAT", "was charged"),
        ({"Machine": "Cobalt+"}, "Machine", "G6 Cobalt; Cobalt Max; Not a machine"),
        ({"Machine": "2 x Cobalt, 1 x Max"}, "Machine", "a row of its own"),
        ({"Machine": "2 x Cobalt", "Qty": "3"}, "Machine", "Qty says 3"),
        ({"Date": "01/03/2062"}, "Date", "still to come"),
        ({"Paid": "no", "Balance": "0"}, "Balance", "Nothing is owed"),
        ({"Status": "With Dave"}, "Status", "Assembled, and not yet on test"),
        ({"Address": "4 Mill Road, Ceredigion"}, "Address", "no town"),
    ],
)
def test_what_is_unclear_is_refused_in_the_sheets_own_words(cells, column, words):
    outcome = run_import(order_of({"Where": "x"} | cells, {"Order no": "J2", "Town": "Leeds"}))
    assert words in issue_text(outcome)
    assert "memory_check" not in issue_text(outcome)
    assert {column, "Town"} & {found for _, found in problem_cells(outcome)}


def test_a_county_is_no_town_and_a_wrapped_name_is_one_line():
    address = {"Address": "4 Marine Terrace, Aberystwyth, Ceredigion, SY23 3DB", "Postcode": ""}
    run_import(order_of(address | {"Customer": "Test\nBuyer"}))
    assert Order.objects.values_list("name", "town").get() == ("Test Buyer", "Aberystwyth")


@pytest.mark.parametrize("how_many", [51, 120])
def test_a_dealers_rows_are_known_again_after_their_email_is_corrected(how_many):
    rows = [ROW | {"PO": f"P{n // 2}"} for n in range(how_many)]
    run_import(sheet(*rows))
    again = run_import(sheet(*(row | {"Email": "right@example.com"} for row in rows)))
    assert (len(again.new), Order.objects.count()) == (0, how_many)


@pytest.mark.parametrize(
    ("sums", "total", "vat", "paid"),
    [
        ({"Subtotal": "7920", "Shipping": "0", "Taxes": "1320", "Total": "7920"}, 7920, 1320, 7920),
        ({"Subtotal": "8800", "Shipping": "60", "Taxes": "0", "Total": "8860"}, 8860, 0, 8860),
        (
            {"Subtotal": "8000", "Shipping": "50", "Taxes": "1610", "Total": "9660"},
            9660,
            1610,
            9660,
        ),
        (
            {"Subtotal": "8400", "Shipping": "60", "Taxes": "1400", "Total": "8460"},
            8460,
            1400,
            8460,
        ),
        ({"Taxes": "1400", "Total": "8400", "Refunded Amount": "500"}, 8400, 1400, 7900),
    ],
)
def test_shopifys_export_gives_shopifys_own_figures(sums, total, vat, paid):
    mat = line("Mouse mat", "MAT", **{"Lineitem price": "20"})
    assert run_import(sheet(FIRST | sums, mat)).issues.problems == []
    order = Order.objects.get()
    assert (*figures(), bill_of(order).totals.vat, order.balance) == (total, paid, vat, 0)
    assert str(order.billing) == "Accounts, 1 Ledger Lane, York, YO1 7HH"


@pytest.mark.parametrize(
    ("heading", "cell", "cost"),
    [
        ("Cost ex VAT", "1,800", 1800),
        ("Cost inc VAT", "£2160", 1800),
        ("Cost", "2160 inc VAT", 1800),
    ],
)
def test_a_cards_cost_and_supplier_are_read(heading, cell, cost):
    run_card_import(sheet({"Serial": "GX-7701", heading: cell, "Supplier": "Example Parts"}))
    assert (Card.objects.get().cost, Card.objects.get().supplier) == (cost, "Example Parts")


def test_a_wide_sheet_takes_little_more_memory_than_its_text():
    header = [*ROW, *(f"c{n}" for n in range(195))]
    rows = [[*ROW.values(), *(f"{r}.{n}" for n in range(195))] for r in range(300)]
    run_import(as_csv([header, rows[0]]), dry_run=True)
    data = as_csv([header, *rows])
    tracemalloc.start()
    run_import(data, dry_run=True)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(data)


@pytest.mark.parametrize(
    ("name", "total", "paid"),
    [
        ("price-ex-vat", 4500, 4500),
        ("total-on-first-row", 10798, 10798),
        ("total-on-each-row", 10798, 2000),
        ("total-of-three", 14000, 14000),
        ("balance-of-nothing", 4799, 4799),
    ],
)
def test_the_reported_sheets(name, total, paid):
    answers = {"words": {FIGURES: {"Paid is the same on several rows of an order": "order"}}}
    run_import(shared_file(f"reported/sheets/{name}.csv").read_bytes(), answers=answers)
    assert figures() == (total, paid)
    assert bool(Order.objects.get().confirmed_at) == (total == paid)
