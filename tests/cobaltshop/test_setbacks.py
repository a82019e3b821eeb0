"""Ordinary mishaps, two at a time."""

from datetime import date

import pytest

from builds.models import Build
from builds.stages import Stage
from cobaltshop.workflows import bench as benchflow
from cobaltshop.workflows import (
    building,
    calls,
    correspondence,
    dispatching,
    orders,
    sizing,
    stock,
)
from harness.samples import MAX, OFFLOAD_30B, PARCEL, UNDERSIZED
from notifications.models import Call, Message
from orders.drafts import Address, Contact
from sizing.workload import parse_workload
from stock.models import Card
from tests.builds.test_evidence_workflows import FAULTY, bench, start
from tests.orders.webshops.webhooks import SECRET, WebShop
from tests.support.shop import builds_of, fresh, messages, open_calls
from workshop.errors import Refused

MOBILE = {"name": "Mo Bile", "phone": "07700 900555"}
OTHER = {"carrier": "dpd", "tracking_number": "15501234567891"}


def put_off(shop, delivery, **changes):
    stock.save_delivery(delivery.pk, shop.act, changes=changes)


def done(shop, reason):
    calls.resolve_call(
        Call.objects.open().get(reason=reason).pk, shop.act, outcome=Call.Outcome.DONE
    )


def test_a_stale_call_cannot_agree_a_workload_that_kevin_never_saw(shop, owner):
    build = shop.build({"machine": "cobalt"})
    call = Call.objects.get()
    sizing.declare_workload(build.item_id, shop.act, workload=parse_workload(OFFLOAD_30B))
    assert fresh(build).is_held
    owner.post(f"/admin/do/call/{call.pk}/keep/", {"version": call.version})
    assert fresh(build).is_held


def test_a_stale_call_cannot_switch_the_machine_back(shop, owner):
    build = shop.build(UNDERSIZED)
    call = Call.objects.get()
    sizing.switch_machine(build.item_id, shop.act, machine="cobalt-max", reason="Agreed")
    owner.post(f"/admin/do/call/{call.pk}/switch/", {"version": call.version})
    b = fresh(build)
    assert (b.item.machine.slug, b.is_held) == ("cobalt-max", True)


def test_a_stale_call_cannot_close_an_unread_text(shop, owner):
    shop.build()
    correspondence.hear_reply("SM1", "+447700900123", "Any news?", "", shop.act.now)
    call = Call.objects.get()
    shop.wait(minutes=5)
    correspondence.hear_reply("SM2", "+447700900123", "Please cancel my order", "", shop.act.now)
    owner.post(f"/admin/do/call/{call.pk}/done/", {"version": call.version})
    assert open_calls() == ["enquiry"]


def test_a_refunded_machine_waits_for_its_call(shop, settings, api):
    settings.SHOPIFY_WEBHOOK_SECRET = SECRET
    web = WebShop("shopify")
    shop.cards()
    web.sends()
    build = shop.advance(Build.objects.get(), Stage.READY)
    web.sends("refunded", 1)
    assert open_calls() == ["cancellation"]
    api.post(f"/api/v1/builds/{build.pk}/dispatch/", PARCEL)
    assert open_calls() == ["cancellation"], fresh(build).stage


def test_a_start_refused_on_the_wrong_ticket_ties_no_card(shop):
    a = shop.build(at=Stage.MEMORY_CHECK, n=1)
    b = shop.build(MAX, at=Stage.MEMORY_CHECK, n=2)
    assert start(bench(shop, b)).status_code == 409  # A, with B's ticket: refused on memory
    reply = start(bench(shop, a))  # A, with its own
    assert reply.status_code == 200, reply.json()


def test_a_reworked_machine_cannot_be_unstarted_and_lose_its_fitted_card(shop):
    build = shop.build(at=Stage.READY, n=1)
    [other] = builds_of(shop.order(n=2))
    building.swap_part(build.pk, shop.act, reason="PSU")
    with pytest.raises(Refused):
        building.undo(build.pk, shop.act, reason="Wrong machine")
    orders.cancel_order(build.order.pk, shop.act, reason="No")
    assert (fresh(other).card, Card.objects.to_take_out().count()) == (None, 1)


def test_a_new_address_sends_a_packed_machine_back_for_a_new_label(shop, staff_as):
    build = shop.build(at=Stage.READY)
    builder, seen = staff_as("builder"), build.item.version
    orders.change_address(build.order.pk, shop.act, address=Address("9 New Rd", "York", "YO1 7HH"))
    builder.post(f"/admin/do/build/{build.pk}/dispatch/", PARCEL | {"version": seen})
    assert fresh(build).stage == Stage.FINAL_CHECK


def test_the_builder_is_told_of_a_switch(shop, staff_as):
    build = shop.build(at=Stage.READY)
    sizing.switch_machine(build.item_id, shop.act, machine="cobalt-max", reason="Bigger")
    assert (
        "Switched from" in staff_as("builder").get(f"/admin/builds/build/{build.pk}/change/").text
    )


def test_an_undone_dispatch_is_told_even_behind_a_waiting_correction(shop, twilio):
    build = shop.build(at=Stage.DISPATCHED, customer=MOBILE)
    shop.sweep("messages")
    assert "on its way" in twilio.texts[-1]["body"]
    twilio.script.append((429, {"code": 20429, "message": "busy"}))
    dispatching.correct_tracking(build.pk, shop.act, **OTHER)
    shop.sweep("messages")
    building.undo(build.pk, shop.act, reason="It was the other box")
    assert messages("recalled")


def test_a_recall_that_gets_nowhere_raises_a_call(shop, mail):
    build = shop.build(at=Stage.DISPATCHED)
    shop.sweep("messages")
    building.undo(build.pk, shop.act, reason="Still here")
    mail.script.append("RCPT 550")
    shop.sweep("messages")
    assert {message.went_nowhere for message in messages("recalled")} == {True}
    assert open_calls() == ["unreachable"]


def test_the_call_about_a_missed_message_goes_with_its_news(shop, twilio):
    build = shop.build(at=Stage.DISPATCHED, customer={"name": "L", "phone": "0113 496 0000"})
    assert open_calls() == ["unreachable"]
    building.undo(build.pk, shop.act, reason="Still here")
    assert [c.script for c in Call.objects.open()] == []


def test_an_old_delay_cannot_be_sent_after_a_newer_one(shop, mail):
    delivery = shop.delivery(1, date(2027, 3, 8))
    shop.order()
    shop.sweep("messages")
    put_off(shop, delivery, expected_date=date(2027, 3, 22))
    shop.wait(minutes=31)
    mail.script.append("RCPT 550")
    shop.sweep("messages")
    old = messages("delayed", channel="email")[0]
    shop.wait(days=2)
    put_off(shop, delivery, expected_date=date(2027, 4, 19))
    shop.wait(minutes=31)
    shop.sweep("messages")
    assert "21 April" in mail.emails[-1].get_body(["plain"]).get_content()
    assert not fresh(old).can_be_resent, old.body


def test_a_text_waiting_for_morning_is_withdrawn_with_its_mistake(shop, twilio):
    delivery = shop.delivery(1, date(2027, 3, 8))
    shop.order(customer=MOBILE)
    shop.sweep("messages")
    shop.go_to(2027, 3, 1, 20, 45)
    put_off(shop, delivery, expected_date=date(2027, 8, 3))
    shop.wait(minutes=40)
    shop.sweep("dates", "messages")
    put_off(shop, delivery, expected_date=date(2027, 3, 8))
    shop.go_to(2027, 3, 2, 8, 1)
    shop.sweep("dates", "messages")
    assert [t["body"] for t in twilio.texts if "delayed" in t["body"]] == []


def test_a_date_regained_is_told_as_good_news(shop):
    delivery = shop.delivery(1, date(2027, 3, 8))
    shop.order()
    put_off(shop, delivery, cancelled=True)
    shop.wait(hours=1)
    shop.cards()
    assert len(messages("delayed", channel="email")) == 1
    assert "we will dispatch it by Tuesday 16 March" in messages("scheduled")[0].body


def test_a_build_held_past_its_promise_raises_a_call(shop):
    build = shop.build(customer={"name": "X", "email": "x@example.com", "organisation": "X Ltd"})
    building.hold(build.pk, shop.act, reason="Waiting for a PSU")
    shop.wait(days=60)
    shop.sweep("dates")
    assert open_calls() == ["date_at_risk"]


def test_an_undone_dispatch_needs_no_second_island_call(shop):
    build = shop.build(at=Stage.READY, postcode="PO30 1AA")
    done(shop, "delivery_zone")
    shop.advance(build, Stage.DISPATCHED)
    building.undo(build.pk, shop.act, reason="Courier missed")
    assert open_calls() == []


def test_a_faulty_log_counts_once_a_dispatch_is_undone(shop, api):
    build = shop.build(at=Stage.DISPATCHED)
    assert (
        benchflow.add_log(build.latest_test.pk, shop.act, tool="gpu-burn", text=FAULTY).finding
        == "failed"
    )
    building.undo(build.pk, shop.act, reason="Caught it at the door")
    assert api.post(f"/api/v1/builds/{build.pk}/dispatch/", PARCEL).status_code == 409


def test_an_order_moved_up_takes_a_held_builds_card_first(shop):
    live = shop.build(n=1)
    held = shop.build(UNDERSIZED, n=2)
    urgent = shop.order(n=3)
    building.move_up(urgent.pk, shop.act, reason="Grant")
    assert (bool(fresh(live).card), bool(fresh(held).card)) == (True, False)


def test_kevin_is_alerted_once_for_two_held_machines(shop):
    shop.set(adviser_email="k@example.com")
    shop.order(UNDERSIZED, UNDERSIZED)
    last = Call.objects.open().filter(reason="sizing").last()
    calls.resolve_call(last.pk, shop.act, outcome=Call.Outcome.KEEP)
    assert len(messages("call")) == 1


def test_a_corrected_email_address_is_sent_the_link(shop, mail):
    order = shop.build().order
    shop.sweep("messages")
    orders.change_contact(
        order.pk, shop.act, contact=Contact(order.name, "right@example.com", order.phone)
    )
    assert Message.objects.filter(recipient="right@example.com").exists()


def test_a_card_tied_to_the_wrong_board_is_freed_and_its_checks_are_void(shop):
    mine, other = shop.build(at=Stage.MEMORY_CHECK), shop.build(at=Stage.MEMORY_CHECK)
    start(bench(shop, other))
    assert "Forget UUID" in start(bench(shop, mine)).json()["detail"]
    stock.forget_uuid(other.card.pk, shop.act, reason="Wrong ticket")
    assert start(bench(shop, mine)).status_code == 200
    assert (fresh(other).stage, other.tests.get().result) == (Stage.ASSEMBLY, "interrupted")
