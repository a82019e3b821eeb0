import re
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.core.management import CommandError, call_command

from tests.support.forms import press
from tests.support.pages import words
from tests.workshop.accounts.people import PASSWORD, is_in, sign_in
from workshop.models import User

pytestmark = pytest.mark.slow


def lock_out():
    assert [sign_in("wrong").status_code for _ in range(5)] == [200] * 4 + [429]


@pytest.mark.postgres
def test_five_wrong_passwords_lock_that_address_and_trying_again_adds_no_time(shop):
    lock_out()
    assert is_in(sign_in(address="192.0.2.2"))
    for password in ("wrong", PASSWORD):
        shop.wait(minutes=7)
        assert sign_in(password).status_code == 429
    shop.wait(minutes=2)
    assert is_in(sign_in())


def test_changing_the_name_each_time_is_stopped_too(shop, owner):
    replies = [sign_in("wrong", name=f"name{n}").status_code for n in range(22)]
    assert (replies, AccessAttempt.objects.count()) == ([200] * 20 + [429] * 2, 20)
    assert (sign_in().status_code, is_in(sign_in(address="192.0.2.2"))) == (429, True)
    assert "Everyone from 192.0.2.1" in words(owner.get("/admin/settings/staff/"))
    shop.wait(minutes=16)
    assert is_in(sign_in())


@pytest.mark.parametrize(("length", "status"), [(151, 200), (256, 200), (2_400_000, 413)])
def test_a_name_that_nobody_could_have_is_refused_and_not_stored(length, status):
    reply = sign_in("wrong", name="n" * length)
    assert (reply.status_code, AccessAttempt.objects.count()) == (status, 0)
    assert len(reply.content) < 50_000


@pytest.mark.postgres
def test_one_attempt_stores_little_whatever_else_it_sends(client):
    junk = {f"field{n}": "x" * 1000 for n in range(5)}
    form = {"username": "kevin", "password": "p" * 1000, **junk}
    client.post(f"/admin/login/?{'q' * 5000}", form, headers={"User-Agent": "u" * 5000})
    assert len(str(AccessAttempt.objects.values().get())) < 3000


def test_the_owner_sees_a_lock_and_clears_it(owner):
    lock_out()
    for _ in range(5):
        sign_in("wrong", name="typed my password here")
    page = words(owner.get("/admin/settings/staff/"))
    assert "kevin, An unknown name from 192.0.2.1" in page
    cleared = owner.post(
        f"/admin/do/accessattempt/{AccessAttempt.objects.last().pk}/clear/", follow=True
    )
    assert "Nobody is locked out" in words(cleared)
    assert is_in(sign_in())


def test_a_new_password_from_the_owner_ends_the_lock(owner, kevin):
    lock_out()
    new = {"password1": "another long one", "password2": "another long one"}
    owner.post(f"/admin/workshop/user/{kevin.pk}/password/", new)
    assert is_in(sign_in("another long one"))


def test_a_command_lets_a_locked_out_person_back_in(kevin):
    lock_out()
    kevin.totpdevice_set.create()
    call_command("recover", "kevin", stdout=(out := StringIO()))
    assert is_in(sign_in(re.search(r"password: (\S+)", out.getvalue())[1]))
    with pytest.raises(CommandError, match="There are: kevin"):
        call_command("recover", "kev")


def test_the_command_does_not_let_a_leaver_back_in():
    User.objects.update(is_active=False)
    with pytest.raises(CommandError, match="switched off"):
        call_command("recover", "kevin")
    assert not User.objects.get(username="kevin").is_active


def test_the_locked_page_has_the_sign_in_pages_styles():
    styles = re.findall(r"<link[^>]*stylesheet[^>]*>", sign_in("wrong", name="x").text)
    lock_out()
    assert styles == re.findall(r"<link[^>]*stylesheet[^>]*>", sign_in().text) != []


def test_signing_out_leads_back_to_signing_in():
    page = press("Sign out", sign_in())
    assert ("You are signed out" in words(page), is_in(page)) == (True, False)
