import pytest

from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.workshop.accounts.people import PASSWORD, App, codes_on, is_in, sign_in
from workshop.models import User

pytestmark = pytest.mark.slow


class Enrolled:
    def __init__(self, shop):
        self.browser = sign_in().client
        page = self.browser.get("/admin/account/two-factor/")
        self.app = App(page)
        self.codes = codes_on(press("Turn on", page, code=self.app.code, password=PASSWORD))
        shop.wait(seconds=30)


@pytest.fixture
def his(shop):
    return Enrolled(shop)


def enter(code, page=None):
    return press("Sign in", page or sign_in(), code=code)


def test_it_is_turned_on_only_with_the_password_and_a_right_code(kevin):
    elsewhere = sign_in()
    page = sign_in().client.get("/admin/account/two-factor/")
    app, form = App(page), form_with("Turn on", page)
    assert "not your password" in words(form.fill(code=app.code, password="no").press("Turn on"))
    refused = form.fill(code="000000", password=PASSWORD).press("Turn on")
    assert ("not the app's code" in words(refused), kevin.has_two_factor) == (True, False)
    assert App(refused).key == app.key

    first, second = (form.fill(code=app.code).press("Turn on") for _ in range(2))
    assert len(set(codes_on(first))) == 10
    assert codes_on(second) == codes_on(first)
    assert (is_in(first), is_in(elsewhere)) == (True, False)


def test_the_password_alone_opens_nothing(his):
    page = sign_in(going_to="/admin/calls/")
    for path in ("", "account/recovery-codes/", "account/turn-off/", "password_change/"):
        assert "/login/" in page.client.get(f"/admin/{path}")["Location"]
    assert "secret=" not in page.client.get("/admin/login/set-up/", follow=True).text
    spaced = f"{his.app.code[:3]} {his.app.code[3:]}"
    assert enter(spaced, page).request["PATH_INFO"] == "/admin/calls/"


def test_each_code_works_once(his, shop):
    for code in (his.app.code, his.codes[0].upper()):
        assert (is_in(enter(code)), is_in(enter(code))) == (True, False)


def test_guessing_has_to_wait_longer_each_time(his, shop):
    page, tried = sign_in(), 0
    for _ in range(60):
        tried += "code is wrong" in words(enter("000000", page))
        shop.wait(seconds=1)
    assert tried == 6
    assert "you have to wait" in words(enter(his.app.code, page))
    assert is_in(enter(his.codes[0], page))


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda shop: shop.wait(minutes=16),
        lambda shop: User.objects.update(is_active=False),
        lambda shop: User.objects.update(password="changed"),
    ],
)
def test_half_a_sign_in_does_not_last(his, shop, meanwhile):
    page = sign_in()
    meanwhile(shop)
    assert not is_in(enter(his.app.code, page))


def test_recovery_codes_are_shown_briefly_and_can_be_replaced(his, shop):
    shop.wait(minutes=11)
    assert codes_on(his.browser.get("/admin/account/recovery-codes/", follow=True)) == []
    form = his.browser.get("/admin/account/new-codes/")
    new = codes_on(press("Make new recovery codes", form, password=PASSWORD))
    assert is_in(enter(new[0]))
    assert not is_in(enter(his.codes[0]))


@pytest.mark.parametrize("required", [False, True])
def test_it_can_be_turned_off_unless_the_shop_requires_it(his, shop, required):
    shop.set(require_two_factor=required)
    assert (his.browser.get("/admin/account/turn-off/").status_code == 302) == required
    his.browser.post("/admin/account/turn-off/", {"password": PASSWORD})
    assert is_in(sign_in()) != required


def test_codes_that_have_been_kept_are_not_shown_again(his):
    page = his.browser.get("/admin/account/recovery-codes/")
    for _ in range(2):
        assert press("I have kept them", page).request["PATH_INFO"] == "/admin/account/"
    assert codes_on(his.browser.get("/admin/account/recovery-codes/", follow=True)) == []


def test_using_a_recovery_code_says_how_many_are_left(his):
    assert "codes left" not in words(enter(his.app.code))
    assert "Recovery codes left: 9" in words(enter(his.codes[0]))


def test_requiring_it_makes_everyone_set_it_up_before_they_get_in(shop, api):
    before = sign_in()
    assert api.patch("/api/v1/workshop/", {"require_two_factor": True}).status_code == 200
    page = sign_in()
    assert (is_in(before), is_in(page)) == (False, False)
    done = press("Turn on", page, code=App(page).code)
    assert (is_in(done), len(codes_on(done))) == (True, 10)
    assert api.get("/api/v1/orders/").status_code == 200


def test_the_owner_resets_it_for_a_lost_phone(his, owner, kevin):
    press("Reset two-factor", open_action(owner, kevin, "reset-two-factor"))
    assert his.browser.get("/admin/").status_code == 302
    assert is_in(sign_in())
