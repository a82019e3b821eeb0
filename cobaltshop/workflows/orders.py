"""Changing an order after it was taken."""

from collections.abc import Mapping
from datetime import datetime

from cobaltshop.selectors import records
from cobaltshop.workflows.steps import machine_changes, notices, order_changes
from cobaltshop.workflows.steps.editing import edit_item, edit_order
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from notifications.models import Message
from notifications.queries import link_requests
from notifications.queries.link_requests import LinkRequest
from orders import rules
from orders.drafts import Address, Contact
from orders.models import Event, Order
from orders.postcodes import Zone
from orders.services import event_log
from workshop import limits
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Refused


@use_case
def cancel_order(order_id: int, act: Act, *, reason: str, notify: bool | None = None) -> None:
    """Cancels every machine that has not left. `notify` overrules whether the customer is told."""
    order = edit_order(order_id, act)
    rules.CHANGE_WHILE_OPEN.check(order)
    order_changes.cancel(records.items_in_shop(order), reason, act, notify=notify)


@use_case
def cancel_machine(item_id: int, act: Act, *, reason: str, notify: bool | None = None) -> None:
    item = edit_item(item_id, act)
    machine_changes.require_sold(item)
    if not records.is_in_shop(item):
        raise Refused(f"{item} is already {'cancelled' if item.cancelled_at else 'dispatched'}.")
    order_changes.cancel([item], reason, act, notify=notify)


@use_case
def change_address(order_id: int, act: Act, *, address: Address, zone: Zone | None = None) -> None:
    """`zone` overrules the postcode, for an island inside a mainland district."""
    order_changes.change_address(edit_order(order_id, act), address, act, zone)


@use_case
def change_contact(
    order_id: int,
    act: Act,
    *,
    contact: Contact,
    replace_link: bool = False,
    same_person: bool | None = None,
) -> None:
    """`replace_link` is for when the old address or number was somebody else's.

    `same_person` says whether a new name is a correction. If it is None, the shop guesses.
    """
    _correct_contact(edit_order(order_id, act), contact, replace_link, same_person, act)


def _correct_contact(
    order: Order, contact: Contact, new_link: bool, same_person: bool | None, act: Act
) -> None:
    was, customer_id = order.contact, order.customer_id
    order_changes.change_contact(order, contact, act, new_link=new_link, same_person=same_person)
    if order.customer_id == customer_id:
        order_changes.correct_other_orders(order, was, act, new_link=new_link)


@use_case
def change_details(order_id: int, act: Act, *, details: Mapping[str, object]) -> None:
    """`details` has some of the order's own fields, as `parse_details` gives them."""
    order_changes.change_details(edit_order(order_id, act), details, act)


@use_case
def edit(
    order_id: int,
    act: Act,
    *,
    contact: Contact | None = None,
    replace_link: bool = False,
    same_person: bool | None = None,
    address: Address | None = None,
    zone: Zone | None = None,
    details: Mapping[str, object] | None = None,
) -> None:
    """Any of `change_contact`, `change_address` and `change_details`, all saved or none."""
    order = edit_order(order_id, act)
    # A courier needs the address first. A collection needs no new label, so it is recorded first.
    if address and order.is_collection:
        order_changes.change_address(order, address, act, zone)
        address = None
    if details:
        order_changes.change_details(order, details, act)
    if address:
        order_changes.change_address(order, address, act, zone)
    if contact:
        _correct_contact(order, contact, replace_link, same_person, act)


@use_case_without_replan
def add_note(order_id: int, act: Act, *, note: str) -> None:
    event_log.record(act, Order.objects.get(pk=order_id), Event.Kind.NOTE, "Note", note)


@use_case
def replace_link(order_id: int, act: Act) -> None:
    """The old link stops working, and the customer is sent the new one."""
    order = edit_order(order_id, act)
    order_changes.replace_link(order, act)
    notices.send_link(order, act.now)


@use_case_without_replan
def resend_links(address: str, reference: str, now: datetime) -> LinkRequest:
    """For a visitor. A link goes only to the address asked for, and only if it is the order's.

    The answer and the limit are the same whether or not the address has an order. A mistyped
    reference has a count of its own, so that it does not use up the right one's.
    """
    channel = Message.Channel.EMAIL if "@" in address else Message.Channel.SMS
    answer = link_requests.answer_for(channel, address, locked_shop(), now)
    if answer is LinkRequest.NOT_A_MOBILE:
        return answer
    if not workshop_services.consume_rate_limit(
        limits.LINKS_PER_CUSTOMER, address + reference, now
    ):
        return answer if answer is LinkRequest.NO_PROVIDER else LinkRequest.TOO_MANY
    theirs = Order.objects.filter(**{"email" if "@" in address else "phone": address})
    if reference:
        theirs = theirs.filter(reference=reference)
    for order in theirs.order_by("-id")[: link_requests.MOST_ORDERS]:
        earlier = order.messages.filter(kind=Message.Kind.LINK)
        # A double tap finds its first message still waiting.
        if not earlier.unfinished().filter(recipient=address).exists():
            about = Message(
                kind=Message.Kind.LINK, cause=f"{order.pk}:asked:{earlier.count()}", order=order
            )
            notices.tell_customer(about, now, to={channel: address})
    return answer
