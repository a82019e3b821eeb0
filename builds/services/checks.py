"""Recording memory checks and stress tests."""

from datetime import datetime

from builds import stages
from builds.delays import Cause
from builds.evidence.findings import Outcome
from builds.evidence.memory import MemoryTarget, MemoryVerdict
from builds.models import Build, MemoryCheck, StressTest
from builds.models.checks import Check
from builds.services import moves
from workshop.acts import Act
from workshop.errors import Invalid, Refused

Result = Check.Result
_MEMORY_RESULTS = {
    Outcome.CLEAN: Result.PASSED,
    Outcome.FAILED: Result.FAILED,
    Outcome.INCOMPLETE: Result.INCOMPLETE,
}


def memory_target(build: Build) -> MemoryTarget:
    return MemoryTarget(build.spec.ram_gb, build.least_memory_speed)


def record_memory(build: Build, verdict: MemoryVerdict, dmidecode: str, act: Act) -> MemoryCheck:
    """With no dmidecode output behind it, a check is a hand entry."""
    moves.require(build, stages.CHECK_MEMORY)
    check = build.memory_checks.create(
        card=build.item.card,
        revision=build.revision,
        result=_MEMORY_RESULTS[verdict.outcome],
        findings=[finding.as_dict() for finding in verdict.findings],
        profile=verdict.profile,
        dmidecode=dmidecode,
        by_hand=not dmidecode,
        by=act.by,
        checked_at=act.now,
    )
    if check.passed:
        moves.advance(build, stages.CHECK_MEMORY, act.now)
    else:
        moves.note_setback(build, Cause.MEMORY_RECHECK)
    return check


def start_test(build: Build, benches: int, bench: int | None, now: datetime) -> StressTest:
    moves.require(build, stages.START_TEST)
    if build.running_test:
        raise Refused(f"{build} is already under test on bench {build.running_test.bench}.")
    return build.tests.create(
        card=build.item.card,
        revision=build.revision,
        bench=_free_bench(benches, asked=bench, planned=build.planned_bench),
        started_at=now,
    )


def _free_bench(benches: int, asked: int | None, planned: int | None) -> int:
    busy = set(StressTest.objects.running().values_list("bench", flat=True))
    free = [number for number in range(1, benches + 1) if number not in busy]
    if asked and asked > benches:
        raise Invalid({"bench": f"The benches are numbered 1 to {benches}."})
    if not free or (asked and asked not in free):
        raise Refused(f"Bench {asked} is in use." if asked else "Every test bench is in use.")
    return asked or (planned if planned and planned in free else free[0])


def end_test(test: StressTest, result: Check.Result, note: str, act: Act, *, by_hand: bool) -> None:
    if test.result == result == Result.FAILED:
        # The evidence got there first. What the person saw is still worth keeping.
        test.note = f"{test.note} {note}".strip()
        test.save(update_fields=["note"])
        return
    if not test.is_running:
        raise Refused(f"This test has already ended as {test.result}.")
    if result == Result.PASSED:
        if act.now < test.ends_at:
            raise Refused(
                "A test passes only after 24 hours, "
                f"and this one has run for {test.hours_done(act.now)}."
            )
        moves.advance(test.build, stages.PASS_TEST, act.now)
    else:
        moves.note_setback(test.build, Cause.RETEST)
    test.result, test.note, test.ended_at = result, note, act.now
    test.by, test.by_hand, test.silent = act.by, by_hand, False
    test.save(update_fields=["result", "note", "ended_at", "by", "by_hand", "silent"])


def fail_on_evidence(test: StressTest, findings: list[dict[str, str]], act: Act) -> None:
    """For a run that is under way, or whose pass the machine still rests on."""
    if test.passed:
        moves.retest(test.build)
    moves.note_setback(test.build, Cause.RETEST)
    test.result, test.findings = Result.FAILED, [*findings, *test.findings]
    test.by, test.by_hand, test.silent = act.by, False, False
    test.ended_at = test.ended_at or act.now
    test.save()


def fail_on_late_logs(build: Build, act: Act) -> None:
    """A faulty log that was added while the machine was thought to have left."""
    test = build.latest_test
    if test and (log := test.logs.filter(finding=Outcome.FAILED).first()):
        fail_on_evidence(test, log.findings, act)


def interrupt(build: Build, note: str, act: Act) -> None:
    """Ends the machine's running test, if it has one, because of something done to the machine."""
    if test := build.running_test:
        end_test(test, Result.INTERRUPTED, note, act, by_hand=False)


def void(build: Build, cause: Cause, note: str, act: Act) -> None:
    """The parts have changed, so any running test ends and both checks are needed again."""
    interrupt(build, note, act)
    moves.rework(build, act.now)
    moves.note_setback(build, cause)


def withdraw_pass(build: Build) -> None:
    if test := build.latest_test:
        moves.note_setback(build, Cause.RETEST)
        test.result, test.note = Result.INCOMPLETE, f"{test.note} The pass was undone.".strip()
        test.save(update_fields=["result", "note"])


def undo_start(test: StressTest, act: Act) -> None:
    test.result, test.note, test.ended_at = Result.INTERRUPTED, "Started by mistake.", act.now
    test.by, test.started_by_mistake, test.silent = act.by, True, False
    test.save()


def undo_result(test: StressTest, benches: int) -> None:
    """The run goes on from its own start, as though no result had been entered."""
    others = StressTest.objects.filter(bench=test.bench, started_at__gt=test.started_at)
    if others.filter(started_at__lt=test.ends_at, started_by_mistake=False).exists():
        raise Refused(
            f"Bench {test.bench} was used for another machine before the 24 hours were up."
        )
    test.bench = _free_bench(benches, asked=None, planned=test.bench)
    test.once_failed_at = test.failed_at
    test.result, test.note, test.ended_at, test.by, test.by_hand = "", "", None, "", False
    test.save()
    if not any(run.was_lost for run in StressTest.objects.filter(build=test.build)):
        moves.note_no_run_was_lost(test.build)
