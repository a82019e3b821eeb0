from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from orders.models import Machine, OrderItem
from sizing.assessment import assess
from sizing.machines import MachineSpec
from sizing.models import Sizing
from sizing.workload import Workload, parse_workload
from workshop.models import Workshop

ADVISED_BEFORE_ORDERING = "Advised on this workload before ordering."


class Assessor:
    """Assesses workloads against this shop's catalogue, by this shop's settings."""

    def __init__(self, shop: Workshop, machines: Iterable[Machine]) -> None:
        self.shop = shop
        self.specs = [
            MachineSpec(
                **{field.name: getattr(machine, field.name) for field in fields(MachineSpec)}
            )
            for machine in machines
        ]

    def __call__(self, workload: Workload, chosen: str | None) -> dict[str, Any]:
        shop = self.shop
        return assess(
            workload, self.specs, chosen, guide_only=shop.guide_only, adviser=shop.adviser
        ).as_dict()


def draft(
    item: OrderItem,
    workload: Mapping[str, object] | None,
    assessor: Assessor,
    advised_at: datetime | None,
) -> Sizing:
    declared = parse_workload(workload)
    return Sizing(
        item=item,
        workload=declared.as_dict(),
        assessment=assessor(declared, item.machine.slug),
        agreed=ADVISED_BEFORE_ORDERING if advised_at else "",
        agreed_at=advised_at,
    )


def store(sizings: Sequence[Sizing]) -> None:
    Sizing.objects.bulk_create(sizings, batch_size=500)


def assess_again(item: OrderItem, workload: Workload, assessor: Assessor) -> None:
    """What was agreed was about the old workload and machine, so it lapses."""
    sizing = item.sizing
    sizing.workload = workload.as_dict()
    sizing.assessment = assessor(workload, item.machine.slug)
    sizing.agreed, sizing.agreed_at = "", None
    sizing.save()


def agree(sizing: Sizing, note: str, now: datetime) -> None:
    sizing.agreed, sizing.agreed_at = note, now
    sizing.save(update_fields=["agreed", "agreed_at"])
