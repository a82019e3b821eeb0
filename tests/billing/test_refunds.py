from decimal import Decimal

import pytest

from cobaltshop.workflows import payments, returns, terms
from harness.samples import COBALT, MAX
from notifications.models import Message
from returns.models import Return
from tests.billing.books import (
    balance,
    delivered,
    invoice,
    papers,
    pay,
    refund_decided,
    refunded,
    rows,
    said,
)
from tests.returns.test_returns import come_back
from tests.support.forms import open_action, press
from tests.support.pages import page, words
from tests.support.shop import builds_of, fresh
from workshop.errors import Invalid


@pytest.mark.parametrize(
    ("machines", "carriage", "paid", "refunds", "left_to_pay"),
    [
        ([COBALT | {"price": "4590"}], 60, 4650, [4650], 0),
        ([MAX], 0, 1000, [1000], 0),
        ([MAX], 0, 0, [0], 0),
        ([COBALT, MAX], 60, 9060, [4200], 0),
        ([COBALT, MAX], 60, 9060, [4200, 4860], 0),
        ([COBALT, MAX], 0, 6000, [1200], 0),
        ([COBALT, MAX], 0, 6000, [1200, 4800], 0),
        ([COBALT, MAX], 0, 1000, [0], 3800),
    ],
)
@pytest.mark.parametrize("all_at_once", [False, True])
def test_the_sum_proposed(shop, machines, carriage, paid, refunds, left_to_pay, all_at_once):
    order = delivered(shop, *machines)
    terms.change_terms(order.pk, shop.act, carriage=Decimal(carriage))
    if paid:
        pay(shop, order, paid)
    decide = refund_decided if all_at_once else refunded
    decided = [decide(shop, order, n) for n, _ in enumerate(refunds, 1)]
    for return_ in reversed(decided) if all_at_once else []:
        returns.mark_refunded(return_.pk, shop.act)
    assert [fresh(each).refund_amount for each in decided] == refunds
    assert (balance(order), sum(rows(order))) == (left_to_pay, paid - sum(refunds))


def test_the_emails_give_the_amount_and_the_order_is_then_neither_paid_nor_owing(shop, api, owner):
    order = delivered(shop)
    pay(shop, order, 4200, method="card"), invoice(shop, order)
    return_ = refund_decided(shop, order)
    assert "We will refund you £4,200.00 for your G6 Cobalt" in said("return")[-1]
    assert api.post(f"/api/v1/returns/{return_.pk}/refunded/").json()["refund_amount"] == "4200.00"
    assert "We have paid the refund of £4,200.00" in said("return")[-1]
    assert (said("total"), fresh(order).paid_at, order.payments.last().method) == ([], None, "card")
    assert papers(order)[-1] == ("CN-0001", "3500.00", "700.00")
    assert "returned · refunded" in words(owner.get(f"/admin/orders/order/{order.pk}/change/"))
    assert str(order) not in owner.get("/admin/invoicing/owed/").text


def test_someone_who_paid_nothing_is_not_told_of_a_refund(shop, client):
    order = delivered(shop)
    refunded(shop, order)
    assert sum("There is nothing to refund" in each for each in said("return")) == 1
    assert "have paid" not in "".join(
        each.subject + each.body for each in Message.objects.all()
    ) + page(client, order)


def test_staff_can_keep_some_back_with_a_reason(shop, owner):
    order, label = delivered(shop, COBALT, MAX), "Change the refund"
    pay(shop, order, 9000), invoice(shop, order)
    return_ = refund_decided(shop, order)
    form = open_action(owner, return_, "refund-amount")
    assert "Only £9,000.00 has been paid" in words(press(label, form, refund_amount="9000.01"))
    assert "Say why it is not £4,200.00" in words(press(label, form, refund_amount="4000"))
    press(label, form, refund_amount="4000", refund_reason="A dented case")
    assert "We will refund you £4,000.00" in said("return")[-1]
    returns.mark_refunded(return_.pk, shop.act)
    assert (balance(order), refunded(shop, order, 2).refund_amount, balance(order)) == (0, 4800, 0)


def test_an_amount_given_with_the_decision_is_the_only_one_that_is_told_or_credited(shop):
    order = delivered(shop)
    pay(shop, order, 4200), invoice(shop, order)
    return_ = come_back(shop, builds_of(order)[0])
    chosen = {"refund_amount": Decimal(3600), "refund_reason": "Dented"}
    with pytest.raises(Invalid, match="Only a refund has an amount"):
        returns.decide(return_.pk, shop.act, outcome="repair", **chosen)
    returns.decide(return_.pk, shop.act, outcome="refund", **chosen)
    assert papers(order)[1:] == [("CN-0001", "3000.00", "600.00")]
    assert ["£3,600.00" in each for each in said("return") if "will refund" in each] == [True]


def test_a_change_of_mind_to_a_repair_takes_the_credit_back(shop):
    order = delivered(shop)
    pay(shop, order, 4200), invoice(shop, order)
    return_ = refund_decided(shop, order)
    returns.decide(return_.pk, shop.act, outcome="repair")
    assert (balance(order), fresh(return_).refund_amount, fresh(order).needs_invoice) == (
        0,
        None,
        True,
    )


def test_the_sum_follows_the_payments_until_it_is_paid(shop):
    order = delivered(shop)
    return_ = refund_decided(shop, order)
    late = pay(shop, order, 1000)
    assert fresh(return_).refund_amount == 1000
    payments.void(late.pk, shop.act, reason="Slip")
    assert fresh(return_).refund_amount == 0


@pytest.mark.parametrize("paid_back", ["before the decision", "after it"])
def test_a_refund_that_was_recorded_on_the_order_is_not_paid_twice(shop, paid_back):
    order = delivered(shop, COBALT, MAX)
    pay(shop, order, 9000)
    return_ = come_back(shop, builds_of(order)[0], "refund" if paid_back == "after it" else None)
    payments.add_refund(order.pk, shop.act, amount=Decimal(4200))
    returns.decide(return_.pk, shop.act, outcome="refund")
    returns.mark_refunded(return_.pk, shop.act)
    assert (rows(order), fresh(return_).refund_amount, balance(order)) == ([9000, -4200], 4200, 0)
    refunded(shop, order, 2)
    assert rows(order) == [9000, -4200, -4800]


def test_goodwill_that_was_paid_is_not_refunded_again(shop):
    order = delivered(shop)
    pay(shop, order, 4200)
    payments.add_refund(order.pk, shop.act, amount=Decimal(150), goodwill="Noisy")
    assert (refunded(shop, order).refund_amount, sum(rows(order)), balance(order)) == (4050, 0, 0)


def test_voiding_a_returns_refund_makes_it_due_again(shop):
    order = delivered(shop)
    pay(shop, order, 4200)
    return_ = refunded(shop, order)
    payments.void(return_.refunds.get().pk, shop.act, reason="Not sent")
    assert (fresh(return_).status, balance(order)) == ("refund_due", -4200)


@pytest.mark.parametrize("paid_amount_was_lowered", [False, True])
def test_the_owner_fills_in_a_refund_that_has_no_amount(shop, owner, paid_amount_was_lowered):
    order = delivered(shop, COBALT, MAX)
    pay(shop, order, 4800 if paid_amount_was_lowered else 9000)
    return_ = come_back(shop, builds_of(order)[0])
    Return.objects.update(outcome="refund", refunded_at=shop.act.now)
    marked_on, told = shop.act.now.date(), len(Message.objects.all())
    shop.wait(days=5)
    assert "with no amount on record" in words(owner.get("/admin/"))
    press("Fill in the amount", open_action(owner, return_, "fill-in"), refund_amount="4200")
    assert (balance(order), sum(rows(order)), len(Message.objects.all())) == (0, 4800, told)
    assert {row.date for row in order.payments.all()} == {marked_on}
    assert "with no amount on record" not in words(owner.get("/admin/"))
