"""Handing machines to the courier or to the customer."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from builds.carriers import Parcel, parse_parcel, share_numbers
from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import shipments
from cobaltshop.workflows.steps.editing import edit_build, edit_order
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from shipping.queries import dispatch_gate
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid, Refused


@use_case
def dispatch(
    build_id: int,
    act: Act,
    *,
    carrier: str,
    tracking_number: str,
    unusual: bool = False,
    carrier_name: str = "",
    along_with: Mapping[int, str] | None = None,
    other_boxes: Sequence[str] = (),
) -> None:
    """`along_with` has the tracking number of each other build that leaves with it, by id."""
    parcel = parse_parcel(carrier, tracking_number, carrier_name, unusual=unusual)
    build = edit_build(build_id, act)
    parcels = {build: parcel}
    for other in _edit_others(build, list(along_with or {})):
        [parcels[other]] = _like(parcel, [(along_with or {})[other.pk]], f"with{other.pk}", unusual)
    boxes = _like(parcel, other_boxes, "other_boxes", unusual)
    shipments.dispatch(parcels, [box.tracking_number for box in boxes], act)


@use_case
def dispatch_order(
    order_id: int,
    act: Act,
    *,
    carrier: str,
    tracking_numbers: Sequence[str],
    unusual: bool = False,
    carrier_name: str = "",
) -> None:
    """Every ready machine leaves as one shipment. See `share_numbers`."""
    parcels = _like(
        Parcel(carrier, "", carrier_name), tracking_numbers, "tracking_numbers", unusual
    )
    order = edit_order(order_id, act)
    if not (builds := dispatch_gate.ready_builds(order)):
        raise Refused(f"No machine on {order} is ready to leave.")
    for build in builds:
        workshop_services.start_edit(build.item, None)
    own, boxes = share_numbers(parcels, len(builds))
    shipments.dispatch(dict(zip(builds, own, strict=True)), boxes, act)


def _like(parcel: Parcel, numbers: Sequence[str], field: str, unusual: bool) -> list[Parcel]:
    try:
        return [
            parse_parcel(parcel.carrier, n, parcel.carrier_name, unusual=unusual) for n in numbers
        ]
    except Invalid as error:
        renamed = {field if k == "tracking_number" else k: why for k, why in error.errors.items()}
        raise Invalid(renamed) from None


def _edit_others(build: Build, ids: Sequence[int]) -> list[Build]:
    others = [each for each in records.builds_of(build.order) if each.pk in ids and each != build]
    if len(others) < len(set(ids)):
        raise Invalid({"along_with": f"Name only other machines on {build.order}."})
    for other in others:
        workshop_services.start_edit(other.item, None)
    return others


@use_case
def collected(
    build_id: int, act: Act, *, collected_by: str, along_with: Sequence[int] = ()
) -> None:
    """`along_with` has the ids of the order's other builds that were taken with it."""
    build = edit_build(build_id, act)
    shipments.hand_over([build, *_edit_others(build, along_with)], collected_by, act)


@use_case
def correct_tracking(
    build_id: int,
    act: Act,
    *,
    carrier: str,
    tracking_number: str,
    unusual: bool = False,
    carrier_name: str = "",
    other_boxes: Sequence[str] | None = None,
) -> None:
    """The numbers of the shipment's other boxes stay as they are, unless they are given."""
    parcel = parse_parcel(carrier, tracking_number, carrier_name, unusual=unusual)
    boxes = [
        box.tracking_number for box in _like(parcel, other_boxes or [], "other_boxes", unusual)
    ]
    shipments.correct(
        edit_build(build_id, act), parcel, None if other_boxes is None else boxes, act
    )


@use_case
def mark_delivered(build_id: int, act: Act) -> None:
    shipments.deliver(edit_build(build_id, act), act)


@use_case
def say_it_arrived(build_id: int, act: Act) -> None:
    """For the customer, to whom saying it twice is no mistake."""
    if Build.objects.filter(pk=build_id, stage=Stage.DISPATCHED).exists():
        shipments.deliver(edit_build(build_id, act), act)


@use_case_without_replan
def chase_parcels(now: datetime) -> None:
    shipments.chase_overdue(now)
