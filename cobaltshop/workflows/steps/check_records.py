"""Recording memory checks and changes to stress tests, together with their events."""

from builds.evidence.memory import MemoryVerdict
from builds.models import Build, MemoryCheck, StressTest
from builds.services import checks
from cobaltshop.workflows.steps.locking import locked_shop, step
from orders.models import Event
from orders.services import event_log
from workshop.acts import Act


@step
def record_memory_check(
    build: Build, verdict: MemoryVerdict, dmidecode: str, act: Act
) -> MemoryCheck:
    check = checks.record_memory(build, verdict, dmidecode, act)
    how = " (entered by hand)" if check.by_hand else ""
    text = " ".join([f"Memory check {check.result}{how}.", *check.problems])
    event_log.record(act, build.item, Event.Kind.MEMORY_CHECK, text)
    return check


@step
def take_back_result(build: Build, test: StressTest, reason: str, act: Act) -> None:
    text = f"The result ({test.result}) was taken back, so the stress test is running again."
    checks.undo_result(test, locked_shop().benches)
    event_log.record(act, build.item, Event.Kind.UNDONE, text, reason)
