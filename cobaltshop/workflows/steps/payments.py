"""What has been paid for an order, and whether that still covers it."""

from collections.abc import Collection, Mapping
from datetime import datetime
from decimal import Decimal

from cobaltshop.selectors import records
from cobaltshop.workflows.steps.locking import step
from orders import services as order_services
from orders.models import Event, Order
from orders.queries.balances import balance_of
from orders.services import event_log
from workshop.acts import Act
from workshop.money import pounds


@step
def paid_in_full(order: Order, now: datetime) -> None:
    paid = {"paid_at": order.paid_at or now, "paid_amount": balance_of(order).total}
    order_services.update(order, paid)


@step
def all_paid_in_full(order_ids: Collection[int], now: datetime) -> None:
    """For an import, which has too many orders to save one by one."""
    paid = list(records.orders().filter(pk__in=order_ids))
    for order in paid:
        order.paid_at, order.paid_amount = now, balance_of(order).total
    order_services.store_payments(paid)


@step
def part_paid(amounts: Mapping[int, Decimal]) -> None:
    """For an import. Each amount is less than the total of the order that has that id."""
    order_services.store_payments([Order(pk=pk, paid_amount=paid) for pk, paid in amounts.items()])


@step
def set_amount(order: Order, amount: Decimal | None, now: datetime) -> None:
    """None means that nothing has been paid."""
    order_services.update(order, {"paid_amount": amount})
    is_covered = amount is not None and balance_of(order).to_pay == 0
    order_services.update(order, {"paid_at": (order.paid_at or now) if is_covered else None})


@step
def reconcile(order: Order, now: datetime) -> None:
    """After any edit, since that may have changed the total."""
    if order.paid_amount is None and order.invoiced_total is None and not order.is_out_of_balance:
        return
    balance = balance_of(order)
    if balance.paid is not None and (balance.to_pay == 0) != bool(order.paid_at):
        set_amount(order, balance.paid, now)
        covers = "covers it again" if order.paid_at else "no longer covers it"
        text = f"The {pounds(balance.paid)} that was paid {covers}."
        event_log.record(Act.of_the_shop(now), order, Event.Kind.INVOICE, text)
    is_out = bool(balance.overpaid) or balance.differs_from_invoice
    if is_out != order.is_out_of_balance:
        order_services.update(order, {"is_out_of_balance": is_out})
