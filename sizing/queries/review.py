"""Where the estimate contradicts the shop's guide, and where it contradicts earlier advice."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from builds.stages import OPEN
from cobaltshop.selectors.records import items
from orders.models import OrderItem
from sizing.assessment import Assessment
from sizing.assessor import Assessor
from sizing.choices import Offload, Precision, Task
from sizing.machines import COBALT_MAX
from sizing.memory import Fit
from sizing.workload import Workload
from workshop.models import Workshop

# The guide's own example is the last of these.
EXAMPLE_SIZES_B = (3, 7, 13, 30)


@dataclass(frozen=True)
class Comparison:
    """Full training with ZeRO-2 offload on the Max, by the guide and by the estimate."""

    params_b: float
    guide_ram_gb: float
    least_ram_gb: float
    least_vram_gb: float
    fit: Fit


@dataclass(frozen=True)
class Change:
    item: OrderItem
    given: Assessment
    today: Assessment


def contradictions(shop: Workshop) -> list[Comparison]:
    assess, rows = Assessor(shop), []
    for size in EXAMPLE_SIZES_B:
        job = Workload(
            params_b=size, task=Task.FULL, precision=Precision.FP16, offload=Offload.ZERO2
        )
        answer = assess(job, COBALT_MAX)
        if answer.estimate and answer.offload_ram_gb:
            least = (answer.estimate.ram.floor / 1e9, answer.estimate.vram.floor / 1e9)
            rows.append(Comparison(size, answer.offload_ram_gb, *least, answer.fit[COBALT_MAX]))
    return rows


def judged_differently(shop: Workshop) -> list[Change]:
    """The machines still in the shop whose verdict would change if they were assessed today."""
    assess, changes = Assessor(shop), []
    for item in items_with_a_workload_in_shop():
        slug = item.machine.slug
        given, today = (
            item.sizing.assessed,
            assess(item.sizing.declared, slug, item.effect("ram_gb")),
        )
        if given.verdict_on(slug) != today.verdict_on(slug):
            changes.append(Change(item, given.after_ordering(), today.after_ordering()))
    return changes


def items_with_a_workload_in_shop() -> QuerySet[OrderItem]:
    unconfirmed = Q(build=None, cancelled_at=None)
    in_shop = items().filter(unconfirmed | Q(build__stage__in=OPEN))
    return in_shop.exclude(sizing__workload={}).select_related("order").order_by("id")
