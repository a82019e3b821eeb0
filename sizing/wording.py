"""The sentences that explain an assessment to the buyer."""

from collections.abc import Iterator, Mapping

from sizing.choices import Offload, Task
from sizing.estimate import estimate, fit_as_given, lighter_method_may_fit, uncertainty_reason
from sizing.guide import BEFORE_ORDERING, Reason, Recommendation
from sizing.machines import MachineSpec
from sizing.memory import Fit, MemoryRange, runs_on_neither
from sizing.resolved_workload import ResolvedWorkload

_SPEED_NOTES = {
    Offload.NONE: "",
    Offload.ZERO2: (
        "Offload always slows training: each optimiser step runs on the CPU, so gradient "
        "accumulation, which takes fewer steps, shrinks the cost. ZeRO-2 costs the least, because "
        "the weights stay on the card."
    ),
    Offload.ZERO3: (
        "Offload always costs speed, and ZeRO-3 costs more than ZeRO-2: the weights cross the "
        "PCIe bus on every pass. Larger batches and gradient accumulation shrink the cost."
    ),
    Offload.FSDP: (
        "Offload always costs speed, and FSDP costs more than ZeRO-2: the weights cross the "
        "PCIe bus on every pass."
    ),
    Offload.ZERO3_PARAMS: (
        "Offload always costs speed: here the weights cross the PCIe bus on every pass."
    ),
    Offload.LAYERS: (
        "Layers held in RAM run on the CPU, and every token reads all of them. RAM is far slower "
        "than the card's memory, so the less that spills over, the faster it runs."
    ),
}
_EXPERTS_IN_RAM = (
    "Experts held in RAM run on the CPU. Each token uses only a few of them, so this costs much "
    "less speed than splitting a dense model does, but it is slower than the card alone."
)


def guide_headline(recommendation: Recommendation, assessed: MachineSpec, adviser: str) -> str:
    """Never says that the job will run: the guide alone cannot know."""
    call, machine = f"Call {adviser}{BEFORE_ORDERING}", recommendation.recommended
    if machine is None and recommendation.question:
        return recommendation.question
    if machine is None and recommendation.reasons[0].code == "workload_missing":
        return f"We cannot size this job from what we know: tell us more, or call {adviser}."
    if machine is None and recommendation.reasons[0].code == "not_a_language_model":
        return f"{call}: this is not a language model, and we cannot say here whether it will run."
    if machine is None:
        return f"{call}: this job is too big for any of our machines as it stands."
    if machine.ram_gb > assessed.ram_gb:
        return f"{call}: our guide recommends the {machine.name}, not the {assessed.name}."
    if recommendation.asks_for_call:
        return f"{call}: our guide points to the {machine.name}, but this job needs checking."
    if machine != assessed:
        return f"Our guide recommends the {machine.name} for this job, not the {assessed.name}."
    return f"Our guide recommends the {machine.name} for this job."


def headline(
    recommendation: Recommendation,
    assessed: MachineSpec,
    fits: Mapping[str, Fit],
    adviser: str,
    *,
    how: str,
    instead: str,
) -> str:
    """`how` is what the job needs in order to run, and `instead` is a change that would fit."""
    call, fit = f"Call {adviser}{BEFORE_ORDERING}", fits[assessed.slug]
    if runs_on_neither(fits):
        if instead:
            return f"{call}: this will not run as it is, but {instead[0].lower()}{instead[1:]}"
        return f"{call}: as described, this job will not run on any of our machines."
    if fit is Fit.DOES_NOT_FIT:
        return f"{call}: as described, this job will not run on the {assessed.name}."
    if fit is Fit.TIGHT:
        either = set(fits.values()) == {Fit.TIGHT}
        where = "any of our machines" if either else f"the {assessed.name}"
        return f"{call}: this job may run out of memory on {where}."
    if (
        fit is Fit.FITS
        and recommendation.recommended == assessed
        and not recommendation.asks_for_call
    ):
        runs = f"runs it {how}" if how else "has the memory to run it"
        return f"The {assessed.name} is the machine for this job, and {runs}."
    return guide_headline(recommendation, assessed, adviser)


def speed_note(resolved: ResolvedWorkload | None, recommendation: Recommendation) -> str:
    if resolved and resolved.offload is Offload.LAYERS and resolved.mixture:
        return _EXPERTS_IN_RAM
    if resolved and resolved.offload is Offload.ZERO2 and resolved.task is not Task.FULL:
        return "With adapters, ZeRO-2 offloads very little, so it saves little and costs little."
    if resolved and resolved.offload is not Offload.NONE:
        return _SPEED_NOTES[resolved.offload]
    if recommendation.reasons[0].code in ("offload_required", "offload_needs_ram"):
        return "Offload always slows training. ZeRO-2 costs less than offloading the weights too."
    return ""


def estimate_reasons(
    resolved: ResolvedWorkload, machine: MachineSpec, recommendation: Recommendation
) -> Iterator[Reason]:
    """Explains the memory estimate for the workload as it would run on this machine."""
    need, card = estimate(resolved, machine.vram_gib), machine.vram_gib
    fit = fit_as_given(resolved, machine)
    if fit is Fit.FITS:
        text = (
            f"We estimate up to {need.vram.safe_gib:,.1f} GiB of graphics memory and "
            f"{need.ram.safe_gib:,.1f} GiB of RAM, both within what the {machine.name} has."
        )
        yield Reason("estimate_fits", text, "estimate")
    yield from _shortfall("vram", need.vram, machine, card, card)
    yield from _shortfall("ram", need.ram, machine, machine.ram_visible_gib, machine.ram_budget_gib)
    if fit is Fit.DOES_NOT_FIT and lighter_method_may_fit(resolved, machine):
        text = "Those figures are for full training. LoRA or QLoRA needs far less, and may fit."
        yield Reason("method_decides", text, "estimate")
    if resolved.seq_len > resolved.longest_seq_len:
        text = (
            f"{resolved.found.known_as} is made for at most {resolved.longest_seq_len:,} tokens. "
            "Whatever the memory, it reads more only if its software can stretch it."
        )
        yield Reason("longer_than_model", text, "estimate")
    if doubt := uncertainty_reason(resolved):
        yield Reason("cannot_promise", doubt, "estimate")
    if (
        recommendation.offload_ram_gb
        and resolved.task is Task.FULL
        and need.ram.safe_gib > machine.ram_budget_gib
    ):
        text = (
            f"The guide puts this job at about {recommendation.offload_ram_gb:,.0f}GB of RAM. "
            "The estimate is higher because offload keeps a copy of the weights and their "
            "gradients in RAM, as well as the optimiser's states."
        )
        yield Reason("guide_differs", text, "estimate")


def _shortfall(
    kind: str, need: MemoryRange, machine: MachineSpec, has: float, budget: float
) -> Iterator[Reason]:
    memory, fit = "RAM" if kind == "ram" else "graphics memory", need.fit(has, budget)
    if fit is Fit.DOES_NOT_FIT:
        text = (
            f"The job needs at least {need.floor_gib:,.1f} GiB of {memory}, and the "
            f"{machine.name} has {has:g} GiB."
        )
        yield Reason(f"{kind}_too_small", text, "estimate")
    elif fit is Fit.TIGHT:
        text = (
            f"The job needs between {need.floor_gib:,.1f} and {need.safe_gib:,.1f} GiB of "
            f"{memory}, depending on the software, and the {machine.name} can give it "
            f"{budget:g} GiB."
        )
        yield Reason(f"{kind}_tight", text, "estimate")
