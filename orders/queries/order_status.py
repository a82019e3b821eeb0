"""An order's status, and what its customer may still change."""

from cobaltshop.selectors.records import build_of, is_in_shop, uncancelled_items
from orders.models import Order, OrderItem


def status_of(order: Order) -> Order.Status:
    """An order's status follows from the state of its machines."""
    if order.lost_at:
        return Order.Status.LOST
    items = uncancelled_items(order)
    if not items:
        return Order.Status.CANCELLED
    if not any(map(is_in_shop, items)):
        return Order.Status.DISPATCHED
    if order.confirmed_at:
        return Order.Status.CONFIRMED
    return Order.Status.QUOTED if order.quoted_at else Order.Status.RECEIVED


def may_change_workload(item: OrderItem) -> bool:
    """Whether the customer may still set for themselves what the machine is for."""
    build = build_of(item)
    return is_in_shop(item) and not (build and build.is_started)
