"""Screens say what matters."""

from datetime import timedelta

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building, orders, stock
from harness.samples import COBALT, MAX, UNDERSIZED
from tests.support.forms import open_action
from tests.support.pages import words
from tests.support.shop import fresh


@pytest.mark.parametrize(
    ("path", "at"),
    [
        ("/admin/board/", Stage.ASSEMBLY),
        ("/admin/timeline/", Stage.ASSEMBLY),
        ("/admin/", Stage.READY),
        ("/admin/builds/build/", Stage.DISPATCHED),
    ],
)
def test_a_machine_is_shown_with_its_customer(shop, staff_as, path, at):
    shop.build(at=at, n=77)
    assert "Test Buyer 77" in words(staff_as("builder").get(path))


def test_the_orders_list_has_organisation_purchase_order_and_value(shop, owner):
    customer = {"name": "Test Buyer", "email": "a@example.com", "organisation": "Example Labs"}
    items = COBALT | {"price": "4000"}, MAX | {"price": "5000.50"}, MAX | {"price": "1"}
    order = shop.order(*items, customer=customer, po_number="PO-0042")
    orders.cancel_machine(order.items.last().pk, shop.act, reason="No")
    shown = words(owner.get("/admin/orders/order/"))
    assert "PO-0042 Test Buyer Example Labs G6 Cobalt, Cobalt Max £9,000.50" in shown


def test_a_failed_test_is_on_the_board_until_the_next_run(shop, owner):
    build = shop.build(at=Stage.STRESS_TEST)
    shop.run_test(build, "failed", hours=3)
    assert "Last test: failed" in words(owner.get("/admin/board/"))
    shop.run_test(build, "passed")
    assert "Last test" not in words(owner.get("/admin/board/"))


def test_a_cards_history_follows_it_through_a_new_serial(shop, owner):
    build = shop.build(at=Stage.ASSEMBLY)
    card, _ = build.card, shop.cards()
    stock.correct_serial(card.pk, shop.act, serial="RIGHT-1")
    stock.swap_card(build.pk, shop.act, reason="No display")
    shown = words(owner.get(f"/admin/stock/card/{card.pk}/change/"))
    for text in ["SN-0001 received", "corrected from SN-0001", "No display", build.order.reference]:
        assert text in shown
    assert "SN-0002" not in shown


def test_the_packing_note_of_a_machine_that_must_not_leave_says_so(shop, owner):
    build = shop.build(at=Stage.READY)

    def note():
        return words(owner.get(f"/admin/print/{build.pk}/packing-note/"))

    assert "do not send" not in note()
    building.hold(build.pk, shop.act, reason="Unpaid")
    assert "Held: do not send" in note()
    orders.cancel_order(build.order.pk, shop.act, reason="No")
    assert "Cancelled: do not send" in note()


def test_the_dispatch_form_shows_the_address(shop, owner):
    form = open_action(owner, shop.build(at=Stage.READY), "dispatch")
    assert "Test Buyer 123 1 High Street Leeds LS1 4AP" in words(form)


def test_each_machine_is_flagged_and_only_the_open_one_is_explained(shop, owner):
    address = f"/admin/orders/order/{shop.order(UNDERSIZED, UNDERSIZED).pk}/change/"
    folded, opened = (words(owner.get(address, query)) for query in ({}, {"open": "machine-2"}))
    assert folded.count("On hold") == 2
    assert [page.count("The figures and the reasons") for page in (folded, opened)] == [0, 1]


def test_a_machine_with_no_date_is_late_once_its_promise_has_passed(shop, owner):
    build = shop.build(at=Stage.ASSEMBLY)
    stock.swap_card(build.pk, shop.act, reason="No display")
    promised = build.promised_dispatch_date
    paths = ["/admin/", "/admin/board/", "/admin/builds/build/", "/admin/orders/order/"]
    for day, is_late in [(promised, False), (promised + timedelta(days=1), True)]:
        shop.go_to(day.year, day.month, day.day, 17)
        shop.sweep("dates")
        assert fresh(build).estimated_dispatch_date is None
        assert [">Late<" in owner.get(path).text for path in paths] == [is_late] * len(paths)
