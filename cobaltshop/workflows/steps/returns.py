"""What a return and an undelivered parcel share: their record, and what a decision sets going."""

from collections import Counter
from collections.abc import Collection

from builds.models import Build
from builds.services import moves
from cobaltshop.selectors import records
from cobaltshop.selectors.parts import CountedParts
from cobaltshop.workflows.steps import cards, credits, notices, order_changes, return_notices
from cobaltshop.workflows.steps.editing import edit_item
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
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
from stock.models import LedgerEntry
from stock.services import ledger
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.declarations.allowed import Allowed
from workshop.errors import Invalid, Refused

Outcome = Return.Outcome


@step
def create(build: Build, kind: str, reason: str, act: Act) -> Return:
    item = build.item.as_sold
    came_back = return_queries.latest_build(item)
    until = return_queries.deadlines(item, locked_shop(), local_date(act.now)).warranty
    calls.close_all(came_back.item.calls.filter(reason__in=call_rules.ABOUT_A_PARCEL), act.now)
    return services.create(item, came_back, kind, reason, until, act.now)


@step
def decision_on(return_: Return, outcome: str) -> return_rules.Decision:
    if outcome not in (possible := return_rules.decisions_for(return_.kind)):
        raise Invalid({"outcome": f"Choose one of: {', '.join(possible)}."})
    return possible[outcome]


@step
def change_outcome(return_: Return, outcome: str, act: Act) -> None:
    decision = decision_on(return_, outcome)
    undo_outcome(return_, act)
    is_as_it_left = return_queries.card_in_machine(return_) == return_.build.card
    if outcome in (Outcome.NO_FAULT, Outcome.RESEND) and not is_as_it_left:
        raise Refused("Its own card has been taken out, so it goes back as a repair.")
    if outcome == Outcome.RESEND and return_.outcome:
        raise Refused("It may have been opened since, so it must be tested. Choose No fault found.")
    if decision.shop_keeps_machine:
        order_services.update(return_.build.item, {"taken_back_at": act.now})
    work = _queue(return_, decision.work, act) if decision.work else None
    services.update(return_, outcome=outcome, decided_at=act.now, work=work)
    record(return_, f"decided: {return_.get_outcome_display().lower()}", act)


@step
def undo_outcome(return_: Return, act: Act) -> None:
    if return_.outcome == Outcome.REFUND:
        credits.bring_to(records.order(return_.item.order_id), return_, NOTHING, act)
        services.update(return_, refund_amount=None, refund_by_hand=False)
    if return_.work:
        text = f"Stopped, as the decision on {return_} changed."
        event_log.record(act, return_.work.item, Event.Kind.RETURN, text)
        order_changes.stop_work(return_.work.item, act)
        notices.withdraw_waiting_delays([return_.item.order_id], act.now)
    order_services.update(return_.build.item, {"taken_back_at": None})


def _queue(return_: Return, work: OrderItem.Work, act: Act) -> Build:
    item = order_services.add_work(return_.item, work)
    sizing_services.copy_as_settled(return_.item.sizing, item, act.now)
    if item.is_already_built and (card := return_queries.card_in_machine(return_)):
        stock_services.stay_in_machine(card, item)
        cards.record(act, card, item, "is in the machine that came back")
    event_log.record(
        act, item, Event.Kind.RETURN, f"Queued for {return_}: {work.label.lower()}.", return_.reason
    )
    # The message about the decision gives the date.
    current_changes().quiet_order_ids.add(item.order_id)
    build = moves.enqueue_work(item, return_.item.build, act.now)
    if work == OrderItem.Work.RESEND:
        moves.resume_at_final_check(build, return_.build, act.now)
    return build


@step
def put_parts_back(return_: Return, skus: Collection[str], act: Act) -> None:
    """Any that went back on the shelf before, and are not named now, come off it again."""
    parts, had = CountedParts(), Counter(return_.parts_back)
    inside = parts.inside(return_.item)
    if unknown := sorted(set(skus) - inside.keys()):
        raise Invalid({"parts_back": f"This machine has no counted part {unknown[0]}."})
    wanted = Counter({sku: inside[sku] for sku in skus})
    for sku, part in parts.by_sku.items():
        if change := wanted[sku] - had[sku]:
            kind = LedgerEntry.Kind.GIVEN_BACK if change > 0 else LedgerEntry.Kind.USED
            ledger.record(part, change, kind, act, reason=f"{return_.title}.", item=return_.item)
    services.update(return_, parts_back=dict(wanted))


@step
def edit(return_id: int, act: Act, allowed: Allowed[Return]) -> Return:
    return_ = return_queries.returns().get(pk=return_id)
    workshop_services.start_edit(return_, act.version)
    edit_item(return_.item_id, Act(act.by, act.now))
    allowed.check(return_)
    return return_


@step
def record(return_: Return, what: str, act: Act, detail: str = "") -> None:
    event_log.record(act, return_.item, Event.Kind.RETURN, f"{return_.title} {what}.", detail)
    return_notices.announce(return_, act.now)
    if (
        not Return.objects.not_cancelled()
        .filter(item__order=return_.order, booked_at=None)
        .exists()
    ):
        calls.close_all(return_.order.calls.filter(reason=Call.Reason.RETURN), act.now)
