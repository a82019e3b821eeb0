"""Nothing is saved on facts that have changed, or at the cost of a promise, without a word."""

from dataclasses import replace
from decimal import Decimal

import pytest
from django.db import transaction

from builds.stages import Stage
from cobaltshop.registry.actions import ACTION_SETS
from cobaltshop.workflows import catalogue, correspondence, parts, quotes
from harness.samples import COBALT, MAX
from notifications.models import Call
from orders.models import Event, Order
from tests.billing.books import pay
from tests.orders.sale.selling import quoted, set_price, stock_the_catalogue
from tests.staff.test_order_form import BUYER, CHECK, CONFIRM, FORM
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import builds_of, fresh, messages
from workshop.declarations.action import Button


def every_action(monkeypatch, workflow, about=lambda record: ""):
    """Yields each action's address, with this workflow in place of its own and no questions."""
    for kind, subject in list(ACTION_SETS.items()):
        pk = subject.model.objects.values_list("pk", flat=True)[0] if subject.model else "new"
        for action in (each for each in subject.actions if not each.repeats_safely):
            button = Button("Go", about=about)
            bare = replace(action, workflow=workflow, form=None, button=button, allowed=bool)
            monkeypatch.setitem(ACTION_SETS, kind, replace(subject, actions=[bare]))
            with transaction.atomic():
                yield f"/admin/do/{kind}/{pk}/{action.name}/"
                transaction.set_rollback(True)


def test_every_action_refuses_to_save_on_facts_that_have_changed(records, owner, monkeypatch):
    saved, price = [], ["It costs £1."]
    addresses = every_action(monkeypatch, lambda *args: saved.append(args), lambda _: price[0])
    for count, address in enumerate(addresses):
        form = form_with("Go", owner.get(address))
        price[0] = f"It costs £{count + 2}."
        warned = form.press("Go", follow=False)
        assert len(saved) == count, address
        assert warned.status_code == 302 or f"This page now says: {price[0]}" in words(warned)
        form_with("Go", owner.get(address)).press("Go", follow=False)
    assert len(saved) > 100


@pytest.mark.early
def test_every_action_says_whose_promise_it_would_break(shop, records, owner, monkeypatch):
    shop.cards(3)
    case = shop.part("LAST-CASE", 9, cobalt_max=1)
    build = builds_of(shop.order(MAX, n=7))[0]
    shop.wait(hours=1)

    def lose_the_cases(*args):
        parts.count_part(case.pk, shop.act, on_hand=0, reason="Dropped")

    for address in every_action(monkeypatch, lose_the_cases):
        warned = words(form_with("Go", owner.get(address)).press("Go", follow=False))
        assert f"{build} , Test Buyer 7" in warned, address
        assert fresh(case).on_hand == 9, address


def test_a_switch_that_takes_a_promised_case_asks_first_but_not_over_the_api(shop, owner, api):
    shop.cards(2), shop.part("CASE", 1, cobalt_max=1)
    first, second = builds_of(shop.order(COBALT))[0], builds_of(shop.order(MAX, n=7))[0]
    shop.wait(hours=1)
    warned = press("Switch model", open_action(owner, first.item, "switch"), reason="More memory")
    assert "Test Buyer 7" in words(warned)
    assert fresh(second).estimated_dispatch_date
    api.post(f"/api/v1/items/{first.item_id}/switch/", {"machine": "cobalt-max"})
    assert fresh(second).estimated_dispatch_date is None


def test_the_order_form_does_not_save_a_price_that_was_not_read_out(shop, owner):
    set_price(shop, "cobalt", 5299)
    shown = press(CHECK, owner.get(FORM), **BUYER)
    set_price(shop, "cobalt", 5599)
    warned = press(CONFIRM, shown)
    assert "The total was £5,299.00, and is now £5,599.00" in words(warned)
    assert not Order.objects.exists()
    press(CONFIRM, warned)
    assert Order.objects.get().items.get().price == 5599


def test_the_order_form_does_not_save_a_date_that_was_not_read_out(shop, owner):
    shop.cards()
    shown = press(CHECK, owner.get(FORM), **BUYER)
    shop.order(n=7)
    assert "The date has moved" in words(press(CONFIRM, shown))
    assert Order.objects.count() == 1


def test_a_reply_does_not_close_a_question_that_came_meanwhile(shop, owner, mail):
    shop.set(adviser_email="kevin@example.com")
    order = shop.order()
    correspondence.ask_question(order.pk, shop.act, question="Is it quiet?")
    shop.send()
    form = form_with("Write to the customer", open_action(owner, order, "write"))
    correspondence.ask_question(order.pk, shop.act, question="Actually cancel the order")
    assert "Actually cancel" in words(form.fill(text="Very").press("Write to the customer"))
    assert Call.objects.open().filter(reason="enquiry").exists()
    assert (len(messages("call")), messages("written")) == (2, [])


def test_a_purchase_order_that_comes_after_confirming_is_kept(shop):
    stock_the_catalogue(shop)
    order = quoted(shop)
    quotes.accept_quote(order.pk, shop.act)
    quotes.accept_as_customer(order.pk, shop.act, revision=1, po_number="PO-1")
    quotes.accept_as_customer(order.pk, shop.act, revision=1, po_number="PO-2")
    assert fresh(order).po_number == "PO-1"
    assert Call.objects.get(reason="enquiry").said == "Purchase order: PO-2"


def test_a_corrected_email_reaches_their_other_open_order(shop, owner):
    done, waiting = shop.build(at=Stage.DELIVERED).order, shop.order()
    found = press("Find", owner.get(FORM), find="07700 900123")
    press(CONFIRM, found, email="right@example.com")
    assert (fresh(waiting).email, fresh(done).email) == ("right@example.com", done.email)


def test_a_stock_take_that_jumps_is_questioned_and_can_be_corrected(shop, owner, mail):
    shop.cards()
    case = shop.part("CASE", 0, cobalt=1)
    build = builds_of(shop.order())[0]
    shop.send(hours=1)
    asked = press("Stock take", open_action(owner, case, "count"), on_hand="500", reason="Count")
    assert ("The ledger has 0, but there are 500" in words(asked), fresh(case).on_hand) == (True, 0)
    other = press("Stock take", asked, on_hand="5000", sure="for 500")
    assert ("but there are 5000" in words(other), fresh(case).on_hand) == (True, 0)
    press("Stock take", asked, sure="for 500")
    shop.send(minutes=1)
    again = press("Stock take", open_action(owner, case, "count"), on_hand="0", reason="Slip")
    press("Save anyway", press("Stock take", again, sure="for 0"))
    shop.send(hours=1)
    assert (fresh(build).promised_dispatch_date, len(mail.emails)) == (None, 1)


def test_a_switch_from_a_call_says_that_the_order_is_paid(shop, owner):
    stock_the_catalogue(shop)
    order = shop.order(COBALT | {"workload": MAX["workload"]})
    pay(shop, order, 4200)
    assert "paid" in words(open_action(owner, Call.objects.get(reason="sizing"), "switch"))


def test_ticking_one_setting_logs_one(shop, owner):
    catalogue.add_extra(shop.act, changes={"sku": "A", "name": "A", "price": Decimal(1)})
    page = owner.get("/admin/do/workshop/1/policies/")
    press(page.context["action"].button.label, page, call_web_orders_without_workload="on")
    assert "," not in Event.objects.latest("id").text
