"""An order that its customer comes for."""

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building, dispatching, stock
from harness.samples import COBALT, PARCEL, order_body
from orders.models import Order
from tests.billing.books import pay
from tests.shipping.helpers import COLLECTION, pair
from tests.stock.parts.helpers import last_email
from tests.support import pages
from tests.support.forms import form_with, press
from tests.support.pages import words
from tests.support.shop import builds_of, fresh, messages, open_calls

WHY = {"reason": "Because"}


@pytest.fixture
def packed(shop, mail, twilio):
    shop.set(company_address="Unit 4, Example Park")
    build = shop.build(at=Stage.READY, address=None, delivery=COLLECTION)
    shop.send()
    return build


def test_only_a_collection_may_be_confirmed_with_no_address(api):
    bodies = (order_body(address=None, **how) for how in ({}, {"delivery": COLLECTION}))
    references = [api.post("/api/v1/orders/", body).json()["reference"] for body in bodies]
    by_courier, collected = (f"/api/v1/orders/{each}/" for each in references)
    assert [api.post(f"{each}confirm/").status_code for each in (by_courier, collected)] == [
        409,
        200,
    ]
    reply = api.patch(collected, {"delivery": {"method": "courier"}})
    assert (reply.status_code, Order.objects.get(status="confirmed").is_collection) == (400, True)


def test_an_island_address_raises_no_call_for_a_collection(shop):
    shop.build(postcode="ZE1 0AA", delivery=COLLECTION)
    assert open_calls() == []


def test_the_confirmation_speaks_of_collection(shop, mail):
    shop.build(delivery=COLLECTION)
    shop.send()
    assert "it will be ready to collect by Monday 8 March" in last_email(mail)


def test_they_are_told_once_that_it_is_ready_and_staff_record_who_took_it(
    shop, packed, api, mail, twilio
):
    assert "is ready to collect" in last_email(mail)
    assert "Unit 4, Example Park" in last_email(mail)
    assert "is ready to collect" in twilio.texts[-1]["body"]
    assert api.post(f"/api/v1/builds/{packed.pk}/dispatch/", PARCEL).status_code == 409
    assert api.post(f"/api/v1/builds/{packed.pk}/collected/", {}).status_code == 400
    reply = api.post(f"/api/v1/builds/{packed.pk}/collected/", {"collected_by": "A Driver"})
    assert (reply.json()["stage"], reply.json()["tracking_number"]) == ("delivered", None)
    shop.send()
    assert "was collected on Tuesday 2 March" in last_email(mail)
    assert api.get("/api/v1/shipments/").json()["results"][0]["collected_by"] == "A Driver"
    assert (len(messages("ready")), messages("dispatched")) == (2, [])
    assert (fresh(packed).card.status, fresh(packed.order).status) == ("shipped", "dispatched")


@pytest.mark.parametrize(("paid", "is_asked"), [(0, False), (1000, True), (4200, False)])
def test_the_news_gives_what_is_left_of_a_part_payment(shop, mail, paid, is_asked):
    order = shop.order(COBALT | {"price": "4200"}, address=None, delivery=COLLECTION)
    if paid:
        pay(shop, order, paid)
    shop.cards()
    shop.advance(builds_of(order)[0], Stage.READY)
    told = {("to pay" in m.body, "£3,200.00 is still to pay" in m.body) for m in messages("ready")}
    assert told == {(is_asked, is_asked)}


def test_a_customer_who_is_slow_to_come_is_not_told_of_a_delay(shop, packed, client):
    shop.go_to(2027, 4, 20, 10)
    shop.sweep()
    assert (messages("delayed"), open_calls()) == ([], ["uncollected"])
    assert "sorry" not in pages.page(client, packed.order)
    dispatching.collected(packed.pk, shop.act, collected_by="A Driver")
    assert "sorry" not in pages.page(client, packed.order)
    assert open_calls() == []


def test_the_report_counts_the_day_that_it_was_ready(shop, packed, staff_as):
    shop.go_to(2027, 3, 22, 10)
    dispatching.collected(packed.pk, shop.act, collected_by="A Driver")
    assert "1 of 1 machines left by" in words(staff_as("owner").get("/admin/report/"))


def test_they_are_told_if_it_is_no_longer_ready_and_again_when_it_is(shop, packed, mail):
    shop.cards()
    stock.quarantine_card(packed.card.pk, shop.act, **WHY)
    shop.send()
    assert "no longer waiting for collection" in last_email(mail)
    shop.advance(packed, Stage.READY)
    shop.send()
    assert "is ready to collect" in last_email(mail)


def test_a_hold_that_is_lifted_before_the_news_goes_sends_nothing(shop, packed):
    building.hold(packed.pk, shop.act, **WHY)
    building.release(packed.pk, shop.act, **WHY)
    shop.send()
    assert len(messages("ready", status="sent")) == 2


def test_changing_to_a_courier_tells_them_not_to_come(shop, api, mail):
    build = shop.build(at=Stage.READY, delivery=COLLECTION)
    shop.send()
    api.patch(f"/api/v1/orders/{build.order.reference}/", {"delivery": {"method": "courier"}})
    shop.send()
    assert "by courier instead" in last_email(mail)


def test_machines_that_are_collected_together_are_announced_when_the_last_is_packed(shop, mail):
    first, second = pair(shop, at=Stage.FINAL_CHECK, delivery=COLLECTION | {"together": True})
    shop.advance(first, Stage.READY)
    assert messages("ready") == []
    shop.advance(second, Stage.READY)
    shop.send()
    assert last_email(mail).count("is ready to collect") == 2
    dispatching.collected(first.pk, shop.act, collected_by="A Driver", along_with=[second.pk])
    assert len(messages("collected")) == 1


def test_a_mistaken_collection_is_undone_in_one_step(shop, packed, mail):
    dispatching.collected(packed.pk, shop.act, collected_by="A Driver")
    shop.send()
    building.undo(packed.pk, shop.act, **WHY)
    shop.send()
    assert (fresh(packed).stage, fresh(packed).card.status) == ("ready", "fitted")
    assert "still with us. It is ready for you to collect" in last_email(mail)


def test_a_phone_order_for_collection_needs_no_address(shop, owner):
    typed = {"name": "Test Buyer", "phone": "07700 900123", "m0-machine": COBALT["machine"]}
    form = form_with("Check sizing and date", owner.get("/admin/phone-order/")).fill(**typed)
    assert "is required" in form.press("Save and confirm").text
    page = press("Save and confirm", form.fill(method="collection").press("Check sizing and date"))
    assert (Order.objects.get().postcode, "The customer collects" in page.text) == ("", True)


def test_a_hold_after_it_was_ready_does_not_make_it_late(shop, packed):
    shop.go_to(2027, 3, 22, 10)
    building.hold(packed.pk, shop.act, **WHY)
    building.release(packed.pk, shop.act, **WHY)
    assert fresh(packed).collectable_at == packed.collectable_at


def test_the_email_says_who_took_it(shop, packed, mail):
    dispatching.collected(packed.pk, shop.act, collected_by="A Driver")
    shop.send()
    assert "on Tuesday 2 March, by A Driver." in last_email(mail)
