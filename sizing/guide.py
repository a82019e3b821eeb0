"""The shop's guide: which machine matches a workload. It does not say that the job will run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from sizing.catalogue import Lookup
from sizing.choices import TRAINING_OFFLOADS, Offload, Task
from sizing.estimate import drop_unneeded_offload, estimate, fit_on
from sizing.machines import MachineSpec, Range
from sizing.memory import Fit
from sizing.other_models import MakersFigure
from sizing.resolved_workload import ResolvedWorkload, infer_task, sizes_b
from sizing.workload import Workload

OFFLOAD_BYTES_PER_PARAMETER = 4
CALL_FROM_B = 30
# Advice that asks for a call uses this phrase, and it is left out for someone who has ordered.
BEFORE_ORDERING = " before ordering"
LIMIT_GB = 128


@dataclass(frozen=True)
class Reason:
    code: str
    text: str
    source: Literal["guide", "estimate"] = "guide"


@dataclass(frozen=True)
class Recommendation:
    recommended: MachineSpec | None
    reasons: tuple[Reason, ...]
    offload_ram_gb: float | None = None
    question: str = ""  # for a workload that lacks only one thing

    @property
    def asks_for_call(self) -> bool:
        return any(reason.code == "confirm_with_kevin" for reason in self.reasons)


def recommend(resolved: ResolvedWorkload, machines: Range, adviser: str) -> Recommendation:
    if resolved.offload is Offload.NONE:
        return _for_no_offload(resolved, machines, adviser)
    if (plain := drop_unneeded_offload(resolved, machines.standard)).offload is Offload.NONE:
        machine = machines.for_the_card_alone(_ram_needed(plain, machines))
        text = (
            "The job fits in the graphics card with offload switched off, and runs faster that "
            f"way, so the {machine.name} is enough."
        )
        return Recommendation(machine, (Reason("offload_not_needed", text),))
    if resolved.task is Task.INFERENCE:
        return _for_split_inference(resolved, machines)
    machine = for_offloaded_training(resolved, machines)
    why = _needs_ram_reason(machine)
    if machine not in machines.for_offload:
        text = (
            f"The job's states fit in the graphics card, and the {machine.name}'s RAM holds what "
            "it offloads, so more RAM would go unused."
        )
        why = Reason("offload_fits_ram", text)
    return _with_cautions(resolved, machine, why, adviser)


def for_offloaded_training(resolved: ResolvedWorkload, machines: Range) -> MachineSpec:
    """The guide asks for a Max only when the states exceed the card, or the RAM runs short."""
    standard, ram_gib = machines.standard, _ram_needed(resolved, machines)
    states = estimate(replace(resolved, offload=Offload.NONE), standard.vram_gib).vram.floor_gib
    if states <= standard.vram_gib and ram_gib <= standard.ram_budget_gib:
        return standard
    return machines.smallest_with(ram_gib, machines.for_offload)


def _ram_needed(resolved: ResolvedWorkload, machines: Range) -> float:
    """The verdict may be in doubt for a reason that more RAM would not cure, so only RAM counts."""
    return estimate(resolved, machines.standard.vram_gib).ram.safe_gib


def for_incomplete_workload(workload: Workload, found: Lookup, machines: Range) -> Recommendation:
    task, question = infer_task(workload), ""
    if task is Task.OTHER:
        text = "We can size only running a model or training one."
    elif sizes := sizes_b(workload, found):
        text = "We need to know whether you will run the model or train it."
        model = found.known_as if found.is_exact else f"a model of {sizes[1]:.3g}B parameters"
        question = f"We read this as {model}. Will you run it or train it?"
    elif workload.model:
        text = found.question
    else:
        text = "We need to know the model or its size, and what you will do with it."
        if workload.declared:
            question = "Which model is it for, or how big is it?"
            question += " And will you run it or train it?" * (task is None)
    missing = Reason("workload_missing", text)
    if workload.offload in TRAINING_OFFLOADS and task not in (Task.OTHER, Task.INFERENCE):
        # With no size to go by, this is the machine that the guide itself asks for.
        enough = (each for each in machines.machines if each.ram_gb >= LIMIT_GB)
        machine = next(enough, machines.largest)
        return Recommendation(machine, (_needs_ram_reason(machine), missing, _size_needed_reason()))
    return Recommendation(None, (missing,), question=question)


def for_unsized_model(a_model: str, figure: MakersFigure | None, adviser: str) -> Recommendation:
    """For a model that is not a language model, with no maker's figure for this job."""
    text = f"This is {a_model}, and we have no figure for this job. {adviser} can advise."
    reasons = [Reason("not_a_language_model", text)]
    if figure:
        reasons.append(Reason("makers_figure", figure.sentence, "estimate"))
    return Recommendation(None, tuple(reasons))


def for_makers_figure(fit: Fit, ram_gib: float, machines: Range) -> Recommendation:
    if fit is Fit.FITS:
        return _fits_in_vram(ram_gib, machines)
    if fit is Fit.DOES_NOT_FIT:
        return _exceeds_vram(machines)
    text = "Whether it fits in the graphics card depends on how it is run."
    return Recommendation(None, (Reason("not_a_language_model", text),))


def _fits_in_vram(ram_gib: float, machines: Range) -> Recommendation:
    machine = machines.for_the_card_alone(ram_gib)
    larger = next((each for each in machines.machines if each.ram_gb > machine.ram_gb), None)
    unused = f": the {larger.name}'s extra RAM would go unused" if larger else ""
    text = (
        f"The model itself fits in the graphics card, so the {machine.name} is the match{unused}."
    )
    return Recommendation(machine, (Reason("fits_in_vram", text),))


def _exceeds_vram(machines: Range) -> Recommendation:
    others = f"the {machines.largest.name}" if len(machines.machines) == 2 else "every model"
    text = f"The job is too big for the graphics card, and {others} has the same card."
    return Recommendation(None, (Reason("exceeds_vram", text),))


def _size_needed_reason() -> Reason:
    text = f"From {CALL_FROM_B}B parameters the guide asks for a call, so the size matters."
    return Reason("confirm_with_kevin", text)


def _for_no_offload(resolved: ResolvedWorkload, machines: Range, adviser: str) -> Recommendation:
    card_gib = machines.standard.vram_gib
    if (need := estimate(resolved, card_gib)).vram.floor_gib <= card_gib:
        return _fits_in_vram(need.ram.safe_gib, machines)
    if resolved.task is Task.FULL:
        ram_gib = _ram_needed(replace(resolved, offload=Offload.ZERO2), machines)
        machine = machines.smallest_with(ram_gib, machines.for_offload)
        text = (
            "The weights, gradients and optimiser states are too big for the graphics card. "
            f"Training needs ZeRO or FSDP offload to RAM, which calls for the {machine.name}."
        )
        return _with_cautions(resolved, machine, Reason("offload_required", text), adviser)
    return _exceeds_vram(machines)


def _for_split_inference(resolved: ResolvedWorkload, machines: Range) -> Recommendation:
    if fit_on(resolved, machines.largest) is Fit.DOES_NOT_FIT:
        text = "Even split between the card and RAM, the job is too big for any of our machines."
        return Recommendation(None, (Reason("split_inference", text),))
    machine = machines.smallest_with(_ram_needed(resolved, machines))
    text = f"What the graphics card does not hold goes in RAM, which points to the {machine.name}."
    return Recommendation(machine, (Reason("split_inference", text),))


def _needs_ram_reason(machine: MachineSpec) -> Reason:
    text = (
        "Offload moves training state into system RAM, which calls for the "
        f"{machine.name}'s {machine.ram_gb:g}GB."
    )
    return Reason("offload_needs_ram", text)


def _with_cautions(
    resolved: ResolvedWorkload, machine: MachineSpec, why: Reason, adviser: str
) -> Recommendation:
    ram_gb = (
        round(OFFLOAD_BYTES_PER_PARAMETER * resolved.params_b, 1)
        if resolved.task is Task.FULL
        else None
    )
    return Recommendation(machine, (why, *_cautions(resolved, ram_gb, adviser)), ram_gb)


def _cautions(resolved: ResolvedWorkload, ram_gb: float | None, adviser: str) -> Iterator[Reason]:
    # The size is rounded because OPT-30B really has 29.96 billion parameters.
    if round(resolved.params_b, 1) >= CALL_FROM_B:
        yield Reason(
            "confirm_with_kevin",
            f"At {CALL_FROM_B}B parameters and above, talk the model size and offload set-up "
            f"through with {adviser}{BEFORE_ORDERING}.",
        )
    if ram_gb and ram_gb > LIMIT_GB:
        yield Reason(
            "beyond_guide",
            f"By the guide's own rule this job needs about {ram_gb:,.0f}GB of RAM, and the guide "
            f"stops at {LIMIT_GB}GB.",
        )
