"""Why a machine is late or is waiting, in phrases for its customer."""

from collections.abc import Iterable

from builds.delays import Cause
from builds.models import Build
from builds.planning import reasons
from builds.stages import STARTED_NOT_PASSED, Stage

_PAST = {
    Cause.LATE_CARD: "we had to wait longer than planned for its graphics card",
    Cause.LATE_PART: "we had to wait longer than planned for one of its parts",
    Cause.ASKED_TO_WAIT: "it was not to arrive before the day that you gave us",
    Cause.TOGETHER: "it had to wait for another machine on the order, so that they leave together",
    Cause.FAULTY_CARD: "its graphics card was faulty and had to be replaced",
    Cause.CARD_CHECKED: "we took its graphics card out to look at it",
    Cause.PART_CHANGED: "a part was changed, and the machine had to be built and checked again",
    Cause.MODEL_SWITCHED: "the model was changed, and the machine had to be built again",
    Cause.MEMORY_RECHECK: "its memory check had to be repeated",
    Cause.RETEST: "its stress test had to be run again",
    Cause.HOLD: "the build was on hold",
    Cause.CLOSED: "a closure of the workshop has put its date back",
    Cause.LESS_CAPACITY: "we had fewer builders, benches or hours than we had planned for",
    Cause.BUSY: "our builders and test benches were busy with other machines",
    Cause.LATE_START: "we did not start it as soon as we had planned",
    Cause.SLOW_WORK: "the work took longer than we planned",
    Cause.NOT_COLLECTED: "it was packed, but did not leave on the day that we had planned",
    Cause.UNPAID: "it was packed, but could not leave until the order was paid for",
}
_REWORK = {
    Cause.FAULTY_CARD: "its graphics card was faulty",
    Cause.CARD_CHECKED: "we took its graphics card out to look at it",
    Cause.PART_CHANGED: "a part was changed",
    Cause.MODEL_SWITCHED: "the model was changed",
}
_WAITS = {"part": Cause.LATE_PART, "date": Cause.ASKED_TO_WAIT, "together": Cause.TOGETHER}


def why_late(build: Build) -> str:
    """The main causes of the delay, then whatever is still in the way. Empty if none is known."""
    ongoing = _ongoing(build)
    phrases = [ongoing.get(cause) or _PAST[cause] for cause in build.delays.main_causes]
    return _joined([*phrases, *ongoing.values()])


def why_waiting(build: Build) -> str:
    """For a machine that is on time."""
    return _joined(_ongoing(build).values())


def _joined(phrases: Iterable[str]) -> str:
    """The planner's reasons that begin "waiting for" have no subject of their own."""
    clauses = (f"it is {p}" if p.startswith("waiting") else p for p in dict.fromkeys(phrases))
    return ", and ".join(clauses)


def _ongoing(build: Build) -> dict[Cause, str]:
    """Phrases in the present tense, by cause. Each is used in place of its entry in `_PAST`."""
    if not build.is_open:
        return {}
    ongoing = {}
    if build.stage in STARTED_NOT_PASSED and build.revision > 1:
        rework, needs = build.delays.rework, "built and " * (build.stage == Stage.ASSEMBLY)
        ongoing[rework] = f"{_REWORK[rework]}, so the machine has to be {needs}checked again"
    if build.stage == Stage.STRESS_TEST and _has_lost_a_run(build):
        ongoing[Cause.RETEST] = (
            "its stress test had to start again, and it leaves only after 24 clean hours"
        )
    if build.wait_reason:
        ongoing[_what_it_waits_for(build)] = build.wait_reason
    return ongoing


def _has_lost_a_run(build: Build) -> bool:
    runs = (test for test in build.tests.all() if test.revision == build.revision)
    return any(test.was_lost for test in runs)


def _what_it_waits_for(build: Build) -> Cause:
    if build.is_held:
        return Cause.HOLD
    if cause := _WAITS.get(build.waits_longest_for):
        return cause
    if build.card is None:
        return Cause.LATE_CARD
    return Cause.CLOSED if build.wait_reason.startswith(reasons.SHUT) else Cause.BUSY
