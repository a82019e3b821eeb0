"""An assessment, ready to be shown: its words, and bars for the memory needed and available."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import asdict, dataclass, replace

from orders.models import Machine, OrderItem
from sizing.assessment import Assessment
from sizing.assessor import Assessor, spec_of, with_memory
from sizing.memory import Fit, MemoryRange
from sizing.workload import Workload
from workshop.models import Workshop

_CAVEATS = (
    *("workload_missing", "not_a_language_model", "cannot_promise", "method_decides"),
    *("extra_memory_unused", "longer_than_model"),
)
_FITS = {
    Fit.FITS: "fits",
    Fit.TIGHT: "may not fit",
    Fit.DOES_NOT_FIT: "will not run",
    Fit.UNKNOWN: "not known",
}


@dataclass(frozen=True)
class Bar:
    """`gib` is certain; up to `upto_gib` is possible. Lengths are percentages of the scale."""

    label: str
    style: str
    gib: float
    upto_gib: float
    scale: float

    @property
    def length(self) -> str:
        return f"{100 * self.gib / self.scale:.1f}%"

    @property
    def upto_length(self) -> str:
        return f"{100 * self.upto_gib / self.scale:.1f}%"

    @property
    def figure(self) -> str:
        low, high = (
            f"{gib:,.{gib < 100:d}f}".removesuffix(".0") for gib in (self.gib, self.upto_gib)
        )
        return f"{low} GiB" if low == high else f"{low} to {high} GiB"


@dataclass(frozen=True)
class SizingAdvice:
    workload: Workload
    assessment: Assessment
    catalogue: Sequence[Machine]

    @property
    def machines(self) -> list[Machine]:
        """Those that the assessment weighed. Others have been added since, or were retired."""
        return [machine for machine in self.catalogue if machine.slug in self.assessment.fit]

    @property
    def will_not_run(self) -> bool:
        return self.assessment.hold_recommended

    @property
    def recommended(self) -> Machine | None:
        return next((m for m in self.machines if m.slug == self.assessment.recommended), None)

    @property
    def fits(self) -> list[tuple[Machine, str, str]]:
        """Each machine, the estimate's verdict on it, and that verdict in words."""
        verdicts = self.assessment.fit
        return [(m, verdicts[m.slug], _FITS[verdicts[m.slug]]) for m in self.machines]

    @property
    def caveats(self) -> list[str]:
        """What we need to know, and doubts that the bars do not show. These are never folded."""
        return [each.text for each in self.assessment.reasons if each.code in _CAVEATS]

    @property
    def fills_the_card(self) -> bool:
        need = self.assessment.estimate
        cards = {machine.vram_gib for machine in self.machines}
        return bool(need and need.ram.floor and round(need.vram.safe_gib, 1) in cards)

    @property
    def pictures(self) -> list[tuple[str, list[Bar]]]:
        estimate = self.assessment.estimate
        if not estimate:
            return []
        cards = sorted({(m.gpu, m.vram_gib, m.vram_gib) for m in self.machines})
        ram = [(m.name, m.ram_budget_gib, m.ram_visible_gib) for m in self.machines]
        return [
            ("Graphics memory", list(_bars(estimate.vram, cards))),
            ("System memory (RAM)", list(_bars(estimate.ram, ram))),
        ]


def _bars(need: MemoryRange, had: Sequence[tuple[str, float, float]]) -> Iterator[Bar]:
    scale = max(need.safe_gib, *(most for _, _, most in had))
    yield Bar("This job needs", "need", need.floor_gib, need.safe_gib, scale)
    for name, least, most in had:
        yield Bar(f"{name} has", "have", least, most, scale)


def for_workload(
    shop: Workshop,
    workload: Workload,
    chosen: str | None,
    *,
    for_staff: bool,
    ram_gb: int | None = None,
) -> SizingAdvice:
    machines = [
        each
        for each in Machine.objects.all()
        if for_staff or not each.unlisted or each.slug == chosen
    ]
    assessment = Assessor(shop, machines)(workload, chosen, ram_gb)
    machines = _as_fitted(machines, chosen, ram_gb)
    hide_estimate = shop.guide_only and not for_staff
    return SizingAdvice(
        workload, assessment.without_estimate() if hide_estimate else assessment, machines
    )


def _as_fitted(machines: list[Machine], chosen: str | None, ram_gb: int | None) -> list[Machine]:
    fitted = [copy(each) if each.slug == chosen else each for each in machines]
    for each in (each for each in fitted if each.slug == chosen):
        vars(each).update(asdict(with_memory(spec_of(each), ram_gb)))
    return fitted


def for_buyer(shop: Workshop, workload: Workload, item: OrderItem) -> SizingAdvice:
    """For someone who has ordered that machine already."""
    advice = for_workload(
        shop, workload, item.machine.slug, for_staff=False, ram_gb=item.effect("ram_gb")
    )
    return replace(advice, assessment=advice.assessment.after_ordering())


def for_items(items: Sequence[OrderItem]) -> list[tuple[OrderItem, SizingAdvice]]:
    """The assessments that these machines were given, whatever the rules say today."""
    machines = list(Machine.objects.all())
    return [
        (
            i,
            SizingAdvice(
                i.sizing.declared,
                i.sizing.assessed.after_ordering(),
                _as_fitted(machines, i.machine.slug, i.effect("ram_gb")),
            ),
        )
        for i in items
    ]
