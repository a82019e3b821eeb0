"""The verdict on a stress test, from all the evidence so far.

Any result but `running` is final: store it, and do not judge that run again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from builds.evidence.card import judge_card
from builds.evidence.chunk_checks import judge_chunks
from builds.evidence.findings import Finding, Outcome, explain, prove
from builds.evidence.report import Chunk, Ending, How, Identity, Sample
from builds.evidence.sample_checks import Peaks, hours, judge_samples, peaks_of, span_s
from builds.evidence.thresholds import DEFAULTS, DURATION_S, Thresholds

__all__ = [
    "Evidence",
    "Peaks",
    "Result",
    "RunVerdict",
    "Thresholds",
    "hand_pass_refusal",
    "judge_run",
    "may_join",
    "superseded",
]

BREAKS = {
    How.STOPPED: "the command stopped on the bench",
    How.REBOOTED: "the machine reboot",
    How.RESTARTED: "the command started again",
}


class Result(StrEnum):
    RUNNING = "running"
    PASSED = "passed"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class Evidence:
    """Rows may come in any order. `pasted` holds the findings on logs that staff added."""

    identity: Identity | None = None
    samples: Sequence[Sample] = ()
    chunks: Sequence[Chunk] = ()
    ending: Ending | None = None
    pasted: Sequence[Finding] = ()


@dataclass(frozen=True)
class RunVerdict:
    result: Result
    findings: tuple[Finding, ...]
    silent: bool
    peaks: Peaks
    duration_s: float


def judge_run(
    evidence: Evidence,
    *,
    started_at: datetime,
    now: datetime,
    bound_uuid: str | None,
    limits: Thresholds = DEFAULTS,
) -> RunVerdict:
    """`started_at` is when the shop accepted the machine's identity, if it has one."""
    # A pasted log may be of any length and any machine, so only its faults count.
    faults = tuple(finding for finding in evidence.pasted if finding.outcome == Outcome.FAILED)
    if evidence.identity is None:
        return RunVerdict(Result.FAILED if faults else Result.RUNNING, faults, False, Peaks(), 0)
    run = _Run(evidence, evidence.identity, _seconds(started_at, now), limits)
    breaks = tuple(run.breaks())
    findings = (*faults, *breaks, *run.findings(bound_uuid))
    result = _result(findings, broken=bool(breaks), over=run.final and run.age_s >= DURATION_S)
    silent = result == Result.RUNNING and run.silent
    return RunVerdict(result, findings, silent, run.peaks, span_s(run.samples))


def hand_pass_refusal(verdict: RunVerdict, *, started_at: datetime, now: datetime) -> str:
    """Why a person may not pass this run, or an empty string if they may."""
    if verdict.result not in (Result.RUNNING, Result.PASSED):
        return f"The evidence shows that this test is {verdict.result}. {explain(verdict.findings)}"
    if (age_s := _seconds(started_at, now)) < DURATION_S:
        return (
            f"A test passes only after 24 hours, and this one has run for {hours(max(age_s, 0))}."
        )
    return ""


def may_join(evidence: Evidence, newcomer: Identity) -> bool:
    """May a starting machine take over this open run? If not, the run has been interrupted.

    It may when staff opened the run for it, or when the answer to its own start was lost.
    """
    if evidence.identity is None:
        return True
    reported = evidence.samples or evidence.chunks or evidence.ending
    return evidence.identity.boot_id == newcomer.boot_id and not reported


def superseded(evidence: Evidence, newcomer: Identity) -> Ending:
    """The ending to store on an open run that a starting machine may not join."""
    same_boot = evidence.identity is not None and evidence.identity.boot_id == newcomer.boot_id
    how = How.RESTARTED if same_boot else How.REBOOTED
    return Ending(how, len(evidence.samples), len(evidence.chunks))


def _seconds(start: datetime, end: datetime) -> float:
    # Subtracting two times in one zone would gain or lose the hour when the clocks change.
    return end.timestamp() - start.timestamp()


def _result(findings: Sequence[Finding], *, broken: bool, over: bool) -> Result:
    outcomes = {finding.outcome for finding in findings}
    if Outcome.FAILED in outcomes:
        return Result.FAILED
    if broken:
        return Result.INTERRUPTED
    if Outcome.INCOMPLETE in outcomes:
        return Result.INCOMPLETE
    return Result.PASSED if over else Result.RUNNING


def _unbroken(rows: Sequence[Sample | Chunk]) -> int:
    """How many rows come before the first one that has yet to arrive."""
    return next((i for i, row in enumerate(rows) if row.sequence != i), len(rows))


class _Run:
    def __init__(
        self, evidence: Evidence, identity: Identity, age_s: float, limits: Thresholds
    ) -> None:
        self.evidence, self.identity, self.age_s, self.limits = evidence, identity, age_s, limits
        samples = {s.sequence: s for s in evidence.samples if s.boot_id == identity.boot_id}
        chunks = {c.sequence: c for c in evidence.chunks if c.boot_id == identity.boot_id}
        self.samples = [samples[sequence] for sequence in sorted(samples)]
        self.chunks = [chunks[sequence] for sequence in sorted(chunks)]
        self.peaks = peaks_of(self.samples)
        self.final = evidence.ending is not None and evidence.ending.how == How.FINISHED

    @property
    def silent(self) -> bool:
        heard = _unbroken(self.samples)
        heard_s = self.samples[heard - 1].elapsed_s if heard else 0
        return not self.final and self.age_s - heard_s > self.limits.max_gap_s

    def breaks(self) -> Iterator[Finding]:
        evidence = self.evidence
        boots = {s.boot_id for s in evidence.samples} | {c.boot_id for c in evidence.chunks}
        how = evidence.ending.how if evidence.ending else None
        if boots - {self.identity.boot_id}:
            how = How.REBOOTED
        if how is not None and how in BREAKS:
            seen = f"{BREAKS[how]} after {hours(span_s(self.samples))}"
            yield prove("Unbroken run", False, seen, "24 hours on one boot")

    def findings(self, bound_uuid: str | None) -> Iterator[Finding]:
        identity, limits, final = self.identity, self.limits, self.final
        yield from judge_card(identity.nvidia_smi, bound_uuid, limits)
        if self.samples:
            yield from self._clock()
            yield from judge_samples(
                self.samples, identity.gpu.uuid, self.peaks, limits, final=final
            )
        whole = _unbroken(self.chunks)
        until_s = self._logs_whole_until_s(whole)
        yield from judge_chunks(self.chunks, until_s, identity.mem_total_kb, limits, final=final)
        if final and self.evidence.ending:
            yield from self._completeness(self.evidence.ending, whole)

    def _logs_whole_until_s(self, whole: int) -> float:
        # The bench sends in order, so a sample vouches for the chunks that were made before it.
        if whole < len(self.chunks):
            return self.chunks[whole - 1].elapsed_s if whole else 0
        heard = _unbroken(self.samples)
        return self.samples[heard - 1].elapsed_s if heard else 0

    def _clock(self) -> Iterator[Finding]:
        claimed_s = max(sample.elapsed_s for sample in self.samples)
        if claimed_s - self.age_s > self.limits.max_gap_s:
            expected = f"the {hours(max(self.age_s, 0))} that the shop has counted"
            yield prove("Machine's clock", False, hours(claimed_s), expected)

    def _completeness(self, ending: Ending, whole_chunks: int) -> Iterator[Finding]:
        span = span_s(self.samples)
        yield prove("Duration", span >= DURATION_S, hours(span), "24 hours on one boot")
        whole = _unbroken(self.samples), whole_chunks
        held = len(self.samples), len(self.chunks)
        seen = f"{held[0]} samples and {held[1]} pieces of log"
        expected = f"the {ending.samples} and {ending.chunks} that the machine made"
        yield prove("Evidence", whole == held == (ending.samples, ending.chunks), seen, expected)
