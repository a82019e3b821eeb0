from datetime import date

import pytest
from django.utils import timezone

from builds.stages import Stage
from cobaltshop.workflows import calls, correspondence
from notifications.models import Call
from notifications.queries import call_lists
from tests.orders.sale.selling import history
from tests.support.forms import form_with, open_action
from tests.support.pages import words
from tests.support.shop import messages
from workshop.errors import Invalid, Refused
from workshop.models import Workshop

LETTER = "Your <b>SSD</b> & card are here.\n\n{{ shop.phone }} is not a number."


def test_staff_write_once_through_the_outbox_and_their_words_stay_text(shop, owner, mail):
    order, label = shop.place(), "Write to the customer"
    form = form_with(label, open_action(owner, order, "write")).fill(text=LETTER)
    form.press(label)
    form.press(label)
    mail.script.append("RCPT 550")
    shop.send()
    correspondence.resend(messages("written")[0].pk, shop.act)
    shop.send()
    [email] = mail.emails
    plain = email.get_body(["plain"]).get_content().replace("\r\n", "\n")
    assert f"Dear Test Buyer 123,\n\n{LETTER}" in plain
    assert f"{order.tracking_url}ask/" in plain
    assert "&lt;b&gt;SSD&lt;/b&gt; &amp; card" in email.get_body(["html"]).get_content()
    assert history(order).count(f"Wrote to the customer by email: {LETTER}") == 1


def test_a_text_is_sent_whole_or_refused(shop, api, twilio):
    order = shop.place()
    address, longest = f"/api/v1/orders/{order}/messages/", "word " * 35 + "last."
    refusal = api.post(address, {"text": "word " * 70, "channel": "sms"}).json()
    assert "too long for a text" in refusal["text"][0]
    assert api.post(address, {"text": longest, "channel": "sms"}).status_code == 200
    shop.send()
    assert [longest in text["body"] for text in twilio.texts] == [True]


def test_what_cannot_be_sent_is_refused_and_not_recorded(shop, twilio):
    order = shop.place(customer={"name": "Test Buyer", "phone": "0113 496 0000"})
    with pytest.raises(Invalid, match="no email address"):
        correspondence.write_to_customer(order.pk, shop.act, text="Hello", channel="email")
    with pytest.raises(Refused, match="landline"):
        correspondence.write_to_customer(order.pk, shop.act, text="Hello")
    assert (messages("written"), len(history(order))) == ([], 1)


def test_staff_add_calls_that_wait_for_their_day(shop, api):
    def due():
        on_today, _ = call_lists.for_today(timezone.now())
        in_email = call_lists.for_morning_email(Workshop.objects.get(), timezone.localdate())
        assert on_today == in_email
        return [call.script for group in on_today for call in group]

    order = shop.place()
    for day, about in [("2027-03-03", "Is the grant in?"), ("2027-03-06", "Which room?")]:
        body = {"due_date": day, "about": about}
        assert api.post(f"/api/v1/orders/{order}/calls/", body).status_code == 200
    assert history(order)[-1] == "Call added for 8 March 2027. Which room?"
    assert due() == []
    shop.go_to(2027, 3, 3, 9)
    assert due() == ["Is the grant in?"]
    shop.go_to(2027, 3, 8, 9)
    assert due() == ["Is the grant in?", "Which room?"]
    with pytest.raises(Invalid, match="has passed"):
        calls.add_call(order.pk, shop.act, due_date=date(2027, 3, 7), about="Too late")


@pytest.mark.parametrize("stage", [Stage.QUEUED, Stage.DELIVERED])
def test_a_customers_question_becomes_a_call(shop, client, stage):
    shop.set(adviser_email="adviser@example.com")
    order, label = shop.build(at=stage).order, "Send my question"
    form = form_with(label, client.get(f"{order.tracking_path}ask/"))
    assert "This field is required" in words(form.press(label))
    form.fill(question="Does it have <Wi-Fi>?").press(label)
    assert "Kevin will call you about it" in words(form.press(label))
    form.fill(question="And Bluetooth?").press(label)
    call = Call.objects.open().get()
    assert (call.order, call.said) == (order, "Does it have <Wi-Fi>?\nAnd Bluetooth?")
    assert len(messages("call")) == 2
    calls.resolve_call(call.pk, shop.act, outcome=Call.Outcome.DONE, note="Both")
    assert history(order)[-3:] == [
        "Asked on their page: Does it have <Wi-Fi>?",
        "Asked on their page: And Bluetooth?",
        "Call (enquiry): done. Both",
    ]


def test_a_flood_of_questions_is_stopped(shop, client):
    address = f"{shop.place().tracking_path}ask/"
    replies = [client.post(address, {"question": f"Why {n}?"}).status_code for n in range(21)]
    assert replies == [302] * 20 + [429]


def test_a_written_answer_closes_the_question(shop, owner):
    order, label = shop.place(), "Write to the customer"
    correspondence.ask_question(order.pk, shop.act, question="Does it have Wi-Fi?")
    form_with(label, open_action(owner, order, "write")).fill(text="It does.").press(label)
    assert (Call.objects.get().is_open, Call.objects.get().note) == (False, "Answered by email.")
