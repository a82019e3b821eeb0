"""Storing new orders and confirming them. Imports use these too, so they work in bulk."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import partial

from builds.models import Build
from builds.services import moves
from cobaltshop.selectors import records, summaries
from cobaltshop.selectors.bills import new_bill
from cobaltshop.workflows.steps import alerts, enquiries, notices, promises
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
from notifications.models import Call, Message
from notifications.queries import call_rules
from notifications.services import calls
from orders import messages as order_messages
from orders import services as order_services
from orders.drafts import Arrival, Contact, ItemDraft
from orders.models import Event, Extra, Machine, Order, OrderItem
from orders.people import made_the_enquiry
from orders.services import event_log
from sizing import services as sizing_services
from sizing.assessor import Assessor
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Refused
from workshop.prepared import Prepared

_ENQUIRIES = Prepared(Call.objects.open().filter(reason=Call.Reason.ENQUIRY, order=None))


@step
def place_once(arrival: Arrival, act: Act) -> Order:
    """If its source has sent this order before, the order that was stored then is returned."""
    if arrival.external_id:
        same_id = Order.objects.filter(source=arrival.source, external_id=arrival.external_id)
        if earlier := same_id.first():
            if earlier.fingerprint != arrival.fingerprint:
                raise Refused(f"That key was already used for a different order, {earlier}.")
            return earlier
    return place([arrival], act)[0]


@step
def place(
    arrivals: Sequence[Arrival],
    act: Act,
    assessor: Assessor | None = None,
    *,
    is_past: bool = False,
) -> list[Order]:
    """Every new order is stored here, whichever way it came in. Past sales raise no calls."""
    shop, machines = locked_shop(), {machine.slug: machine for machine in Machine.catalogue()}
    assessor = assessor or Assessor(shop, machines.values())
    placed, find = (
        order_services.draft_orders(arrivals, shop.vat_rate, act.now),
        Extra.objects.finder(),
    )
    items, sizings = [], []
    for order, draft in zip(placed, (arrival.draft for arrival in arrivals), strict=True):
        own = order_services.draft_items(order, draft, machines, find)
        for item, asked in zip(own, draft.items, strict=True):
            sizings.append(
                sizing_services.draft(
                    item, asked.workload, assessor, act.now, advised=draft.advised
                )
            )
            summaries.set_on(item, summaries.of_item(item))
        bill = new_bill(own, order)
        summaries.set_on(order, summaries.of_sale(own, bill) | summaries.of_money(order, bill))
        items.append(own)
    order_services.store_new(placed, [item for own in items for item in own])
    sizing_services.store(sizings)
    needed = [
        call
        for order, own in zip(placed, items, strict=True)
        for call in call_rules.for_order(order, own, shop)
    ]
    if not is_past:
        _close_enquiries(placed, act.now)
    if needed and not is_past:
        calls.reconcile(Call.objects.none(), needed, shop.calendar, act.now)
    event_log.record_all(
        event_log.entry(act, order, Event.Kind.PLACED, f"Order received ({order.source}).")
        for order in placed
    )
    return placed


def _close_enquiries(placed: Sequence[Order], now: datetime) -> None:
    """Someone who asked for a call and has since ordered, by any means, is not waiting for one."""
    for call in _ENQUIRIES():
        enquirer = Contact(call.name, call.email, call.phone)
        later = (order for order in placed if order.placed_at >= call.raised_at)
        if order := next((o for o in later if made_the_enquiry(enquirer, o.contact)), None):
            enquiries.close_as_ordered(call, order, now)


@step
def add_machines(order: Order, drafts: Sequence[ItemDraft], how: str, act: Act) -> None:
    """They join the back of the queue if the order is confirmed. `how` ends the event's text."""
    assessor, others = Assessor(locked_shop()), records.uncancelled_items(order)
    for draft in drafts:
        item = order_services.add_item(order, draft)
        sizing = sizing_services.draft(item, draft.workload, assessor, act.now)
        sizing_services.store([sizing])
        _share_agreement(item, others, act.now)
        if order.confirmed_at:
            moves.enqueue([item], act.now, locked_shop().warranty_months)
        event_log.record(act, item, Event.Kind.PLACED, f"{item.machine} added {how}.")
    if order.together:
        promises.follow_agreement([build.pk for build in records.builds_in_shop(order)], act)


def _share_agreement(item: OrderItem, others: Sequence[OrderItem], now: datetime) -> None:
    """One more of a machine whose sizing has been agreed needs no second call."""
    for other in others:
        is_alike = (other.machine, other.sizing.workload) == (item.machine, item.sizing.workload)
        if is_alike and other.sizing.agreed_at and item.sizing.needs_call:
            sizing_services.agree(item.sizing, other.sizing.agreed, now)


@step
def confirm_again(order: Order, now: datetime) -> None:
    """Their confirmation left some machines out, so they get a whole one in its place."""
    current_changes().quiet_order_ids.add(order.pk)
    about = Message(kind=Message.Kind.CONFIRMED, cause=f"{order.pk}:{order.version}")
    notices.tell_after_replan(order.pk, about, now)


@step
def confirm(
    order_ids: Collection[int],
    act: Act,
    *,
    notify: bool = True,
    expected_status: str = Order.Status.RECEIVED,
) -> None:
    """Adds the orders' machines to the back of the queue, oldest order first."""
    received = list(records.orders().filter(pk__in=order_ids).order_by("id"))
    if len(received) < len(order_ids):
        raise Order.DoesNotExist
    for order in received:
        workshop_services.refuse_if_stale(order, act.version)
    order_services.confirm(received, expected_status, act.now)
    items = [item for order in received for item in records.uncancelled_items(order)]
    moves.enqueue(items, act.now, locked_shop().warranty_months)
    event_log.record_all(
        event_log.entry(act, order, Event.Kind.CONFIRMED, "Order confirmed.") for order in received
    )
    # The confirmation gives the first dates, so it can be written only once they are planned.
    current_changes().quiet_order_ids.update(order_ids)
    if notify:
        current_changes().after_replan.append(partial(_send_confirmations, received, act.now))


def _send_confirmations(confirmed: Sequence[Order], now: datetime, queue: Sequence[Build]) -> None:
    planned = {build.pk: build for build in queue}
    alerts.report_sizing_holds(confirmed, now)
    for order in confirmed:
        for item in records.uncancelled_items(order):
            # An import may have marked one of its machines as a past sale since.
            item.build = planned.get(item.build.pk) or Build.objects.get(item=item)
        about = Message(kind=Message.Kind.CONFIRMED, cause=str(order.pk), order=order)
        notices.tell_customer(about, now, content=order_messages.confirmed(locked_shop(), order))
