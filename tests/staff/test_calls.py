"""Calls can be finished, and a phone order says what will really happen."""

import pytest

from cobaltshop.workflows import calls
from harness.samples import INFERENCE_8B, UNDERSIZED
from notifications.models import Call
from orders.drafts import Contact
from orders.models import Order
from sizing.workload import parse_workload
from tests.support.forms import form_with, press
from tests.support.pages import words
from tests.support.shop import builds_of, fresh, messages, open_calls

CALLS, PHONE_ORDER, CHECK = "/admin/calls/", "/admin/phone-order/", "Check sizing and date"
ADDRESS = {"line1": "1 High Street", "town": "Leeds", "postcode": "LS1 4AP"}
BUYER = {"name": "Test Buyer", "phone": "07700 900123", **ADDRESS}
TOO_BIG = {"m0-task": "full", "m0-params_b": "30"}


def enquire(shop, name="Test Buyer", phone="+447700900123"):
    workload = parse_workload(INFERENCE_8B)
    return calls.ask_for_call(Contact(name, "", phone), "For the lab.", workload, shop.act.now)


def test_no_answer_shows_on_today_when_it_is_due_again(shop, owner):
    enquire(shop)
    press("No answer", owner.get(CALLS))
    shop.wait(hours=2)
    assert "no answer at" in words(owner.get("/admin/")).lower()


def test_today_says_how_many_calls_it_leaves_out(shop, owner):
    for n in range(13):
        enquire(shop, f"Caller {n}", f"+4477009005{n:02}")
    assert "5 more" in words(owner.get("/admin/"))


def test_a_switch_that_cures_nothing_leaves_the_buttons_and_sends_no_alert(shop, owner):
    shop.set(adviser_email="kevin@example.com")
    shop.cards()
    [build] = builds_of(shop.order(UNDERSIZED))
    alerts, call = len(messages("call")), Call.objects.get()
    asked = press("Customer switches model", owner.get(CALLS))
    after = press("Customer switches model", asked, anyway="no")
    assert "will not run on this machine either" in words(after)
    shop.sweep()
    assert (len(messages("call")), Call.objects.open().get()) == (alerts, call)
    press("Customer keeps this model", after)
    assert (fresh(build).is_held, open_calls()) == (False, [])


def test_asking_what_it_is_for_has_somewhere_to_put_the_answer(shop, owner):
    shop.cards()
    order = shop.order({"machine": "cobalt"})
    form = press("Enter the workload", owner.get(CALLS), note="A chat bot.")
    back = press("Change workload", form, task="inference", params_b="8")
    assert "No calls to make" in words(back)
    assert order.items.get().sizing.declared.params_b == 8
    assert "A chat bot." in Call.objects.get().note


def test_the_note_is_kept_when_an_enquiry_becomes_an_order(shop, owner):
    shop.cards()
    call = enquire(shop)
    form = press("Make it an order", owner.get(CALLS), note="Wants it by Easter.")
    press("Save and confirm", press(CHECK, form, **ADDRESS))
    assert Order.objects.get().notes.splitlines() == ["For the lab.", "Wants it by Easter."]
    assert (fresh(call).order, open_calls()) == (Order.objects.get(), [])


def test_a_note_on_a_call_that_someone_else_closed_can_still_be_saved(shop, owner, staff_as):
    call, theirs = enquire(shop), staff_as("sales").get(CALLS)
    press("Mark as done", owner.get(CALLS), note="Sent prices.")
    late = press("No answer", theirs, note="Left a message.")
    assert "This call was closed on Mon 1 Mar" in words(late)
    assert "again" not in words(late)
    press("Save the note", late)
    assert (fresh(call).outcome, fresh(call).note) == ("done", "Sent prices.\nLeft a message.")


def test_find_fills_in_an_enquirer(shop, owner):
    enquire(shop)
    found = press("Find", owner.get(PHONE_ORDER), find="07700900123", notes="Typed first.")
    values = form_with(CHECK, found).values
    assert [values[name] for name in ("name", "notes", "m0-task")] == [
        "Test Buyer",
        "Typed first.",
        "inference",
    ]


def test_a_used_screen_takes_the_next_callers_order_after_a_warning(shop, owner):
    checked = press(CHECK, owner.get(PHONE_ORDER), **BUYER)
    press("Save unconfirmed", checked)
    warned = press("Save unconfirmed", checked, name="Next Caller")
    assert ("already saved an order" in words(warned), Order.objects.count()) == (True, 1)
    press("Save unconfirmed", warned)
    assert Order.objects.latest("id").name == "Next Caller"


def test_two_people_make_one_order_from_one_enquiry(shop, owner, staff_as):
    path = f"{PHONE_ORDER}?enquiry={enquire(shop).pk}"
    mine, theirs = (press(CHECK, who.get(path), **ADDRESS) for who in (owner, staff_as("sales")))
    press("Save and confirm", mine)
    refused = press("Save and confirm", theirs)
    assert f"has already been made into order {Order.objects.get()}" in words(refused)
    press("Save and confirm", refused, separate="on")
    assert Order.objects.count() == 2


@pytest.mark.parametrize(
    ("name", "phone", "still_open"),
    [
        ("Test", "07700 900123", []),
        ("Test Buyer", "0113 496 0000", []),
        ("A Colleague", "0113 496 0000", ["enquiry"]),
    ],
)
def test_an_enquirer_who_orders_by_any_route_is_no_longer_due(shop, name, phone, still_open):
    enquire(shop, name, f"+44{phone[1:].replace(' ', '')}")
    shop.place(customer={"name": "Test Buyer", "phone": phone})
    assert open_calls() == still_open


@pytest.mark.parametrize(("label", "find"), [("", "07700 900007"), ("Find", "nobody@example.com")])
def test_neither_enter_nor_a_find_with_no_match_loses_what_was_typed(shop, owner, label, find):
    shop.order(n=7)
    typed = BUYER | TOO_BIG | {"notes": "Side door."}
    after = press(label, owner.get(PHONE_ORDER), find=find, **typed)
    assert typed.items() <= form_with(CHECK, after).values.items()


@pytest.mark.parametrize(("advised", "held"), [(None, True), ("on", False)])
def test_the_side_panel_agrees_with_the_order_that_is_saved(shop, owner, advised, held):
    shop.cards(3)
    two = press("Add a different machine", owner.get(PHONE_ORDER), **BUYER, advised=advised)
    typed = {"m0-quantity": 2, "m0-task": "other", "m1-task": "full", "m1-params_b": "30"}
    checked = press(CHECK, two, **typed)
    panel = words(checked).split("If confirmed now")[1]
    assert ("Machine 3 : it will be held" in panel) == held
    press("Save and confirm", checked)
    builds = builds_of(Order.objects.get())
    assert [build.is_held for build in builds] == [False, False, held]
    for n, build in enumerate(builds, start=1):
        day = build.promised_dispatch_date
        assert f"Machine {n}: {f'Promise {day:%A} {day.day} March' if day else 'No date'}" in panel
