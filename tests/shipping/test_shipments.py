"""Machines that leave together, and what follows a parcel."""

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building, dispatching, placing, privacy
from harness.samples import COBALT, MAX, PARCEL
from orders.drafts import ItemDraft
from shipping.models import Shipment
from tests.shipping.helpers import ONE, THREE, TWO, pair, send_off
from tests.stock.parts.helpers import dates, last_email, march
from tests.support import pages
from tests.support.forms import open_action, press
from tests.support.pages import words
from tests.support.shop import builds_of, fresh, messages, open_calls
from workshop.errors import Refused

WHY = {"reason": "Because"}
TOGETHER = {"together": True}


def test_machines_that_leave_together_get_one_email_and_one_text(shop, api, mail, twilio):
    first, second = pair(shop)
    shop.send()
    reply = send_off(api, first.order, ONE, TWO, THREE)
    assert [item["build"]["tracking_number"] for item in reply.json()["items"]] == [ONE, TWO]
    assert reply.json()["status"] == "dispatched"
    shop.send()
    assert sorted(m.channel for m in messages("dispatched", status="sent")) == ["email", "sms"]
    assert f"Cobalt Max (2 of 2): {TWO}" in last_email(mail)
    assert f"another box: {THREE}" in last_email(mail)
    assert f"{ONE}, {TWO}, {THREE}" in twilio.texts[-1]["body"]
    [shipment] = api.get("/api/v1/shipments/").json()["results"]
    assert [box["build"] for box in shipment["parcels"]] == [first.pk, second.pk, None]
    assert len(api.get("/api/v1/orders/", {"q": THREE}).json()["results"]) == 1


def test_fifty_numbers_still_leave_a_whole_text(shop, api, twilio):
    order = shop.build(at=Stage.READY).order
    send_off(api, order, *(f"155000000000{n:02}" for n in range(50)))
    shop.send()
    assert "tracking numbers on your page" in twilio.texts[-1]["body"]
    assert "15500000000049" in pages.page(api, order)


def test_one_number_covers_them_all_and_is_corrected_for_all(shop, api, mail):
    first, second = pair(shop)
    send_off(api, first.order, ONE)
    dispatching.correct_tracking(second.pk, shop.act, carrier="dpd", tracking_number=TWO)
    shop.send()
    assert {fresh(first).tracking_number, *Shipment.objects.get().tracking_numbers} == {TWO}
    assert (TWO in last_email(mail), messages("dispatched", status="sent")) == (True, [])


@pytest.mark.parametrize(
    ("numbers", "status", "why"),
    [
        ([], 400, "at least 1"),
        ([ONE, "12"], 400, "4 to 40"),
        ([ONE, TWO], 400, "There are 3 machines"),
    ],
)
def test_numbers_that_do_not_fit_dispatch_nothing(shop, api, numbers, status, why):
    shop.cards(3)
    order = shop.order(COBALT, COBALT, COBALT)
    for build in builds_of(order):
        shop.advance(build, Stage.READY)
    reply = send_off(api, order, *numbers)
    assert (reply.status_code, why in reply.json()["tracking_numbers"][0]) == (status, True)
    assert not Shipment.objects.exists()


def test_only_what_is_ready_leaves_and_a_builder_is_told_no_price(shop, api_as):
    first, second = pair(shop, at=Stage.FINAL_CHECK)
    builder = api_as("builder")
    assert send_off(builder, first.order, ONE).status_code == 409
    shop.advance(first, Stage.READY)
    reply = send_off(builder, first.order, ONE)
    assert (fresh(first).stage, fresh(second).stage) == ("dispatched", "final_check")
    assert ("price" in reply.text, "example.com" in reply.text) == (False, False)


@pytest.mark.parametrize("was_sent", [True, False])
def test_undoing_one_machine_leaves_the_news_of_the_other(shop, api, mail, was_sent):
    first, second = pair(shop)
    send_off(api, first.order, ONE, TWO)
    if was_sent:
        shop.send()
    building.undo(first.pk, shop.act, **WHY)
    shop.send()
    [news] = messages("dispatched", channel="email", status="sent")
    assert (ONE in news.body, TWO in news.body) == (was_sent, True)
    assert len(messages("recalled", channel="email")) == was_sent
    assert Shipment.objects.get().builds == [second]


def test_together_plans_and_promises_every_machine_for_the_last(shop, client, mail):
    shop.cards()
    shop.delivery(1, march(15))
    first, second = builds_of(shop.order(COBALT, MAX, delivery=TOGETHER))
    assert dates(first) == dates(second) == (march(17), march(23))
    shop.advance(first, Stage.READY)
    shop.go_to(2027, 3, 12, 10)
    shop.sweep()
    assert "Packed, and waiting for the rest of your order" in pages.page(client, first.order)
    assert (messages("delayed"), open_calls()) == ([], [])
    with pytest.raises(Refused, match="leave together"):
        dispatching.dispatch(first.pk, shop.act, **PARCEL)


def test_when_the_last_slips_the_others_are_told_why(shop, mail):
    shop.cards()
    delivery = shop.delivery(1, march(3))
    shop.order(COBALT, MAX, delivery=TOGETHER)
    shop.send()
    shop.move(delivery, expected_date=march(22))
    shop.send(minutes=31)
    assert last_email(mail).count("now expect to dispatch it on Wednesday 24 March") == 2
    assert "so that they leave together" in last_email(mail)


def test_asking_for_together_later_is_no_delay_and_can_be_taken_back(shop, api):
    shop.cards()
    shop.delivery(1, march(15))
    first, _ = builds_of(order := shop.order(COBALT, MAX))
    for together, day in [(True, march(23)), (False, march(8))]:
        api.patch(f"/api/v1/orders/{order.reference}/", {"delivery": {"together": together}})
        assert dates(first)[1] == day
    assert messages("delayed") == []


def test_a_machine_added_to_such_an_order_moves_the_promise_without_a_delay(shop):
    first = shop.build(delivery=TOGETHER)
    shop.delivery(1, march(15))
    placing.add_machines(first.order.pk, shop.act, items=[ItemDraft(**COBALT)])
    assert (dates(first), messages("delayed")) == ((march(17), march(23)), [])


def test_the_dispatch_form_takes_the_orders_other_machines(shop, owner):
    details = {"contact_name": "Goods In", "instructions": "Gate B"} | TOGETHER
    first, second = pair(shop, delivery=details, shipping_method="Saturday (£25.00)")
    page = open_action(owner, first, "dispatch")
    assert all(text in page.text for text in ("Goods In", "Gate B", "Saturday (£25.00)"))
    page = press("Dispatch", page, carrier="dpd", tracking_number=ONE)
    assert not Shipment.objects.exists()
    press("Dispatch", page, **{f"with{second.pk}": TWO})
    assert Shipment.objects.get().tracking_numbers == [ONE, TWO]


def test_the_packing_note_has_the_contact_the_date_and_the_sender(shop, owner):
    shop.set(company_address="Unit 4, Example Park")
    details = {
        "contact_name": "Goods In",
        "contact_phone": "07700 900456",
        "instructions": "<Gate B>",
    }
    note = owner.get(f"/admin/print/{shop.build(delivery=details).pk}/packing-note/")
    for text in ("Goods In 07700 900456", "&lt;Gate B&gt;", "1 March 2027", "Unit 4, Example Park"):
        assert text in note.text


def test_an_overdue_parcel_raises_a_call_until_the_customer_says_that_it_came(shop, client):
    build = shop.build(at=Stage.DISPATCHED)
    for day, calls in [(8, []), (9, ["parcel_overdue"])]:
        shop.go_to(2027, 3, day, 10)
        shop.sweep()
        assert open_calls() == calls
    page = client.get(f"{build.order.tracking_path}arrived/1/")
    assert fresh(build).stage == "dispatched"
    assert "Delivered" in words(press("Yes, it has arrived", page))
    press("Yes, it has arrived", page)
    assert (open_calls(), Shipment.objects.get().delivered_at) == ([], shop.act.now)


def test_the_owner_can_have_no_parcel_chased(shop):
    shop.set(parcel_days=0)
    shop.build(at=Stage.DISPATCHED)
    shop.wait(days=20)
    shop.sweep()
    assert open_calls() == []


def test_an_overdue_parcels_call_stays_until_someone_deals_with_it(shop):
    shop.build(at=Stage.DISPATCHED)
    for days in (20, 90):
        shop.wait(days=days)
        shop.sweep()
        assert open_calls() == ["parcel_overdue"]


def test_an_erased_customers_parcel_is_not_chased(shop):
    privacy.erase_customer(shop.build(at=Stage.DISPATCHED).order.customer_id, shop.act)
    shop.wait(days=20)
    shop.sweep()
    assert open_calls() == []


def test_an_undo_with_no_mail_server_offers_no_new_date(shop):
    building.undo(shop.build(at=Stage.DISPATCHED).pk, shop.act, reason="Wrong box")
    assert messages("scheduled") == []
