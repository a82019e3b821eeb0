import re
from datetime import date
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from builds.models import Build
from cobaltshop.workflows import imports
from cobaltshop.workflows.imports import ImportOptions, import_orders
from cobaltshop.workflows.orders import cancel_order
from cobaltshop.workflows.privacy import erase_customer
from notifications.models import Message
from orders.models import Customer, Machine, Order, Sku
from tests.import_export.samples import (
    ADA,
    BEN,
    issue_text,
    problem_cells,
    read,
    run_import,
    sheet,
    without,
)
from tests.support.shop import messages

pytestmark = pytest.mark.usefixtures("shop")


def buyers(count):
    return [ADA | {"reference": f"W-{n}", "email": f"b{n}@example.com"} for n in range(count)]


def test_a_row_becomes_a_received_order_and_nobody_is_told():
    assert run_import(sheet(ADA)).summary == "Added 1 order."
    order = Order.objects.get()
    assert (order.source, order.external_id, order.status) == ("import", "W-1", "received")
    assert (order.name, order.phone, order.po_number) == (ADA["name"], "+447700900201", "0071")
    assert (order.placed_at.date(), order.needed_by) == (ADA["date"], ADA["needed_by"])
    item = order.items.get()
    assert (item.machine.slug, item.price) == ("cobalt", Decimal("4299.50"))
    assert (item.sizing.workload["params_b"], order.notes) == (8.03, ADA["notes"])
    assert not Message.objects.exists()


def test_what_is_read_is_accepted_by_the_api_and_sized_alike(api):
    [entry] = run_import(sheet(BEN)).entries
    reply = api.post("/api/v1/orders/", entry.arrival.draft.as_dict())
    assert reply.status_code == 201
    imported, posted = (order.items.first().sizing for order in Order.objects.order_by("id"))
    assert imported.assessment == posted.assessment


def test_every_bad_cell_is_named_and_nothing_is_stored():
    bad = BEN | {"postcode": "LS1", "offload": "mining", "quantity": "0", "date": "soon"}
    outcome = run_import(sheet(ADA, bad, ADA | {"reference": "W-3", "machine": "Cray"}))
    columns = ["date", "offload", "postcode", "quantity"]
    assert sorted(problem_cells(outcome)) == [*((3, column) for column in columns), (4, "machine")]
    assert not Order.objects.exists()


def test_rows_that_share_a_reference_are_one_order():
    second = {"reference": "w-1", "machine": "cobalt max", "notes": "And a Max"}
    [arrival] = read(sheet(ADA, ADA | {"phone": "07700900201"}, second))
    assert [item.machine for item in arrival.draft.items] == ["cobalt", "cobalt", "cobalt-max"]
    assert arrival.draft.notes == f"{ADA['notes']}\nAnd a Max"


def test_rows_of_one_order_must_agree():
    outcome = run_import(sheet(ADA, ADA | {"town": "York"}))
    assert issue_text(outcome) == "Row 3, column town: Row 2 has the same reference, but 'Leeds'."


def test_split_names_two_numbers_and_skus_are_understood():
    Sku.objects.create(code="CM-128", machine=Machine.objects.get(slug="cobalt-max"))
    more = {"Forename": "Ben", "Surname": "Okafor", "Mobile": "07700 900299", "machine": "cm-128"}
    [arrival] = read(sheet(without(BEN, "name") | more))
    draft = arrival.draft
    assert (draft.customer.name, draft.customer.phone) == ("Ben Okafor", "+447700900299")
    assert (draft.items[0].machine, draft.notes) == ("cobalt-max", "Other phone: 07700 900202")


@pytest.mark.parametrize("dropped", [(), ("reference",)])
def test_importing_again_adds_nothing_and_keeps_later_edits(dropped):
    ada, ben = without(ADA, *dropped), without(BEN, *dropped)
    run_import(sheet(ada, ben))
    Order.objects.update(town="York")
    again = run_import(sheet(ben, ada | {"notes": "Changed"}), confirm=True)
    assert again.summary == "Added 0 orders. 2 orders already here, left unchanged."
    assert re.search(r"Row 3 differs from CB-\w+, .*: address, notes", issue_text(again))
    assert list(Order.objects.values_list("town", "status")) == [("York", "received")] * 2


def test_identical_rows_with_no_reference_are_each_an_order():
    row = without(ADA, "reference")
    assert [len(run_import(sheet(*[row] * n)).new) for n in (2, 2, 3)] == [2, 0, 1]


@pytest.mark.parametrize("row", [ADA, without(ADA, "reference")])
def test_an_erased_customer_does_not_come_back(shop, row):
    run_import(sheet(row))
    cancel_order(Order.objects.get().pk, shop.act, reason="Changed their mind")
    erase_customer(Customer.objects.get().pk, shop.act)
    assert run_import(sheet(row)).known == 1
    assert (Customer.objects.get().email, Order.objects.get().email) == ("", "")


def test_the_sheet_says_which_orders_are_confirmed_and_which_are_closed():
    statuses = ["Paid", "", "Shipped", "cancelled"]
    rows = [row | {"status": status} for row, status in zip(buyers(4), statuses, strict=True)]
    outcome = run_import(sheet(*rows))
    assert dict(Order.objects.values_list("external_id", "status")) == {
        "W-0": "confirmed",
        "W-1": "received",
    }
    assert "already dispatched: row 4. Left out, as already cancelled: row 5" in issue_text(outcome)


@pytest.mark.parametrize("notify", [False, True])
def test_the_oldest_order_gets_the_card_and_customers_are_notified_only_on_request(shop, notify):
    shop.cards(1)
    run_import(sheet(BEN, ADA | {"date": date(2027, 1, 1)}), confirm=True, notify=notify)
    shop.sweep("dates")
    assert Build.objects.get(item__card__isnull=False).order.external_id == "W-1"
    assert len(messages("confirmed")) == Message.objects.count() == 2 * notify


def test_an_import_that_would_notify_too_many_customers_is_refused(monkeypatch):
    monkeypatch.setattr(imports, "MAX_NOTIFIED", 1)
    assert "at most 1 customers" in issue_text(
        run_import(sheet(ADA, BEN), confirm=True, notify=True)
    )
    assert not Order.objects.exists()


@pytest.mark.postgres
@pytest.mark.slow
def test_many_batches_replan_once_and_need_no_query_for_each_row(shop):
    shop.cards(3)
    with CaptureQueriesContext(connection) as queries:
        run_import(sheet(*buyers(1100)), confirm=True)
    assert Build.objects.count() == 1100
    assert sum('FROM "stock_delivery"' in query["sql"] for query in queries) == 1
    # SQLite takes fewer rows in one statement the more columns they have.
    inserts = sum(query["sql"].startswith("INSERT") for query in queries)
    assert (inserts < 300, len(queries) - inserts < 90) == (True, True)


def test_a_failure_part_way_stores_nothing(shop, monkeypatch):
    def fail_late(step, done, total):
        if step == "Planning the queue":
            raise OSError("The disk is full.")

    monkeypatch.setattr(imports, "BATCH_SIZE", 1)
    with pytest.raises(OSError, match="disk"):
        import_orders(sheet(ADA, BEN), shop.act, ImportOptions(confirm=True), fail_late)
    assert not Order.objects.exists()


@pytest.mark.postgres
def test_what_changed_before_the_lock_was_taken_is_respected(shop):
    def meanwhile(step, done, total):
        if step == "Sizing":
            run_import(sheet(ADA))
            shop.set(adviser="Morgan")

    too_big = BEN | {"params_b": 70, "quantity": 1}
    outcome = import_orders(sheet(ADA, too_big), shop.act, ImportOptions(), meanwhile)
    assert (len(outcome.new), outcome.known, Order.objects.count()) == (1, 1, 2)
    assert "Kevin" not in str(Order.objects.get(external_id="W-2").items.get().sizing.assessment)
