"""The stages of a machine, and the moves between them. The same table draws the buttons."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

# Not a setting: the shop advertises it.
TEST_LENGTH = timedelta(hours=24)


class Stage(StrEnum):
    QUEUED = "queued"
    ASSEMBLY = "assembly"
    MEMORY_CHECK = "memory_check"
    STRESS_TEST = "stress_test"
    FINAL_CHECK = "final_check"
    READY = "ready"
    DISPATCHED = "dispatched"
    DELIVERED = "delivered"
    CANCELLED = "cancelled"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


ROUTE = tuple(stage for stage in Stage if stage is not Stage.CANCELLED)
OPEN = ROUTE[: ROUTE.index(Stage.DISPATCHED)]
SHIPPED = (Stage.DISPATCHED, Stage.DELIVERED)
# A check that is recorded names its card, so after these a change of card voids the checks.
BEFORE_ANY_CHECK = (Stage.QUEUED, Stage.ASSEMBLY, Stage.MEMORY_CHECK)
STARTED_NOT_PASSED = (Stage.ASSEMBLY, Stage.MEMORY_CHECK, Stage.STRESS_TEST)
PASSED = (Stage.FINAL_CHECK, Stage.READY)
BEING_WORKED_ON = (*STARTED_NOT_PASSED, Stage.FINAL_CHECK)
# A machine waits for an agreed date only in these. One that is half built is finished first.
AT_REST = (Stage.QUEUED, Stage.READY)


@dataclass(frozen=True)
class Move:
    verb: str
    source: Stage
    target: Stage
    # A hold stops new work. It never stops staff from recording what has already happened.
    stops_for_hold: bool = False
    needs_proof: bool = False
    needs_parts: bool = False


START = Move("start assembly", Stage.QUEUED, Stage.ASSEMBLY, stops_for_hold=True, needs_parts=True)
ASSEMBLED = Move("finish assembly", Stage.ASSEMBLY, Stage.MEMORY_CHECK, needs_parts=True)
CHECK_MEMORY = Move("check the memory", Stage.MEMORY_CHECK, Stage.STRESS_TEST)
START_TEST = Move("start a stress test", Stage.STRESS_TEST, Stage.STRESS_TEST, stops_for_hold=True)
PASS_TEST = Move("pass the stress test", Stage.STRESS_TEST, Stage.FINAL_CHECK)
_FINISHED = {"stops_for_hold": True, "needs_proof": True, "needs_parts": True}
PACK = Move("pack", Stage.FINAL_CHECK, Stage.READY, **_FINISHED)
DISPATCH = Move("dispatch", Stage.READY, Stage.DISPATCHED, **_FINISHED)
DELIVER = Move("mark as delivered", Stage.DISPATCHED, Stage.DELIVERED)


def refusal(move: Move, stage: Stage, *, held: bool, has_card: bool) -> str:
    """Why the move is not allowed, or an empty string if it is."""
    if stage != move.source:
        return (
            f"Cannot {move.verb}: that needs the stage {move.source.label.lower()}, "
            f"and this machine's is {stage.label.lower()}."
        )
    if held and move.stops_for_hold:
        return f"Cannot {move.verb}: this machine is on hold."
    if not has_card:
        return f"Cannot {move.verb}: this machine is waiting for a graphics card (gpu)."
    return ""


def stage_before(stage: Stage) -> Stage | None:
    return ROUTE[ROUTE.index(stage) - 1] if stage in ROUTE[1:] else None
