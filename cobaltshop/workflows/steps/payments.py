"""Recording money that has come in or gone back."""

from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal

from billing import rules, services
from billing.models import Payment
from cobaltshop.selectors import records, summaries
from cobaltshop.selectors.balances import balance_of, usual_method
from cobaltshop.selectors.bills import bill_of
from cobaltshop.workflows.steps.locking import step
from orders import services as order_services
from orders.models import Event, Order
from orders.pricing import NOTHING
from orders.services import event_log
from returns.models import Return
from workshop.acts import Act
from workshop.calendar import local_date, written
from workshop.errors import Refused
from workshop.money import pounds

Method = Payment.Method


@step
def record(
    order: Order,
    act: Act,
    *,
    amount: Decimal,
    date: date | None = None,
    method: str = "",
    reference: str = "",
    for_return: Return | None = None,
) -> Payment:
    """A negative amount is a refund. With no method, it is the order's last, or a bank transfer."""
    paid = order.paid_amount or NOTHING
    if paid + amount < 0:
        raise Refused(f"A refund cannot be more than the {pounds(paid)} that has been paid.")
    payment = Payment(
        order=order,
        amount=amount,
        date=rules.checked_date(date, local_date(act.now)),
        method=method or (usual_method(order) if amount < 0 else Method.BANK_TRANSFER),
        reference=reference,
        for_return=for_return,
        recorded_at=act.now,
    )
    services.add_payment(payment)
    # A confirmation that is written in the same use case must already know.
    settle(order, act)
    text = f"{payment} on {written(payment.date)} ({payment.get_method_display().lower()})."
    event_log.record(act, order, Event.Kind.INVOICE, text, reference)
    return payment


@step
def make_up_to(order: Order, amount: Decimal, act: Act, method: str = Method.OTHER) -> None:
    """Adds the row that brings what is paid to this. A web shop answers only for its own rows."""
    paid = order.paid_amount or NOTHING
    rows = order.payments.not_voided().filter(method=method).values_list("amount", flat=True)
    so_far = sum(rows, NOTHING) if method == Method.WEB_SHOP else paid
    if difference := max(amount - so_far, -paid):
        record(order, act, amount=difference, method=method)


@step
def paid_in_full(order: Order, act: Act, method: str = Method.OTHER) -> None:
    """An order with no total is only marked. `settle` adds its row once it has one."""
    owing = balance_of(order).amount
    if owing is None:
        order_services.update(order, {"paid_at": order.paid_at or act.now})
    elif owing:
        record(order, act, amount=owing, method=method)


@step
def from_a_sheet(amounts: Mapping[int, Decimal | None], method: str, now: datetime) -> None:
    """By order id, where None means in full. A sheet has too many orders to save one by one.

    Each is dated as its order is, so that old money is not counted as this month's.
    """
    orders, rows = list(records.orders().filter(pk__in=amounts)), []
    for order in orders:
        if amount := amounts[order.pk] or balance_of(order).total:
            day = min(local_date(order.placed_at), local_date(now))
            rows.append(
                Payment(order=order, amount=amount, date=day, method=method, recorded_at=now)
            )
    services.add_first_payments(rows)
    for order in orders:
        is_paid = not amounts[order.pk] or balance_of(order).to_pay == 0
        order.paid_at = now if is_paid else None
        summaries.set_on(order, summaries.of_money(order, bill_of(order)))
    order_services.store_columns(orders, ["paid_at", "paid_amount", "balance"])


@step
def settle(order: Order, act: Act) -> None:
    """Says whether it is paid in full, after any edit."""
    balance = balance_of(order)
    if balance.worth is None:
        return
    if order.paid_at and order.paid_amount is None and balance.to_pay:
        record(
            order, act, amount=balance.to_pay, date=local_date(order.paid_at), method=Method.OTHER
        )
    elif order.paid_amount is not None:
        is_paid = balance.paid > 0 and not balance.to_pay
        if is_paid != bool(order.paid_at):
            order_services.update(order, {"paid_at": act.now if is_paid else None})


@step
def put_on_account(order: Order, on_account: bool | None, act: Act) -> None:
    """None leaves it as it is."""
    if on_account not in (None, order.on_account):
        order_services.update(order, {"on_account": on_account})
        text = "Put on account." if on_account else "Taken off account."
        event_log.record(act, order, Event.Kind.INVOICE, text)
