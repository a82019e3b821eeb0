"""Upgrading a shop in which much had gone wrong. Release 1.0 itself wrote `mishaps-1.0.backup`.

Test Buyer 1 is held for sizing, and the adviser's alert about it was sent again twice. Buyer 2 was
told of a delay that was then recovered. Buyer 3 has a confirmation and a delay notice waiting.
Buyer 4's dispatch was corrected, undone and made again. Buyer 5 cancelled one of two machines.
Buyer 6's test was run by hand, and buyer 7's reported for itself. One more customer was erased.
"""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from builds.models import Build
from cobaltshop.workflows import building, correspondence, dispatching, orders, privacy, stock
from cobaltshop.workflows.catalogue import change_machine
from notifications.models import Message
from orders.models import Event, Machine, Order
from sizing.models import Sizing
from tests.support.databases import restored
from tests.support.pages import page, words
from tests.support.shop import builds_of, messages
from tests.support.summaries import check_summaries

pytestmark = [pytest.mark.slow, pytest.mark.postgres, pytest.mark.xdist_group("upgrade")]

UPGRADED_AT = datetime(2027, 3, 4, 13, 41, tzinfo=UTC)


@pytest.fixture(scope="module")
def backup(django_db_setup, django_db_blocker):
    with restored(Path(__file__).with_name("mishaps-1.0.backup"), UPGRADED_AT, django_db_blocker):
        yield


@pytest.fixture(autouse=True)
def upgraded(backup, shop):
    shop.clock.move_to(UPGRADED_AT)


def order_of(buyer):
    return Order.objects.get(name=f"Test Buyer {buyer}")


def test_each_message_is_linked_to_what_it_was_about():
    first, second, third, enquiry = messages("call")
    assert {first.call, second.call, third.call} == {order_of(1).calls.get(reason="sizing")}
    assert (third.repeat_of, second.repeat_of, first.repeat_of) == (second, first, None)
    assert enquiry.call.name == "Test Caller"

    parcels = order_of(4).messages.exclude(kind="confirmed")
    assert [message.item for message in parcels] == [order_of(4).items.get()] * 8
    assert messages("cancelled", order=order_of(5))[0].item == order_of(5).items.get(position=2)
    for buyer in (2, 3):
        notices = {m.delay_notice for m in messages("delayed", order=order_of(buyer))}
        assert notices == {builds_of(order_of(buyer))[0].delay_notices.earliest("id")}

    [by_hand], [reporting] = builds_of(order_of(6)), builds_of(order_of(7))
    assert [(m.alert, m.item, m.test) for m in messages("bench")] == [
        ("due", by_hand.item, None),
        ("silent", reporting.item, reporting.latest_test),
        ("result", reporting.item, reporting.latest_test),
        ("over", by_hand.item, by_hand.latest_test),
        ("overdue", by_hand.item, by_hand.latest_test),
    ]


def test_lists_are_filled_in_by_the_upgrade_itself():
    check_summaries(UPGRADED_AT)
    assert (order_of(5).machines, order_of(1).queue_flags) == ("G6 Cobalt", [["On hold", "bad"]])


def test_every_stored_event_has_a_known_kind():
    assert set(Event.objects.values_list("kind", flat=True)) <= set(Event.Kind.values)


def test_upgrading_sends_no_message_and_moves_no_promise(shop):
    def facts():
        promises = Build.objects.order_by("id").values_list("promised_dispatch_date", flat=True)
        return list(promises), Message.objects.exclude(kind="digest").count()

    before = facts()
    shop.sweep()
    shop.send(minutes=31)
    assert facts() == before
    assert before[1] == 39


def test_a_dispatch_that_was_announced_before_the_upgrade_is_put_right_after_it(shop):
    building.undo(builds_of(order_of(6))[0].pk, shop.act, reason="Still here")
    assert messages("recalled", order=order_of(6))


def test_news_of_a_parcel_belongs_to_its_shipment_unless_it_was_overtaken():
    [build] = builds_of(order_of(4))
    news = order_of(4).messages.filter(channel="email").exclude(kind="confirmed").order_by("id")
    assert [(m.kind, m.shipment, m.covers) for m in news] == [
        ("dispatched", None, [build.item_id]),
        ("corrected", None, [build.item_id]),
        ("recalled", None, []),
        ("dispatched", build.parcel.shipment, [build.item_id]),
    ]


def test_old_news_of_a_parcel_can_be_sent_again(shop, twilio):
    text = messages("dispatched", order=order_of(4), channel="sms")[-1]
    correspondence.resend(text.pk, shop.act)
    shop.send()
    again = text.repeats.get()
    assert again.was_accepted
    assert builds_of(order_of(4))[0].tracking_number in again.body


def test_old_news_of_a_parcel_is_overtaken_by_a_correction(shop):
    [build] = builds_of(order_of(6))
    dispatching.correct_tracking(build.pk, shop.act, carrier="dpd", tracking_number="1550123456")
    assert {message.overtaken for message in messages("dispatched", order=order_of(6))} == {True}


def test_old_words_count_as_written_when_their_message_was_made():
    with_words = Message.objects.exclude(body="")
    assert {message.written_at == message.created_at for message in with_words} == {True}


def test_old_advice_has_every_field():
    for sizing in Sizing.objects.all():
        assert sizing.assessed.as_dict().keys() == sizing.assessment.keys()
        assert (sizing.assessed.rule_version, sizing.assessed.workload) == (1, sizing.declared)


def test_old_machines_take_the_warranty_that_was_set_at_the_upgrade():
    assert set(Build.objects.values_list("warranty_months", flat=True)) == {12}


def test_erasure_reaches_alerts_that_were_written_before_the_upgrade(shop):
    order = order_of(1)
    enquiry = messages("call")[-1]
    enquiry.call.phone = order.phone
    enquiry.call.save()
    orders.cancel_order(order.pk, shop.act, reason="No")
    privacy.erase_customer(order.customer_id, shop.act)
    assert {message.body for message in messages("call")} == {""}


def test_messages_that_were_waiting_go_with_todays_words(shop, mail):
    # A restore leaves them for staff to send again.
    for message in order_of(3).messages.filter(channel="email").order_by("id"):
        correspondence.resend(message.pk, shop.act)
    shop.send()
    theirs = [email for email in mail.emails if email["To"] == "buyer3@example.com"]
    assert [email["Subject"].split()[-1] for email in theirs] == ["confirmed", "delayed"]
    assert all("cards due 24 March" in e.get_body(["plain"]).get_content() for e in theirs)


def test_an_old_builds_specification_is_frozen(shop, client):
    path = f"{order_of(6).tracking_path}certificate/1/"
    before = words(client.get(path))
    changes = {"name": "G7", "gpu": "RTX 5090 Founders", "cpu": "Ryzen 11"}
    change_machine(Machine.objects.get(slug="cobalt").pk, shop.act, changes=changes)
    assert words(client.get(path)) == before
    assert "9950X" in before


def test_a_build_that_was_late_keeps_its_reason_once_its_card_has_come(shop, client):
    shop.go_to(2027, 3, 24, 10)
    stock.receive_cards(["NEW-1", "NEW-2"], shop.act)
    assert "The reason: we had to wait longer than planned for its graphics card" in page(
        client, order_of(3)
    )


def test_old_mismatches_are_counted():
    [mismatch] = Sizing.objects.exclude(mismatched_at=None)
    assert (mismatch.item.order, mismatch.mismatched_at) == (order_of(1), order_of(1).placed_at)


def test_each_card_has_its_history():
    events = Event.objects.filter(kind="card")
    assert events.count() > 10
    assert [event.text for event in events if f"Card {event.card} " not in event.text] == []
