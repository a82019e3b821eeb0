"""Recording what has left, and putting it right."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime

from django.db.models import QuerySet

from builds import carriers
from builds.models import Build
from builds.services import moves
from orders.drafts import NO_ADDRESS
from shipping.models import CourierSettings, Parcel, Shipment


def create(
    parcels: Mapping[Build, carriers.Parcel],
    now: datetime,
    *,
    other_boxes: Sequence[str] = (),
    collected_by: str = "",
) -> Shipment:
    """The machines belong to one order, and their parcels have one courier."""
    first_build, first = next(iter(parcels.items()))
    order = first_build.order
    shipment = Shipment.objects.create(
        order=order,
        **asdict(order.address if first.carrier else NO_ADDRESS),
        shipping_method=order.shipping_method,
        carrier=first.carrier,
        carrier_name=first.carrier_name,
        collected_by=collected_by,
        dispatched_at=now,
    )
    for build, parcel in parcels.items():
        moves.dispatch(build, parcel, now)
    numbers = [(build, parcel.tracking_number) for build, parcel in parcels.items()]
    Parcel.objects.bulk_create(
        Parcel(shipment=shipment, build=build, tracking_number=number)
        for build, number in [*numbers, *((None, number) for number in other_boxes)]
    )
    return shipment


def correct(
    shipment: Shipment, parcels: Mapping[Build, carriers.Parcel], other_boxes: Sequence[str]
) -> None:
    _keep_numbers(shipment)
    shipment.carrier, _, shipment.carrier_name = next(iter(parcels.values()))
    shipment.save(update_fields=["carrier", "carrier_name"])
    shipment.parcels.filter(build=None).delete()
    for build, parcel in parcels.items():
        shipment.parcels.filter(build=build).update(tracking_number=parcel.tracking_number)
        moves.correct_parcel(build, parcel)
    Parcel.objects.bulk_create(Parcel(shipment=shipment, tracking_number=n) for n in other_boxes)


def take_out(shipment: Shipment, build: Build) -> None:
    """For a machine that did not leave after all. Other boxes go with the last machine."""
    _keep_numbers(shipment)
    shipment.parcels.filter(build=build).delete()
    if not shipment.builds:
        shipment.parcels.all().delete()


def _keep_numbers(shipment: Shipment) -> None:
    shipment.former_numbers = sorted({*shipment.former_numbers, *shipment.tracking_numbers})
    shipment.save(update_fields=["former_numbers"])


def remember(carrier: str, now: datetime, **choices: object) -> None:
    CourierSettings.objects.update_or_create(carrier=carrier, defaults={"used_at": now, **choices})


def erase(shipments: QuerySet[Shipment]) -> None:
    shipments.update(collected_by="", **asdict(NO_ADDRESS))
