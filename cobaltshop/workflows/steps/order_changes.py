"""Changes to an order that both staff and web shops can make."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from django.db.models import Q

from builds.services import checks, moves
from builds.stages import OPEN, Stage
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import (
    bounces,
    collections,
    notices,
    parcel_notices,
    parts,
    promises,
    return_notices,
    shipments,
)
from cobaltshop.workflows.steps.editing import edit_order
from cobaltshop.workflows.steps.locking import current_changes, step
from notifications.models import Message
from orders import rules
from orders import services as order_services
from orders.drafts import Address, Contact, check_dates
from orders.models import Event, Order, OrderItem, Quote
from orders.postcodes import Zone
from orders.services import customers, event_log
from returns import queries as return_queries
from returns.models import Return
from shipping.queries import collection
from stock import services as stock_services
from stock.models import Card, card_of
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.errors import Invalid


@step
def cancel(
    items: Sequence[OrderItem], reason: str, act: Act, *, notify: bool | None = None
) -> None:
    """The machines all belong to one order. By default, only a confirmed order's buyer is told."""
    order = items[0].order
    for item in items:
        stop_work(item, act)
        event_log.record(act, item, Event.Kind.CANCELLED, f"{item.machine} cancelled.", reason)
    shipments.complete_in_web_shop(order, act.now)
    notices.withdraw_waiting_delays([order.pk], act.now)
    if order.confirmed_at if notify is None else notify:
        about = Message(kind=Message.Kind.CANCELLED, cause=str(items[0].pk), order=order)
        about.item = items[0]
        notices.tell_customer(about, act.now)
    else:
        current_changes().untold_order_ids.add(order.pk)


@step
def stop_work(item: OrderItem, act: Act) -> None:
    order_services.cancel_item(item, act.now)
    if build := records.build_of(item):
        checks.interrupt(build, "The machine was cancelled.", act)
        moves.cancel(build, act.now)
        # What was fitted in a repair stays in the machine.
        if build.is_started and not item.is_already_built:
            parts.give_back_all(build, "The machine was cancelled.", act)
    # A fitted card stays where it is until someone says that it is out of the case.
    if (card := card_of(item)) and card.status == Card.Status.RESERVED:
        stock_services.release(card)


@step
def change_address(order: Order, address: Address, act: Act, zone: Zone | None = None) -> None:
    if not _open_returns(order):
        rules.CHANGE_WHILE_OPEN.check(order)
    was = f"Was: {order.address}" if order.postcode else ""
    order_services.change_address(order, address, zone)
    event_log.record(
        act, order, Event.Kind.ADDRESS, f"Address changed. Zone: {order.zone.label}.", was
    )
    for build in records.builds_in_shop(order):
        if build.stage == Stage.READY and not order.is_collection:
            workshop_services.start_edit(build.item, None)
            moves.step_back(build)
            text = "The address changed, so it needs a new label and note."
            event_log.record(act, build.item, Event.Kind.UNDONE, text)


def _open_returns(order: Order) -> list[Return]:
    return [each for each in return_queries.of_order(order) if each.is_open]


@step
def change_contact(
    order: Order,
    contact: Contact,
    act: Act,
    *,
    new_link: bool = False,
    same_person: bool | None = None,
) -> None:
    """Waiting messages need no change, since each goes to the address on the order then."""
    was = order.contact
    order_services.change_contact(order, contact)
    event_log.record(act, order, Event.Kind.CONTACT, "Contact details changed.", f"Was: {was}")
    if is_another := customers.follow_contact(order, was, same_person):
        text = "The new details are another person's, so the order was moved to them."
        event_log.record(act, order, Event.Kind.CUSTOMER, text)
    bounces.clear_failures(order.messages.all(), act.now, is_same_person=not is_another)
    if new_link:
        replace_link(order, act)
    has_moved = (was.email or was.phone) != (contact.email or contact.phone)
    if order.confirmed_at and has_moved:
        _catch_up(order, act.now)
    elif has_moved and (quote := _open_quote(order, act.now)):
        notices.send_quote(quote, act.now)
    elif new_link:
        notices.send_link(order, act.now)


@step
def correct_other_orders(order: Order, was: Contact, act: Act, *, new_link: bool = False) -> None:
    """The customer's other open orders must not go on writing to an address that was wrong."""
    for pk in (
        order.customer.orders.exclude(pk=order.pk)
        .values_list("pk", flat=True)
        .filter(Q(status__in=Order.OPEN) | Q(items__build__stage__in=OPEN))
        .distinct()
    ):
        other = records.order(pk)
        corrected = {
            name: getattr(order, name)
            for name in ("email", "phone")
            if getattr(other, name) == getattr(was, name) != getattr(order, name)
            if getattr(was, name) and getattr(order, name)
        }
        if corrected:
            other, contact = (
                edit_order(pk, Act(act.by, act.now)),
                replace(other.contact, **corrected),
            )
            change_contact(other, contact, act, new_link=new_link, same_person=True)


def _open_quote(order: Order, now: datetime) -> Quote | None:
    quote = records.latest_quote(order)
    return quote if quote and quote.state(local_date(now)) is Quote.State.OPEN else None


def _catch_up(order: Order, now: datetime) -> None:
    """The old address may never have been the customer's, so the new one is told everything."""
    on_their_way = [
        build
        for build in records.builds_of(order)
        if build.stage == Stage.DISPATCHED and not build.returns.not_cancelled().exists()
    ]
    repeated = [parcel_notices.announce_to_new_address(build, now) for build in on_their_way]
    for return_ in (open_returns := _open_returns(order)):
        return_notices.announce(return_, now, f"contact:{order.version}")
    if collection.ready_to_collect(order):
        current_changes().after_replan.append(lambda queue: collections.announce(order.pk, now))
    if records.items_in_shop(order):
        about = Message(kind=Message.Kind.CONFIRMED, cause=f"{order.pk}:{order.version}")
        notices.tell_after_replan(order.pk, about, now)
    elif not (any(repeated) or open_returns):
        notices.send_link(order, now)


@step
def replace_link(order: Order, act: Act) -> None:
    order_services.replace_secret(order)
    event_log.record(act, order, Event.Kind.LINK, "Tracking link replaced.")


@step
def change_details(order: Order, details: Mapping[str, object], act: Act) -> None:
    changes = {name: value for name, value in details.items() if getattr(order, name) != value}
    was = "; ".join(f"{_label(name)} was {getattr(order, name) or 'empty'}" for name in changes)
    order_services.update(order, changes)
    if changes.keys() & {"needed_by", "not_before"}:
        check_dates(order.needed_by, order.not_before)
    if order.needs_address and order.confirmed_at:
        raise Invalid({"delivery.method": "The order has no address. Give it one first."})
    event_log.record(act, order, Event.Kind.DETAILS, "Details changed.", was)
    if "bill_email" in changes:
        bounces.clear_failures(order.messages.all(), act.now)
    if changes.keys() & {"not_before", "together", "delivery_method"}:
        promises.follow_agreement([build.pk for build in records.builds_in_shop(order)], act)


def _label(name: str) -> str:
    label = str(Order._meta.get_field(name).verbose_name)  # type: ignore[union-attr]
    return label.replace("bill ", "bill to: ").capitalize()


@step
def set_po_number(order: Order, po_number: str | None, act: Act) -> None:
    """None leaves it as it is."""
    if po_number not in (None, order.po_number):
        was = order.po_number and f"Was: {order.po_number}"
        order_services.update(order, {"po_number": po_number})
        event_log.record(act, order, Event.Kind.DETAILS, "Purchase order recorded.", was)
