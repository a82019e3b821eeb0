"""Payments, refunds and credits. The money itself moves in the shop's bank or web shop."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from billing import rules, services
from billing.models import Credit, Payment
from billing.queries import refunds
from cobaltshop.selectors.balances import balance_of
from cobaltshop.workflows.steps import credits, notices, payments, return_notices
from cobaltshop.workflows.steps import returns as return_steps
from cobaltshop.workflows.steps.editing import edit_invoice, edit_order
from cobaltshop.workflows.use_case import use_case
from notifications.models import Message
from notifications.services import outbox
from orders import services as order_services
from orders.models import Event, Order
from orders.pricing import NOTHING
from orders.services import event_log
from returns import services as return_services
from returns.models import Return
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date, written
from workshop.errors import Invalid, Refused
from workshop.money import pounds

STILL_NEWS = timedelta(days=7)


@use_case
def add_payment(order_id: int, act: Act, *, amount: Decimal, **details: Any) -> Payment:
    """`details` may have its `date`, `method` and `reference`."""
    rules.check_amount(amount)
    return payments.record(edit_invoice(order_id, act), act, amount=amount, **details)


@use_case
def add_refund(
    order_id: int, act: Act, *, amount: Decimal, goodwill: str = "", **details: Any
) -> Payment:
    """With a reason for `goodwill`, whatever the customer would be left owing is credited."""
    rules.check_amount(amount)
    order = edit_invoice(order_id, act)
    shortfall = amount - balance_of(order).overpaid
    refund = payments.record(order, act, amount=-amount, **details)
    if goodwill and shortfall > 0:
        _credit(order, shortfall, goodwill, act)
    # A return tells its own refund, and one that is recorded long afterwards is no news.
    is_for_return = Return.objects.open().filter(item__order=order).exists()
    for loss in Return.objects.refund_due().filter(item__order=order, kind=Return.Kind.LOST):
        if loss.refund_amount and not refunds.left_to_pay(order, loss):
            workshop_services.start_edit(loss, None)
            return_services.update(loss, refunded_at=act.now)
            return_steps.record(loss, "refunded", act)
    if not (is_for_return or order.is_erased) and local_date(act.now) - refund.date <= STILL_NEWS:
        _tell_of_refund(order, str(refund.pk), amount, act)
    return refund


def _tell_of_refund(order: Order, cause: str, amount: Decimal, act: Act) -> None:
    about = Message(kind=Message.Kind.REFUND, cause=cause, order=order, text=str(amount))
    notices.tell_customer(about, act.now)


@use_case
def void(payment_id: int, act: Act, *, reason: str) -> None:
    payment = Payment.objects.get(pk=payment_id)
    rules.VOID.check(payment)
    payment.order = order = edit_invoice(payment.order_id, Act(act.by, act.now))
    if payment.amount > (order.paid_amount or NOTHING):
        raise Refused("More would then have been refunded than was paid. Void the refund first.")
    services.void(payment, act.now)
    news = order.messages.filter(cause=f"{Message.Kind.REFUND}:{payment.pk}")
    if news.may_have_arrived().exists() and not order.is_erased:
        _tell_of_refund(order, f"{payment.pk}:voided", payment.amount, act)
    outbox.withdraw(news)
    event_log.record(
        act, order, Event.Kind.INVOICE, f"{payment} on {written(payment.date)} voided.", reason
    )
    if return_ := payment.for_return:
        workshop_services.start_edit(return_, None)
        return_services.update(return_, refunded_at=None)
        if not order.is_erased:
            return_notices.announce(return_, act.now)


@use_case
def give_credit(order_id: int, act: Act, *, amount: Decimal, reason: str) -> None:
    rules.check_amount(amount)
    _credit(edit_invoice(order_id, act), amount, reason, act)


def _credit(order: Order, amount: Decimal, reason: str, act: Act) -> None:
    rules.CREDIT.check(order)
    if amount > (order.worth or 0):
        raise Refused(
            f"A credit cannot be more than the {pounds(order.worth)} that {order} comes to."
        )
    credits.give(order, amount, reason, act)


@use_case
def take_back_credit(credit_id: int, act: Act, *, reason: str) -> None:
    """If it made a credit note, that stands, and the amount is there to be invoiced again."""
    credit = Credit.objects.get(pk=credit_id)
    rules.TAKE_BACK.check(credit)
    order = edit_invoice(credit.order_id, Act(act.by, act.now))
    credits.give(order, -credit.amount, reason, act, undoes=credit)


@use_case
def change_how_to_pay(
    order_id: int, act: Act, *, payment_link: str | None = None, on_account: bool | None = None
) -> None:
    """What is not given stays as it is. An order on account may leave before it is paid for."""
    order = edit_order(order_id, act)
    if payment_link and not payment_link.lower().startswith("https://"):
        raise Invalid({"payment_link": "A link for paying must begin with https://."})
    if payment_link not in (None, order.payment_link):
        order_services.update(order, {"payment_link": payment_link})
        event_log.record(
            act, order, Event.Kind.INVOICE, "Payment link changed.", order.payment_link
        )
    payments.put_on_account(order, on_account, act)
