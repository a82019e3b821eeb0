"""The checks on a run's log chunks, which are in order and from one boot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from builds.evidence.faults import judge_fault
from builds.evidence.findings import Finding, Outcome, prove, require, unknown
from builds.evidence.logs import read_log
from builds.evidence.memory_stress import tested_mb
from builds.evidence.report import Chunk
from builds.evidence.sample_checks import hours
from builds.evidence.thresholds import DURATION_S, Thresholds

MEMORY_TOOLS = ("stressapptest", "stress-ng")
# A memory tool names its size as it starts, so the search can stop there.
OPENING_CHUNKS = 20


def by_tool(chunks: Sequence[Chunk]) -> dict[str, list[Chunk]]:
    logs = defaultdict(list)
    for chunk in chunks:
        logs[chunk.tool].append(chunk)
    return dict(logs)


def whole_log(chunks: Sequence[Chunk]) -> str:
    return "".join(chunk.text for chunk in chunks)


def judge_chunks(
    chunks: Sequence[Chunk], until_s: float, mem_total_kb: int, limits: Thresholds, *, final: bool
) -> Iterator[Finding]:
    """`until_s` is how far into the run the logs are known to be whole."""
    logs = by_tool(chunks)
    memory_tool = next((tool for tool in MEMORY_TOOLS if tool in logs), MEMORY_TOOLS[0])
    for tool, log in logs.items():
        yield judge_fault(tool, next((chunk.fault for chunk in log if chunk.fault), ""))
        yield from _exit(tool, log)
    yield _stall(logs.get("gpu-burn", []), until_s, limits)
    yield from _coverage(logs.get(memory_tool, []), mem_total_kb, limits, final)
    if final:
        yield from _whole("gpu-burn", logs.get("gpu-burn", []))
        yield from _whole(memory_tool, logs.get(memory_tool, []))
        if "kernel" not in logs:
            yield unknown("Kernel log", "a watch on it throughout")


def _last(log: Sequence[Chunk]) -> Chunk | None:
    return next((chunk for chunk in log if chunk.exit_code is not None), None)


def _exit(tool: str, log: Sequence[Chunk]) -> Iterator[Finding]:
    if (last := _last(log)) is None:
        return
    check, code = f"Exit of {tool}", last.exit_code or 0
    seen = f"{f'signal {-code}' if code < 0 else f'exit code {code}'} after {hours(last.elapsed_s)}"
    if tool == "kernel":
        yield prove("Kernel log", False, f"the watch end with {seen}", "a watch on it throughout")
    elif code > 0 and (tool != "stress-ng" or code == 2):
        # stress-ng's other codes speak of its options and resources, not of the machine.
        yield require(check, False, seen, "exit code 0 after 24 hours")
    else:
        whole = code == 0 and last.elapsed_s >= DURATION_S
        yield prove(check, whole, seen, "exit code 0 after 24 hours")


def _stall(log: Sequence[Chunk], until_s: float, limits: Thresholds) -> Finding:
    work, rose_s, longest = 0, 0.0, 0.0
    for chunk in log:
        if chunk.elapsed_s <= until_s and chunk.work and chunk.work > work:
            longest = max(longest, chunk.elapsed_s - rose_s)
            work, rose_s = chunk.work, chunk.elapsed_s
    last = _last(log)
    longest = max(longest, min(until_s, last.elapsed_s if last else until_s) - rose_s)
    seen, most = f"at worst {longest:.0f} s without new work", limits.max_stall_s
    return prove("Rising work", longest <= most, seen, f"at most {most} s")


def _coverage(
    log: Sequence[Chunk], mem_total_kb: int, limits: Thresholds, final: bool
) -> Iterator[Finding]:
    size_mb, least = tested_mb(whole_log(log[:OPENING_CHUNKS])), limits.min_memory_tested_percent
    if size_mb is not None:
        percent = 100 * size_mb * 1024 / mem_total_kb
        seen = f"{size_mb:,} MB, {percent:.1f}% of the total"
        yield prove("Memory tested", percent >= least, seen, f"at least {least}%")
    elif final:
        yield unknown("Memory tested", f"at least {least}%")


def _whole(tool: str, log: Sequence[Chunk]) -> Iterator[Finding]:
    if _last(log) is None:
        yield unknown(f"Exit of {tool}", "exit code 0 after 24 hours")
    reading = read_log(tool, whole_log(log))
    # Each chunk has already answered for its errors.
    yield from (finding for finding in reading.findings if finding != judge_fault(tool, ""))
    seconds = reading.figures.get("seconds")
    if reading.outcome == Outcome.CLEAN and isinstance(seconds, float):
        yield prove(f"Run time of {tool}", seconds >= DURATION_S, hours(seconds), "24 hours")
