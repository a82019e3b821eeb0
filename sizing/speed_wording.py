"""The sentences that give a job's estimated speed, and what the estimate assumes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from sizing.choices import LABELS, Offload, Task
from sizing.estimate import fit_as_given
from sizing.machines import MachineSpec
from sizing.memory import Fit
from sizing.resolved_workload import ResolvedWorkload
from sizing.speed import (
    USUAL_GGUF_BITS,
    Speed,
    likely_bits,
    offload_cost,
    ram_bytes_a_second,
    why_no_figure,
)

MILLION = 1e6
EXAMPLE_ACCUMULATION = 16
NOT_A_PROMISE = "This is an estimate from other people's measurements, and not a promise."


def speed_lines(
    job: ResolvedWorkload, speeds: Mapping[MachineSpec, Speed | None]
) -> tuple[str, ...]:
    known = {machine: speed for machine, speed in speeds.items() if speed}
    if not known:
        gap = why_no_figure(job)
        return (f"We give no speed, because we have no published figure for {gap}.",) * bool(gap)
    lines = []
    for speed in dict.fromkeys(known.values()):
        names = " or the ".join(machine.name for machine in known if known[machine] == speed)
        is_sure = all(fit_as_given(job, each) is Fit.FITS for each in known if known[each] == speed)
        where = f"the {names}{'' if is_sure else ', where it fits'}"
        lines.append(f"Estimated on {where}: {speed}{_for_a_million(job, speed)}.")
    notes = _for_inference(job, known) if job.task is Task.INFERENCE else _for_training(job)
    return (*lines, *notes, NOT_A_PROMISE)


def _for_a_million(job: ResolvedWorkload, speed: Speed) -> str:
    if job.task is Task.INFERENCE:
        return ""
    longest = MILLION / speed.low
    unit, seconds = next(
        (unit, seconds)
        for unit, seconds in (("hours", 3600), ("minutes", 60), ("seconds", 1))
        if longest >= 3 * seconds or seconds == 1
    )
    least, most = (float(f"{MILLION / end / seconds:.2g}") for end in (speed.high, speed.low))
    return f", so {least:,g} to {most:,g} {unit} for a million tokens"


def _for_inference(job: ResolvedWorkload, machines: Mapping[MachineSpec, Speed]) -> Iterator[str]:
    usual = "llama.cpp" if job.offload is Offload.LAYERS else "llama.cpp or vLLM"
    software = LABELS[job.software] if job.software else usual
    bits = likely_bits(job.formats[0].mlp, USUAL_GGUF_BITS)
    dense = "" if job.has_known_dimensions or job.mixture else " The model is taken to be dense."
    yield (
        f"That is for writing one answer in {software}, from weights of about {bits:.2g} bits, "
        f"with {job.seq_len:,} tokens already in its context.{dense}"
    )
    if job.offload is Offload.LAYERS:
        rates = ", and ".join(
            f"about {ram_bytes_a_second(each) / 1e9:.0f}GB a second on the {each.name} "
            f"({each.memory_speed_mts} MT/s)"
            for each in machines
        )
        yield f"The card is filled first. The rest is read from RAM at {rates}."


def _for_training(job: ResolvedWorkload) -> Iterator[str]:
    step = job.tokens * job.grad_accumulation
    yield f"That is for sequences of full length, with {step:,} tokens in each step."
    if job.offload is Offload.NONE:
        return
    cost = offload_cost(job)
    yield f"With offload it takes {_longer(cost)} the same job would on a card that held all of it."
    more = replace(job, grad_accumulation=max(EXAMPLE_ACCUMULATION, 4 * job.grad_accumulation))
    if (gain := cost / offload_cost(more)) > 1.2:
        yield (
            f"Gradient accumulation of {more.grad_accumulation:,}, in place of "
            f"{job.grad_accumulation:,}, would make it about {gain:.1f} times faster."
        )


def _longer(cost: float) -> str:
    return "about as long as" if cost < 1.05 else f"about {cost:.1f} times as long as"
