"""Today's parcels, as a file for a courier's import."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from io import BytesIO
from itertools import groupby
from typing import IO

from django.http import HttpResponse

from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records
from shipping import labels
from shipping.queries import dispatch_gate
from workshop.downloads import attachment
from workshop.sheets.writing import write_safe_csv


@dataclass(frozen=True)
class Outgoing:
    """A packed machine. If something stops it from leaving, it gets no label."""

    build: Build
    stopped_by: str
    label: labels.Fitted
    # Something is wrong with the label of another machine that must leave with it.
    waits_for_another: bool = False

    @property
    def has_label(self) -> bool:
        return bool(self.build.labelled_at) and not self.build.has_outdated_label

    @property
    def tick(self) -> str:
        """Stands for what was on the page beside its box, so that a second press is noticed."""
        labelled_at = self.build.labelled_at if self.has_label else None
        return self.label.digest + (f"-{labelled_at.timestamp():.0f}" if labelled_at else "")

    @property
    def has_problems(self) -> bool:
        return bool(self.label.problems) or self.waits_for_another


def left_behind(chosen: Sequence[Outgoing], parcels: Sequence[Outgoing]) -> list[Build]:
    """Those that must leave with a chosen one, and would have no label."""
    orders = {each.build.item.order_id for each in chosen if each.build.leaves_with_the_rest}
    return [
        each.build
        for each in parcels
        if each.build.item.order_id in orders and each.build.leaves_with_the_rest
        if not (each.has_label or each in chosen)
    ]


def outgoing(
    carrier: str, today: date, service: str = "", services: Mapping[int, str] | None = None
) -> Iterator[Outgoing]:
    """`services` has, by build id, the service codes that are not the usual one."""
    packed = records.builds_with_checks().filter(stage=Stage.READY).order_by("item__order", "id")
    for_courier = (build for build in packed if not build.order.is_collection)
    for _, group in groupby(for_courier, key=lambda build: build.item.order_id):
        builds = list(group)
        ids = [build.pk for build in builds if not build.is_held]
        own = [
            Outgoing(
                build,
                dispatch_gate.refusal(build, today, ids),
                labels.fit(_label(build, (services or {}).get(build.pk) or service), carrier),
            )
            for build in builds
        ]
        together = [each for each in own if each.build.leaves_with_the_rest]
        stopped = next((f"It leaves with {e.build}." for e in together if e.stopped_by), "")
        waits = any(each.label.problems and not each.has_label for each in together)
        for each in own:
            why = each.stopped_by or stopped
            yield (
                replace(each, stopped_by=why, waits_for_another=waits) if each in together else each
            )


def _label(build: Build, service: str) -> labels.Label:
    order, weight = build.order, build.item.machine.weight_kg
    # A number that began with a plus sign would be taken for a formula.
    phone = (order.contact_phone or order.phone).partition(";")[0]
    return labels.Label(
        reference=str(build),
        name=order.contact_name or order.name,
        company=order.organisation,
        line1=order.line1,
        line2=order.line2,
        town=order.town,
        postcode=order.postcode,
        phone=phone.replace("+44", "0").replace("+", "00"),
        email=order.email,
        weight=str(weight or ""),
        service=service,
        instructions=order.instructions,
    )


def write_labels(file: IO[bytes], parcels: Iterable[Outgoing]) -> None:
    write_safe_csv(file, list(labels.HEADINGS.values()), (each.label.row for each in parcels))


def labels_file(parcels: Iterable[Outgoing], carrier: str, today: date) -> HttpResponse:
    file = BytesIO()
    write_labels(file, parcels)
    return attachment(file.getvalue(), "text/csv; charset=utf-8", f"{carrier}-{today}.csv")
