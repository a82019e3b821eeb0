"""A machine that comes back: booking it, receiving it, and deciding what to do."""

from collections.abc import Sequence
from datetime import date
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
    files,
    imported_machines,
    payments,
    return_notices,
)
from cobaltshop.workflows.steps import returns as steps
from cobaltshop.workflows.steps.editing import edit_build, edit_invoice
from cobaltshop.workflows.steps.locking import current_changes, locked_shop
from cobaltshop.workflows.use_case import use_case
from notifications.queries import call_rules
from notifications.services import calls
from orders.models import Event
from orders.pricing import NOTHING
from orders.services import event_log
from returns import queries as return_queries
from returns import rules as return_rules
from returns import services
from returns.models import Return
from stock import services as stock_services
from stock.models import Card, card_of
from stock.serials import parse_serial
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date, written
from workshop.errors import Invalid, Refused
from workshop.money import pounds
from workshop.uploads import Upload

Outcome = Return.Outcome


@use_case
def book(build_id: int, act: Act, *, kind: str, reason: str) -> Return:
    """The build may be the sale's, or that of any later repair or replacement."""
    return_ = _create(build_id, kind, reason, act)
    services.update(return_, booked_at=act.now)
    steps.record(return_, "booked", act, reason)
    return return_


@use_case
def ask(
    build_id: int, act: Act, *, kind: str, reason: str, uploads: Sequence[Upload] = ()
) -> Return:
    """For the customer. Staff speak to them before anything is sent."""
    return_ = _create(build_id, kind, reason, act)
    steps.record(return_, "asked for", act, reason)
    files.attach(return_, uploads, act, from_outside=True)
    needed = call_rules.for_requested_return(return_)
    alerts.alert_adviser(calls.raise_unless_open(needed, locked_shop().calendar, act.now), act.now)
    return return_


def _create(build_id: int, kind: str, reason: str, act: Act) -> Return:
    build = edit_build(build_id, act)
    if why := return_rules.refusal(build):
        raise Refused(why)
    return steps.create(build, kind, reason, act)


@use_case
def accept(return_id: int, act: Act) -> None:
    """Books a return that the customer asked for."""
    return_ = steps.edit(return_id, act, return_rules.ACCEPT)
    services.update(return_, booked_at=act.now)
    steps.record(return_, "booked", act)


@use_case
def receive(return_id: int, act: Act, *, serial: str = "") -> None:
    """`serial` is needed only for a past sale that was imported without its card's."""
    return_ = steps.edit(return_id, act, return_rules.RECEIVE)
    if return_.build.card is None:
        _record_card(return_.build, serial, act)
        return_ = return_queries.returns().get(pk=return_id)
    services.update(return_, booked_at=return_.booked_at or act.now, received_at=act.now)
    if card := card_of(return_.build.item):
        stock_services.come_back(card)
        cards.record(act, card, return_.build.item, f"came back in its machine, as {return_}")
    steps.record(return_, "received", act)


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
    return_ = steps.edit(return_id, act, return_rules.UNDO_RECEIPT)
    _leave_with_customer(return_)
    services.update(return_, received_at=None)
    steps.record(return_, "has not arrived after all", act)


@use_case
def cancel(return_id: int, act: Act, *, reason: str) -> None:
    """For a machine that is not coming after all."""
    return_ = steps.edit(return_id, act, return_rules.CANCEL)
    _leave_with_customer(return_)
    services.update(return_, cancelled_at=act.now)
    steps.record(return_, "cancelled", act, reason)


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
    parts_back: Sequence[str] | None = None,
) -> None:
    """Deciding again stops the work that was under way. The same outcome only changes the cause.

    A refund is for the sum that the shop proposes, unless `refund_amount` gives another.
    `parts_back` has the SKUs that go back on the shelf, if the shop keeps the machine.
    """
    return_ = steps.edit(return_id, act, return_rules.DECIDE)
    is_kept = steps.decision_on(return_, outcome).shop_keeps_machine
    if parts_back is not None or not is_kept:
        steps.put_parts_back(return_, parts_back or () if is_kept else (), act)
    if outcome == Outcome.NO_FAULT and cause:
        raise Invalid({"cause": "Nothing was faulty if no fault was found. Change one of the two."})
    if cause is not None or outcome == Outcome.NO_FAULT:
        _record_cause(return_, cause or "", act)
    if refund_amount is not None and outcome != Outcome.REFUND:
        raise Invalid({"refund_amount": "Only a refund has an amount. Leave this blank."})
    if outcome != return_.outcome:
        steps.change_outcome(return_, outcome, act)
    elif refund_amount not in (None, return_.refund_amount):
        return_notices.announce(return_, act.now)
    if refund_amount not in (None, return_.refund_amount):
        _choose_refund(return_, refund_amount or NOTHING, refund_reason, act)


def _record_cause(return_: Return, cause: str, act: Act) -> None:
    is_news, card = cause != return_.cause, return_.build.card
    services.update(return_, cause=cause)
    if is_news and cause == Return.Cause.CARD and card and card.status == Card.Status.USED:
        cards.quarantine_as_cause_of(return_, card, act)


@use_case
def change_refund(
    return_id: int, act: Act, *, refund_amount: Decimal, refund_reason: str = ""
) -> None:
    return_ = steps.edit(return_id, act, return_rules.MARK_REFUNDED)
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
    return_ = steps.edit(return_id, act, return_rules.MARK_REFUNDED)
    order = records.order(return_.item.order_id)
    if amount := refunds.left_to_pay(order, return_):
        payments.record(order, act, amount=-amount, for_return=return_, **details)
    services.update(return_, refunded_at=act.now)
    if return_.refund_amount == 0:
        # They were told at the decision that there is nothing to refund.
        event_log.record(act, return_.item, Event.Kind.RETURN, f"{return_.title} closed.")
    else:
        steps.record(return_, "refunded", act)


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


@use_case
def change_warranty(build_id: int, act: Act, *, reason: str, until: date | None = None) -> None:
    """With no date, it ends when it would have."""
    item = edit_build(build_id, act).item.as_sold
    if not item.build.is_shipped:
        raise Refused(f"{item} has not left, so its warranty has not begun.")
    if until and not 0 <= (until - local_date(item.build.dispatched_at or act.now)).days < 3700:
        raise Invalid({"until": "Give a day within ten years after it left."})
    moves.set_warranty_end(item.build, until)
    end = return_queries.deadlines(item, locked_shop(), local_date(act.now)).warranty
    for each in item.returns.open():
        services.update(each, warranty_until=end)
    event_log.record(
        act, item, Event.Kind.RETURN, f"Its warranty now ends on {written(end)}.", reason
    )
