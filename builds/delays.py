"""What has delayed a build.

The plan knows only what a build is waiting for now. So each time that its estimate moves, the
days are put down to a cause, and the customer can be told the cause that cost the most.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from heapq import nlargest
from typing import Any, Self

from workshop.calendar import Calendar


class Cause(StrEnum):
    LATE_CARD = "late_card"
    FAULTY_CARD = "faulty_card"
    CARD_CHECKED = "card_checked"
    PART_CHANGED = "part_changed"
    MODEL_SWITCHED = "model_switched"
    MEMORY_RECHECK = "memory_recheck"
    RETEST = "retest"
    HOLD = "hold"
    CLOSED = "closed"
    LESS_CAPACITY = "less_capacity"
    BUSY = "busy"
    LATE_START = "late_start"
    SLOW_WORK = "slow_work"
    NOT_COLLECTED = "not_collected"
    UNPAID = "unpaid"
    LATE_PART = "late_part"
    ASKED_TO_WAIT = "asked_to_wait"
    TOGETHER = "together"


REWORK = (Cause.FAULTY_CARD, Cause.CARD_CHECKED, Cause.PART_CHANGED, Cause.MODEL_SWITCHED)
# A promise that these have moved says nothing about the margin that the next one needs.
NOT_THE_PLANS_FAULT = (
    Cause.HOLD,
    Cause.MODEL_SWITCHED,
    Cause.UNPAID,
    Cause.ASKED_TO_WAIT,
    Cause.CLOSED,
    Cause.TOGETHER,
)
# Days are counted without the shop's own closures, since a closure is itself a cause.
_WEEKDAYS = Calendar()


@dataclass(frozen=True)
class Delays:
    # This is kept while the build has no estimate, so that the next one can be compared with it.
    last_estimate: date | None = None
    # Working days lost to each cause, with the most recent cause last.
    lost: tuple[tuple[Cause, int], ...] = ()
    # The cause that the next estimate will be put down to, if that is known already.
    pending: Cause | None = None
    # Why the machine last had to be built again.
    rework: Cause = Cause.PART_CHANGED

    def after_setback(self, cause: Cause) -> Self:
        return replace(self, pending=cause, rework=cause if cause in REWORK else self.rework)

    def after_card_proved_good(self) -> Self:
        """The days that were put down to a faulty card went on checking it instead."""
        corrected = self._corrected(Cause.FAULTY_CARD, Cause.CARD_CHECKED)
        return corrected.after_setback(Cause.CARD_CHECKED)

    def after_no_run_was_lost(self) -> Self:
        """The days that were put down to a retest went on a result that was entered by mistake."""
        return self._corrected(Cause.RETEST, Cause.SLOW_WORK)

    def _corrected(self, wrong: Cause, right: Cause) -> Self:
        lost = dict(self.lost)
        if days := lost.pop(wrong, 0):
            lost[right] = lost.pop(right, 0) + days
        return replace(self, lost=tuple(lost.items()))

    def after_replan(self, estimate: date | None, cause: Cause, today: date) -> Self:
        """`cause` is what the build's present state suggests, and a setback overrules it."""
        if self.last_estimate is None:
            return replace(self, last_estimate=estimate, pending=None)
        if estimate:
            return self._moved_to(estimate, self.pending or cause)
        if self.pending in (None, cause):
            return replace(self, pending=cause)
        # It still has no date, but for a new reason. The days gone so far belong to the old one.
        return replace(self._moved_to(max(self.last_estimate, today), self.pending), pending=cause)

    @property
    def main_causes(self) -> list[Cause]:
        """The cause that cost the most days, and the next if it cost at least half as many."""
        ranked = nlargest(2, reversed(self.lost), key=lambda entry: entry[1])
        return [cause for cause, days in ranked if 2 * days >= ranked[0][1]]

    def _moved_to(self, estimate: date, cause: Cause) -> Self:
        days = _WEEKDAYS.working_days_between(self.last_estimate or estimate, estimate)
        lost = dict(self.lost)
        if days > 0:
            lost[cause] = lost.pop(cause, 0) + days
        regained = max(-days, 0)
        # Days regained come off the same cause first, and then off the most recent.
        for each in [cause] * (cause in lost) + [*reversed(lost)]:
            taken = min(regained, lost[each])
            lost[each], regained = lost[each] - taken, regained - taken
        remaining = tuple((each, count) for each, count in lost.items() if count)
        return replace(self, last_estimate=estimate, lost=remaining, pending=None)

    def as_dict(self) -> dict[str, Any]:
        return {
            "last_estimate": self.last_estimate and self.last_estimate.isoformat(),
            "lost": [[cause.value, days] for cause, days in self.lost],
            "pending": self.pending and self.pending.value,
            "rework": self.rework.value,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        if not stored:
            return cls()
        return cls(
            stored["last_estimate"] and date.fromisoformat(stored["last_estimate"]),
            tuple((Cause(cause), days) for cause, days in stored["lost"]),
            stored["pending"] and Cause(stored["pending"]),
            Cause(stored["rework"]),
        )
