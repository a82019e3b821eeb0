"""Reading a real Dovecot: nothing is lost, doubled or changed."""

from datetime import timedelta

import pytest

from cobaltshop.workflows import mail
from harness.samples import email_from
from notifications.models import Mailbox, Reply
from notifications.services import replies
from tests.support.pages import words


@pytest.fixture(autouse=True)
def in_the_past(shop):
    """Dovecot will not date a message in the future."""
    shop.go_to(2025, 3, 3, 10)


def deliver(shop, dovecot, *texts, days_ago=0):
    for text in texts:
        raw = email_from("buyer123@example.com", text).as_bytes()
        dovecot.deliver(raw, shop.act.now - timedelta(days=days_ago))


def heard():
    return list(Reply.objects.shown().order_by("id").values_list("body", flat=True))


def test_it_starts_from_the_day_that_it_is_set_up_and_changes_nothing(shop, dovecot, owner):
    order = shop.order()
    deliver(shop, dovecot, "Old news", days_ago=2)
    deliver(shop, dovecot, "Please change the address")
    before = dovecot.flags()
    shop.sweep("mail"), shop.sweep("mail")
    assert (heard(), dovecot.flags()) == (["Please change the address"], before)
    assert Reply.objects.get().order == order
    assert "Please change the address" in words(owner.get("/admin/"))


def test_new_numbering_loses_none_and_doubles_none(shop, dovecot):
    deliver(shop, dovecot, "One", "Two", "Three")
    shop.sweep("mail")
    was = Mailbox.objects.get().uid_validity
    mail.delete(Reply.objects.get(body="Two").pk, shop.act)
    with dovecot.client() as client:
        client.select("INBOX"), client.store("1", "+FLAGS", r"\Deleted"), client.expunge()
    deliver(shop, dovecot, "Four")
    dovecot.renumber()
    shop.sweep("mail")
    assert Mailbox.objects.get().uid_validity != was
    assert heard() == ["One", "Three", "Four"]


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("module", "step"), [(mail, "_store"), (mail, "_act_on"), (replies, "note_read")]
)
def test_a_kill_at_any_step_loses_none_and_doubles_none(shop, dovecot, monkeypatch, module, step):
    def kill(*args):
        raise Killed

    order = shop.order()
    deliver(shop, dovecot, "One", "Two")
    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(module, step, kill)
        shop.sweep("mail")
    shop.sweep("mail")
    assert (heard(), order.calls.get(reason="enquiry").said) == (["One", "Two"], "One\nTwo")


def test_a_second_worker_that_overtakes_the_first_doubles_nothing(shop, dovecot, monkeypatch):
    def overtaken(*args):
        monkeypatch.undo()
        shop.sweep("mail")
        mail._act_on(*args)

    order = shop.order()
    deliver(shop, dovecot, "One", "Two")
    monkeypatch.setattr(mail, "_act_on", overtaken)
    shop.sweep("mail")
    assert (heard(), order.calls.get(reason="enquiry").said) == (["One", "Two"], "One\nTwo")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("word@", "ward@", "refused the name or the password"),
        ("INBOX", "Orders", "no such folder"),
        ("imap:", "imaps:", "does not offer that encryption"),
        ("imap:", "imap+tls:", "does not offer that encryption"),
    ],
)
def test_a_wrong_setting_is_explained(shop, dovecot, settings, owner, old, new, said):
    settings.IMAP_URL = dovecot.url.replace(old, new)
    shop.sweep("mail")
    assert said in words(owner.get("/admin/"))


def test_an_outage_shows_until_it_ends_and_loses_nothing(shop, dovecot, owner, client):
    deliver(shop, dovecot, "One")
    dovecot.stop()
    shop.sweep()
    assert "The mailbox cannot be read" in words(owner.get("/admin/"))
    assert client.get("/healthz").json()["mailbox"] == "down"
    dovecot.start()
    shop.wait(days=3), shop.sweep("mail")
    assert (heard(), client.get("/healthz").json()["mailbox"]) == (["One"], "ok")
