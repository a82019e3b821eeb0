"""Finds the smallest changes that make a workload fit, checking each with the estimate."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from sizing.catalogue import BUILT_IN, SIZE_TOLERANCE, Catalogue
from sizing.choices import (
    LABELS,
    Offload,
    Precision,
    Software,
    Task,
)
from sizing.estimate import drop_unneeded_offload, fit_as_given
from sizing.guide import for_offloaded_training
from sizing.machines import MachineSpec, Range
from sizing.memory import Fit
from sizing.resolved_workload import ResolvedWorkload, infer_task, resolve_workload
from sizing.shape import DIMENSIONS
from sizing.speed import Speed, speed_on
from sizing.variations import Changes, configurations, phrase, reductions_of
from sizing.workload import Workload

MAX_ALTERNATIVES = 4
_LARGEST_FIRST = sorted(BUILT_IN.models, key=lambda model: -model.params_b)
_OF_ONE_MODEL = ("params_b", "bits_per_weight", *DIMENSIONS)


@dataclass(frozen=True)
class Alternative:
    text: str
    machine: str
    workload: Workload
    speed: Speed | None

    @property
    def with_speed(self) -> str:
        return f"{self.text} Estimated speed: {self.speed}." if self.speed else self.text

    def as_dict(self) -> dict[str, Any]:
        speed = self.speed and self.speed.as_dict()
        return vars(self) | {"workload": self.workload.as_dict(), "speed": speed}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        workload, speed = Workload.from_dict(stored["workload"]), Speed.from_dict(stored["speed"])
        return cls(stored["text"], stored["machine"], workload, speed)


@dataclass(frozen=True)
class _Option:
    changes: Changes
    machine: MachineSpec


def alternatives(
    workload: Workload,
    resolved: ResolvedWorkload,
    machines: Sequence[MachineSpec],
    assessed: MachineSpec,
    catalogue: Catalogue,
) -> list[Alternative]:
    machines = sorted(machines, key=lambda machine: (machine.ram_gb, machine.vram_gib))
    # The task may have been inferred from the offload, so it is fixed before the offload changes.
    # So is whatever `auto` came to, and the length, which depends on the software.
    offload = workload.offload and resolved.offload
    seq_len = resolved.seq_len if resolved.software is Software.OLLAMA else workload.seq_len
    workload = replace(workload, task=infer_task(workload), offload=offload, seq_len=seq_len)
    reductions = reductions_of(resolved)
    already_fits = fit_as_given(resolved, assessed) is Fit.FITS
    found = [
        option
        for changes in configurations(resolved)
        if (changed := resolve_workload(_apply_changes(workload, changes), catalogue))
        for option in _options(changed, changes, reductions, machines)
        if not already_fits or _is_faster_or_cheaper(option, assessed)
    ]
    smallest = _fewest_changes(found, assessed)[:MAX_ALTERNATIVES]
    if resolved.task is not Task.INFERENCE:
        others = list(_other_models(workload, resolved, smallest, machines))
        smallest = smallest[: MAX_ALTERNATIVES - len(others)] + others
    # A smaller copy must not keep the name of the file that did not fit.
    named = resolved.found
    renamed = (
        replace(workload, model=named.known_as)
        if named.is_exact and named.name.format
        else workload
    )
    offers = []
    for option in smallest:
        offered = _apply_changes(
            renamed if "bits_per_weight" in option.changes else workload, option.changes
        )
        job = resolve_workload(offered, catalogue)
        text = _describe(option, mixture=resolved.mixture)
        speed = speed_on(job, option.machine) if job else None
        offers.append(Alternative(text, option.machine.slug, offered, speed))
    return offers


def _is_faster_or_cheaper(option: _Option, assessed: MachineSpec) -> bool:
    return option.changes.get("offload") is Offload.NONE or option.machine.ram_gb < assessed.ram_gb


def _options(
    resolved: ResolvedWorkload,
    configuration: Changes,
    reductions: list[Changes],
    machines: Sequence[MachineSpec],
) -> Iterator[_Option]:
    """Yields the least reduction that fits each machine, unless a smaller machine does as well."""
    for machine in machines:
        if (step := _first_fit(resolved, reductions, machine, machines)) < len(reductions):
            run = drop_unneeded_offload(replace(resolved, **reductions[step]), machine)
            if configuration.get("offload", run.offload) is run.offload:
                yield _Option(configuration | reductions[step], machine)
            reductions = reductions[:step]


def _first_fit(
    resolved: ResolvedWorkload,
    reductions: list[Changes],
    machine: MachineSpec,
    machines: Sequence[MachineSpec],
) -> int:
    def fits(step: Changes) -> bool:
        return _can_offer(replace(resolved, **step), machine, machines)

    return (
        bisect_left(reductions, True, key=fits)
        if reductions and fits(reductions[-1])
        else len(reductions)
    )


def _can_offer(
    resolved: ResolvedWorkload, machine: MachineSpec, machines: Sequence[MachineSpec]
) -> bool:
    """Nothing smaller is offered for offloaded training than the guide would ask for."""
    if fit_as_given(resolved, machine) is not Fit.FITS:
        return False
    if (
        resolved.task is Task.INFERENCE
        or drop_unneeded_offload(resolved, machine).offload is Offload.NONE
    ):
        return True
    return machine.ram_gb >= for_offloaded_training(resolved, Range(machines)).ram_gb


def _fewest_changes(options: list[_Option], assessed: MachineSpec) -> list[_Option]:
    """Sorts the options by fewest changes, dropping any that only adds to an earlier one."""

    def differences(option: _Option) -> set[tuple[str, object]]:
        changes = dict(option.changes)
        if "bits_per_weight" in changes:
            # Any smaller copy is one change, with its software, so only the largest that each
            # machine holds is offered.
            changes = changes | {"bits_per_weight": option.machine.slug, "software": None}
        if option.machine.ram_gb > assessed.ram_gb:
            changes["machine"] = option.machine
        return {(name, value) for name, value in changes.items() if value}

    def cost(option: _Option) -> tuple[bool, int, bool]:
        is_slower = option.changes.get("offload") is Offload.LAYERS
        return "task" in option.changes, len(differences(option)), is_slower

    kept: list[_Option] = []
    for option in sorted(options, key=cost):
        if not any(differences(other) <= differences(option) for other in kept):
            kept.append(option)
    return kept


def _other_models(
    workload: Workload,
    resolved: ResolvedWorkload,
    offered: list[_Option],
    machines: Sequence[MachineSpec],
) -> Iterator[_Option]:
    """The last resort is the largest real model that fits: by the same method, and by QLoRA."""

    def largest(changes: Changes) -> list[_Option]:
        return _largest_that_fits(workload, resolved, changes, machines)

    kept: Changes = {"task": resolved.task}
    if resolved.task is Task.FULL and resolved.habits.can_offload:
        kept["offload"] = Offload.ZERO2 if resolved.offload is Offload.NONE else resolved.offload
    qlora: Changes = {"task": Task.QLORA, "precision": Precision.BITS_4, "offload": Offload.NONE}
    lean: Changes = {"software": Software.UNSLOTH, "offload": Offload.NONE, "chunked_loss": None}
    if all("task" in option.changes for option in offered):
        yield from (plain := largest(kept))
        if resolved.task is not Task.FULL:
            yield from _if_another(largest(kept | lean), plain)
    if resolved.task is not Task.QLORA and not offered:
        plain = largest(qlora)
        yield from _if_another(largest(qlora | lean), plain) or plain


def _if_another(options: list[_Option], others: list[_Option]) -> list[_Option]:
    named = [other.changes["model"] for other in others]
    return [option for option in options if option.changes["model"] not in named]


def _largest_that_fits(
    workload: Workload,
    resolved: ResolvedWorkload,
    method: Changes,
    machines: Sequence[MachineSpec],
) -> list[_Option]:
    """A mixture is no stand-in for a dense model of its size, so only a mixture is offered one."""
    for model in _LARGEST_FIRST:
        is_alike = resolved.mixture or model.shape.experts == 1
        is_smaller = model.params_b <= resolved.params_b * (1 + SIZE_TOLERANCE / 2)
        if is_alike and is_smaller and resolved.seq_len <= (model.context or resolved.seq_len):
            changes = {"model": model.name} | method
            job = resolve_workload(_apply_changes(workload, changes))
            if job and _can_offer(job, machines[-1], machines):
                return [_Option(changes, next(m for m in machines if _can_offer(job, m, machines)))]
    return []


def _apply_changes(workload: Workload, changes: Changes) -> Workload:
    another_model = dict.fromkeys(_OF_ONE_MODEL) if "model" in changes else {}
    # Whichever of the two is being changed must not be overruled by the other.
    outdated = {"precision": "bits_per_weight", "bits_per_weight": "precision"}
    cleared = {outdated[name]: None for name in outdated.keys() & changes.keys()}
    return replace(workload, **another_model | cleared | changes)


def _describe(option: _Option, *, mixture: bool) -> str:
    changes = dict(option.changes)
    if "model" in changes:
        means = (changes.get(name) for name in ("software", "offload"))
        needs = "".join(f" with {LABELS[each]}" for each in means if each not in (None, "none"))
        return (
            f"{LABELS[changes['task']]} fits the {option.machine.name}{needs} for a model as "
            f"large as {changes['model']}."
        )
    if changes.get("task") is Task.QLORA:
        del changes["precision"]
    if changes.get("offload") is Offload.NONE and changes.keys() & {"task", "software"}:
        del changes["offload"]
    if not changes:
        return f"The same job fits the {option.machine.name}."
    if "bits_per_weight" in changes:
        # A GGUF copy is for llama.cpp, which goes without saying.
        changes.pop("software", None)
    *others, last = [phrase(name, value, mixture=mixture) for name, value in changes.items()]
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"With {listed}, it fits the {option.machine.name}."
