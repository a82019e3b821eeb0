"""Taking an order and confirming it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cobaltshop.selectors import records
from cobaltshop.workflows.steps import (
    enquiries,
    new_orders,
    order_changes,
    payments,
)
from cobaltshop.workflows.steps.editing import edit_order
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from notifications.models import Call
from orders import rules
from orders.drafts import Address, Arrival, ItemDraft
from orders.limits import MOST_MACHINES
from orders.models import Customer, Order
from workshop.acts import Act
from workshop.errors import Refused


class AlreadyOrdered(Refused):
    """Someone else turned the enquiry into an order first."""


@use_case_without_replan
def place_order(arrival: Arrival, act: Act) -> Order:
    """An order that its source has sent before is not stored again, but returned."""
    return new_orders.place_once(arrival, act)


@use_case
def confirm_order(
    order_id: int, act: Act, *, po_number: str | None = None, address: Address | None = None
) -> None:
    if po_number is not None or address:
        order = edit_order(order_id, act)
        order_changes.set_po_number(order, po_number, act)
        if address:
            order_changes.change_address(order, address, act)
        act = Act(act.by, act.now)
    new_orders.confirm([order_id], act)


@use_case
def add_machines(order_id: int, act: Act, *, items: Sequence[ItemDraft]) -> None:
    """On a confirmed order they join the back of the queue, and the order is confirmed again."""
    order = edit_order(order_id, act)
    rules.CHANGE_WHILE_OPEN.check(order)
    if len(records.uncancelled_items(order)) + len(items) > MOST_MACHINES:
        raise Refused(f"An order has at most {MOST_MACHINES} machines.")
    new_orders.add_machines(order, items, "to the order", act)
    if order.confirmed_at:
        new_orders.confirm_again(order, act.now)


@use_case
def take_phone_order(
    arrival: Arrival,
    act: Act,
    *,
    confirmed: bool,
    enquiry_id: int | None = None,
    payment: Mapping[str, Any] | None = None,
    check: Callable[[], None] = lambda: None,
) -> Order:
    """The arrival's id is the form's own, so a second click on Save finds the first order.

    `payment` has the amount, the method and the reference of whatever was paid on the call.
    `check` may refuse a new order. It is called under the lock, so what it saw is what is saved.
    """
    enquiry = (
        Call.objects.filter(pk=enquiry_id).select_related("order").first() if enquiry_id else None
    )
    if enquiry and enquiry.order and enquiry.order.external_id != arrival.external_id:
        raise AlreadyOrdered(f"This enquiry has already been made into order {enquiry.order}.")
    if not Order.objects.filter(source=arrival.source, external_id=arrival.external_id).exists():
        check()
    known = Customer.objects.filter(pk=arrival.customer_id).first() if arrival.customer_id else None
    order = new_orders.place_once(arrival, act)
    if known:
        order_changes.correct_other_orders(order, known.contact, act)
    if payment and not order.payments.exists():
        payments.record(edit_order(order.pk, act), act, **payment)
    if confirmed and order.status == Order.Status.RECEIVED:
        new_orders.confirm([order.pk], act)
    if enquiry:
        enquiries.close_as_ordered(enquiry, order, act.now)
    return order
