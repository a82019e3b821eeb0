"""A machine that comes back: booking it, receiving it, and deciding what to do."""

from decimal import Decimal
from typing import Any

from billing import rules as billing_rules
from billing.queries import refunds
from builds.models import Build
from builds.services import moves
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import balance_of
from cobaltshop.workflows.steps import (
    alerts,
    cards,
    credits,
    imported_machines,
    notices,
    order_changes,
    payments,
    return_notices,
)
from cobaltshop.workflows.steps.editing import edit_build, edit_invoice, edit_item
from cobaltshop.workflows.steps.locking import current_changes, locked_shop
from cobaltshop.workflows.use_case import use_case
from notifications.models import Call
from notifications.queries import call_rules
from notifications.services import calls
from orders import services as order_services
from orders.models import Event, OrderItem
from orders.pricing import NOTHING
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
from workshop.calendar import local_date
from workshop.declarations.allowed import Allowed
from workshop.errors import Invalid, Refused
from workshop.money import pounds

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
def decide(
    return_id: int,
    act: Act,
    *,
    outcome: str,
    cause: str | None = None,
    refund_amount: Decimal | None = None,
    refund_reason: str = "",
) -> None:
    """Deciding again stops the work that was under way. The same outcome only changes the cause.

    A refund is for the sum that the shop proposes, unless `refund_amount` gives another.
    """
    return_ = _edit(return_id, act, return_rules.DECIDE)
    if (decision := return_rules.DECISIONS.get(outcome)) is None:
        raise Invalid({"outcome": f"Choose one of: {', '.join(return_rules.DECISIONS)}."})
    if outcome == Outcome.NO_FAULT and cause:
        raise Invalid({"cause": "Nothing was faulty if no fault was found. Change one of the two."})
    if cause is not None or outcome == Outcome.NO_FAULT:
        _record_cause(return_, cause or "", act)
    if refund_amount is not None and outcome != Outcome.REFUND:
        raise Invalid({"refund_amount": "Only a refund has an amount. Leave this blank."})
    if outcome != return_.outcome:
        _change_outcome(return_, outcome, decision, act)
    elif refund_amount not in (None, return_.refund_amount):
        return_notices.announce(return_, act.now)
    if refund_amount not in (None, return_.refund_amount):
        _choose_refund(return_, refund_amount or NOTHING, refund_reason, act)


def _change_outcome(
    return_: Return, outcome: str, decision: return_rules.Decision, act: Act
) -> None:
    if return_.outcome == Outcome.REFUND:
        credits.bring_to(records.order(return_.item.order_id), return_, NOTHING, act)
        services.update(return_, refund_amount=None, refund_by_hand=False)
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
def change_refund(
    return_id: int, act: Act, *, refund_amount: Decimal, refund_reason: str = ""
) -> None:
    return_ = _edit(return_id, act, return_rules.MARK_REFUNDED)
    if refund_amount != return_.refund_amount:
        _choose_refund(return_, refund_amount, refund_reason, act)
        return_notices.announce(return_, act.now)


def _choose_refund(return_: Return, amount: Decimal, reason: str, act: Act) -> None:
    """The credit follows when the use case ends."""
    order = records.order(return_.item.order_id)
    services.update(return_, refund_amount=amount, refund_by_hand=True)
    refund = refunds.for_return(order, return_)
    if refund.amount != amount:
        raise Invalid({"refund_amount": f"Only {pounds(refund.amount)} has been paid."})
    if amount == refund.proposed:
        services.update(return_, refund_by_hand=False)
    elif not reason and refund.proposed is not None:
        raise Invalid({"refund_reason": f"Say why it is not {pounds(refund.proposed)}."})
    event_log.record(
        act, order, Event.Kind.INVOICE, f"Refund for {return_} set to {pounds(amount)}.", reason
    )


@use_case
def mark_refunded(return_id: int, act: Act, **details: Any) -> None:
    """Records the refund. `details` may have its `date`, `method` and `reference`."""
    return_ = _edit(return_id, act, return_rules.MARK_REFUNDED)
    order = records.order(return_.item.order_id)
    if amount := refunds.left_to_pay(order, return_):
        payments.record(order, act, amount=-amount, for_return=return_, **details)
    services.update(return_, refunded_at=act.now)
    if return_.refund_amount == 0:
        # They were told at the decision that there is nothing to refund.
        event_log.record(act, return_.item, Event.Kind.RETURN, f"Return {return_} closed.")
    else:
        _record(return_, "refunded", act)


@use_case
def fill_in_refund(return_id: int, act: Act, *, refund_amount: Decimal, method: str = "") -> None:
    """For one that was marked as paid with no amount. It is old news, so nobody is told."""
    return_ = return_queries.returns().get(pk=return_id)
    workshop_services.start_edit(return_, act.version)
    billing_rules.FILL_IN_REFUND.check(return_)
    order = edit_invoice(return_.item.order_id, Act(act.by, act.now))
    current_changes().untold_order_ids.add(order.pk)
    services.update(return_, refund_amount=refund_amount, refund_by_hand=True)
    if order.total is not None and refund_amount > order.total:
        raise Invalid({"refund_amount": f"The whole order came to {pounds(order.total)}."})
    [refund] = refunds.work_out(order, [return_])
    credits.bring_to(order, return_, refund.credit, act)
    # Staff may have taken the refund off the amount paid at the time.
    if amount := min(refund_amount, balance_of(order).overpaid):
        day = local_date(return_.refunded_at or act.now)
        payments.record(order, act, amount=-amount, date=day, method=method, for_return=return_)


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
