"""Which cause a change in a build's estimate is put down to, when no setback was recorded."""

from datetime import datetime

from builds.delays import Cause, Delays
from builds.models import Build
from builds.planning import Slot
from builds.stages import Stage
from cobaltshop.selectors.queue import Queue


def updated_delays(queue: Queue, build: Build, slot: Slot, known_cause: Cause | None) -> Delays:
    """`build` still has the previous plan on it, and `slot` is its place in the new one."""
    if build.is_held:
        cause = Cause.HOLD
    elif slot.waiting_for[:1] == ("together",):
        cause = Cause.TOGETHER
    elif known_cause and slot.dispatch_date:
        cause = known_cause
    elif slot.waiting_for[:1] == ("date",):
        cause = Cause.ASKED_TO_WAIT
    elif _part_is_the_cause(build, slot, queue):
        cause = Cause.LATE_PART
    elif _card_is_the_cause(build, slot, queue):
        cause = Cause.FAULTY_CARD if build.is_started else Cause.LATE_CARD
    elif build.is_kept_from_work or slot.waiting_for:
        cause = Cause.BUSY
    elif build.stage == Stage.STRESS_TEST and queue.has_lost_a_run(build):
        cause = Cause.RETEST
    elif build.stage == Stage.READY and queue.shop.require_payment and build.order.awaits_payment:
        cause = Cause.UNPAID
    else:
        cause = _cause_in_the_workshop(build, queue.now)
    return build.delays.after_replan(slot.dispatch_date, cause, queue.today)


def _part_is_the_cause(build: Build, slot: Slot, queue: Queue) -> bool:
    supplies = (what for what in (*slot.waiting_for, *build.waiting_for) if what in ("gpu", "part"))
    if next(supplies, "") != "part":
        return False
    still_due = slot.part_due_date is not None and slot.part_due_date >= queue.today
    return not (still_due and slot.reason == build.wait_reason)


def _card_is_the_cause(build: Build, slot: Slot, queue: Queue) -> bool:
    if "gpu" not in (*build.waiting_for, *slot.waiting_for):
        return False
    still_due = slot.card_due_date is not None and slot.card_due_date >= queue.today
    # The reason names the delivery's date, so the same reason means that the card has not moved.
    return not (still_due and slot.reason == build.wait_reason)


def _cause_in_the_workshop(build: Build, now: datetime) -> Cause:
    if not build.is_started or build.stage_began(Stage.ASSEMBLY) == now:
        return Cause.LATE_START
    had_been_packed = build.stage == Stage.READY and build.stage_began(Stage.READY) != now
    return Cause.NOT_COLLECTED if had_been_packed else Cause.SLOW_WORK
