"""Updating an order's status, money, summary and calls to match its machines, after an edit."""

from collections.abc import Collection
from datetime import datetime

from cobaltshop.registry.messages import URGENT
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import alerts, money, summaries
from cobaltshop.workflows.steps.locking import locked_shop, step
from notifications.models import Call, Message
from notifications.queries import call_rules
from notifications.services import calls, outbox
from orders import services as order_services
from orders.models import Order
from orders.queries import order_status


@step
def update_orders(order_ids: Collection[int], now: datetime) -> None:
    orders = list(records.orders().filter(pk__in=order_ids))
    worth_before = {order.pk: order.worth for order in orders}
    for order in orders:
        if (status := order_status.status_of(order)) != order.status:
            order_services.set_status(order, status)
        money.reconcile(order, now)
    summaries.store_for_orders(orders)
    for order in orders:
        if not (order.is_open or records.builds_in_shop(order)):
            outbox.withdraw(order.messages.filter(kind__in=Message.ABOUT_THE_WAIT))
        money.tell_new_total(order, worth_before[order.pk], now)
        _update_calls(order, now)
        alerts.report_sizing_holds([order], now)


def _update_calls(order: Order, now: datetime) -> None:
    shop = locked_shop()
    if not order.is_open:
        calls.close_all(order.calls.filter(reason=Call.Reason.CANCELLATION), now)
    if order.quoted_at and not order.is_quoted:
        calls.close_all(order.calls.filter(reason__in=call_rules.ABOUT_A_QUOTE), now)
    # Nobody needs a call about a message that has since been withdrawn.
    if not order.messages.missed().filter(kind__in=URGENT).exists():
        calls.close_all(order.calls.filter(reason=Call.Reason.UNREACHABLE), now)
    needed = call_rules.for_order(order, records.items_in_shop(order), shop)
    existing = order.calls.filter(reason__in=call_rules.ABOUT_AN_ORDER)
    calls.reconcile(existing, needed, shop.calendar, now)
