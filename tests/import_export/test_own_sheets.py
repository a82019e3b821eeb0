"""A sheet as its owner keeps it: their headings, their words, and work that is under way."""

import json
from datetime import date
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from builds.models import Build
from cobaltshop.import_export.addresses import completed
from cobaltshop.import_export.catalogue import Catalogue
from orders.models import Order
from stock.models import Card
from tests.import_export.samples import (
    issue_text,
    problem_cells,
    run_card_import,
    run_import,
    sheet,
    without,
)
from tests.orders.sale.selling import stock_the_catalogue
from tests.support.needs import shared_file

pytestmark = pytest.mark.usefixtures("shop")
ROW = {
    "Customer": "Test Buyer",
    "Email": "buyer@example.com",
    "Address": "4 Mill Road, Cambridge",
    "Postcode": "CB1 2AD",
    "Machine": "Cobalt",
}
FEB, NEXT_YEAR = date(2027, 2, 9), date(2028, 2, 9)


@pytest.mark.parametrize(
    ("cells", "status", "is_paid", "remark"),
    [
        ({"Shipped": FEB, "Paid?": "Y"}, None, False, "already dispatched: row 2"),
        ({"Shipped": "\u2713"}, None, False, "already dispatched"),
        ({"Shipped": "\u2717"}, "received", False, ""),
        ({"Date delivered": FEB, "Status": "Processing"}, None, False, "though its status"),
        ({"Ship date": NEXT_YEAR, "Paid": "yes"}, "confirmed", True, "still to come"),
        ({"Tracking no": "15501234567890"}, None, False, "has a tracking number"),
        ({"Tracking no": "15501234567890", "Status": "Paid"}, "confirmed", True, "still here"),
        ({"Tracking no": "TBC"}, "received", False, ""),
        ({"Cancelled": "yes", "Paid": "yes"}, None, False, "already cancelled"),
        ({"Payment status": "Refunded"}, None, False, "already cancelled"),
        ({"Status": "Processing"}, "confirmed", False, ""),
        ({"Status": "Processing", "Paid": "no"}, "received", False, "so it is not confirmed"),
        ({"Status": "Processing", "Paid": ""}, "received", False, "so it is not confirmed"),
        ({"Status": "Paid", "Balance due": "£500"}, "received", False, "Not paid in full"),
        ({"Status": "Confirmed", "Paid": "no"}, "confirmed", False, "confirmed all the same"),
        ({"Status": "New", "Paid?": "deposit"}, "received", False, "'Partly paid'"),
        ({"Status": "Waiting for GPU", "Paid?": FEB}, "confirmed", True, "was taken to mean"),
        ({"Price": "£4,299", "Paid": "£500"}, "received", False, "Not paid in full"),
        ({"Price": "£4,299", "Paid": "£4,299.00"}, "confirmed", True, ""),
        ({"Status": "On hold", "Paid": "no"}, "received", False, "so it is not confirmed"),
        ({"Where is it": "Gone"}, None, False, "Where is it was read as: status"),
        ({"Invoice": "Sent"}, "received", False, "were not read"),
        ({"Status": "Processing", "Invoice paid?": "No"}, "received", False, "not confirmed"),
        ({"Status": "Paid", "Payment": ""}, "confirmed", True, ""),
        ({"Amount paid": "0.00"}, "received", False, ""),
        ({"Price": 4299, "Paid": "£4,299 inc VAT"}, "confirmed", True, ""),
        ({"Confirmed": "no", "Paid": "yes"}, "received", True, ""),
        ({"Status": "Ready to build", "Paid": "no"}, "received", False, "not confirmed"),
        ({"Total": "TBC"}, "received", False, "go in the notes"),
        ({"Status": "Confirmed", "S/N": 1}, "confirmed", False, "too short"),
        ({"Paid": "x"}, "confirmed", True, "was taken to mean"),
        ({"Invoice sent": "yes", "Payment method": "BACS"}, "received", False, "were not read"),
    ],
)
def test_what_a_row_says_of_its_progress(cells, status, is_paid, remark):
    outcome, order = run_import(sheet(ROW | cells)), Order.objects.first()
    assert outcome.issues.problems == []
    assert (order and order.status, bool(order and order.paid_at)) == (status, is_paid)
    assert (remark in issue_text(outcome), bool(issue_text(outcome))) == (True, bool(remark))


@pytest.mark.parametrize(
    "heading", ["Gone?", "Deposit", "Sent to customer", "Invoice status", "Delivery date"]
)
def test_a_column_that_may_say_finished_or_unpaid_needs_an_answer(heading):
    data = sheet(ROW | {heading: "yes"})
    assert problem_cells(run_import(data)) == [(None, heading)]
    assert run_import(data, dry_run=True, answers={"columns": {heading: "shipped"}}).new == []
    run_import(data, answers={"columns": {heading: "notes"}})
    assert Order.objects.get().notes == f"{heading.rstrip('?')}: yes"


@pytest.mark.parametrize("word", ["Not shipped", "Dave has it", "?", "Nearly there"])
def test_a_status_that_is_not_understood_is_never_guessed(word):
    assert problem_cells(run_import(sheet(ROW | {"Status": word}))) == [(2, "Status")]


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("G6", "cobalt"),
        ("max", "cobalt-max"),
        ("Cobalt 128GB", "cobalt-max"),
        ("G6 Cobalt workstation", "cobalt"),
        *((name, None) for name in ("Cobalt Mx", "G6 Max", "G6 128GB", "RTX 5090", "G7")),
    ],
)
def test_a_machine_is_guessed_only_if_every_word_fits_one_model(name, slug):
    assert Catalogue().guess(name) == slug


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("4 Mill Rd, Cambridge", ("4 Mill Rd", "", "Cambridge", None)),
        ("Lab 2\nMill Rd\nLeeds LS1 4AP\nUK", ("Lab 2", "Mill Rd", "Leeds", "LS1 4AP")),
        ("4 Mill Rd, Leeds, West Yorkshire, ls14ap", ("4 Mill Rd", "", "Leeds", "ls14ap")),
        ("4 Mill Rd Cambridge", ("4 Mill Rd Cambridge", "", None, None)),
    ],
)
def test_an_address_in_one_cell(typed, address):
    found = completed({"line1": typed, "line2": None, "town": None, "postcode": None})
    assert tuple(found.values()) == address


@pytest.mark.parametrize(
    ("cells", "price"),
    [
        ({"Price": "£4,299 inc VAT"}, "4299"),
        ({"Price": "4299 (incl. VAT)"}, "4299"),
        ({"Price": "£3,500 + VAT"}, "4200"),
        ({"Price": "3500 ex VAT"}, "4200"),
        ({"Price": "£4,199 each"}, "4199"),
        ({"Total": "£11,400", "Qty": 3}, "3800"),
    ],
)
def test_prices_as_they_are_written(cells, price):
    run_import(sheet(ROW | cells))
    assert Order.objects.get().items.first().price == Decimal(price)


def test_the_model_column_is_the_machine_only_if_no_other_is():
    run_import(
        sheet(
            without(ROW, "Machine") | {"Model": "Cobalt Max"},
        )
    )
    run_import(sheet(ROW | {"Model": "Qwen3-14B", "Ref": "2"}))
    first, second = (order.items.get() for order in Order.objects.order_by("id"))
    assert (first.machine.slug, first.sizing.workload) == ("cobalt-max", {})
    assert (second.machine.slug, second.sizing.workload["model"]) == ("cobalt", "Qwen3-14B")


def test_free_text_goes_to_the_notes_but_a_mistyped_date_does_not():
    outcome = run_import(sheet(ROW | {"Needed by": "mid Jan", "Use": "Stable Diffusion"}))
    assert sorted(Order.objects.get().notes.split("\n")) == [
        "Needed by: mid Jan",
        "Use: Stable Diffusion",
    ]
    assert "under Needed by cannot be read, and go in the notes: row 2" in issue_text(outcome)
    assert problem_cells(run_import(sheet(ROW | {"Needed by": "31/02/2027"}))) == [(2, "Needed by")]


OWN = {"Who": "A Buyer", "Reach": "a@example.com", "Where": "1 Way, Leeds LS1 4AP", "Box": "Big"}
MAPPING = {
    "columns": {"Who": "name", "Reach": "email", "Where": "line1", "Box": "machine"},
    "words": {"machine": {"Big": "cobalt-max"}},
}


def test_the_command_takes_a_mapping_and_the_shop_remembers_it(tmp_path):
    (orders := tmp_path / "orders.csv").write_bytes(sheet(OWN))
    (mapping := tmp_path / "mapping.json").write_text(json.dumps(MAPPING))
    call_command("import_orders", orders, mapping=mapping, dry_run=True)
    assert "No header row" in issue_text(run_import(sheet(OWN)))
    call_command("import_orders", orders, mapping=mapping)
    run_import(sheet(OWN | {"Who": "B Buyer", "Reach": "b@example.com"}))
    assert [order.items.get().machine.slug for order in Order.objects.all()] == ["cobalt-max"] * 2


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("{", "not JSON"),
        ('{"colums": {}}', "any of: columns"),
        ('{"words": {"status": ["x"]}}', "words.status must be"),
        ('{"columns": {"Email": "mail"}}', "cannot mean 'mail'"),
        ('{"columns": {"Email": "name", "Customer": "name"}}', "both read as"),
        ('{"words": {"machine": {"cobalt": "cray"}}}', "cannot mean 'cray'"),
    ],
)
def test_a_bad_mapping_says_why(tmp_path, capsys, text, why):
    (orders := tmp_path / "orders.csv").write_bytes(sheet(ROW))
    (mapping := tmp_path / "mapping.json").write_text(text)
    with pytest.raises(CommandError) as refusal:
        call_command("import_orders", orders, mapping=mapping)
    assert (why in f"{refusal.value} {capsys.readouterr().err}", Order.objects.count()) == (True, 0)


DATED = ROW | {"Date": FEB}


@pytest.mark.parametrize(
    ("before", "after", "orders"),
    [
        (DATED | {"Email": "", "Phone": "07700 900444"}, DATED | {"Phone": "07700 900444"}, 1),
        (DATED, DATED | {"PO": "PO-77"}, 1),
        (ROW, DATED | {"PO": "PO-77"}, 1),
        (DATED, DATED | {"Email": "right@example.com"}, 1),
        (DATED, DATED | {"Qty": 2}, 1),
        (ROW, ROW | {"Qty": 2}, 1),
        (DATED, DATED | {"Order no": "101"}, 1),
        (DATED, DATED | {"Date": date(2027, 2, 20)}, 2),
        (ROW | {"PO": "PO-1"}, ROW | {"PO": "PO-2"}, 2),
        (DATED, DATED | {"Email": "other@example.com", "Postcode": "LS1 4AP"}, 2),
    ],
)
def test_a_row_with_no_number_that_has_changed_is_asked_about(before, after, orders):
    run_import(sheet(before))
    outcome = run_import(sheet(after))
    assert (Order.objects.count(), len(outcome.questions.about("row"))) == (orders, 1)
    assert "Row 2: Test Buyer is like CB-" in issue_text(outcome)


def test_an_answer_about_a_row_is_obeyed_and_not_asked_for_again():
    run_import(sheet(DATED))
    changed = sheet(DATED | {"PO": "PO-77"})
    assert len(run_import(changed, dry_run=True, answers={"rows": {"2": "new"}}).new) == 1
    run_import(changed, answers={"rows": {"2": "same"}})
    again = run_import(changed)
    assert (again.questions.about("row"), Order.objects.get().po_number) == ([], "")
    assert "which was not changed: purchase order" in issue_text(again)


def test_a_second_order_beside_the_first_is_no_near_match():
    run_import(sheet(DATED))
    outcome = run_import(sheet(DATED | {"PO": "PO-2"}, DATED))
    assert (Order.objects.count(), issue_text(outcome)) == (2, "")


@pytest.mark.parametrize("numbered", [{}, {"Ref": "101"}])
@pytest.mark.parametrize(
    ("cells", "remark"),
    [
        ({"Paid": "yes"}, "status (confirmed there, but not here), payment"),
        ({"Shipped": FEB}, "status (dispatched there, received here)"),
        ({"Price": "4100"}, "price"),
        ({"Company": "Labs"}, "organisation (Labs there, none here)"),
    ],
)
def test_a_row_that_differs_from_its_order_is_remarked_on(numbered, cells, remark):
    run_import(sheet(DATED | numbered))
    assert issue_text(run_import(sheet(DATED | numbered))) == ""
    assert f"not changed: {remark}." in issue_text(run_import(sheet(DATED | numbered | cells)))


@pytest.mark.parametrize(
    "gone",
    [{"Used in order": 100}, {"Shipped": FEB}, {"Order no": 100}, {"Sold": "y"}, {"Faulty": "x"}],
)
def test_a_card_that_has_gone_is_not_put_on_the_shelf(gone):
    outcome = run_card_import(sheet({"Serial": "SN-1"} | gone, {"Serial": "SN-2"}))
    assert [card.serial for card in Card.objects.all()] == ["SN-2"]
    assert "not on the shelf: row 2" in issue_text(outcome)


def test_a_card_whose_note_says_that_it_is_dead_is_left_out():
    outcome = run_card_import(sheet({"Serial": "SN-1", "Notes": "DOA - RMA sent back"}))
    assert (outcome.new, "a note suggests" in issue_text(outcome)) == ([], True)


def test_a_cross_beside_ticks_is_asked_about():
    data = sheet(ROW | {"Paid": "x"}, ROW | {"Paid": "\u2713"})
    assert problem_cells(run_import(data)) == [(None, "Paid")]
    assert run_import(data, answers={"words": {"paid": {"x": "no"}}}).confirmed == 1


@pytest.mark.parametrize("cells", [{"Paid": "£1,000"}, {"Balance": "3299"}])
def test_a_deposit_is_recorded(cells):
    run_import(sheet({"Customer": "FEBRUARY"}, ROW | {"Price": 4299} | cells))
    assert (Order.objects.get().paid_amount, Order.objects.get().paid_at) == (1000, None)


@pytest.mark.parametrize("heading", ["Paid", "Price", "Total", "Balance"])
def test_a_long_number_is_no_amount(heading):
    assert problem_cells(run_import(sheet(ROW | {heading: "1" * 30}))) == [(2, heading)]


@pytest.mark.parametrize("cells", [{"Paid": "refunded"}, {"Paid": "y", "Cancelled": "y"}])
def test_a_cancellation_covers_the_orders_later_rows(cells):
    run_import(
        sheet(ROW | {"Ref": 1, "Status": "Processing"} | cells, {"Ref": 1, "Machine": "Max"})
    )
    assert not Order.objects.exists()


def test_a_payment_is_compared_with_the_machines_and_extras_that_it_is_for(shop):
    stock_the_catalogue(shop)
    gone, rest = {"Ref": 1, "Shipped": FEB, "Paid": 4200}, {"Ref": 1, "Machine": "Cobalt"}
    run_import(sheet(ROW | gone, rest, ROW | {"Ref": 2, "Paid": 4200, "extra_skus": "SSD-4TB"}))
    found = Order.objects.order_by("id").values_list("paid_amount", "paid_at")
    assert list(found) == [(None, None), (4200, None)]


def test_a_column_that_made_way_for_another_is_read_in_a_later_sheet():
    columns = {"Paid": "", "Settled": "paid"}
    run_import(sheet(ROW | {"Ref": 1, "Paid": "", "Settled": "y"}), answers={"columns": columns})
    assert run_import(sheet(ROW | {"Ref": 2, "Paid": "no", "Status": "Processing"})).confirmed == 0


def test_an_undated_row_is_new_if_the_order_that_it_is_like_has_finished():
    run_import(sheet(ROW | {"Shipped": FEB}), history=True)
    assert run_import(sheet(ROW | {"Shipped": FEB, "Date": "2027-02-01"}), history=True).new == []
    assert len(run_import(sheet(ROW | {"Needed by": NEXT_YEAR})).new) == 1


def reported(name):
    return shared_file(f"reported/sheets/{name}").read_bytes()


def test_a_suppliers_order_number_takes_no_card_off_the_shelf():
    assert len(run_card_import(sheet({"Serial": "SN-1", "Order no": "PO-9"})).new) == 1


@pytest.mark.parametrize(
    ("names", "orders", "queued"),
    [
        (["own-headings.xlsx"], 3, 3),
        (["own-words.xlsx"], 3, 4),
        (["shipped-column.xlsx"], 1, 1),
        (["no-numbers-before.csv", "no-numbers-after.csv"], 2, 1),
        (["unpaid-processing.csv"], 1, 0),
    ],
)
def test_the_reported_sheets(names, orders, queued):
    for name in names:
        assert run_import(reported(name)).issues.problems == []
    assert (Order.objects.count(), Build.objects.count()) == (orders, queued)
    assert list(map(str, run_card_import(reported("cards-used.xlsx")).new)) == ["1324725099002"]
