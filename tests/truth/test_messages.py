"""A message says what is true when it goes, or is withdrawn, and no news is left out."""

from datetime import date

import pytest

from builds.stages import Stage
from cobaltshop.workflows import (
    building,
    calls,
    checking,
    correspondence,
    dispatching,
    orders,
    sizing,
)
from cobaltshop.workflows.catalogue import change_machine
from harness.samples import COBALT, MAX, UNDERSIZED
from notifications import gsm
from notifications.models import Call, Message
from orders import messages as order_messages
from orders.drafts import Contact
from orders.models import Machine
from tests.support.shop import builds_of, fresh, messages, open_calls

pytestmark = pytest.mark.slow

MOBILE_ONLY = {"name": "Test Buyer", "phone": "07700 900555"}


def march(day):
    return date(2027, 3, day)


def subjects(mail, order):
    return [email["Subject"].replace(f"Your order {order} ", "") for email in mail.emails]


def body(email):
    return email.get_body(["plain"]).get_content()


@pytest.fixture
def delivery(shop):
    """An order placed against it is promised for Tuesday 16 March."""
    return shop.delivery(2, march(8))


@pytest.fixture
def refused_once(shop, mail):
    def send():
        mail.script.append("RCPT 451")
        shop.send()

    return send


@pytest.fixture
def told_of_a_delay(shop, delivery, mail, twilio):
    order = shop.order()
    shop.send()
    shop.move(delivery, expected_date=march(22))
    shop.send(minutes=31)
    assert subjects(mail, order) == ["is confirmed", "is delayed"]
    return order


def test_a_retried_confirmation_leaves_out_a_cancelled_machine(shop, delivery, mail, refused_once):
    order = shop.order(COBALT, MAX)
    refused_once()
    orders.cancel_machine(order.items.last().pk, shop.act, reason="One will do")
    shop.send()
    shop.send(minutes=2)
    assert "G6 Cobalt: we will dispatch it by Tuesday 16 March" in body(mail.emails[-1])
    assert "Cobalt Max" not in body(mail.emails[-1])


def test_a_retried_confirmation_gives_the_date_that_holds_now(shop, delivery, mail, refused_once):
    shop.order()
    refused_once()
    shop.move(delivery, expected_date=march(22))
    shop.send(minutes=2)
    [confirmation] = mail.emails
    assert "we now expect to dispatch it on Wednesday 24 March" in body(confirmation)
    assert "16 March" not in body(confirmation)


def test_a_slipped_date_is_called_a_delay_though_the_machine_is_on_hold(
    shop, delivery, mail, refused_once
):
    order = shop.order()
    refused_once()
    building.hold(builds_of(order)[0].pk, shop.act, reason="Asked to wait", until=march(3))
    shop.move(delivery, expected_date=march(22))
    shop.send(minutes=2)
    [confirmation] = mail.emails
    assert "we now expect to dispatch it on Wednesday 24 March" in body(confirmation)
    assert "We are sorry" in body(confirmation)


def test_a_slip_that_a_confirmation_gave_away_is_put_right_when_undone(
    shop, delivery, mail, refused_once
):
    order = shop.order()
    refused_once()
    shop.move(delivery, expected_date=march(22))
    shop.send(minutes=2)
    shop.move(delivery, expected_date=march(8))
    shop.send(minutes=31)
    assert "24 March" not in body(mail.emails[-1])
    assert "by Tuesday 16 March" in body(mail.emails[-1])
    assert subjects(mail, order)[0] == "is confirmed"


def test_a_machine_that_only_a_recall_called_ready_is_said_to_be_no_longer_ready(shop, mail):
    order = shop.order()
    shop.cards()
    orders.change_details(order.pk, shop.act, details={"delivery_method": "collection"})
    shop.send(minutes=31)
    build = shop.advance(builds_of(order)[0], Stage.DELIVERED)
    shop.send(minutes=31)
    building.undo(build.pk, shop.act, reason="Wrong machine")
    shop.send(minutes=31)
    assert "It is ready for you to collect" in body(mail.emails[-1])
    building.hold(build.pk, shop.act, reason="Unpaid")
    shop.send(minutes=31)
    assert "no longer" in body(mail.emails[-1])


def test_no_date_yet_is_not_said_after_a_card_has_come(shop, mail, refused_once):
    order = shop.order()
    refused_once()
    shop.cards()
    shop.send(minutes=2)
    assert subjects(mail, order) == ["has a dispatch date", "is confirmed"]
    assert all("by Monday 8 March" in body(email) for email in mail.emails)


def test_a_retried_delay_leaves_out_a_machine_that_has_left(shop, delivery, mail):
    order = shop.order(COBALT, MAX)
    shop.send()
    shop.move(delivery, expected_date=march(22))
    mail.script.append("RCPT 451")
    shop.send(minutes=31)
    shop.cards()
    shop.advance(builds_of(order)[0], Stage.DISPATCHED)
    shop.send()
    [delay] = [body(email) for email in mail.emails if "delayed" in email["Subject"]]
    assert ("Cobalt Max (2 of 2):" in delay, "G6 Cobalt" in delay) == (True, False)


def test_a_delay_that_nobody_heard_of_is_never_mentioned_once_it_is_over(shop, delivery, mail):
    order = shop.order()
    shop.send()
    shop.move(delivery, expected_date=march(22))
    mail.script.append("RCPT 451")
    shop.send(minutes=31)
    shop.move(delivery, expected_date=march(8))
    shop.send(minutes=2), shop.send(minutes=31)
    assert subjects(mail, order) == ["is confirmed"]


def test_a_notice_quotes_the_suppliers_corrected_date(shop, delivery, mail):
    shop.order()
    shop.send()
    # Friday and Saturday both mean Monday morning, so the new date is the same.
    shop.move(delivery, expected_date=march(19))
    shop.move(delivery, expected_date=march(20))
    shop.send(minutes=31)
    assert "cards due 20 March" in body(mail.emails[-1])


def test_dates_are_refreshed_before_sending_after_an_outage(shop, mail):
    shop.build()
    shop.go_to(2027, 3, 10, 10)
    shop.send()
    correspondence.resend(Message.objects.needing_attention().get().pk, shop.act)
    shop.send()
    assert "we now expect to dispatch it on Thursday 11 March" in body(mail.emails[-1])


def test_new_words_after_an_unclear_attempt_get_a_new_message_id(shop, delivery, mail):
    shop.order()
    mail.script.append("hang up")
    shop.send()
    shop.move(delivery, expected_date=march(22))
    shop.send(minutes=4), shop.send()
    first, second = mail.emails
    assert ("16 March" in body(first), "24 March" in body(second)) == (True, True)
    assert first["Message-ID"] != second["Message-ID"]


def test_a_text_that_waited_for_morning_knows_that_the_parcel_has_arrived(shop, twilio):
    build = shop.build(at=Stage.READY)
    shop.go_to(2027, 3, 2, 22)
    shop.advance(build, Stage.DISPATCHED), shop.send()
    shop.go_to(2027, 3, 3, 8)
    dispatching.mark_delivered(build.pk, shop.act), shop.send()
    assert "has been delivered" in twilio.texts[0]["body"]


def test_a_message_that_cannot_be_rewritten_ends_where_staff_see_it(shop, mail, monkeypatch):
    shop.order()
    monkeypatch.setattr(order_messages, "confirmed", lambda *args, **more: 1 / 0)
    for _ in range(11):
        shop.send(hours=12)
    assert "could not be brought up to date" in Message.objects.needing_attention().get().reason
    assert mail.emails == []


def test_send_again_uses_todays_words_and_todays_address(shop, mail):
    shop.set(adviser_email="old@example.com")
    shop.build(UNDERSIZED)
    mail.script.extend(["RCPT 550"] * 2)
    shop.send()
    shop.set(adviser_email="new@example.com", adviser="Sam")
    for message in Message.objects.needing_attention().order_by("id"):
        correspondence.resend(message.pk, shop.act)
    shop.send()
    assert [email["To"] for email in mail.emails] == ["new@example.com", "buyer123@example.com"]
    assert "Please call Sam" in body(mail.emails[1])


def test_send_again_is_refused_when_there_is_nothing_left_to_say(shop, mail, api):
    shop.set(adviser_email="kevin@example.com")
    shop.build(UNDERSIZED)
    mail.script.append("RCPT 550")
    shop.send()
    calls.resolve_call(Call.objects.get().pk, shop.act, outcome=Call.Outcome.KEEP)
    reply = api.post(f"/api/v1/messages/{messages('call')[0].pk}/resend/")
    assert (reply.status_code, "nothing left to send" in reply.text) == (409, True)


def test_a_waiting_email_becomes_a_text_if_only_a_mobile_is_left(shop, mail, twilio):
    order = shop.order()
    orders.cancel_order(order.pk, shop.act, reason="No")
    orders.change_contact(order.pk, shop.act, contact=Contact(order.name, phone=order.phone))
    shop.send()
    assert (mail.emails, "is cancelled" in twilio.texts[0]["body"]) == ([], True)


def test_alerts_to_staff_are_withdrawn_once_they_have_been_dealt_with(shop, mail):
    shop.set(adviser_email="kevin@example.com", builders_email="bench@example.com")
    build = shop.build(at=Stage.STRESS_TEST)
    shop.build(UNDERSIZED, n=2)
    shop.go_to(2027, 3, 2, 9)
    shop.sweep("dates", "stress_tests", "calls")
    calls.resolve_call(Call.objects.open().get().pk, shop.act, outcome=Call.Outcome.KEEP)
    checking.start_test(build.pk, shop.act)
    shop.send()
    assert [m.status for kind in ("call", "digest", "bench") for m in messages(kind)] == [
        "withdrawn"
    ] * 3


def test_a_recovered_delay_is_announced_once_by_the_same_channels(
    shop, delivery, told_of_a_delay, mail, twilio
):
    shop.move(delivery, expected_date=march(8))
    for minutes in (31, 60, 24 * 60):
        shop.send(minutes=minutes)
    assert subjects(mail, told_of_a_delay)[2:] == ["is back on time"]
    assert "we will dispatch it by Tuesday 16 March" in body(mail.emails[-1])
    assert ["is back on time" in text["body"] for text in twilio.texts] == [False, True]


def test_a_new_slip_after_good_news_does_not_wait_two_days(shop, delivery, told_of_a_delay, mail):
    for day in (8, 23):
        shop.move(delivery, expected_date=march(day))
        shop.send(minutes=31)
    assert subjects(mail, told_of_a_delay)[2:] == ["is back on time", "is delayed"]


@pytest.mark.parametrize(("due", "told"), [(18, []), (17, ["will leave sooner than we last said"])])
def test_a_partial_recovery_is_announced_from_three_days(
    shop, delivery, told_of_a_delay, mail, due, told
):
    shop.move(delivery, expected_date=march(due))
    shop.send(minutes=31)
    assert subjects(mail, told_of_a_delay)[2:] == told


def test_a_switch_of_model_is_announced_with_the_date(shop, mail):
    build = shop.build()
    shop.send()
    sizing.switch_machine(build.item_id, shop.act, machine="cobalt-max")
    shop.send()
    assert subjects(mail, build.order)[1:] == ["is now for a Cobalt Max"]
    assert "Cobalt Max: we will dispatch it by Monday 8 March" in body(mail.emails[1])


def test_a_switch_before_confirmation_tells_nobody(shop):
    sizing.switch_machine(shop.place().items.get().pk, shop.act, machine="cobalt-max")
    assert not Message.objects.exists()


@pytest.mark.parametrize("replace", [False, True])
def test_a_corrected_address_gets_the_confirmation_and_staff_may_replace_the_link(
    shop, mail, owner, client, replace
):
    order = shop.build().order
    shop.send()
    url = f"/admin/do/order/{order.pk}/contact/"
    assert "The link has been sent to buyer123@example.com" in owner.get(url).text
    form = {"name": order.name, "email": "right@example.com", "replace_link": replace or ""}
    order_page = owner.post(url, form, follow=True).text
    shop.send()
    [_, email] = mail.emails
    assert (email["To"], email["Subject"]) == (
        "right@example.com",
        f"Your order {order} is confirmed",
    )
    assert "by Monday 8 March" in body(email)
    assert fresh(order).tracking_url in body(email)
    assert client.get(order.tracking_path).status_code == (404 if replace else 200)
    assert ("no longer on this order" in order_page) == (not replace)
    assert ("we will replace the link" in body(email)) == (not replace)


def test_a_corrected_address_gets_one_confirmation_and_clears_the_failure(shop, mail, api):
    order = shop.build().order
    mail.script.append("RCPT 550")
    shop.send(minutes=1)
    shop.wait(minutes=1)
    contact = {"name": order.name, "email": "right@example.com"}
    api.post(f"/api/v1/orders/{order}/contact/", {"contact": contact, "replace_link": True})
    shop.send()
    assert subjects(mail, order) == ["is confirmed"]
    assert not Message.objects.needing_attention().exists()


def test_an_address_corrected_after_dispatch_gets_the_tracking_number(shop, mail):
    build = shop.build(at=Stage.DISPATCHED)
    shop.send()
    orders.change_contact(build.order.pk, shop.act, contact=Contact("B", "right@example.com"))
    shop.send()
    assert [(e["To"], build.tracking_number in body(e)) for e in mail.emails[1:]] == [
        ("right@example.com", True)
    ]


def test_a_confirmation_lost_to_a_mistaken_dispatch_is_sent_after_all(shop, mail):
    build = shop.build(at=Stage.DISPATCHED)
    building.undo(build.pk, shop.act, reason="Wrong machine")
    shop.send(minutes=31)
    assert subjects(mail, build.order) == ["is confirmed"]


@pytest.mark.parametrize("machines", [1, 3, 50])
@pytest.mark.parametrize("longest_names", [False, True])
def test_a_delay_text_always_keeps_the_date_the_number_and_the_link(
    shop, settings, machines, longest_names
):
    if longest_names:
        settings.PUBLIC_URL = f"https://{'orders-' * 8}shop.example.com"
        shop.set(name="[Cobalt]" * 5, adviser="K" * 20)
        change_machine(Machine.objects.first().pk, shop.act, changes={"name": "G" * 30})
    delivery = shop.delivery(50, march(8))
    order = shop.order(*[COBALT] * machines, customer=MOBILE_ONLY)
    shop.move(delivery, expected_date=date(2027, 9, 20))
    [text] = messages("delayed")
    assert text.body.endswith(f": 01902 714533. {order.tracking_url}")
    assert "22 Sep" in text.body
    assert gsm.length(text.body) <= gsm.TWO_SEGMENTS


@pytest.mark.parametrize("route", ["orders/{order}", "items/{item}"])
@pytest.mark.parametrize(
    ("confirmed", "asked", "told"),
    [(False, {}, 0), (False, {"notify": True}, 1), (True, {}, 1), (True, {"notify": False}, 0)],
)
def test_a_cancellation_is_sent_only_if_the_order_was_confirmed_or_staff_ask(
    shop, api, route, confirmed, asked, told
):
    order = shop.order() if confirmed else shop.place()
    path = route.format(order=order, item=order.items.get().pk)
    assert api.post(f"/api/v1/{path}/cancel/", {"reason": "No"} | asked).status_code == 200
    assert len(messages("cancelled")) == told


@pytest.mark.parametrize(("tick", "told"), [({}, 0), ({"notify": "on"}, 1)])
def test_the_cancel_form_offers_to_tell_an_unconfirmed_buyer(shop, owner, tick, told):
    url = f"/admin/do/order/{shop.place().pk}/cancel/"
    assert "the customer is not told" in owner.get(url).text
    owner.post(url, {"reason": "No"} | tick)
    assert (len(messages("cancelled")), open_calls()) == (told, [])


def test_a_switch_and_a_switch_back_send_one_message(shop, mail):
    build = shop.build()
    shop.send()
    for machine in ("cobalt-max", "cobalt"):
        sizing.switch_machine(build.item_id, shop.act, machine=machine)
    shop.send()
    assert subjects(mail, build.order)[1:] == ["is now for a G6 Cobalt"]


def test_a_newer_notice_that_gets_through_closes_the_call_about_an_expired_one(
    shop, delivery, mail
):
    shop.order()
    shop.send()
    shop.move(delivery, expected_date=march(22))
    shop.wait(days=5)
    shop.move(delivery, expected_date=march(29))
    shop.send(minutes=1)
    assert "unreachable" in open_calls()
    shop.send(minutes=30)
    assert "unreachable" not in open_calls()
