"""Assessing workloads against this shop's machines and settings."""

from collections.abc import Iterable
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

from orders.model_rules import memory_figures
from orders.models import Machine
from sizing.assessment import Assessment, assess
from sizing.catalogue import BUILT_IN, Catalogue, LookedUp
from sizing.guide import Reason
from sizing.machines import MachineSpec, memory_speed_with
from sizing.memory import Fit
from sizing.model_names import repository_in
from sizing.models import AddedModel
from sizing.workload import Workload
from workshop.models import Workshop


class Assessor:
    """Remembers its answers, so that an import can work them out before it takes the lock."""

    def __init__(self, shop: Workshop, machines: Iterable[Machine] | None = None) -> None:
        self.guide_only, self.adviser = shop.guide_only, shop.adviser
        machines = list(machines or Machine.objects.all())
        self.specs = [spec_of(machine) for machine in machines]
        self.retired = {machine.slug for machine in machines if machine.retired}
        self._answers: dict[tuple[Workload, str | None, int | None], Assessment] = {}

    def __call__(
        self, workload: Workload, chosen: str | None, ram_gb: int | None = None
    ) -> Assessment:
        """`ram_gb` is the chosen machine's memory, if an extra changes it."""
        if (key := (workload, chosen, ram_gb)) not in self._answers:
            self._answers[key] = (
                self._with_extra_memory(workload, chosen, ram_gb)
                if ram_gb and chosen
                else self._assess(workload, self._offered(chosen), chosen)
            )
        return self._answers[key]

    def _assess(self, job: Workload, specs: list[MachineSpec], chosen: str | None) -> Assessment:
        known = _looked_up(job) or (BUILT_IN if _is_built_in(job) else self._catalogue)
        return assess(
            job, specs, chosen, guide_only=self.guide_only, adviser=self.adviser, catalogue=known
        )

    def _with_extra_memory(self, workload: Workload, chosen: str, ram_gb: int) -> Assessment:
        """More memory than the guide asks for is no reason to switch to a dearer model."""
        plain, specs = self(workload, chosen), {each.slug: each for each in self._offered(chosen)}
        base, counted = specs[chosen], float(ram_gb)
        if plain.recommended and plain.fit[plain.recommended] is Fit.FITS:
            counted = min(ram_gb, max(base.ram_gb, specs[plain.recommended].ram_gb))
        specs[chosen] = replace(with_memory(base, ram_gb), ram_gb=counted)
        answer = self._assess(workload, list(specs.values()), chosen)
        if not ram_gb > counted == base.ram_gb:
            return answer
        unused = Reason("extra_memory_unused", "This job does not need the extra memory.")
        return replace(answer, reasons=(*answer.reasons, unused))

    def _offered(self, chosen: str | None) -> list[MachineSpec]:
        """A retired model is weighed only for someone who has chosen it already."""
        return [spec for spec in self.specs if spec.slug == chosen or spec.slug not in self.retired]

    def agrees_with(self, other: "Assessor") -> bool:
        same_settings = (self.guide_only, self.adviser) == (other.guide_only, other.adviser)
        return (
            same_settings
            and (self.specs, self.retired) == (other.specs, other.retired)
            and self._catalogue.models == other._catalogue.models
        )

    @cached_property
    def _catalogue(self) -> Catalogue:
        return whole_catalogue()


def with_memory(spec: MachineSpec, ram_gb: int | None) -> MachineSpec:
    figures: dict[str, Any] = {"ram_gb": ram_gb, **memory_figures(ram_gb)} if ram_gb else {}
    speed = memory_speed_with(ram_gb or 0, usual_gb=spec.ram_gb, usual_mts=spec.memory_speed_mts)
    return replace(spec, **figures, memory_speed_mts=speed)


def whole_catalogue() -> Catalogue:
    """The models that came with the shop, and those that its owner has added."""
    added = [each.entry for each in AddedModel.objects.filter(copies__isnull=True)]
    return Catalogue([*BUILT_IN.models, *added]) if added else BUILT_IN


def catalogue_for(workload: Workload) -> Catalogue:
    return _looked_up(workload) or (BUILT_IN if _is_built_in(workload) else whole_catalogue())


def looked_up(repository: str) -> AddedModel | None:
    return AddedModel.objects.filter(name__iexact=repository, copies__isnull=False).first()


def _looked_up(workload: Workload) -> Catalogue | None:
    repository = repository_in(workload.model or "")
    return LookedUp(model.entry) if repository and (model := looked_up(repository)) else None


def _is_built_in(workload: Workload) -> bool:
    """If so, no added model can have its name, and the query for them is saved."""
    return not workload.model or workload.look_up_in(BUILT_IN).is_exact


def spec_of(machine: Machine) -> MachineSpec:
    return MachineSpec(
        **{field.name: getattr(machine, field.name) for field in fields(MachineSpec)}
    )
