import re
import threading
from urllib.parse import urlsplit

import pytest
from django.test import Client

from notifications.models import Message
from tests.support.forms import press
from tests.support.pages import words
from tests.workshop.accounts.people import PASSWORD, is_in, sign_in
from workshop.models import User

pytestmark = pytest.mark.slow

NEW = "quite another long one"


def ask(address="Kevin@example.com"):
    page = press("Email me a link", Client().get("/admin/forgot-password/"), email=address)
    for thread in threading.enumerate():
        if thread.name == "password-link":
            thread.join()
    return page


def link(mail):
    return re.search(r"http\S+", mail.emails[-1].get_body(["plain"]).get_content())[0]


def follow(mail):
    return Client(REMOTE_ADDR="192.0.2.1").get(urlsplit(link(mail)).path, follow=True)


def choose(page, password=NEW):
    return press("Change my password", page, new_password1=password, new_password2=password)


def test_an_emailed_link_sets_a_new_password_once_and_ends_a_lock(mail, settings):
    settings.PUBLIC_URL = "https://orders.example.com"
    old = sign_in()
    for name in ("kevin", "Kevin", "KEVIN", "kev") * 5:
        sign_in("wrong", name=name)
    ask()
    assert link(mail).startswith("https://orders.example.com/admin/")
    assert "too common" in words(choose(follow(mail), "password1"))
    assert not is_in(choose(follow(mail)))
    assert (is_in(sign_in(NEW)), is_in(sign_in(PASSWORD)), is_in(old)) == (True, False, False)
    assert "has been used" in words(follow(mail))


def test_a_link_lasts_an_hour_and_is_kept_nowhere_that_staff_can_read(shop, mail):
    ask()
    assert not Message.objects.exists()
    shop.wait(minutes=61)
    assert "over an hour old" in words(follow(mail))


def test_a_new_password_does_not_get_round_the_second_factor(mail, kevin):
    kevin.totpdevice_set.create()
    ask()
    choose(follow(mail))
    assert not is_in(sign_in(NEW))


@pytest.mark.parametrize("change", [{"email": ""}, {"is_active": False}, {"password": "!none"}])
def test_the_answer_is_the_same_when_nothing_is_sent(mail, change):
    sent = words(ask())
    User.objects.update(**change)
    assert (words(ask()), len(mail.emails)) == (sent, 1)


def test_nobody_can_flood_a_mailbox(mail):
    pages = [words(ask()) for _ in range(11)]
    assert (len(mail.emails), "too many requests" in pages[-1]) == (3, True)


def test_a_shop_with_no_email_says_what_to_do_instead(client):
    assert "cobaltshop recover" in words(client.get("/admin/forgot-password/"))


def test_changing_the_address_needs_the_password(kevin):
    page = sign_in().client.get("/admin/account/email/")
    for password, stored in [("wrong", "kevin@example.com"), (PASSWORD, "new@example.com")]:
        press("Save email address", page, email="new@example.com", password=password)
        assert User.objects.get(pk=kevin.pk).email == stored
