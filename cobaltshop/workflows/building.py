"""Moving a machine through its stages, and holding, reworking or undoing it."""

from collections.abc import Sequence
from datetime import date

from builds import stages
from builds.delays import Cause
from builds.models import Build
from builds.rules import card_swaps, setbacks
from builds.services import checks, moves
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.parts import counted_part
from cobaltshop.workflows.steps import cards, check_records, files, parts, promises, shipments
from cobaltshop.workflows.steps.editing import edit_build, edit_order
from cobaltshop.workflows.use_case import use_case
from orders.models import Event
from orders.services import event_log
from returns import rules as return_rules
from stock import services as stock_services
from stock.models import Card
from workshop.acts import Act
from workshop.calendar import local_date, spoken
from workshop.errors import Invalid, Refused
from workshop.uploads import Upload

LONGEST_HOLD_DAYS = 366


@use_case
def start(build_id: int, act: Act) -> None:
    build = edit_build(build_id, act)
    moves.advance(build, stages.START, act.now)
    stock_services.set_status(build.item.card, Card.Status.FITTED)
    parts.use_for_assembly(build, act)
    event_log.record(act, build.item, Event.Kind.STAGE, "Assembly started.")


@use_case
def finish_assembly(build_id: int, act: Act) -> None:
    build = edit_build(build_id, act)
    moves.advance(build, stages.ASSEMBLED, act.now)
    event_log.record(act, build.item, Event.Kind.STAGE, "Assembled.")


@use_case
def pack(
    build_id: int,
    act: Act,
    *,
    extras_fitted: bool = False,
    checked: Sequence[str] = (),
    photos: Sequence[Upload] = (),
    for_customer: bool = False,
) -> None:
    """`checked` has the points of the owner's checklist that were ticked."""
    build = edit_build(build_id, act)
    moves.advance(build, stages.PACK, act.now)
    item = build.item
    to_tick = "; ".join([*item.extra_names, *["the workshop note"] * bool(item.workshop_note)])
    if to_tick and not extras_fitted:
        raise Invalid(
            {"extras_fitted": f"Check these first, and say that they are done: {to_tick}."}
        )
    files.attach(item, photos, act, for_customer=for_customer)
    ticked = "; ".join(filter(None, [to_tick, *checked]))
    ticked = ticked and f" Ticked off: {ticked}."
    event_log.record(act, item, Event.Kind.STAGE, f"Final check done, and packed.{ticked}")


@use_case
def hold(build_id: int, act: Act, *, reason: str, until: date | None = None) -> None:
    """With an end, the build is planned from that morning, when the hold is released."""
    build = edit_build(build_id, act)
    moves.hold(build, reason, _checked_end(until, act))
    text = f"Put on hold until {spoken(until)}." if until else "Put on hold."
    event_log.record(act, build.item, Event.Kind.HELD, text, reason)
    if until:
        promises.follow_agreement([build_id], act)


@use_case
def change_end_of_hold(build_id: int, act: Act, *, until: date | None) -> None:
    build = edit_build(build_id, act)
    moves.set_end_of_hold(build, _checked_end(until, act))
    text = f"The hold now ends on {spoken(until)}." if until else "The hold now has no end date."
    event_log.record(act, build.item, Event.Kind.HELD, text)
    promises.follow_agreement([build_id], act)


def _checked_end(until: date | None, act: Act) -> date | None:
    if until and not 0 < (until - local_date(act.now)).days <= LONGEST_HOLD_DAYS:
        raise Invalid({"until": "Give a day after today, and within a year."})
    return until


@use_case
def release(build_id: int, act: Act, *, reason: str) -> None:
    build = edit_build(build_id, act)
    had_an_end = build.hold_until
    moves.release(build)
    event_log.record(act, build.item, Event.Kind.RELEASED, "Hold released.", reason)
    if had_an_end:
        promises.follow_agreement([build_id], act)


@use_case
def swap_part(build_id: int, act: Act, *, reason: str, part: str = "", again: bool = False) -> None:
    """For any part but the card. If it is a counted one, `part` is its SKU.

    `again` says that the replacement for the last one is faulty too.
    """
    build = edit_build(build_id, act)
    setbacks.SWAP_PART.check(build)
    counted = counted_part(part, "part") if part else None
    if counted and build.parts_owed.get(counted.sku) and not build.parts_fitted.get(counted.sku):
        raise Refused(f"That is recorded already: {build} is waiting for another {counted}.")
    if counted and not again and setbacks.was_just_swapped(build, counted.name):
        raise Invalid(
            {"again": f"Another {counted} has just been taken for it. Is that faulty too?"}
        )
    if counted:
        parts.replace_faulty(build, counted.sku)
    checks.void(build, Cause.PART_CHANGED, "A part was swapped.", act)
    text = f"A part was swapped{f' ({counted})' if counted else ''}, so both checks start again."
    event_log.record(act, build.item, Event.Kind.PART, text, reason)


@use_case
def undo(build_id: int, act: Act, *, reason: str) -> None:
    """Takes back the last step, after a click that was a mistake."""
    build = edit_build(build_id, act)
    if test := build.running_test:
        checks.undo_start(test, act)
        text = "The start of the stress test was undone."
        event_log.record(act, build.item, Event.Kind.UNDONE, text, reason)
    elif test := build.result_to_undo:
        check_records.take_back_result(build, test, reason, act)
    else:
        _go_back_a_stage(build, reason, act)


def _go_back_a_stage(build: Build, reason: str, act: Act) -> None:
    left, had_left = Stage(build.stage), build.is_shipped
    if had_left and (why := return_rules.refusal_to_change_dispatch(build)):
        raise Refused(why)
    moves.step_back(build)
    if left is Stage.ASSEMBLY:
        parts.give_back_all(build, "The start of assembly was undone.", act)
        # A machine that came back still has its card in it. One that failed a test is not spare.
        card = build.card
        stays = card and card.is_used and build.item.is_already_built
        if card and not (stays or card_swaps.is_under_suspicion(card)):
            stock_services.set_status(card, Card.Status.RESERVED)
    elif left is Stage.FINAL_CHECK:
        checks.withdraw_pass(build)
    elif had_left and build.is_open:
        shipments.undo_dispatch(build, act)
    text = f"Moved back from {left.label.lower()} to {Stage(build.stage).label.lower()}."
    event_log.record(act, build.item, Event.Kind.UNDONE, text, reason)


@use_case
def move_up(order_id: int, act: Act, *, reason: str) -> None:
    """Moves an order to the front. It takes unfitted cards from held builds, then from the back."""
    order = edit_order(order_id, act)
    builds = records.builds_in_shop(order)
    if not builds:
        raise Refused(f"{order} has no machine in the queue.")
    cards.move_to_front(builds, act)
    event_log.record(act, order, Event.Kind.MOVED_UP, "Moved to the front of the queue.", reason)
