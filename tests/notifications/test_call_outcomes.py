"""What becomes of a call, and what the customer is told of it."""

from datetime import timedelta

import pytest

from cobaltshop.workflows import calls, correspondence
from harness.samples import COBALT, MAX, UNDERSIZED
from notifications.models import Call
from notifications.queries import call_lists
from tests.orders.sale.selling import quoted, stock_the_catalogue
from tests.support.forms import open_action, press
from tests.support.pages import page, words
from tests.support.shop import fresh, messages, open_calls
from workshop.emails import parse_email
from workshop.phones import parse_phone

NEEDS_THE_MAX = COBALT | {"workload": MAX["workload"]}


def test_no_answer_takes_a_call_off_today_until_they_write_or_two_hours_pass(shop):
    shop.cards(), shop.set(adviser_email="kevin@example.com")
    order = shop.order()
    correspondence.ask_question(order.pk, shop.act, question="Is it quiet?")
    call = Call.objects.get()
    for _ in range(2):
        calls.resolve_call(call.pk, shop.act, outcome=Call.Outcome.NO_ANSWER)
    assert fresh(call).due_at == shop.act.now + timedelta(hours=2)
    assert call_lists.for_today(shop.act.now)[0] == []
    assert call_lists.for_today(fresh(call).due_at)[0] == [[call]]
    correspondence.ask_question(order.pk, shop.act, question="Sorry, I was driving")
    assert (fresh(call).due_at, len(messages("call"))) == (shop.act.now, 2)
    assert call_lists.for_today(shop.act.now)[0] == [[call]]


def test_identical_machines_are_switched_by_one_call_with_one_email(shop, owner, mail):
    shop.cards(2)
    order = shop.order(NEEDS_THE_MAX, NEEDS_THE_MAX)
    shop.send(hours=1), mail.emails.clear()
    press("Customer switches model", open_action(owner, Call.objects.get(), "switch"))
    shop.send(hours=1)
    assert [item.machine.slug for item in order.items.all()] == ["cobalt-max"] * 2
    assert (open_calls(), Call.objects.get().outcome, len(mail.emails)) == ([], "switch", 1)
    assert "Each of 2 machines" in messages("switched")[0].body
    assert "Please call" not in messages("switched")[0].body


def test_a_switch_to_a_model_that_cannot_run_it_either_is_settled_on_that_page(shop, owner):
    shop.cards(), shop.order(UNDERSIZED)
    form = open_action(owner, Call.objects.get(), "switch")
    press("Customer switches model", form, anyway="yes")
    assert (open_calls(), Call.objects.get().outcome) == ([], "switch")


def test_nobody_without_a_number_is_promised_a_call(shop, client):
    order = shop.order(UNDERSIZED, customer={"name": "Pat Plain", "email": "pat@example.com"})
    correspondence.ask_question(order.pk, shop.act, question="Is it quiet?")
    said = page(client, order) + "".join(each.body for each in order.messages.filter(call=None))
    assert "write to you" in said
    assert "call you" not in said


def test_a_quote_for_a_job_that_will_not_run_says_so_everywhere(shop, client):
    stock_the_catalogue(shop), shop.cards()
    order = quoted(shop, UNDERSIZED)
    for shown in (page(client, order), messages("quote")[0].body):
        assert "Before you accept" in shown
        assert "We give no lead time" in shown


def test_mistyped_tries_do_not_lock_out_the_right_one(shop, client, mail):
    order, other = shop.order(), [shop.order(n=n).reference for n in range(3)]
    for reference in [*other, order.reference]:
        found = press(
            "Send my link", client.get("/track/"), contact=order.email, reference=reference
        )
    assert ("not sent" in words(found), len(messages("link"))) == (False, 1)


@pytest.mark.parametrize(
    "pasted",
    ["'{}'", '"{}"', "\u2018{}\u2019", "\u202d{}\u202c", "\u2066{}\u2069;", "\ufeff{}\u200b."],
    ids=ascii,
)
def test_details_are_read_through_whatever_they_were_pasted_with(pasted):
    assert parse_email(pasted.format("o'neil@example.com")) == "o'neil@example.com"
    assert parse_phone(pasted.format("07700 900123")) == "+447700900123"
