"""Putting right which customer an order belongs to."""

from cobaltshop.workflows.steps.editing import edit_order
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from orders.models import Customer, Event
from orders.services import customers, event_log
from workshop.acts import Act
from workshop.errors import Invalid


@use_case
def move_order(order_id: int, act: Act, *, customer_id: int | None) -> None:
    """With no id, its own details make a new customer. A customer left with no order is removed."""
    order = edit_order(order_id, act)
    was = order.customer_id
    customers.move(order, _chosen(customer_id) if customer_id else None)
    text = f"Moved from customer {was} to customer {order.customer_id}."
    event_log.record(act, order, Event.Kind.CUSTOMER, text)


@use_case_without_replan
def merge_customers(customer_id: int, act: Act, *, duplicate_id: int) -> None:
    """This customer takes the duplicate's orders, and the duplicate is removed."""
    customer, duplicate = Customer.objects.get(pk=customer_id), _chosen(duplicate_id)
    moved, text = (
        list(duplicate.orders.all()),
        f"Customer {duplicate_id} was merged into {customer_id}.",
    )
    customers.merge(duplicate, customer, act.now)
    event_log.record_all(event_log.entry(act, order, Event.Kind.CUSTOMER, text) for order in moved)


@use_case_without_replan
def mark_checked(customer_id: int, act: Act) -> None:
    customers.mark_checked(Customer.objects.get(pk=customer_id), act.now)
    event_log.record(act, None, Event.Kind.CUSTOMER, f"Customer {customer_id} was checked.")


def _chosen(customer_id: int) -> Customer:
    if customer := Customer.objects.filter(pk=customer_id).first():
        return customer
    raise Invalid({"customer": f"There is no customer {customer_id}."})
