"""Every form is safe to press twice, and keeps what was typed."""

from datetime import date

import pytest
from django.test import Client

from builds.stages import Stage
from cobaltshop.workflows import building, orders
from cobaltshop.workflows.shop import open_account
from harness.samples import PARCEL
from orders.drafts import Address
from orders.models import Event
from stock.models import Card, Delivery
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import fresh, messages
from workshop.models import Role, Submission

ORDER_CARDS = "/admin/do/stock/new/order-cards/"
ON_ORDER = {"supplier": "Example Parts", "quantity": "3", "expected_date": "2027-03-09"}


def test_a_second_press_records_no_second_delivery_but_a_second_visit_does(shop, owner):
    for expected in (1, 2):
        form = form_with("Record cards on order", owner.get(ORDER_CARDS)).fill(**ON_ORDER)
        for _ in range(2):
            assert "Done: Record cards on order." in words(form.press("Record cards on order"))
        assert Delivery.objects.count() == expected


def test_going_back_and_typing_something_else_is_a_new_delivery(shop, owner):
    form = form_with("Record cards on order", owner.get(ORDER_CARDS))
    for quantity in ("3", "4"):
        asked = form.fill(**ON_ORDER | {"quantity": quantity}).press("Record cards on order")
    assert "This page now says" in words(asked)
    press("Record cards on order", asked)
    assert sorted(Delivery.objects.values_list("quantity", flat=True)) == [3, 4]


@pytest.mark.parametrize(
    ("at", "find", "name", "label", "typed"),
    [
        (Stage.READY, lambda b: b, "dispatch", "Dispatch", PARCEL),
        (Stage.QUEUED, lambda b: b, "start", "Start assembly", {}),
        (Stage.FINAL_CHECK, lambda b: b, "undo", "Undo last stage", {"reason": "Slip"}),
        (Stage.ASSEMBLY, lambda b: b, "swap-card", "Card is faulty", {"reason": "Dead"}),
        (Stage.QUEUED, lambda b: b.order, "note", "Add a note", {"note": "Rang."}),
        (Stage.QUEUED, lambda b: b.order, "cancel", "Cancel order", {"reason": "No"}),
        (Stage.QUEUED, lambda b: b.order, "replace-link", "Replace tracking link", {}),
        (Stage.QUEUED, lambda b: b.item, "switch", "Switch model", {"reason": "RAM"}),
        (Stage.QUEUED, lambda b: b.card, "serial", "Correct serial", {"serial": "NEW-1"}),
        (Stage.QUEUED, lambda b: b.card, "strike-off", "Remove card entered by mistake", {}),
    ],
)
def test_two_presses_are_one_success(shop, owner, at, find, name, label, typed):
    build = shop.build(at=at)
    shop.cards()
    form = form_with(label, open_action(owner, find(build), name)).fill(**typed)
    assert f"Done: {label}" in words(form.press(label))
    events = Event.objects.count()
    second = words(form.press(label))
    assert second.count(f"Done: {label}") == 1
    assert "Someone changed" not in second
    assert Event.objects.count() == events


def test_a_refused_press_is_not_remembered_as_done(shop, owner):
    build = shop.build(at=Stage.READY, postcode="PO30 1AA")
    form = form_with("Dispatch", open_action(owner, build, "dispatch")).fill(**PARCEL)
    for _ in range(2):
        assert "Done:" not in words(form.press("Dispatch"))
    assert not messages("dispatched")


def test_submissions_are_forgotten_in_time(shop, owner):
    press("Record cards on order", owner.get(ORDER_CARDS), **ON_ORDER)
    shop.sweep()
    assert Submission.objects.count() == 1
    shop.wait(minutes=61)
    shop.sweep()
    assert not Submission.objects.exists()


def test_after_someone_elses_change_the_form_shows_it_and_the_next_press_works(shop, owner):
    order = shop.order()
    form = form_with("Change notes or other goods", open_action(owner, order, "details")).fill(
        notes="Rang."
    )
    shop.wait(minutes=1)
    orders.change_address(order.pk, shop.act, address=Address("9 New Road", "York", "YO1 7HH"))
    stale = form.press("Change notes or other goods")
    assert "Someone changed this after you opened it" in words(stale)
    assert "(tester, " in words(stale)
    assert "Done: Change notes" in words(press("Change notes or other goods", stale))
    assert (fresh(order).notes, fresh(order).postcode) == ("Rang.", "YO1 7HH")


def test_going_on_does_not_put_old_values_back_over_the_other_persons(shop, owner):
    delivery = shop.delivery(3, date(2027, 3, 9))
    form = form_with("Change delivery", open_action(owner, delivery, "change"))
    shop.move(delivery, expected_date=date(2027, 3, 12), quantity=4)
    stale = form.fill(quantity="5").press("Change delivery")
    assert "Quantity is now “4”. What you typed below will replace that." in words(stale)
    assert "The form below has been updated." in words(stale)
    press("Change delivery", stale)
    assert (fresh(delivery).quantity, fresh(delivery).expected_date) == (5, date(2027, 3, 12))


def test_a_button_whose_work_someone_else_did_says_who(shop, owner):
    build = shop.build()
    form = form_with("Start assembly", open_action(owner, build, "start"))
    shop.wait(minutes=1)
    building.start(build.pk, shop.act)
    assert "Assembly started. (tester)" in words(form.press("Start assembly"))


@pytest.mark.parametrize("checks_tokens", [False, True], ids=["signed out", "old token"])
@pytest.mark.parametrize(
    ("path", "label", "typed"),
    [
        ("/admin/phone-order/", "Check sizing and date", {"name": "Test Buyer", "notes": "A & B"}),
        (ORDER_CARDS, "Record cards on order", ON_ORDER),
    ],
)
def test_what_was_typed_outlasts_signing_in_again(shop, path, label, typed, checks_tokens):
    open_account("kevin", Role.SALES, "password")
    client = Client(enforce_csrf_checks=checks_tokens)

    def sign_in(page):
        return press("Sign in", page, username="kevin", password="password")

    form = form_with(label, sign_in(client.get(path, follow=True))).fill(**typed)
    client.cookies.pop("sessionid")
    if checks_tokens:
        sign_in(client.get("/admin/", follow=True))
    back = form.press(label) if checks_tokens else sign_in(form.press(label))
    assert "this was not saved" in words(back)
    assert typed.items() <= form_with(label, back).values.items()
    assert not Delivery.objects.exists()
    assert not typed.items() & form_with(label, client.get(path)).values.items()


def test_a_form_about_a_card_that_has_gone_is_not_an_error_page(shop, owner):
    [card] = shop.cards()
    form = form_with("Correct serial", open_action(owner, card, "serial")).fill(serial="NEW-1")
    Card.objects.all().delete()
    assert "It has been removed" in words(form.press("Correct serial"))
