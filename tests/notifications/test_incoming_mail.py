"""Whose an email is, what it is, and what follows from it."""

import csv
import re
from base64 import b64encode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from builds.stages import Stage
from cobaltshop.workflows import calls, correspondence, orders
from cobaltshop.workflows.mail import receive
from harness.samples import email_from, photo
from notifications import incoming
from notifications.models import Call, Message, Reply
from orders.drafts import Contact
from orders.models import File
from sizing.workload import Workload
from tests.support.forms import form_with, open_action, press
from tests.support.needs import shared_file
from tests.support.pages import words
from tests.support.shop import fresh, messages, open_calls
from workshop.models import Blob

BUYER, STRANGER = "Test Buyer <Buyer123@example.com>", "stranger@example.com"
# The layout of RFC 3464's own examples.
REPORT = """From: MAILER-DAEMON@example.com
Subject: Returned mail
Content-Type: multipart/report; report-type=delivery-status; boundary=B

--B

It could not be delivered.
--B
Content-Type: message/delivery-status

Reporting-MTA: dns; mx.example.com

Final-Recipient: rfc822; {to}
Action: {action}
Status: 5.1.1
--B
Content-Type: text/rfc822-headers

Message-ID: {id}
--B--
"""


@pytest.fixture
def order(shop, mail):
    shop.cards()
    order = shop.order()
    shop.send()
    return order


def hear(shop, *args, **more):
    return receive(email_from(*args, **more).as_bytes(), shop.act.now)


def report(shop, email, action="failed", to=None):
    raw = REPORT.format(to=to or email["To"], action=action, id=email["Message-ID"])
    return receive(raw.encode(), shop.act.now)


def order_page(owner, order):
    return owner.get(f"/admin/orders/order/{order.pk}/change/")


def test_a_reply_finds_its_own_order_whoever_sends_it(shop, order, mail, owner):
    shop.order()
    reply = hear(shop, "colleague@example.com", "Hold it", answers=mail.emails[0]["Message-ID"])
    assert (reply.order, reply.is_from_customer) == (order, False)
    assert "not the customer: “Hold it”" in words(owner.get("/admin/"))


def test_a_known_sender_reaches_the_order_they_name_or_else_their_open_one(shop, order):
    newer, other = shop.order(), shop.order(n=7)
    assert hear(shop, BUYER, "Hello", subject=f"About {order}").order == order
    assert hear(shop, BUYER, "Hello", subject=f"About {other}").order == newer
    orders.cancel_order(newer.pk, shop.act, reason="Twice")
    assert hear(shop, BUYER, "Hello").order == order


def test_a_reference_gives_a_stranger_nothing_until_staff_move_it(shop, order, owner, mail):
    reply = hear(shop, STRANGER, "Send it to me", subject=f"Re: {order}", po_pdf=b"%PDF-1.4")
    shop.send()
    assert (reply.order, open_calls(), len(mail.emails)) == (None, [], 1)
    assert "the sender is not the customer" in words(
        owner.get(f"/admin/notifications/reply/{reply.pk}/change/")
    )
    press("Move to an order", open_action(owner, reply, "move"))
    assert (File.objects.get().order, open_calls()) == (order, ["enquiry"])
    assert "Not the customer" in words(order_page(owner, order))


def test_moving_a_message_moves_who_is_waiting(shop, order, owner):
    reply, other = hear(shop, BUYER, "About the other one"), shop.order(n=7)
    press("Move to an order", open_action(owner, reply, "move"), reference=other.reference)
    assert [call.order for call in Call.objects.unanswered()] == [other]


def test_a_strangers_mail_leaves_after_30_days_unless_it_is_kept(shop, owner):
    lost, kept = (
        hear(shop, STRANGER, text, a_jpg=photo(shade=len(text))) for text in ("Buy", "Offer")
    )
    owner.post(f"/admin/do/reply/{kept.pk}/keep/")
    shop.wait(days=29), shop.sweep("tidy")
    assert Reply.objects.from_strangers().count() == 2
    shop.wait(days=2), shop.sweep("tidy")
    assert (Reply.objects.from_strangers().get(), fresh(lost).sender) == (kept, "")
    assert File.objects.get().reply == kept
    assert Blob.objects.count() <= 2


def test_strangers_cannot_fill_the_disk(shop, monkeypatch):
    monkeypatch.setattr(Reply, "MOST_FROM_STRANGERS", 3)
    monkeypatch.setattr(File, "MOST_FROM_STRANGERS", (10, 2500))
    last = [hear(shop, STRANGER, "Buy", a_bin=bytes([n]) * 1000) for n in range(3)][-1]
    assert (Blob.objects.count(), "no room for a.bin" in last.remark) == (2, True)
    hear(shop, STRANGER, "More"), hear(shop, STRANGER, "And more")
    assert (Reply.objects.shown().count(), Blob.objects.count()) == (3, 0)


def test_a_bounce_fails_the_message_texts_instead_and_is_cleared_by_a_correction(
    shop, order, mail, twilio, owner
):
    for _ in range(2):
        assert report(shop, mail.emails[0]).order == order
    shop.send()
    assert [(m.channel, m.status) for m in messages("confirmed")] == [
        ("email", "failed"),
        ("sms", "sent"),
    ]
    assert ("Correct address" in words(owner.get("/admin/")), open_calls()) == (True, [])
    orders.change_contact(
        order.pk, shop.act, contact=Contact(order.name, "right@example.com", order.phone)
    )
    shop.send()
    assert (Message.objects.needing_attention().count(), mail.emails[-1]["To"]) == (
        0,
        "right@example.com",
    )


def test_what_staff_wrote_follows_a_corrected_address(shop, order, mail, twilio):
    correspondence.write_to_customer(order.pk, shop.act, text="Long words. " * 40)
    shop.send(), report(shop, mail.emails[-1]), shop.send()
    assert "Our email to you bounced" in messages("written", channel="sms")[0].body
    orders.change_contact(order.pk, shop.act, contact=Contact(order.name, "right@example.com"))
    shop.send()
    assert messages("written", recipient="right@example.com")[0].status == "sent"


def test_a_delay_a_copys_bounce_and_a_forged_bounce_fail_nothing(shop, order, mail):
    correspondence.write_to_customer(order.pk, shop.act, text="Hello", cc="boss@example.com")
    shop.send()
    sent = mail.emails[-1]
    assert report(shop, sent, "delayed").kind == "delayed"
    report(shop, sent, to="boss@example.com")
    assert report(shop, {"To": order.email, "Message-ID": "<other@example.com>"}).order is None
    assert {message.status for message in order.messages.all()} == {"sent"}


@pytest.mark.parametrize(
    ("header", "value", "kind"),
    [
        ("Auto-Submitted", "auto-replied", "automatic"),
        ("Precedence", "bulk", "automatic"),
        ("X-Autoreply", "yes", "automatic"),
        ("Subject", "Automatic reply: Your order", "automatic"),
        ("Auto-Submitted", "no", "message"),
        ("Precedence", "list", "message"),
        ("Subject", "Out of office next week, so please deliver later", "message"),
        ("Subject", "Undeliverable: is this address right?", "message"),
    ],
)
def test_only_a_persons_email_raises_a_call(shop, order, header, value, kind):
    email = email_from(BUYER, "I am away")
    del email[header]
    email[header] = value
    reply = receive(email.as_bytes(), shop.act.now)
    assert (reply.kind, reply.order, bool(open_calls())) == (kind, order, kind == "message")


def test_real_bounces_and_automatic_replies(shop, mail, api):
    index = shared_file("mail/index.csv")
    for n, row in enumerate(csv.DictReader(index.open())):
        order = shop.order(n=n)
        shop.send()
        raw = (index.parent / row["file"]).read_bytes()
        raw = raw.replace(row["recipient"].encode() or b"\0", order.email.encode())
        ours = f"Message-ID: {mail.emails[-1]['Message-ID']}".encode()
        head, body = re.split(rb"\r?\n\r?\n", raw, maxsplit=1)
        raw = head + b"\n\n" + re.sub(rb"(?im)^message-id:\s*<[^>]*>", ours, body)
        kind = api.post("/api/v1/emails/", {"file": b64encode(raw).decode()}).json()["kind"]
        assert kind == row["kind"].replace("failed", "bounce"), row
        assert order.messages.get(kind="confirmed").status == (
            "failed" if kind == "bounce" else "sent"
        ), row
    assert "enquiry" not in open_calls()


def test_the_shops_own_mail_is_not_heard(shop, order, mail):
    correspondence.write_to_customer(order.pk, shop.act, text="Hi", cc="sales@example.com")
    shop.send()
    receive(mail.emails[-1].as_bytes(), shop.act.now)
    assert (Reply.objects.shown().count(), open_calls()) == (0, [])


WROTE = "On Mon, 1 Mar 2027 at 10:00, Shop <sales@example.com> wrote:"
OUTLOOK = "From: Shop <sales@example.com>\nSent: 01 March 2027 10:00\nTo: Pat\nSubject: Order"


@pytest.mark.parametrize(
    ("text", "own"),
    [
        (f"New address\n\n{WROTE}\n> Old words", "New address"),
        (f"New address\n\n{OUTLOOK}\n\nOld words", "New address"),
        (f"{WROTE}\n> Old words\n\nNew address", "New address"),
        (f"See below\n\n{WROTE}\n> Old words\nNew address\n> More", "See below\nNew address"),
    ],
)
def test_history_is_folded_and_their_own_words_never_are(text, own):
    email = incoming.read(email_from(BUYER, text).as_bytes())
    assert (email.body, "Old words" in email.quoted) == (own, True)


def test_html_is_shown_as_text_and_nothing_in_it_runs(shop, order, owner):
    email = email_from(BUYER, "")
    html = "<style>p{}</style><p>Caf\xe9 &lt;img src=x&gt;</p><script>run()</script>"
    html += '<img src="//example.com/x">'
    email.set_content(html, "html", charset="cp1252")
    assert receive(email.as_bytes(), shop.act.now).body == "Caf\xe9 <img src=x>"
    assert "<img src=x" not in order_page(owner, order).text


@pytest.mark.postgres
@pytest.mark.parametrize(
    "raw",
    [
        b"From: \xff\x00\nSubject: =?nothing?b?////?=\nMessage-ID: \xfe\n\n\x00\xff",
        b"Subject: =?utf-8?b?A?=\nContent-Type: multipart/mixed\n\nNo boundary",
        b"Content-Type: message/rfc822\n\n" * 5000,
        b"Content-Type: text/html\n\n" + b"<div>" * 20_000,
        b"Subject: Long\n\n" + b"On and on, from: " * 50_000,
    ],
    ids=["bytes", "broken", "nested", "deep", "long"],
)
def test_a_hostile_email_is_listed_and_holds_nothing_up(shop, owner, raw):
    reply = receive(raw, shop.act.now)
    assert owner.get(f"/admin/notifications/reply/{reply.pk}/change/").status_code == 200
    assert (Reply.objects.from_strangers().count(), Reply.objects.unread().count()) == (1, 0)


def test_an_answer_threads_carries_files_and_copies_someone_in(shop, order, mail, owner):
    theirs = email_from(
        BUYER, "Is it quiet?", subject="RE: Noise", answers=mail.emails[0]["Message-ID"]
    )
    receive(theirs.as_bytes(), shop.act.now)
    sheet = SimpleUploadedFile("noise.pdf", b"%PDF-1.4 quiet")
    press("Send", order_page(owner, order), text="Very", cc="boss@example.com", uploads=sheet)
    shop.send()
    sent = mail.emails[-1]
    assert (sent["Subject"], sent["Cc"]) == ("Re: Noise", "boss@example.com")
    assert sent["In-Reply-To"].strip() == theirs["Message-ID"]
    assert sent["References"].split() == [
        mail.emails[0]["Message-ID"].strip(),
        theirs["Message-ID"],
    ]
    assert [part.get_content() for part in sent.iter_attachments()] == [b"%PDF-1.4 quiet"]
    assert open_calls() == []


def test_the_reply_box_does_not_answer_what_it_did_not_show(shop, order, owner):
    hear(shop, BUYER, "Is it quiet?")
    box = form_with("Send", order_page(owner, order)).fill(text="Very")
    hear(shop, BUYER, "Actually, cancel it")
    shown = words(box.press("Send"))
    assert ("written again" in shown, "Actually, cancel it" in shown) == (True, True)
    assert (open_calls(), messages("written")) == (["enquiry"], [])


def test_the_dispatch_form_warns_of_an_unanswered_message(shop, staff_as):
    build = shop.build(at=Stage.READY)
    hear(shop, BUYER, "Please change the address")
    builders, owners = (
        words(open_action(staff_as(r), build, "dispatch")) for r in ("builder", "owner")
    )
    assert ("has not been answered" in builders, "Please change" in builders) == (True, False)
    assert "Please change the address" in owners


def test_an_enquirer_has_a_conversation_that_their_order_inherits(shop, mail, twilio, owner):
    who = Contact("Test Buyer 123", "buyer123@example.com", "+447700900123")
    call = calls.ask_for_call(who, "Which one?", Workload(), shop.act.now)
    address = f"/admin/notifications/call/{call.pk}/change/"
    press("Send", owner.get(address), text="The Max"), shop.send()
    hear(shop, BUYER, "How much?", answers=mail.emails[-1]["Message-ID"])
    assert "How much?" in words(owner.get("/admin/inbox/"))
    press("Send", owner.get(address), text="Five thousand", channel="sms"), shop.send()
    assert (messages("written", channel="sms")[0].status, open_calls()) == ("sent", [])
    correspondence.hear_reply("SM1", who.phone, "Done", "", shop.act.now)
    order = shop.order()
    for page in (
        order_page(owner, order),
        owner.get(f"/admin/orders/customer/{order.customer_id}/change/"),
    ):
        assert all(said in words(page) for said in ("Which one?", "The Max", "How much?", "Done"))


def test_an_enquirer_is_found_exported_and_erased(shop, mail, owner):
    reply = hear(shop, "Pat Plain <pat@example.com>", "Do you sell these?", a_jpg=photo())
    press("Send", owner.post(f"/admin/do/reply/{reply.pk}/enquiry/", follow=True), text="Yes, Pat")
    call = Call.objects.get()
    assert owner.get("/admin/search/?q=pat@example.com").url.endswith(f"call/{call.pk}/change/")
    data = owner.get(f"/admin/enquirer-data/{call.pk}/").json()
    assert [len(data[name]) for name in ("emails_received", "messages", "files")] == [1, 1, 1]
    press("Erase personal data", open_action(owner, call, "erase"), understood="on")
    left = [list(model.objects.values()) for model in (Call, Message, Reply, File, Blob)]
    assert not re.search("Pat|pat@|Do you sell", str(left))
    assert left[-1] == []


def test_what_is_forwarded_is_not_folded_away():
    text = f"---------- Forwarded message ---------\n{OUTLOOK}\n\nApproved, PO 991"
    assert "PO 991" in incoming.read(email_from(BUYER, text).as_bytes()).body


def test_links_and_tables_in_html_read_as_words():
    email = email_from(BUYER, "")
    cells = '<td>Gate</td><td><a href="https://example.com/map">map</a></td>'
    email.set_content(f"<table><tr>{cells}</tr><tr><td>Bell 2</td></tr></table>", "html")
    assert incoming.read(email.as_bytes()).body == "Gate map (https://example.com/map)\nBell 2"


def test_an_answered_message_stays_answered_however_often_it_is_moved(shop, order, owner):
    reply, other = hear(shop, BUYER, "When?"), shop.order(n=7)
    correspondence.write_to_customer(order.pk, shop.act, text="Friday", answers_question=True)
    for to in (other, order):
        press("Move to an order", open_action(owner, reply, "move"), reference=to.reference)
    assert not Call.objects.unanswered().exists()


def test_no_label_is_ticked_for_a_customer_who_is_waiting(shop, owner):
    build = shop.build(at=Stage.READY)
    correspondence.ask_question(build.order.pk, shop.act, question="I have moved.")
    page = owner.get("/admin/shipping/")
    assert "has not been answered" in page.text
    assert not form_with("Download the file", page).values[f"with{build.pk}"]


def test_the_shops_own_notices_do_not_push_a_customers_words_off_the_order(shop, order, owner):
    hear(shop, BUYER, "Which Ubuntu?")
    correspondence.write_to_customer(order.pk, shop.act, text="The latest", answers_question=True)
    for _ in range(11):
        shop.wait(minutes=1)
        orders.replace_link(order.pk, shop.act)
        shop.send()
    assert "Which Ubuntu?" in order_page(owner, order).text
