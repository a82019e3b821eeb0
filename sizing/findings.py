"""What the guide and the estimate find about a workload, before it is compared with an order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from sizing import guide, other_models, understanding, wording
from sizing.alternatives import Alternative, alternatives
from sizing.catalogue import Catalogue, Lookup
from sizing.choices import Kind, Offload, Task
from sizing.estimate import choose_offload, drop_unneeded_offload, estimate, fit_on
from sizing.guide import Reason, Recommendation
from sizing.inference import kv_cache
from sizing.machines import MachineSpec, Range
from sizing.memory import GIB, HOST_PROCESS, Estimate, Fit, MemoryRange
from sizing.resolved_workload import ResolvedWorkload, infer_task, resolve_workload
from sizing.speed import Speed, speed_on
from sizing.speed_wording import speed_lines
from sizing.workload import Workload

# A person reads about this many tokens a second.
READING_SPEED = 5

Machines = Mapping[str, MachineSpec]


@dataclass(frozen=True)
class SizedAs:
    kind: Kind
    params_b: float
    bits_per_weight: float | None
    kv_cache_gib: float | None


@dataclass(frozen=True)
class Findings:
    recommendation: Recommendation
    assessed: MachineSpec  # the machine that the figures below are for
    fits: Mapping[str, Fit]
    estimate: Estimate | None = None
    sized_as: SizedAs | None = None
    how: str = ""  # what the job needs in order to run, if that is more than the card
    speeds: Mapping[str, Speed | None] = field(default_factory=dict)
    speed_lines: tuple[str, ...] = ()
    speed_note: str = ""
    reasons: tuple[Reason, ...] = ()
    understood: tuple[understanding.Line, ...] = ()
    assumptions: tuple[str, ...] = ()
    alternatives: tuple[Alternative, ...] = ()


def find(
    workload: Workload, machines: Machines, chosen: str | None, catalogue: Catalogue, adviser: str
) -> Findings:
    on_offer = Range(machines.values(), chosen)

    def assessed_for(recommendation: Recommendation) -> MachineSpec:
        return machines[chosen] if chosen else recommendation.recommended or on_offer.largest

    found = workload.look_up_in(catalogue)
    if kind := other_models.kind_of(workload, found):
        return _for_other_model(workload, found, kind, on_offer, assessed_for, adviser)
    if (resolved := resolve_workload(workload, catalogue)) is None:
        recommendation = guide.for_incomplete_workload(workload, found, on_offer)
        unknown = dict.fromkeys(machines, Fit.UNKNOWN)
        return Findings(
            recommendation,
            assessed_for(recommendation),
            unknown,
            speed_note=wording.speed_note(None, recommendation),
            understood=understanding.understood_so_far(workload),
        )
    resolved = choose_offload(resolved, on_offer.largest)
    recommendation = guide.recommend(resolved, on_offer, adviser)
    assessed = assessed_for(recommendation)
    fits = {slug: fit_on(resolved, machine) for slug, machine in machines.items()}
    run = drop_unneeded_offload(resolved, assessed)
    speeds = {machine: speed_on(resolved, machine) for machine in on_offer.machines}
    is_split, speed = run.offload is Offload.LAYERS, speeds[assessed]
    is_slow = bool(is_split and speed and speed.high < READING_SPEED)
    # A smaller copy might need no offload, or the cheaper machine, and they have not ruled one out.
    may_do_better = is_slow or (is_split and not run.formats[0].is_quantised)
    needs_change = fits[assessed.slug] is not Fit.FITS or may_do_better
    others = list(machines.values())
    return Findings(
        recommendation,
        assessed,
        fits,
        estimate=estimate(run, assessed.vram_gib),
        sized_as=_sized_as(run),
        how=_how(workload, run) + ", but slowly" * is_slow,
        speeds={machine.slug: speed for machine, speed in speeds.items()},
        speed_lines=speed_lines(run, speeds),
        speed_note=wording.speed_note(run, recommendation),
        reasons=tuple(wording.estimate_reasons(run, assessed, recommendation)),
        understood=understanding.understood(workload, run),
        assumptions=understanding.assumptions(workload, run),
        alternatives=(
            tuple(alternatives(workload, resolved, others, assessed, catalogue))
            if needs_change
            else ()
        ),
    )


def _how(workload: Workload, run: ResolvedWorkload) -> str:
    """Someone who asked for ZeRO-2 by name does not need to be told of it."""
    is_inference = run.task is Task.INFERENCE
    if run.offload is Offload.NONE or not (is_inference or workload.offload is Offload.AUTO):
        return ""
    whole = "unquantised, " if is_inference and not run.formats[0].is_quantised else ""
    return f"{whole}with {understanding.offload_in_words(run.offload, mixture=run.mixture)}"


def _sized_as(run: ResolvedWorkload) -> SizedAs:
    """The cache is the least that the model needs, or the most if its dimensions are borrowed."""
    cache = kv_cache(run)
    is_known = run.bounds.least.kv_bytes == run.bounds.most.kv_bytes
    return SizedAs(
        Kind.LANGUAGE,
        round(run.params_b, 3),
        round(run.bits_per_weight, 2),
        round((cache.floor if is_known else cache.safe) / GIB, 3),
    )


def _for_other_model(
    workload: Workload,
    found: Lookup,
    kind: Kind,
    on_offer: Range,
    assessed_for: Callable[[Recommendation], MachineSpec],
    adviser: str,
) -> Findings:
    machines, standard = {each.slug: each for each in on_offer.machines}, on_offer.standard
    figure = other_models.figure_for(workload.model or "")
    name = figure.name if figure else workload.model or "From the pasted config"
    a_model = f"{'an' if kind is Kind.IMAGE else 'a'} {kind} model"
    model_line = ("Model", f"{name}: {a_model}, not a language model")
    if figure is None or infer_task(workload) is not Task.INFERENCE:
        recommendation = guide.for_unsized_model(a_model, figure, adviser)
        unknown = dict.fromkeys(machines, Fit.UNKNOWN)
        return Findings(
            recommendation, assessed_for(recommendation), unknown, understood=(model_line,)
        )
    # A maker's "GB" is a card's, which is GiB. What is offloaded is never more than the card held.
    most = figure.most_gb * GIB
    need = Estimate(MemoryRange(figure.least_gb * GIB, most), MemoryRange(0, most + HOST_PROCESS))
    fits = {
        slug: _by_makers_figure(workload, found, need.fit(each)) for slug, each in machines.items()
    }
    text = "The figure is for one output at a time, in the maker's own precision and software."
    differs = fits[standard.slug] is not need.fit(standard)
    doubts = [Reason("cannot_promise", text, "estimate")] if differs else []
    recommendation = guide.for_makers_figure(fits[standard.slug], need.ram.safe_gib, on_offer)
    return Findings(
        recommendation,
        assessed_for(recommendation),
        fits,
        estimate=need,
        sized_as=SizedAs(kind, figure.params_b, None, None),
        reasons=(Reason("makers_figure", figure.sentence, "estimate"), *doubts),
        understood=(model_line, ("Job", "Inference")),
        assumptions=(
            f"It is run as its maker describes, at {figure.source}. Other software may need less.",
        ),
    )


def _by_makers_figure(workload: Workload, found: Lookup, fit: Fit) -> Fit:
    """The figure decides nothing for a job that differs from the one that the maker ran."""
    may_need_less = (
        workload.offload not in (None, Offload.NONE)
        or workload.is_quantised
        or bool(found.name.format and found.name.format.is_quantised)
    )
    may_need_more = (workload.batch_size or 1) > 1 or workload.precision == "fp32"
    is_in_doubt = may_need_more if fit is Fit.FITS else may_need_less
    return Fit.TIGHT if is_in_doubt else fit
