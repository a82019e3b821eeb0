"""Estimates a workload's memory as a range, and says whether that fits a machine."""

from dataclasses import replace

from sizing.choices import LABELS, PARAMETER_OFFLOADS, Objective, Offload, Task
from sizing.inference import estimate_inference, habits_of
from sizing.machines import MachineSpec
from sizing.memory import BEST_FIRST, GIB, HOST_PROCESS, Estimate, Fit, MemoryRange
from sizing.resolved_workload import (
    ADAPTER_TASKS,
    ResolvedWorkload,
    as_qlora,
)
from sizing.training import estimate_training

# What `auto` may choose, from the fastest to the slowest.
_OFFLOADS_TO_TRY = {
    Task.INFERENCE: (Offload.LAYERS,),
    Task.FULL: (Offload.ZERO2, Offload.FSDP),
    Task.LORA: (Offload.ZERO3,),
    Task.QLORA: (),
}


def estimate(resolved: ResolvedWorkload, card_gib: float) -> Estimate:
    """The card's size matters only when inference is split, because the card is filled first."""
    need = (
        estimate_inference(resolved, card_gib * GIB)
        if resolved.task is Task.INFERENCE
        else estimate_training(resolved)
    )
    return Estimate(need.vram, MemoryRange(need.ram.floor, max(need.ram.safe, HOST_PROCESS)))


def choose_offload(resolved: ResolvedWorkload, machine: MachineSpec) -> ResolvedWorkload:
    """Replaces `auto` with the fastest choice that has the best verdict on this machine."""
    if resolved.offload is not Offload.AUTO:
        return resolved
    can_offload = resolved.task is Task.INFERENCE or resolved.habits.can_offload
    offloads = (Offload.NONE, *(_OFFLOADS_TO_TRY[resolved.task] if can_offload else ()))
    options = [replace(resolved, offload=each) for each in offloads]
    fits = [BEST_FIRST.index(fit_as_given(option, machine)) for option in options]
    if BEST_FIRST[min(fits)] is Fit.DOES_NOT_FIT and resolved.task not in ADAPTER_TASKS:
        # The figures then show that offload was tried, and by how much it falls short.
        return options[:2][-1]
    return options[fits.index(min(fits))]


def drop_unneeded_offload(resolved: ResolvedWorkload, machine: MachineSpec) -> ResolvedWorkload:
    """Switches offload off if the workload fits in this machine's card without it."""
    if resolved.offload is Offload.NONE:
        return resolved
    plain = replace(resolved, offload=Offload.NONE)
    return (
        plain if estimate(plain, machine.vram_gib).vram.safe_gib <= machine.vram_gib else resolved
    )


def fit_on(resolved: ResolvedWorkload, machine: MachineSpec) -> Fit:
    fit = fit_as_given(resolved, machine)
    return (
        Fit.TIGHT if fit is Fit.DOES_NOT_FIT and lighter_method_may_fit(resolved, machine) else fit
    )


def fit_as_given(resolved: ResolvedWorkload, machine: MachineSpec) -> Fit:
    resolved = drop_unneeded_offload(resolved, machine)
    fit = estimate(resolved, machine.vram_gib).fit(machine)
    return Fit.TIGHT if fit is Fit.FITS and uncertainty_reason(resolved) else fit


def lighter_method_may_fit(resolved: ResolvedWorkload, machine: MachineSpec) -> bool:
    """A job is not refused for the sake of a training method that the buyer never chose."""
    return (
        resolved.method_is_assumed
        and fit_as_given(as_qlora(resolved), machine) is not Fit.DOES_NOT_FIT
    )


def uncertainty_reason(resolved: ResolvedWorkload) -> str:
    """Returns why a fit cannot be promised whatever the figures say, or an empty string."""
    if resolved.is_unrecognised:
        return "We do not know this name. If it is a language model's, give its size as well."
    if resolved.task is Task.INFERENCE:
        return _doubt_about_splitting(resolved) if resolved.offload is Offload.LAYERS else ""
    return _doubt_about_training(resolved)


def _doubt_about_splitting(resolved: ResolvedWorkload) -> str:
    if resolved.software and not habits_of(resolved).splits_well:
        return f"{LABELS[resolved.software]} is not built to keep part of a model in system RAM."
    if resolved.formats[0].card_only:
        return "This file is made to run on the card alone. A GGUF copy can use system RAM too."
    return ""


def _doubt_about_training(resolved: ResolvedWorkload) -> str:
    if resolved.objective is Objective.DISTILLATION:
        return "Distillation also loads a teacher model, and the figures leave that out."
    if resolved.objective is Objective.GRPO:
        return "GRPO generates several answers for each prompt, and the figures leave that out."
    if resolved.images:
        return "Images take more memory the larger they are, and the figures leave them out."
    if resolved.task in ADAPTER_TASKS and resolved.offload in PARAMETER_OFFLOADS:
        return "With its frozen weights offloaded, LoRA's memory use varies widely by software."
    return ""
