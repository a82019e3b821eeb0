"""Judges one tool's log on its own. `run.py` checks which machine it is from and its duration."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

from builds.evidence.card import judge_model
from builds.evidence.false_starts import split_off_false_starts
from builds.evidence.faults import first_fault, judge_fault
from builds.evidence.findings import Finding, Outcome, fail_unless, incomplete_unless, worst_outcome
from builds.evidence.gpu_burn import read_gpu_burn
from builds.evidence.kernel_log import has_kernel_messages, read_kernel_log
from builds.evidence.memory_stress import read_stress_ng, read_stressapptest
from builds.evidence.nvidia_smi import Gpu, read_gpus, slowdowns
from builds.evidence.thresholds import DEFAULTS, Thresholds
from workshop.decoding import decode
from workshop.errors import Invalid

TOOLS = ("gpu-burn", "stressapptest", "stress-ng", "kernel", "nvidia-smi")
MAX_LOG_BYTES = 10_000_000
# This allows more than a day at one row a second.
MAX_CSV_ROWS = 100_000
_COLOUR = re.compile(r"\x1b\[[\d;]{0,40}m")


@dataclass(frozen=True)
class LogReading:
    tool: str
    findings: tuple[Finding, ...]
    figures: Mapping[str, object]

    @property
    def outcome(self) -> Outcome:
        return worst_outcome(self.findings)


def read_log(tool: str, text: str, limits: Thresholds = DEFAULTS) -> LogReading:
    if tool not in TOOLS:
        raise Invalid({"tool": f"Choose one of {', '.join(TOOLS)}."})
    strays = tuple(_kernel_faults_among(tool, text))
    setup_mistakes, text = split_off_false_starts(tool, text)
    if setup_mistakes and not text:
        return LogReading(tool, (*strays, *setup_mistakes), {})
    findings, figures = _read(tool, text, limits)
    own = judge_fault(tool, first_fault(tool, text))
    return LogReading(tool, (*strays, own, *findings), figures)


def _kernel_faults_among(tool: str, text: str) -> Iterator[Finding]:
    """A console mixes the kernel's messages with a tool's, and staff can pick the wrong tool."""
    if tool != "kernel" and has_kernel_messages(text) and (line := first_fault("kernel", text)):
        yield judge_fault("kernel", line)


def decode_log(log: str | bytes, field: str = "text") -> str:
    """Decodes a pasted or uploaded log so that it can be stored.

    A crash leaves NUL bytes and junk in a log, and that log is the one that matters most.
    """
    raw = log.encode(errors="replace") if isinstance(log, str) else log
    if len(raw) > MAX_LOG_BYTES:
        why = f"The log is over the limit of {MAX_LOG_BYTES // 10**6} MB."
        raise Invalid({field: f"{why} Thin it first: python3 burnin.pyz --thin FILE > thin.log"})
    text, _ = decode(raw, "utf-8-sig" if isinstance(log, str) else "", allow_junk=True)
    # A terminal's colours, or a web page's no-break spaces, would hide a fault from the patterns.
    return _COLOUR.sub("", text.replace("\0", "")).replace("\xa0", " ")


def _read(tool: str, text: str, limits: Thresholds) -> tuple[list[Finding], dict[str, object]]:
    match tool:
        case "gpu-burn":
            return read_gpu_burn(text)
        case "stressapptest":
            return read_stressapptest(text)
        case "stress-ng":
            return read_stress_ng(text)
        case "kernel":
            return read_kernel_log(text)
        case _:
            return _read_nvidia_smi(text, limits)


def _read_nvidia_smi(text: str, limits: Thresholds) -> tuple[list[Finding], dict[str, object]]:
    if text.count("\n") > MAX_CSV_ROWS:
        return [incomplete_unless("Card", False, "too many rows", f"at most {MAX_CSV_ROWS:,}")], {}
    gpus = list(read_gpus(text))
    if not gpus:
        return [incomplete_unless("Card", False, "no rows", "CSV from nvidia-smi --query-gpu")], {
            "rows": 0
        }
    model = dict.fromkeys(finding for gpu in gpus for finding in judge_model(gpu, limits))
    # One finding per check and outcome, however many rows a day's log holds.
    findings = {
        (f.check, f.outcome): f for f in (*model, *_check_temperature_and_slowdown(gpus, limits))
    }
    return list(findings.values()), {"rows": len(gpus), **asdict(gpus[-1])}


def _check_temperature_and_slowdown(gpus: list[Gpu], limits: Thresholds) -> Iterator[Finding]:
    if temps := [gpu.temp_c for gpu in gpus if gpu.temp_c is not None]:
        limit = limits.gpu_temp_limit_c
        yield fail_unless(
            "GPU temperature", max(temps) < limit, f"{max(temps):g} C", f"under {limit} C"
        )
    if masks := {gpu.event_mask for gpu in gpus} - {None}:
        reasons = sorted({reason for mask in masks for reason in slowdowns(mask)})
        yield fail_unless("Slowdown", not reasons, ", ".join(reasons) or "none", "none")
