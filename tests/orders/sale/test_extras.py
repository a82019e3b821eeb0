from decimal import Decimal

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building, catalogue, checking, dispatching, extras
from harness.samples import COBALT, PARCEL, order_body
from orders.drafts import ExtraDraft
from orders.models import Extra, Order
from tests.orders.sale.selling import WITH_SSD, history, totals
from tests.support.forms import form_with, open_action, press
from tests.support.pages import page, words
from tests.support.shop import builds_of, fresh, messages
from workshop.errors import Invalid, Refused

NOTED = WITH_SSD | {"workshop_note": "Hostname <lab-1>"}


def change(shop, item, *skus, **more):
    extras.change_extras(item.pk, shop.act, extras=[ExtraDraft(sku) for sku in skus], **more)


def change_ssd(shop, **changes):
    catalogue.change_extra(Extra.objects.get(sku="SSD-4TB").pk, shop.act, changes=changes)


def test_an_order_takes_extras_by_sku(shop, api):
    asked = ["ubuntu", "SSD-4TB", {"sku": "SSD-4TB", "price": "240"}]
    body = order_body(COBALT | {"extras": asked, "workshop_note": "No stickers"})
    reply = api.post("/api/v1/orders/", body).json()
    [item] = reply["items"]
    assert item["extras"] == ["SSD-4TB", "SSD-4TB", "UBUNTU"]
    assert (item["price"], item["workshop_note"]) == ("4200.00", "No stickers")
    assert reply["totals"] == {"net": "4000.00", "vat": "800.00", "gross": "4800.00"}


@pytest.mark.parametrize(
    ("asked", "why"),
    [
        (["SSD-9TB"], "no extra with the SKU 'SSD-9TB'"),
        (["SSD-4TB"], "no longer sold"),
        ("UBUNTU", "Give a list"),
        (["UBUNTU"] * 21, "at most 20"),
        ([None], "required"),
        ([{"sku": "UBUNTU", "price": "-1"}], "price in pounds"),
    ],
)
def test_bad_extras_are_refused_by_every_route(shop, api, asked, why):
    change_ssd(shop, retired=True)
    reply = api.post("/api/v1/orders/", order_body(COBALT | {"extras": asked}))
    assert why in reply.json()["items.0.extras"][0]
    assert not Order.objects.exists()
    order = shop.place()
    for path, body in [
        (f"orders/{order}/items/", COBALT),
        (f"items/{order.items.get().pk}/extras/", {}),
    ]:
        assert why in api.post(f"/api/v1/{path}", body | {"extras": asked}).json()["extras"][0]


def test_the_owner_lists_extras(shop, api):
    body = {"sku": "10GbE", "name": "10Gb network card", "price": "120"}
    assert api.post("/api/v1/extras/", body).status_code == 201
    assert api.patch("/api/v1/extras/10gbe/", {"price": "130"}).json()["price"] == "130.00"
    for wrong, field in [
        ({"sku": "10GBE"}, "sku"),
        ({"sku": "cobalt"}, "sku"),
        ({"sku": "a b", "name": "Other"}, "sku"),
        ({"sku": "NIC"}, "name"),
    ]:
        assert list(api.post("/api/v1/extras/", body | wrong).json()) == [field]


def test_a_machine_keeps_an_extra_as_it_was_sold(shop):
    order = shop.place(WITH_SSD)
    change_ssd(shop, name="Second 2TB SSD", price=Decimal(999), retired=True)
    change(shop, order.items.get(), "SSD-4TB", "UBUNTU")
    assert order.items.get().extra_names == ["Second 4TB SSD", "Ubuntu installed"]
    assert totals(order)[2] == "4560.00"


def test_a_change_can_be_made_to_the_whole_order_at_once(shop):
    order = shop.place(COBALT, WITH_SSD, COBALT)
    change(shop, order.items.first(), "UBUNTU", workshop_note="24.04", whole_order=True)
    assert {(*i.extra_skus, i.workshop_note) for i in order.items.all()} == {("UBUNTU", "24.04")}


def test_builders_see_the_extras_and_the_note_everywhere_and_never_a_price(
    shop, staff_as, api_as, client
):
    build = shop.build(NOTED, at=Stage.ASSEMBLY, other_goods="1 x Desk mat")
    change(shop, build.item, "SSD-4TB", "UBUNTU")
    builder = staff_as("builder")
    paths = [f"builds/build/{build.pk}/change/", f"do/build/{build.pk}/read-change/"]
    paths += [f"print/{build.pk}/ticket/", f"print/{build.pk}/packing-note/"]
    for path in paths:
        shown = words(builder.get(f"/admin/{path}"))
        assert all(each in shown for each in ("Second 4TB SSD", "Ubuntu", "Hostname <lab-1>"))
        assert "£" not in shown
    assert "1 x Desk mat" in shown
    reply = api_as("builder").get(f"/api/v1/builds/{build.pk}/")
    assert reply.json()["extras"] == ["SSD-4TB", "UBUNTU"]
    assert "300" not in str(reply.json().values()).replace(str(build.order), "")
    assert "With Second 4TB SSD + Ubuntu installed" in page(client, build.order)
    assert "Hostname" not in page(client, build.order)


@pytest.mark.parametrize("item", [WITH_SSD, COBALT | {"workshop_note": "No stickers"}])
def test_it_cannot_be_packed_until_they_are_ticked_off(shop, api, item):
    build = shop.build(item, at=Stage.FINAL_CHECK)
    address = f"/api/v1/builds/{build.pk}/pack/"
    for body in ({}, {"extras_fitted": False}):
        assert list(api.post(address, body).json()) == ["extras_fitted"]
        assert fresh(build).stage == Stage.FINAL_CHECK
    assert api.post(address, {"extras_fitted": True}).json()["stage"] == "ready"


def test_in_the_admin_each_is_ticked_off_by_itself(shop, staff_as):
    build = shop.build(NOTED, at=Stage.FINAL_CHECK)
    label, builder = "Mark as checked and packed", staff_as("builder")
    form = form_with(label, open_action(builder, build, "pack"))
    assert "Check this on the machine" in words(form.fill(done0="on").press(label))
    form.fill(done1="on").press(label)
    assert "Ticked off: Second 4TB SSD; the workshop note." in history(build.order)[-1]


def test_a_change_before_assembly_needs_no_reading(shop):
    build = shop.build()
    change(shop, build.item, "SSD-4TB")
    assert fresh(build).unread_change == ""


@pytest.mark.parametrize(
    ("at", "parts_change", "then"),
    [
        (Stage.ASSEMBLY, False, Stage.ASSEMBLY),
        (Stage.STRESS_TEST, True, Stage.ASSEMBLY),
        (Stage.FINAL_CHECK, False, Stage.FINAL_CHECK),
        (Stage.READY, False, Stage.FINAL_CHECK),
        (Stage.READY, True, Stage.ASSEMBLY),
    ],
)
def test_a_change_after_assembly_began_must_be_read(shop, at, parts_change, then):
    build = shop.build(at=at)
    change(shop, build.item, "SSD-4TB")
    assert fresh(build).unread_change == "Extra added: Second 4TB SSD."
    with pytest.raises(Refused):
        building.pack(build.pk, shop.act, extras_fitted=True)
    with pytest.raises(Refused):
        dispatching.dispatch(build.pk, shop.act, **PARCEL)
    extras.read_change(build.pk, shop.act, parts_change=parts_change)
    assert fresh(build).stage == then
    assert fresh(build).is_proven == (then == Stage.FINAL_CHECK)
    shop.advance(build, Stage.FINAL_CHECK)
    with pytest.raises(Invalid, match="Second 4TB SSD"):
        building.pack(build.pk, shop.act)


def test_reading_the_change_is_the_next_step_even_during_a_test(shop, staff_as):
    build, builder = shop.build(WITH_SSD, at=Stage.STRESS_TEST), staff_as("builder")
    checking.start_test(build.pk, shop.act)
    change(shop, build.item)
    for path in ("", "board/"):
        shown = words(builder.get(f"/admin/{path}"))
        assert "Extras or note changed" in shown
        assert "Read the change" in shown
    form = form_with("I have read it", open_action(builder, build, "read-change"))
    change(shop, build.item, workshop_note="Quiet fans")
    assert "Workshop note changed" in words(form.fill(parts_change="no").press("I have read it"))
    assert fresh(build).unread_change


def test_saving_the_form_unchanged_does_not_trouble_the_builder(shop, owner):
    build = shop.build(NOTED, at=Stage.FINAL_CHECK)
    press("Change extras or note", open_action(owner, build.item, "extras"))
    assert (fresh(build).unread_change, fresh(build.item).extra_skus) == ("", ["SSD-4TB"])


def test_a_machine_that_has_left_cannot_be_changed(shop):
    shop.cards()
    [build] = builds_of(shop.order())
    shop.advance(build, Stage.DISPATCHED)
    with pytest.raises(Refused, match="dispatched"):
        change(shop, build.item, "UBUNTU")


def test_a_change_of_quantity_says_how_many_must_stay(shop):
    build = shop.build(COBALT | {"extras": ["SSD-4TB"] * 2}, at=Stage.ASSEMBLY)
    change(shop, build.item, "SSD-4TB")
    assert fresh(build).unread_change == "Second 4TB SSD: it had 2, and must now have 1."


def test_the_customer_can_be_sent_the_new_total(shop):
    item = shop.order().items.get()
    change(shop, item, workshop_note="For the builder alone", notify=True)
    assert len(messages("confirmed")) == 1
    change(shop, item, "UBUNTU", notify=True)
    assert "Total: £4,260.00" in messages("confirmed")[-1].body
