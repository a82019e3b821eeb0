"""Prices and zones follow the facts."""

from decimal import Decimal

import pytest

from cobaltshop.workflows import orders, sizing
from cobaltshop.workflows.catalogue import change_machine
from harness.samples import COBALT, OFFLOAD_3B
from orders.drafts import Address
from orders.models import Machine
from orders.postcodes import Zone
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import fresh, open_calls


def list_at(shop, **prices):
    for machine, price in zip(Machine.objects.order_by("ram_gb"), prices.values(), strict=True):
        change_machine(machine.pk, shop.act, changes={"price": Decimal(price)})


@pytest.mark.parametrize(
    ("ordered", "agreed", "after"), [({}, False, 4999), ({"price": "4100"}, True, 4100)]
)
def test_only_an_agreed_price_outlasts_a_switch(shop, ordered, agreed, after):
    list_at(shop, cobalt=4299, cobalt_max=4999)
    item = shop.order(COBALT | ordered).items.get()
    list_at(shop, cobalt=4399, cobalt_max=4999)
    sizing.switch_machine(item.pk, shop.act, machine="cobalt-max")
    assert (fresh(item).price, fresh(item).price_agreed) == (after, agreed)


@pytest.mark.parametrize(("typed", "agreed"), [({}, False), ({"price": "4800"}, True)])
def test_the_switch_form_shows_the_new_price_and_takes_another(shop, owner, typed, agreed):
    list_at(shop, cobalt=4299, cobalt_max=4999)
    item = shop.order().items.get()
    form = open_action(owner, item, "switch")
    assert "costs £4,299.00, which is the list price when it was ordered" in words(form)
    press("Switch model", form, reason="RAM", **typed)
    assert (fresh(item).price, fresh(item).price_agreed) == (int(typed.get("price", 4999)), agreed)


def test_the_form_never_carries_an_agreed_price_to_the_other_model(shop, owner):
    list_at(shop, cobalt=4299, cobalt_max=4999)
    item = shop.order(COBALT | {"price": "4100"}).items.get()
    asked = press("Switch model", open_action(owner, item, "switch"), reason="RAM")
    assert fresh(item).machine.slug == "cobalt"
    press("Switch model", asked, price="4750")
    assert (fresh(item).machine.slug, fresh(item).price) == ("cobalt-max", 4750)


def test_two_people_making_one_switch_do_not_reverse_it(shop, owner, staff_as):
    list_at(shop, cobalt=4299, cobalt_max=4999)
    item = shop.order().items.get()
    mine, theirs = (open_action(who, item, "switch") for who in (owner, staff_as("sales")))
    press("Switch model", mine, reason="RAM")
    assert "It is already a Cobalt Max" in words(press("Switch model", theirs, reason="Offload"))
    assert (fresh(item).machine.slug, fresh(item).price) == ("cobalt-max", 4999)


def test_a_switch_from_the_call_list_confirms_the_price_first(shop, owner):
    list_at(shop, cobalt=4299, cobalt_max=4999)
    item = shop.order({"machine": "cobalt", "workload": OFFLOAD_3B}).items.get()
    asked = press("Customer switches model", owner.get("/admin/calls/"), note="Wants the RAM.")
    shown = form_with("Customer switches model", asked).values
    assert (shown["note"], shown["price"]) == ("Wants the RAM.", "4999.00")
    assert fresh(item).machine.slug == "cobalt"
    press("Customer switches model", asked)
    assert (fresh(item).machine.slug, fresh(item).price) == ("cobalt-max", 4999)


@pytest.fixture
def overruled(shop):
    shop.cards()
    order = shop.order(postcode="PH1 1AA")
    orders.change_address(order.pk, shop.act, address=order.address, zone=Zone.HIGHLANDS)
    return fresh(order)


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ({"postcode": "BT1 1AA"}, Zone.NORTHERN_IRELAND),
        ({"line1": "2 High Street"}, Zone.HIGHLANDS),
        ({"postcode": "BT1 1AA", "zone": Zone.MAINLAND.value}, Zone.MAINLAND),
    ],
)
def test_an_overruled_zone_belongs_to_its_postcode(overruled, owner, typed, zone):
    press("Change address", open_action(owner, overruled, "address"), **typed)
    assert fresh(overruled).zone == zone


def test_belfast_gets_its_call_whatever_was_overruled_before(shop, overruled):
    orders.change_address(overruled.pk, shop.act, address=Address("1 Quay", "Belfast", "BT1 1AA"))
    assert (fresh(overruled).zone, open_calls()) == (Zone.NORTHERN_IRELAND, ["delivery_zone"])
