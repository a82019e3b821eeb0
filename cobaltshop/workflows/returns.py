"""A machine that comes back: booking it, receiving it, and deciding what to do."""

from builds.models import Build
from builds.services import moves
from cobaltshop.workflows.steps import (
    alerts,
    cards,
    imported_machines,
    notices,
    order_changes,
    return_notices,
)
from cobaltshop.workflows.steps.editing import edit_build, edit_item
from cobaltshop.workflows.steps.locking import current_changes, locked_shop
from cobaltshop.workflows.use_case import use_case
from notifications.models import Call
from notifications.queries import call_rules
from notifications.services import calls
from orders import event_log
from orders import services as order_services
from orders.models import Event, OrderItem
from returns import queries as return_queries
from returns import rules as return_rules
from returns import services
from returns.models import Return
from sizing import services as sizing_services
from stock import services as stock_services
from stock.models import Card, card_of
from stock.serials import parse_serial
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid, Refused

Outcome, Status = Return.Outcome, Return.Status
_WORK: dict[str, OrderItem.Work] = {
    Outcome.REPAIR: OrderItem.Work.REPAIR,
    Outcome.REPLACE: OrderItem.Work.REPLACEMENT,
    Outcome.NO_FAULT: OrderItem.Work.RETEST,
}


@use_case
def book(build_id: int, act: Act, *, kind: str, reason: str) -> Return:
    """The build may be the sale's, or that of any later repair or replacement."""
    found = _create(build_id, kind, reason, act)
    services.update(found, booked_at=act.now)
    _record(found, "booked", act, reason)
    return found


@use_case
def ask(build_id: int, act: Act, *, kind: str, reason: str) -> Return:
    """For the customer. Staff speak to them before anything is sent."""
    found = _create(build_id, kind, reason, act)
    _record(found, "asked for", act, reason)
    needed = call_rules.for_requested_return(found)
    alerts.alert_adviser(calls.raise_unless_open(needed, locked_shop().calendar, act.now), act.now)
    return found


def _create(build_id: int, kind: str, reason: str, act: Act) -> Return:
    build = edit_build(build_id, act)
    if why := return_rules.refusal(build):
        raise Refused(why)
    item = return_queries.sold_item(build)
    came_back, until = (
        return_queries.latest_build(item),
        return_queries.deadlines(item, locked_shop()).warranty,
    )
    calls.close_all(came_back.item.calls.filter(reason__in=call_rules.ABOUT_A_PARCEL), act.now)
    return services.create(item, came_back, kind, reason, until, act.now)


@use_case
def accept(return_id: int, act: Act) -> None:
    """Books a return that the customer asked for."""
    found = _edit(return_id, act, Status.REQUESTED)
    services.update(found, booked_at=act.now)
    _record(found, "booked", act)


@use_case
def receive(return_id: int, act: Act, *, serial: str = "") -> None:
    """`serial` is needed only for a past sale that was imported without its card's."""
    found = _edit(return_id, act, Status.REQUESTED, Status.BOOKED)
    if found.build.card is None:
        _record_card(found.build, serial, act)
        found = return_queries.returns().get(pk=return_id)
    services.update(found, booked_at=found.booked_at or act.now, received_at=act.now)
    if card := card_of(found.build.item):
        stock_services.come_back(card)
        cards.record(act, card, found.build.item, f"came back in its machine, as {found}")
    _record(found, "received", act)


def _record_card(build: Build, typed: str, act: Act) -> None:
    try:
        serial = parse_serial(typed)
    except ValueError as error:
        raise Invalid({"serial": str(error)}) from None
    if known := Card.objects.with_serials([serial]).first():
        raise Invalid({"serial": return_rules.refusal_of_known_card(known)})
    imported_machines.put_in_cards([(serial, build)], act)


@use_case
def undo_receipt(return_id: int, act: Act) -> None:
    """For a machine that was marked as received by mistake, and is still to come."""
    found = _edit(return_id, act, Status.RECEIVED)
    _leave_with_customer(found)
    services.update(found, received_at=None)
    _record(found, "has not arrived after all", act)


@use_case
def cancel(return_id: int, act: Act, *, reason: str) -> None:
    """For a machine that is not coming after all."""
    found = _edit(return_id, act, Status.REQUESTED, Status.BOOKED, Status.RECEIVED)
    _leave_with_customer(found)
    services.update(found, cancelled_at=act.now)
    _record(found, "cancelled", act, reason)


def _leave_with_customer(found: Return) -> None:
    card = card_of(found.build.item)
    if found.received_at and found.build.shipped_card_id and card is None:
        raise Refused("Its card has been taken out, so decide what to do with the machine.")
    if card:
        stock_services.set_status(card, Card.Status.SHIPPED)


@use_case
def decide(return_id: int, act: Act, *, outcome: str, cause: str | None = None) -> None:
    """Deciding again stops the work that was under way. The same outcome only changes the cause."""
    found = _edit(return_id, act, Status.RECEIVED, Status.IN_WORK, Status.REFUND_DUE)
    if outcome == Outcome.NO_FAULT and cause:
        raise Invalid({"cause": "Nothing was faulty if no fault was found. Change one of the two."})
    if cause is not None or outcome == Outcome.NO_FAULT:
        _record_cause(found, cause or "", act)
    if outcome == found.outcome:
        return
    if found.work:
        text = f"Stopped, as the decision on {found} changed."
        event_log.record(act, found.work.item, Event.Kind.RETURN, text)
        order_changes.stop_work(found.work.item, act)
        notices.withdraw_waiting_delays([found.item.order_id], act.now)
    if outcome == Outcome.NO_FAULT and return_queries.card_in_machine(found) != found.build.card:
        raise Refused("Its own card has been taken out, so it goes back as a repair.")
    is_kept = outcome in (Outcome.REFUND, Outcome.REPLACE)
    order_services.update(found.build.item, {"taken_back_at": act.now if is_kept else None})
    work = _queue(found, _WORK[outcome], act) if outcome in _WORK else None
    services.update(found, outcome=outcome, decided_at=act.now, work=work)
    _record(found, f"decided: {found.get_outcome_display().lower()}", act)


def _record_cause(found: Return, cause: str, act: Act) -> None:
    is_news, card = cause != found.cause, found.build.card
    services.update(found, cause=cause)
    if is_news and cause == Return.Cause.CARD and card and card.status == Card.Status.USED:
        cards.quarantine_as_cause_of(found, card, act)


def _queue(found: Return, work: OrderItem.Work, act: Act) -> Build:
    item = order_services.add_work(found.item, work)
    sizing_services.copy_as_settled(found.item.sizing, item, act.now)
    if item.is_already_built and (card := return_queries.card_in_machine(found)):
        stock_services.stay_in_machine(card, item)
        cards.record(act, card, item, "is in the machine that came back")
    event_log.record(
        act, item, Event.Kind.RETURN, f"Queued as the {work} for {found}.", found.reason
    )
    # The message about the decision gives the date.
    current_changes().quiet_order_ids.add(item.order_id)
    return moves.enqueue_work(item, found.item.build, act.now)


@use_case
def mark_refunded(return_id: int, act: Act) -> None:
    """The money itself is paid from the shop's bank or web shop."""
    found = _edit(return_id, act, Status.REFUND_DUE)
    services.update(found, refunded_at=act.now)
    _record(found, "refunded", act)


def _edit(return_id: int, act: Act, *allowed: Return.Status) -> Return:
    found = return_queries.returns().get(pk=return_id)
    workshop_services.start_edit(found, act.version)
    edit_item(found.item_id, Act(act.by, act.now))
    if found.status not in allowed:
        raise Refused(f"That cannot be done now. {found}: {found.status.label.lower()}.")
    return found


def _record(found: Return, what: str, act: Act, detail: str = "") -> None:
    event_log.record(act, found.item, Event.Kind.RETURN, f"Return {found} {what}.", detail)
    return_notices.announce(found, act.now)
    if not Return.objects.standing().filter(item__order=found.order, booked_at=None).exists():
        calls.close_all(found.order.calls.filter(reason=Call.Reason.RETURN), act.now)
