"""Memory checks and stress tests, as staff record them."""

from datetime import datetime

from builds.evidence.memory import judge_dmidecode, judge_figures
from builds.evidence.run import manual_pass_refusal
from builds.models import MemoryCheck, StressTest, evidence_of
from builds.rules import bench_reminders, setbacks
from builds.services import checks, evidence
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import alerts, check_records
from cobaltshop.workflows.steps.check_records import record_memory_check
from cobaltshop.workflows.steps.editing import edit_build
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from orders.models import Event
from orders.services import event_log
from workshop.acts import Act
from workshop.errors import Invalid, Refused


@use_case
def check_memory(
    build_id: int,
    act: Act,
    *,
    installed_gb: int | None = None,
    speed_mts: int | None = None,
    dmidecode: str = "",
) -> MemoryCheck:
    """Uses dmidecode's output if there is any, because typed figures prove less."""
    build = edit_build(build_id, act)
    if dmidecode:
        verdict = judge_dmidecode(dmidecode, checks.memory_target(build))
    elif installed_gb and speed_mts:
        verdict = judge_figures(installed_gb, speed_mts, checks.memory_target(build))
    else:
        missing = "speed_mts" if installed_gb else "installed_gb"
        raise Invalid({missing: "Give the size and the speed, or dmidecode's output."})
    return record_memory_check(build, verdict, dmidecode, act)


@use_case
def start_test(build_id: int, act: Act, *, bench: int | None = None) -> StressTest:
    build = edit_build(build_id, act)
    test = checks.start_test(build, locked_shop().benches, bench, act.now)
    event_log.record(
        act, build.item, Event.Kind.STRESS_TEST, f"Stress test started on bench {test.bench}."
    )
    return test


@use_case
def record_result(
    test_id: int, act: Act, *, result: StressTest.Result, note: str = ""
) -> StressTest:
    """Enters a result by hand. It cannot pass a run that the evidence has already ruled out."""
    build = edit_build(StressTest.objects.get(pk=test_id).build_id, act)
    test = build.tests.get(pk=test_id)
    if result == StressTest.Result.PASSED and test.is_running:
        verdict = evidence.judge(test, evidence_of(test), act.now)
        if why := manual_pass_refusal(verdict, started_at=test.started_at, now=act.now):
            raise Refused(why)
    checks.end_test(test, result, note, act, by_hand=True)
    text = f"Stress test {result} after {test.hours_done(act.now)} hours (entered by hand)."
    event_log.record(act, build.item, Event.Kind.STRESS_TEST, text, note)
    return test


@use_case
def take_back_result(test_id: int, act: Act, *, reason: str) -> None:
    """For a result other than a pass that was picked by mistake. `building.undo` does the same."""
    build = edit_build(StressTest.objects.get(pk=test_id).build_id, act)
    setbacks.TAKE_BACK_RESULT.check(test := build.tests.get(pk=test_id))
    check_records.take_back_result(build, test, reason, act)


@use_case_without_replan
def remind_builders(now: datetime) -> None:
    """Tells the builders of each test that should start, has run its 24 hours or is overdue."""
    for build in records.builds().filter(stage=Stage.STRESS_TEST).prefetch_related("tests"):
        if alert := bench_reminders.reminder_due(locked_shop(), build, now):
            alerts.alert_builders(build, alert, build.running_test, now)
