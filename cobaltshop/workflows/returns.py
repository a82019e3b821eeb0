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
from orders import services as order_services
from orders.models import Event, OrderItem
from orders.services import event_log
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
from workshop.declarations.allowed import Allowed
from workshop.errors import Invalid, Refused

Outcome = Return.Outcome


@use_case
def book(build_id: int, act: Act, *, kind: str, reason: str) -> Return:
    """The build may be the sale's, or that of any later repair or replacement."""
    return_ = _create(build_id, kind, reason, act)
    services.update(return_, booked_at=act.now)
    _record(return_, "booked", act, reason)
    return return_


@use_case
def ask(build_id: int, act: Act, *, kind: str, reason: str) -> Return:
    """For the customer. Staff speak to them before anything is sent."""
    return_ = _create(build_id, kind, reason, act)
    _record(return_, "asked for", act, reason)
    needed = call_rules.for_requested_return(return_)
    alerts.alert_adviser(calls.raise_unless_open(needed, locked_shop().calendar, act.now), act.now)
    return return_


def _create(build_id: int, kind: str, reason: str, act: Act) -> Return:
    build = edit_build(build_id, act)
    if why := return_rules.refusal(build):
        raise Refused(why)
    item = build.item.as_sold
    came_back, until = (
        return_queries.latest_build(item),
        return_queries.deadlines(item, locked_shop()).warranty,
    )
    calls.close_all(came_back.item.calls.filter(reason__in=call_rules.ABOUT_A_PARCEL), act.now)
    return services.create(item, came_back, kind, reason, until, act.now)


@use_case
def accept(return_id: int, act: Act) -> None:
    """Books a return that the customer asked for."""
    return_ = _edit(return_id, act, return_rules.ACCEPT)
    services.update(return_, booked_at=act.now)
    _record(return_, "booked", act)


@use_case
def receive(return_id: int, act: Act, *, serial: str = "") -> None:
    """`serial` is needed only for a past sale that was imported without its card's."""
    return_ = _edit(return_id, act, return_rules.RECEIVE)
    if return_.build.card is None:
        _record_card(return_.build, serial, act)
        return_ = return_queries.returns().get(pk=return_id)
    services.update(return_, booked_at=return_.booked_at or act.now, received_at=act.now)
    if card := card_of(return_.build.item):
        stock_services.come_back(card)
        cards.record(act, card, return_.build.item, f"came back in its machine, as {return_}")
    _record(return_, "received", act)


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
    return_ = _edit(return_id, act, return_rules.UNDO_RECEIPT)
    _leave_with_customer(return_)
    services.update(return_, received_at=None)
    _record(return_, "has not arrived after all", act)


@use_case
def cancel(return_id: int, act: Act, *, reason: str) -> None:
    """For a machine that is not coming after all."""
    return_ = _edit(return_id, act, return_rules.CANCEL)
    _leave_with_customer(return_)
    services.update(return_, cancelled_at=act.now)
    _record(return_, "cancelled", act, reason)


def _leave_with_customer(return_: Return) -> None:
    card = card_of(return_.build.item)
    if return_.received_at and return_.build.shipped_card_id and card is None:
        raise Refused("Its card has been taken out, so decide what to do with the machine.")
    if card:
        stock_services.set_status(card, Card.Status.SHIPPED)


@use_case
def decide(return_id: int, act: Act, *, outcome: str, cause: str | None = None) -> None:
    """Deciding again stops the work that was under way. The same outcome only changes the cause."""
    return_ = _edit(return_id, act, return_rules.DECIDE)
    if (decision := return_rules.DECISIONS.get(outcome)) is None:
        raise Invalid({"outcome": f"Choose one of: {', '.join(return_rules.DECISIONS)}."})
    if outcome == Outcome.NO_FAULT and cause:
        raise Invalid({"cause": "Nothing was faulty if no fault was found. Change one of the two."})
    if cause is not None or outcome == Outcome.NO_FAULT:
        _record_cause(return_, cause or "", act)
    if outcome == return_.outcome:
        return
    if return_.work:
        text = f"Stopped, as the decision on {return_} changed."
        event_log.record(act, return_.work.item, Event.Kind.RETURN, text)
        order_changes.stop_work(return_.work.item, act)
        notices.withdraw_waiting_delays([return_.item.order_id], act.now)
    if (
        outcome == Outcome.NO_FAULT
        and return_queries.card_in_machine(return_) != return_.build.card
    ):
        raise Refused("Its own card has been taken out, so it goes back as a repair.")
    taken_back_at = act.now if decision.shop_keeps_machine else None
    order_services.update(return_.build.item, {"taken_back_at": taken_back_at})
    work = _queue(return_, decision.work, act) if decision.work else None
    services.update(return_, outcome=outcome, decided_at=act.now, work=work)
    _record(return_, f"decided: {return_.get_outcome_display().lower()}", act)


def _record_cause(return_: Return, cause: str, act: Act) -> None:
    is_news, card = cause != return_.cause, return_.build.card
    services.update(return_, cause=cause)
    if is_news and cause == Return.Cause.CARD and card and card.status == Card.Status.USED:
        cards.quarantine_as_cause_of(return_, card, act)


def _queue(return_: Return, work: OrderItem.Work, act: Act) -> Build:
    item = order_services.add_work(return_.item, work)
    sizing_services.copy_as_settled(return_.item.sizing, item, act.now)
    if item.is_already_built and (card := return_queries.card_in_machine(return_)):
        stock_services.stay_in_machine(card, item)
        cards.record(act, card, item, "is in the machine that came back")
    event_log.record(
        act, item, Event.Kind.RETURN, f"Queued as the {work} for {return_}.", return_.reason
    )
    # The message about the decision gives the date.
    current_changes().quiet_order_ids.add(item.order_id)
    return moves.enqueue_work(item, return_.item.build, act.now)


@use_case
def mark_refunded(return_id: int, act: Act) -> None:
    """The money itself is paid from the shop's bank or web shop."""
    return_ = _edit(return_id, act, return_rules.MARK_REFUNDED)
    services.update(return_, refunded_at=act.now)
    _record(return_, "refunded", act)


def _edit(return_id: int, act: Act, allowed: Allowed[Return]) -> Return:
    return_ = return_queries.returns().get(pk=return_id)
    workshop_services.start_edit(return_, act.version)
    edit_item(return_.item_id, Act(act.by, act.now))
    allowed.check(return_)
    return return_


def _record(return_: Return, what: str, act: Act, detail: str = "") -> None:
    event_log.record(act, return_.item, Event.Kind.RETURN, f"Return {return_} {what}.", detail)
    return_notices.announce(return_, act.now)
    if (
        not Return.objects.not_cancelled()
        .filter(item__order=return_.order, booked_at=None)
        .exists()
    ):
        calls.close_all(return_.order.calls.filter(reason=Call.Reason.RETURN), act.now)
