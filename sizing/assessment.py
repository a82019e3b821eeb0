"""Combines the guide's recommendation and the memory estimate into one assessment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from sizing import wording
from sizing.alternatives import Alternative
from sizing.catalogue import BUILT_IN, Catalogue
from sizing.choices import Kind, Task
from sizing.findings import SizedAs, find
from sizing.guide import BEFORE_ORDERING, Reason, Recommendation
from sizing.machines import MachineSpec
from sizing.memory import Estimate, Fit, runs_on_neither
from sizing.speed import Speed
from sizing.understanding import Line
from sizing.workload import Workload
from workshop.errors import Invalid

# Orders keep the assessment they were given. Raise this whenever a verdict could change.
RULE_VERSION: int = 3


class Match(StrEnum):
    OK = "ok"
    UNDERSIZED = "undersized"
    OVERSIZED = "oversized"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Assessment:
    recommended: str | None
    match: Match
    fit: Mapping[str, Fit]
    call_kevin: bool
    hold_recommended: bool
    headline: str
    guide_headline: str
    speed: Mapping[str, Speed | None]
    speed_lines: tuple[str, ...]
    speed_note: str
    reasons: tuple[Reason, ...]
    offload_ram_gb: float | None
    estimate: Estimate | None
    assumptions: tuple[str, ...]
    alternatives: tuple[Alternative, ...]
    workload: Workload
    sized_as: SizedAs | None
    understood: tuple[Line, ...]
    rule_version: int = RULE_VERSION

    @property
    def runs_on_neither(self) -> bool:
        return runs_on_neither(self.fit)

    @property
    def speed_figures(self) -> tuple[str, ...]:
        """The lines begin with one for each different speed."""
        return self.speed_lines[: len(set(self.speed.values()) - {None})]

    @property
    def speed_notes(self) -> tuple[str, ...]:
        notes = (*self.speed_lines[len(self.speed_figures) :], self.speed_note)
        return tuple(filter(None, notes))

    def verdict_on(self, slug: str) -> tuple[object, ...]:
        """What the shop acts on for this machine, without the words and the figures."""
        return self.recommended, self.fit.get(slug), self.call_kevin, self.hold_recommended

    def after_ordering(self) -> Self:
        """The same advice, worded for a machine that has been ordered."""

        def reworded(text: str) -> str:
            return text.replace(BEFORE_ORDERING, "")

        return replace(
            self,
            headline=reworded(self.headline),
            guide_headline=reworded(self.guide_headline),
            reasons=tuple(replace(reason, text=reworded(reason.text)) for reason in self.reasons),
        )

    def without_estimate(self) -> Self:
        """What customers see in a shop that goes by its guide alone."""
        return replace(
            self,
            headline=self.guide_headline,
            fit=dict.fromkeys(self.fit, Fit.UNKNOWN),
            reasons=tuple(reason for reason in self.reasons if reason.source == "guide"),
            estimate=None,
            speed=dict.fromkeys(self.fit),
            speed_lines=(),
            sized_as=None,
            assumptions=(),
            alternatives=(),
        )

    def as_dict(self) -> dict[str, Any]:
        return {
            "rule_version": self.rule_version,
            "headline": self.headline,
            "guide_headline": self.guide_headline,
            "recommended": self.recommended,
            "match": self.match.value,
            "fit": {slug: fit.value for slug, fit in self.fit.items()},
            "call_kevin": self.call_kevin,
            "hold_recommended": self.hold_recommended,
            "reasons": [dict(vars(reason)) for reason in self.reasons],
            "guide": {"offload_ram_gb": self.offload_ram_gb} if self.offload_ram_gb else None,
            "estimate": self.estimate.as_dict() if self.estimate else None,
            "assumptions": list(self.assumptions),
            "alternatives": [alternative.as_dict() for alternative in self.alternatives],
            "speed": {slug: each and each.as_dict() for slug, each in self.speed.items()},
            "speed_lines": list(self.speed_lines),
            "speed_note": self.speed_note,
            "workload": self.workload.as_dict(),
            "sized_as": self.sized_as and vars(self.sized_as) | {"kind": self.sized_as.kind.value},
            "understood": [{"label": label, "text": text} for label, text in self.understood],
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Reverses `as_dict`, which is the form that the database and the API use."""
        sized_as = stored["sized_as"]
        return cls(
            recommended=stored["recommended"],
            match=Match(stored["match"]),
            fit={slug: Fit(fit) for slug, fit in stored["fit"].items()},
            call_kevin=stored["call_kevin"],
            hold_recommended=stored["hold_recommended"],
            headline=stored["headline"],
            guide_headline=stored["guide_headline"],
            speed={slug: Speed.from_dict(each) for slug, each in stored["speed"].items()},
            speed_lines=tuple(stored["speed_lines"]),
            speed_note=stored["speed_note"],
            reasons=tuple(Reason(**reason) for reason in stored["reasons"]),
            offload_ram_gb=stored["guide"] and stored["guide"]["offload_ram_gb"],
            estimate=stored["estimate"] and Estimate.from_dict(stored["estimate"]),
            assumptions=tuple(stored["assumptions"]),
            alternatives=tuple(map(Alternative.from_dict, stored["alternatives"])),
            rule_version=stored["rule_version"],
            workload=Workload.from_dict(stored["workload"]),
            sized_as=sized_as and SizedAs(**sized_as | {"kind": Kind(sized_as["kind"])}),
            understood=tuple((line["label"], line["text"]) for line in stored["understood"]),
        )


def assess(
    workload: Workload,
    machines: Sequence[MachineSpec],
    chosen: str | None = None,
    *,
    guide_only: bool = False,
    adviser: str = "Kevin",
    catalogue: Catalogue = BUILT_IN,
) -> Assessment:
    by_slug = {machine.slug: machine for machine in machines}
    if chosen and chosen not in by_slug:
        raise Invalid({"machine": f"Choose one of: {', '.join(by_slug)}."})
    found = find(workload, by_slug, chosen, catalogue, adviser)
    recommendation, assessed = found.recommendation, found.assessed
    match = _match(assessed, recommendation.recommended)
    # Going by the guide alone, the shop acts as though the estimate had no objection.
    fit = Fit.FITS if guide_only else found.fits[assessed.slug]
    by_guide = wording.guide_headline(recommendation, assessed, adviser)
    # Someone who only wants to run a model usually does not mind which copy of it they run.
    offers = (each.text for each in found.alternatives if each.workload.task is Task.INFERENCE)
    by_estimate = wording.headline(
        recommendation, assessed, found.fits, adviser, how=found.how, instead=next(offers, "")
    )
    return Assessment(
        recommended=recommendation.recommended.slug if recommendation.recommended else None,
        match=match,
        fit=found.fits,
        call_kevin=match is not Match.OK or fit is not Fit.FITS or recommendation.asks_for_call,
        hold_recommended=match is Match.UNDERSIZED or fit is Fit.DOES_NOT_FIT,
        headline=by_guide if guide_only else by_estimate,
        guide_headline=by_guide,
        speed=dict.fromkeys(found.fits) | dict(found.speeds),
        speed_lines=found.speed_lines,
        speed_note=found.speed_note,
        reasons=(
            *recommendation.reasons,
            *_mismatch(match, assessed, recommendation),
            *found.reasons,
        ),
        offload_ram_gb=recommendation.offload_ram_gb,
        estimate=found.estimate,
        assumptions=found.assumptions,
        alternatives=found.alternatives,
        workload=workload,
        sized_as=found.sized_as,
        understood=found.understood,
    )


def _match(assessed: MachineSpec, recommended: MachineSpec | None) -> Match:
    if recommended is None:
        return Match.UNKNOWN
    if assessed.ram_gb < recommended.ram_gb or assessed.vram_gib < recommended.vram_gib:
        return Match.UNDERSIZED
    return Match.OVERSIZED if assessed.ram_gb > recommended.ram_gb else Match.OK


def _mismatch(
    match: Match, assessed: MachineSpec, recommendation: Recommendation
) -> Iterator[Reason]:
    if recommendation.recommended and match is not Match.OK:
        amount = "less" if match is Match.UNDERSIZED else "more"
        yield Reason(
            match.value,
            f"The {assessed.name} has {amount} memory than the guide asks for: it recommends the "
            f"{recommendation.recommended.name}.",
        )
