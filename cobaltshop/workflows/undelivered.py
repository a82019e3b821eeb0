"""A parcel that the courier lost or brought back. Its dispatch and its promise stand."""

from datetime import date, timedelta
from decimal import Decimal

from builds.carriers import COURIERS, Courier
from builds.services import moves
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_for
from cobaltshop.workflows.steps import cards
from cobaltshop.workflows.steps import returns as steps
from cobaltshop.workflows.steps.editing import edit_build
from cobaltshop.workflows.steps.locking import current_changes
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from notifications.queries import call_rules
from notifications.services import calls
from orders.models import Event
from orders.services import event_log
from returns import queries, rules, services
from returns.models import CourierClaim, Return
from stock import services as stock_services
from stock.models import Card
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.declarations.allowed import Allowed
from workshop.errors import Invalid, Refused
from workshop.money import pounds


@use_case
def lost(build_id: int, act: Act, *, outcome: str, to_front: bool = False) -> None:
    loss = _create(build_id, Return.Kind.LOST, act)
    build = loss.build
    cards.record_removal(act, build.item.card, f"was lost by {build.courier}, and is written off")
    stock_services.write_off(build.item.card)
    steps.change_outcome(loss, outcome, act)
    if loss.work and to_front:
        cards.move_to_front([records.builds().get(pk=loss.work.pk)], act)
    days = COURIERS.get(build.carrier, Courier("", "", "")).days_to_claim
    deadline = local_date(build.stage_began(Stage.DISPATCHED)) + timedelta(days=days)
    totals = bill_for([loss.item], loss.order).totals
    services.open_courier_claim(loss, totals.gross if totals else None, deadline)


@use_case
def came_back(build_id: int, act: Act) -> None:
    """It needs only its final check, and its card is still new."""
    return_ = _create(build_id, Return.Kind.CAME_BACK, act)
    services.update(return_, received_at=act.now)
    stock_services.set_status(return_.build.item.card, Card.Status.FITTED)
    steps.change_outcome(return_, Return.Outcome.RESEND, act)


def _create(build_id: int, kind: Return.Kind, act: Act) -> Return:
    build = edit_build(build_id, act)
    if why := rules.refusal_as_undelivered(build):
        raise Refused(why)
    if build.stage == Stage.DELIVERED:
        moves.step_back(build)
    return_ = steps.create(build, kind, "", act)
    services.update(return_, booked_at=act.now)
    return return_


@use_case
def take_back(return_id: int, act: Act, *, reason: str) -> None:
    """It was found, or it was a slip. It is with the courier again, as though nothing were said."""
    return_ = steps.edit(return_id, act, rules.TAKE_BACK)
    card = Card.objects.get(pk=return_.build.shipped_card_id or 0)
    steps.undo_outcome(return_, act)
    if card.status != Card.Status.WRITTEN_OFF and card != queries.card_in_machine(return_):
        raise Refused(f"Its card, {card}, has been taken out or put back in stock since.")
    steps.put_parts_back(return_, (), act)
    stock_services.reserve([(card, return_.build.item)], Card.Status.SHIPPED)
    cards.record(act, card, return_.build.item, "is on its way after all")
    services.update(return_, cancelled_at=act.now, work=None, outcome="", received_at=None)
    for claim in CourierClaim.objects.filter(loss=return_, outcome=""):
        services.update(claim, outcome=CourierClaim.Outcome.DROPPED)
    about_it = return_.build.item.calls.filter(reason__in=call_rules.ABOUT_A_PARCEL)
    calls.close_all(about_it, act.now)
    # Its own message says that the order stands as it was.
    current_changes().untold_order_ids.add(return_.item.order_id)
    steps.record(return_, "taken back", act, reason)


@use_case_without_replan
def change_claim(
    claim_id: int,
    act: Act,
    *,
    deadline: date,
    value: Decimal | None = None,
    reference: str = "",
) -> None:
    claim = _edit_claim(claim_id, act, rules.CHANGE_COURIER_CLAIM, "changed")
    services.update(claim, value=value, reference=reference, deadline=deadline)


@use_case_without_replan
def settle_claim(
    claim_id: int, act: Act, *, outcome: str, amount_paid: Decimal | None = None
) -> None:
    if (outcome == CourierClaim.Outcome.PAID) != bool(amount_paid):
        raise Invalid({"amount_paid": "Give an amount if they paid, and none if they did not."})
    news = f"settled. {CourierClaim.Outcome(outcome).label}"
    news += f" {pounds(amount_paid)}" if amount_paid else ""
    claim = _edit_claim(claim_id, act, rules.CHANGE_COURIER_CLAIM, news)
    if amount_paid and claim.value is not None and amount_paid > claim.value:
        why = f"The claim is for {pounds(claim.value)}. If they paid more, change the claim first."
        raise Invalid({"amount_paid": why})
    services.update(claim, outcome=outcome, amount_paid=amount_paid)


@use_case_without_replan
def reopen_claim(claim_id: int, act: Act) -> None:
    claim = _edit_claim(claim_id, act, rules.REOPEN_COURIER_CLAIM, "opened again")
    services.update(claim, outcome="", amount_paid=None)


def _edit_claim(claim_id: int, act: Act, allowed: Allowed[CourierClaim], news: str) -> CourierClaim:
    claim = CourierClaim.objects.get(pk=claim_id)
    workshop_services.start_edit(claim, act.version)
    allowed.check(claim)
    event_log.record(act, claim.loss.order, Event.Kind.INVOICE, f"{claim} {news}.")
    return claim
