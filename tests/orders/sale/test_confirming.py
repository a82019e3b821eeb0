"""Confirming an order, and adding a machine to one."""

from datetime import date

import pytest

from builds.stages import Stage
from cobaltshop.workflows import placing
from harness.samples import COBALT, MAX, UNDERSIZED
from orders.drafts import ItemDraft
from tests.orders.sale.selling import WITH_SSD, totals
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import builds_of, fresh, messages, open_calls
from workshop.errors import Refused


def test_the_promise_is_shown_first_and_is_the_one_that_is_made(shop, owner):
    shop.cards(2)
    order = shop.place(COBALT, UNDERSIZED)
    asked = open_action(owner, order, "confirm")
    for shown in ("Promise Monday 8 March", "No date until the sizing is agreed", "£8,400.00"):
        assert shown in words(asked)
    assert fresh(order).status == "received"
    press("Confirm order", asked, po_number="PO-5")
    assert [b.promised_dispatch_date for b in builds_of(order)] == [date(2027, 3, 8), None]
    assert "Purchase order: PO-5\nTotal: £8,400.00" in messages("confirmed")[0].body


def test_a_promise_that_has_moved_since_is_shown_again(shop, owner):
    shop.cards()
    order = shop.place()
    form = form_with("Confirm order", open_action(owner, order, "confirm")).fill(po_number="PO-5")
    shop.order(n=2)
    again = form.press("Confirm order")
    assert "not the dates that you saw" in words(again)
    assert "No date can be given" in words(again)
    assert fresh(order).status == "received"
    press("Confirm order", again)
    assert (fresh(order).status, fresh(order).po_number) == ("confirmed", "PO-5")


def test_confirming_without_a_purchase_order_keeps_the_one_it_has(shop, api):
    order = shop.place(po_number="PO-1")
    assert api.post(f"/api/v1/orders/{order}/confirm/").json()["po_number"] == "PO-1"


def test_an_added_machine_joins_the_back_of_the_queue_with_its_own_promise(shop, api):
    shop.cards(3)
    order, other = shop.order(), shop.order(n=2)
    shop.wait(days=2)
    reply = api.post(f"/api/v1/orders/{order}/items/", WITH_SSD).json()
    promised = [item["build"]["promised_dispatch_date"] for item in reply["items"]]
    assert promised == ["2027-03-08", "2027-03-10"]
    assert reply["items"][1]["build"]["id"] > builds_of(other)[0].pk
    assert messages("scheduled") == []
    latest = messages("confirmed", order=order)[-1].body
    assert "(2 of 2): we will dispatch it by Wednesday 10 March" in latest
    assert "Total: £8,700.00" in latest


def test_an_added_machine_is_assessed(shop):
    order = shop.order()
    placing.add_machines(order.pk, shop.act, items=[ItemDraft(**UNDERSIZED)])
    assert builds_of(order)[1].held_for_sizing
    assert "sizing" in open_calls()


def test_one_more_of_the_same_takes_one_press_and_no_second_call(shop, owner):
    order = shop.place(
        UNDERSIZED | {"extras": ["UBUNTU"] * 2, "workshop_note": "24.04"}, advised=True
    )
    form = form_with("Add a machine", open_action(owner, order, "add-machine"))
    form.press("Add a machine")
    form.press("Add a machine")
    first, second = order.items.all()
    assert (second.extras, second.workshop_note) == (first.extras, "24.04")
    assert (second.sizing.workload, open_calls()) == (first.sizing.workload, [])
    assert totals(order)[2] == "8640.00"


def test_a_machine_cannot_be_added_to_a_closed_or_full_order(shop):
    left = shop.build(at=Stage.DISPATCHED).order
    for order, why in [(left, "already dispatched"), (shop.place(*[COBALT] * 50), "at most 50")]:
        with pytest.raises(Refused, match=why):
            placing.add_machines(order.pk, shop.act, items=[ItemDraft(**MAX)])


def test_adding_several_shows_each_promise_first(shop, owner):
    shop.cards(2)
    order = shop.order()
    again = press("Add a machine", open_action(owner, order, "add-machine"), quantity="2")
    assert "New machine 2: No date can be given" in words(again)
    assert order.items.count() == 1
    press("Add a machine", again)
    assert order.items.count() == 3
