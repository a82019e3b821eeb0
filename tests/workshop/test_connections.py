"""Setting up email, texts and web shops in the browser."""

import pytest

from builds.stages import Stage
from cobaltshop.logs import redact
from cobaltshop.workflows import orders
from harness.dovecot import PASSWORD, USER
from harness.fake_shopify import FakeShopify
from harness.fake_woocommerce import FakeWooCommerce
from harness.fakes import FakeMail, FakeTwilio
from notifications.models import Message
from orders.models import Event
from tests.support.forms import press
from tests.support.pages import words
from workshop.connections import Connections
from workshop.models import User, Workshop

PAGE, MINE = "/admin/settings/connections/", "my own password"


@pytest.fixture
def owner(shop, client):
    user = User.objects.create(username="owner", role="owner")
    user.set_password(MINE), user.save()
    client.post("/admin/login/", {"username": "owner", "password": MINE})
    return client


def save(owner, name, **typed):
    return words(press("Test and save", owner.get(f"{PAGE}{name}/"), **{"password": MINE} | typed))


def sending(port):
    sender = "Shop, Ltd <Shop@example.com>"
    return {"host": "127.0.0.1", "port": port, "scheme": "smtp", "DEFAULT_FROM_EMAIL": sender}


def test_email_works_at_once_and_offers_what_is_still_true(shop, owner, settings):
    settings.PUBLIC_URL = "https://orders.example.com"
    shop.cards(2)
    waiting, cancelled = shop.order(), shop.order(n=7)
    orders.cancel_order(cancelled.pk, shop.act, reason="Gone", notify=False)
    with FakeMail() as mail:
        assert "not your password" in save(owner, "sending", **sending(mail.port), password="guess")
        mail.script.append("MAIL 550")
        assert "Check the address that it sends from" in save(
            owner, "sending", **sending(mail.port)
        )
        assert not Connections()["EMAIL_URL"]
        assert "1 waiting message is still true" in save(owner, "sending", **sending(mail.port))
        shop.send()
        assert mail.emails == []
        for _ in range(2):
            owner.post("/admin/do/outbox/new/send-waiting/"), shop.send()
    assert [(each["To"], each["From"]) for each in mail.emails] == [
        (waiting.email, '"Shop, Ltd" <shop@example.com>')
    ]
    assert mail.greeted_as == "orders.example.com"


def test_a_secret_is_encrypted_kept_and_in_no_page_log_or_export(
    shop, owner, dovecot, settings, api
):
    settings.IMAP_URL = ""
    typed = {"host": "127.0.0.1", "port": dovecot.port, "scheme": "imap", "account": USER}
    assert "refused the name or the password" in save(
        owner, "reading", **typed, account_password="x"
    )
    assert "passed its test" in save(owner, "reading", **typed, account_password=PASSWORD)
    assert "passed its test" in save(owner, "reading")
    assert "Type the password for this server" in save(owner, "reading", host="localhost")
    seen = [
        owner.get(PAGE).text,
        owner.get(f"{PAGE}reading/").text,
        api.get("/api/v1/workshop/").text,
    ]
    seen += [str([*model.objects.values()]) for model in (Workshop, Event)]
    assert not any(each in "".join(seen) + redact(PASSWORD) for each in (PASSWORD, "p%40ss"))
    assert Workshop.current().sealed not in seen[2]
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "another key", [settings.SECRET_KEY]
    assert "must be set up again" in words(owner.get("/admin/"))


def test_the_environment_wins_and_the_form_says_so(shop, owner, mail):
    form = owner.get(f"{PAGE}sending/")
    assert "environment sets EMAIL_URL, DEFAULT_FROM_EMAIL" in words(form)
    owner.post(f"{PAGE}sending/", sending(1) | {"password": MINE, "anyway": "on"})
    assert (Connections()["EMAIL_URL"], Connections().stored) == (mail.url, {})


def test_texts_are_tested_sent_and_heard_and_can_be_turned_off(shop, owner, settings, client):
    with FakeTwilio() as twilio:
        typed = twilio.settings.copy()
        settings.TWILIO_API_URL = typed.pop("TWILIO_API_URL")
        assert "refused the account SID" in save(
            owner, "texts", **typed | {"TWILIO_AUTH_TOKEN": "x"}
        )
        assert "passed its test" in save(owner, "texts", **typed | {"TWILIO_FROM": "07700 900000"})
        shop.build(at=Stage.DISPATCHED), shop.send()
        assert [text["from"] for text in twilio.texts] == ["+447700900000"]
        hook, text = "/hooks/twilio/inbound/", {"MessageSid": "SM1", "From": "+447700900123"}
        signed = twilio.signed(settings.PUBLIC_URL + hook, text)
        assert client.post(hook, text, headers=signed).status_code == 200
        press("Turn off: Texts", owner.get(f"{PAGE}texts/remove/"), password=MINE)
        assert client.post(hook, text, headers=signed).status_code == 403


def test_web_shops_are_tested(shop, owner):
    with FakeWooCommerce() as woo:
        typed = {"WOOCOMMERCE_WEBHOOK_SECRET": "s" * 16, "WOOCOMMERCE_URL": woo.url}
        assert "also needs a consumer key" in save(owner, "woocommerce", **typed)
        typed |= {"WOOCOMMERCE_KEY": woo.KEY}
        assert "check the key and secret" in save(
            owner, "woocommerce", **typed, WOOCOMMERCE_SECRET="x"
        )
        assert "are written back" in save(
            owner, "woocommerce", **typed, WOOCOMMERCE_SECRET=woo.SECRET
        )
        assert "also needs" in save(owner, "woocommerce", WOOCOMMERCE_URL="http://localhost:1")
    with FakeShopify() as shopify:
        typed = {"SHOPIFY_WEBHOOK_SECRET": "s" * 16, "SHOPIFY_STORE_URL": shopify.url}
        typed |= {
            "SHOPIFY_CLIENT_ID": shopify.CLIENT_ID,
            "SHOPIFY_CLIENT_SECRET": shopify.CLIENT_SECRET,
        }
        assert "passed its test" in save(owner, "shopify", **typed)
        shopify.scopes = ["read_orders"]
        assert "the app needs the scopes read_merchant" in save(owner, "shopify")


def test_the_owners_paragraph_ends_its_kind_of_email(shop, owner):
    press("Save", owner.get("/admin/do/workshop/1/paragraphs/"), confirmed="We shut at <Easter>.")
    orders.cancel_order(shop.order().pk, shop.act, reason="Gone")
    confirmed, cancelled = (Message.objects.get(kind=kind) for kind in ("confirmed", "cancelled"))
    assert ("at <Easter>." in confirmed.body, "at &lt;Easter&gt;." in confirmed.html) == (
        True,
        True,
    )
    assert "Easter" not in cancelled.body


def test_a_token_is_made_and_shown_once(shop, owner, client):
    form = owner.get("/admin/settings/advanced/token/")
    assert "member of staff" in words(press("Make a token", form, name="owner", password=MINE))
    token = press("Make a token", form, name="till", password=MINE).context["token"]
    assert (
        client.get("/api/v1/orders/", headers={"Authorization": f"Bearer {token}"}).status_code
        == 200
    )
    assert token not in owner.get("/admin/settings/advanced/").text


def test_an_owners_own_account_needs_the_present_password(shop, owner):
    me = User.objects.get()
    me.totpdevice_set.create(name="phone")
    owner.post(
        f"/admin/workshop/user/{me.pk}/password/",
        dict.fromkeys(["password1", "password2"], "tr4ck-m0use"),
    )
    owner.post(
        f"/admin/workshop/user/{me.pk}/change/", {"username": "owner", "email": "x@example.com"}
    )
    owner.post(f"/admin/do/user/{me.pk}/reset-two-factor/")
    me = User.objects.get()
    assert (me.check_password(MINE), me.email, me.has_two_factor) == (True, "", True)
    press("Reset two-factor", owner.get("/admin/account/reset-two-factor/"), password=MINE)
    assert not User.objects.get().has_two_factor
