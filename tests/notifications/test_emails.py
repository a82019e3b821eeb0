"""Sending by SMTP, to a server that misbehaves."""

import pytest

from harness.servers import free_port
from orders.models import Order
from tests.support.shop import fresh

pytestmark = pytest.mark.slow


def test_an_email_has_a_text_part_and_an_html_part(shop, mail, dispatch):
    build = dispatch(customer={"name": "Zoë <b>O'Neil</b>", "email": "zoe@example.com"})
    shop.sweep("messages")
    [email] = mail.emails
    plain, html = (part.get_content() for part in email.iter_parts())
    assert email.get_content_type() == "multipart/alternative"
    assert (email["To"], email["From"], email.defects) == (
        "zoe@example.com",
        "shop@example.com",
        [],
    )
    assert "Dear Zoë <b>O'Neil</b>," in plain
    assert "Dear Zoë &lt;b&gt;O&#x27;Neil&lt;/b&gt;," in html
    assert all(build.order.tracking_url in p and build.tracking_number in p for p in (plain, html))


@pytest.mark.parametrize(
    ("answer", "status", "why"),
    [
        ("MAIL 451", "pending", "try later"),
        ("RCPT 450", "pending", "try later"),
        ("DATA 452", "pending", "try later"),
        ("RCPT 550", "failed", "refused this email (550)"),
        ("DATA 554", "failed", "refused this email (554)"),
        ("MAIL 553", "failed", "address that it sends from"),
        ("RCPT 530", "failed", "name and password"),
        ("MAIL 550 5.7.30 Basic authentication", "failed", "no longer takes a password"),
        ("hang up", "sending", "went quiet"),
    ],
)
def test_each_refusal_is_told_apart(shop, email, mail, answer, status, why):
    mail.script.append(answer)
    shop.sweep("messages")
    assert fresh(email).status == status
    assert why in fresh(email).reason


@pytest.mark.parametrize("mishap", ["hang up", "stall"])
def test_a_repeat_keeps_the_message_id(email, mail, settings, keep_sweeping, mishap):
    settings.EMAIL_TIMEOUT = 1
    mail.script.append(mishap)
    keep_sweeping()
    assert [copy["Message-ID"] for copy in mail.emails] == [f"<{email.key}@example.com>"] * 2
    assert fresh(email).status == "sent"


def test_a_server_that_always_hangs_up_gets_two_copies_at_most(email, mail, keep_sweeping):
    mail.script.extend(["hang up"] * 9)
    keep_sweeping()
    assert (len(mail.emails), fresh(email).status) == (2, "failed")


def test_an_outage_is_ridden_out(shop, email, mail, settings):
    settings.EMAIL_URL = f"smtp://127.0.0.1:{free_port()}"
    for _ in range(6):
        shop.sweep("messages")
        shop.wait(hours=2)
    settings.EMAIL_URL = mail.url
    shop.sweep("messages")
    assert (fresh(email).status, fresh(email).attempts, len(mail.emails)) == ("sent", 7, 1)


def test_nothing_goes_in_the_clear_when_encryption_was_asked_for(shop, email, mail, settings):
    settings.EMAIL_URL = mail.url.replace("smtp", "smtp+tls")
    shop.sweep("messages")
    assert (fresh(email).status, mail.emails) == ("failed", [])
    assert "encryption" in fresh(email).reason


def test_a_header_that_cannot_be_sent_fails_at_once(shop, email, mail):
    Order.objects.update(email="buyer@example.com\nBcc: other@example.com")
    shop.sweep("messages")
    assert (fresh(email).status, fresh(email).attempts, mail.emails) == ("failed", 1, [])
