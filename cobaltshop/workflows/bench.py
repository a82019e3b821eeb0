"""Tests that the machine runs and reports for itself, and logs that staff add to a test.

Evidence is stored and judged without the lock, which is taken only when the verdict changes.
"""

import logging
from datetime import datetime

from django.db import transaction

from builds import stages
from builds.evidence.findings import Outcome, describe_problems
from builds.evidence.logs import LogReading, decode_log, read_log
from builds.evidence.memory import MemoryVerdict
from builds.evidence.report import Identity, Report
from builds.evidence.run import Result, RunVerdict, interrupted_ending, may_take_over
from builds.evidence.start import judge_start
from builds.models import Build, Log, PassMarks, StressTest, evidence_of
from builds.services import checks, evidence, moves
from builds.stages import Stage
from cobaltshop.workflows.steps import (
    alerts,
)
from cobaltshop.workflows.steps.check_records import record_memory_check
from cobaltshop.workflows.steps.editing import edit_build
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case
from notifications.models import Message
from notifications.services import outbox
from orders.models import Event
from orders.services import event_log
from stock import services as stock_services
from stock.models import Card
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Refused

log = logging.getLogger(__name__)
BENCH = "the bench"


def start_run(build_id: int, identity: Identity, now: datetime) -> StressTest:
    """This is two use cases, so that the memory check is kept even if the test cannot start."""
    act = Act(BENCH, now)
    if refusal := _check_card_and_memory(build_id, identity, act):
        raise Refused(refusal)
    return _start_or_join_test(build_id, identity, act)


@use_case
def _check_card_and_memory(build_id: int, identity: Identity, act: Act) -> str:
    build = edit_build(build_id, act)
    memory_due = build.stage == Stage.MEMORY_CHECK or build.owes_memory_check
    moves.require(build, stages.CHECK_MEMORY if memory_due else stages.START_TEST)
    card, uuid = build.item.card, identity.gpu.uuid or ""
    if other := Card.objects.exclude(pk=card.pk).exclude(uuid="").filter(uuid=uuid).first():
        raise Refused(
            f"The card in this machine is {other}, but this build's card is {card}. "
            "If the wrong ticket was run on it before, press Forget UUID under Cards."
        )
    limits, target = PassMarks.current().thresholds, checks.memory_target(build)
    start = judge_start(
        identity, target, expected_uuid=card.uuid, memory_due=memory_due, limits=limits
    )
    if wrong_card := describe_problems(start.card):
        raise Refused(wrong_card)
    # A refusal may mean that this is another machine, started with the wrong ticket.
    if not start.refusal:
        stock_services.set_uuid(card, uuid)
    if memory_due or _replaces_last_check(start.memory, build):
        _check_memory(build, start.memory, identity, act)
    return start.refusal


def _replaces_last_check(memory: MemoryVerdict, build: Build) -> bool:
    """A fault replaces an earlier pass. A pass by the machine replaces one entered by hand."""
    last = build.latest_memory_check
    typed = last is not None and last.by_hand
    return memory.outcome == Outcome.FAILED or (memory.outcome == Outcome.CLEAN and typed)


def _check_memory(build: Build, memory: MemoryVerdict, identity: Identity, act: Act) -> None:
    if build.stage == Stage.STRESS_TEST:
        if memory.outcome == Outcome.FAILED:
            checks.interrupt(build, "The memory check failed when the machine started.", act)
        moves.step_back(build)
    record_memory_check(build, memory, identity.dmidecode, act)


@use_case
def _start_or_join_test(build_id: int, identity: Identity, act: Act) -> StressTest:
    build = edit_build(build_id, act)
    moves.require(build, stages.START_TEST)
    test = build.running_test
    if test and not may_take_over(so_far := evidence_of(test), identity):
        evidence.save_ending(test, interrupted_ending(so_far, identity))
        judge_test(test, act.now)
        return _start_or_join_test(build_id, identity, act)
    test = test or checks.start_test(build, locked_shop().benches, None, act.now)
    evidence.record_identity(test, identity, act.now)
    text = f"The machine began its stress test on bench {test.bench}."
    event_log.record(act, build.item, Event.Kind.STRESS_TEST, text)
    return judge_test(test, act.now)


def record_report(build_id: int, report: Report, now: datetime) -> StressTest:
    """A run that has ended still takes its last lines, but its result stands."""
    test = StressTest.objects.get(pk=report.run, build=build_id, witness__isnull=False)
    with transaction.atomic():
        if correction := evidence.note_arrival(test, report, now):
            text = (
                f"The shop's clock was set back by {correction.set_back_s / 60:.1f} minutes. "
                "The test goes on, by the machine's own count."
            )
            event_log.record(Act(BENCH, now), test.build.item, Event.Kind.STRESS_TEST, text)
        evidence.save_report(test, report)
    return judge_test(test, now)


def judge_running_tests(now: datetime) -> None:
    """Notices a machine that has fallen silent, and passes one whose 24 hours are up."""
    for test in StressTest.objects.running().filter(witness__isnull=False):
        try:
            judge_test(test, now)
        except Exception:
            log.exception("Stress test %s could not be judged", test.pk)


def judge_test(test: StressTest, now: datetime) -> StressTest:
    """Judges a running test on all its evidence, and returns it as it then stands."""
    if test.is_running:
        verdict = evidence.judge(test, evidence_of(test), now)
        if verdict.result != Result.RUNNING or verdict.silent != test.silent:
            _apply_verdict(verdict, test.pk, Act(BENCH, now))
    return StressTest.objects.get(pk=test.pk)


@use_case
def _apply_verdict(verdict: RunVerdict, test_id: int, act: Act) -> None:
    test = StressTest.objects.get(pk=test_id)
    if not test.is_running:
        return
    if verdict.result != Result.RUNNING:
        workshop_services.start_edit(test.build.item, None)
        checks.end_test(test, StressTest.Result(verdict.result), "", act, by_hand=False)
        _announce_result(test, act)
    elif verdict.silent != test.silent:
        evidence.set_silent(test, verdict.silent)
        _announce_silence(test, act)


def _announce_result(test: StressTest, act: Act) -> None:
    build = test.build
    text = " ".join([f"Stress test {test.result}, on the evidence.", *test.problems])
    event_log.record(act, build.item, Event.Kind.STRESS_TEST, text)
    alerts.alert_builders(build, Message.Alert.RESULT, test, act.now)


def _announce_silence(test: StressTest, act: Act) -> None:
    text = "The machine has fallen silent." if test.silent else "The machine is reporting again."
    event_log.record(act, test.build.item, Event.Kind.STRESS_TEST, text)
    if test.silent:
        alerts.alert_builders(test.build, Message.Alert.SILENT, test, act.now)
    else:
        outbox.withdraw(test.messages.filter(alert=Message.Alert.SILENT))


def add_log(test_id: int, act: Act, *, tool: str, text: str | bytes) -> Log:
    """A fault in it fails the run, even one that had passed, unless the machine has left."""
    build_id, decoded = StressTest.objects.get(pk=test_id).build_id, decode_log(text)
    reading = read_log(tool, decoded, PassMarks.current().thresholds)
    return _save_log(build_id, test_id, decoded, reading, act)


@use_case
def _save_log(build_id: int, test_id: int, text: str, reading: LogReading, act: Act) -> Log:
    # A form that is sent twice adds its log once.
    if same := Log.objects.filter(test=test_id, tool=reading.tool, text=text).first():
        return same
    build = edit_build(build_id, act)
    test = build.tests.get(pk=test_id)
    saved = evidence.save_log(test, text, reading, act.now)
    added = f"A {saved.tool} log was added: {saved.finding}."
    event_log.record(act, build.item, Event.Kind.STRESS_TEST, added)
    counts = test.is_running or (build.is_open and build.is_proved_by(test))
    if reading.outcome == Outcome.FAILED and counts:
        checks.fail_on_evidence(test, saved.findings, act)
        _announce_result(test, act)
    return saved
