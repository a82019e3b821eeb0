"""Sending by the real Twilio client, to a fake that misbehaves."""

import pytest
from django.utils import timezone

from cobaltshop.workflows import orders, sending
from harness.servers import free_port
from notifications import gsm
from notifications.models import Message, OptOut
from notifications.services import attempts
from notifications.transports import sms
from orders.drafts import Contact
from tests.support.shop import fresh, messages, open_calls

pytestmark = pytest.mark.slow

SLOW_DOWN = (429, {"code": 20429, "message": "Too many requests"})


def refusal(status, code):
    return status, {"code": code, "message": "+447700900123 was refused", "status": status}


def test_a_text_goes_once_however_many_sweeps_run(text, twilio, keep_sweeping):
    keep_sweeping()
    [taken] = twilio.texts
    assert (taken["to"], taken["body"]) == ("+447700900123", text.body)
    assert (fresh(text).status, fresh(text).provider_id) == ("sent", taken["sid"])


@pytest.mark.parametrize(
    ("answer", "status", "why"),
    [
        (SLOW_DOWN, "pending", "slow down"),
        ((429, {"type": "t", "title": "t", "status": 429, "code": 20429}), "pending", "slow down"),
        (refusal(400, 21211), "failed", "not valid"),
        (refusal(400, 21614), "failed", "not a mobile"),
        (refusal(400, 29999), "failed", "code 29999"),
        (refusal(400, 21610), "not_sent", "opted out"),
        (refusal(401, 20003), "failed", "auth token"),
        (refusal(400, 21408), "failed", "may not text this country"),
        (refusal(400, 21606), "failed", "The shop's number"),
        (refusal(400, 21608), "failed", "trial account"),
        (refusal(400, 572006), "failed", "Upgrade the account"),
        ((503, "<html>"), "sending", "no clear answer"),
        ((500, []), "sending", "no clear answer"),
        ((201, []), "sending", "no clear answer"),
    ],
)
def test_each_refusal_is_told_apart(shop, text, twilio, answer, status, why):
    twilio.script.append(answer)
    shop.sweep("messages")
    text = fresh(text)
    assert text.status == status
    assert why in text.reason
    assert "7700" not in text.reason
    assert OptOut.objects.exists() == (status == "not_sent")


def test_a_refused_connection_is_a_plain_retry(shop, text, settings):
    settings.TWILIO_API_URL = f"http://127.0.0.1:{free_port()}"
    shop.sweep("messages")
    assert (fresh(text).status, fresh(text).doubts) == ("pending", 0)


@pytest.mark.parametrize("mishap", ["hang up", "stall", "html", "empty", "drop", (503, "<html>")])
def test_an_unclear_attempt_ends_in_one_text(text, twilio, settings, keep_sweeping, mishap):
    settings.TWILIO_TIMEOUT = 1
    twilio.script.append(mishap)
    keep_sweeping()
    [taken] = twilio.texts
    assert (fresh(text).status, fresh(text).provider_id) == ("sent", taken["sid"])


def test_a_trial_accounts_preface_does_not_hide_a_text(shop, text, twilio, keep_sweeping):
    twilio.script.append("hang up")
    shop.sweep("messages")
    twilio.texts[0]["body"] = f"Sent from your Twilio trial account - {text.body}"
    keep_sweeping()
    assert len(twilio.texts) == 1


def test_a_text_that_is_listed_late_is_found_just_before_the_resend(shop, text, twilio):
    twilio.script.append("hang up")
    shop.sweep("messages")
    unlisted = twilio.texts.pop()
    shop.wait(minutes=4)
    shop.sweep("messages")
    assert fresh(text).status == "pending"
    twilio.texts.append(unlisted)
    shop.sweep("messages")
    assert (fresh(text).status, twilio.texts) == ("sent", [unlisted])


def test_nothing_is_resent_while_twilio_cannot_be_asked(text, twilio, keep_sweeping):
    twilio.script.append("hang up")
    twilio.can_list = False
    keep_sweeping()
    assert len(twilio.texts) == 1
    assert list(Message.objects.needing_attention()) == [text]
    assert "Check there" in fresh(text).reason


def test_a_second_unclear_attempt_is_left_to_a_person(text, twilio, keep_sweeping):
    twilio.script.extend(["drop", "drop"])
    keep_sweeping()
    assert (fresh(text).status, twilio.texts) == ("failed", [])
    assert "may have arrived" in fresh(text).reason


@pytest.mark.parametrize("got_as_far_as_twilio", [True, False])
def test_a_sender_that_dies_costs_no_text_and_repeats_none(
    text, twilio, keep_sweeping, got_as_far_as_twilio
):
    attempts.claim(text, timezone.now())
    if got_as_far_as_twilio:
        sms.send(text)
    keep_sweeping()
    assert (fresh(text).status, len(twilio.texts)) == ("sent", 1)


def test_a_sweep_that_read_the_row_too_early_sends_nothing(shop, text, twilio):
    shop.sweep("messages")
    sending._send(text, timezone.now())
    assert len(twilio.texts) == 1


def test_a_link_replaced_in_mid_sweep_is_not_sent(shop, text, twilio):
    orders.replace_link(text.order_id, shop.act)
    sending._send(text, timezone.now())
    shop.sweep("messages")
    [taken] = twilio.texts
    assert fresh(text.order).tracking_url in taken["body"]


def test_retries_end_in_a_failure_that_staff_correct_and_resend(
    shop, text, twilio, keep_sweeping, owner, api
):
    twilio.script.extend([SLOW_DOWN] * 10)
    keep_sweeping()
    assert "Gave up after 10 attempts" in fresh(text).reason
    assert "Gave up after 10 attempts" in owner.get("/admin/").text
    assert open_calls() == ["unreachable"]

    orders.change_contact(text.order_id, shop.act, contact=Contact("Ada", phone="+447700900999"))
    replies = [api.post(f"/api/v1/messages/{text.pk}/resend/") for _ in range(2)]
    shop.sweep("messages")
    assert [reply.status_code for reply in replies] == [200, 409]
    link, resent = twilio.texts
    assert (link["to"], resent["to"], resent["body"]) == ("+447700900999", link["to"], text.body)
    assert (open_calls(), Message.objects.needing_attention().count()) == ([], 0)


def test_a_landline_is_never_texted(shop, twilio, dispatch):
    dispatch(customer={"name": "Ada", "phone": "01632 960123"})
    shop.sweep("messages")
    [text] = messages("dispatched")
    assert (text.status, twilio.texts, open_calls()) == ("not_sent", [], ["unreachable"])


def test_a_text_waits_for_the_morning_and_an_email_does_not(shop, twilio, mail, dispatch):
    dispatch()
    for when, texts in [((2, 21, 0), 0), ((3, 7, 59), 0), ((3, 8, 0), 1)]:
        shop.go_to(2027, 3, *when)
        shop.sweep("messages")
        assert (len(twilio.texts), len(mail.emails)) == (texts, 1)


def test_a_text_keeps_to_the_gsm_alphabet_whatever_the_shop_is_called(shop, twilio, dispatch):
    shop.set(name="Zoë’s “Rigs” – Tŷ Ni™")
    build = dispatch()
    [text] = messages("dispatched", channel="sms")
    assert text.body.startswith('Zoe\'s "Rigs" - Ty NiTM: ')
    assert text.body.endswith(build.order.tracking_url)
    assert gsm.length(text.body) <= gsm.TWO_SEGMENTS


@pytest.mark.parametrize(
    ("public_url", "called_back"),
    [
        ("https://orders.example.com", True),
        ("http://127.0.0.1:8000", False),
        ("http://192.168.1.20", False),
        ("http://localhost:8000", False),
        ("https://my_shop.example.com", False),
    ],
)
def test_twilio_is_given_only_a_callback_that_it_could_use(settings, public_url, called_back):
    settings.PUBLIC_URL = public_url
    assert sms.can_be_called_back() == called_back
