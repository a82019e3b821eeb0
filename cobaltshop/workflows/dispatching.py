"""Handing machines to the courier or to the customer."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from builds.carriers import Parcel, parse_parcel, share_numbers
from builds.models import Build
from builds.services import moves
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import shipments
from cobaltshop.workflows.steps.editing import edit_build, edit_order
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from orders.models import Event
from orders.services import event_log
from returns import rules as return_rules
from shipping.models import shipment_of
from shipping.queries import dispatch_gate
from shipping.queries import shipments as shipment_queries
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date, spoken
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
    dispatched_at: datetime | None = None,
) -> None:
    """`along_with` has the tracking number of each other build that leaves with it, by id."""
    parcel = parse_parcel(carrier, tracking_number, carrier_name, unusual=unusual)
    build = edit_build(build_id, act)
    parcels = {build: parcel}
    for other in _edit_others(build, list(along_with or {})):
        [parcels[other]] = _like(parcel, [(along_with or {})[other.pk]], f"with{other.pk}", unusual)
    boxes = _like(parcel, other_boxes, "other_boxes", unusual)
    _check_day(list(parcels), dispatched_at, act)
    shipments.dispatch(parcels, [box.tracking_number for box in boxes], act, dispatched_at)


@use_case
def dispatch_order(
    order_id: int,
    act: Act,
    *,
    carrier: str,
    tracking_numbers: Sequence[str],
    unusual: bool = False,
    carrier_name: str = "",
    dispatched_at: datetime | None = None,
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
    _check_day(builds, dispatched_at, act)
    shipments.dispatch(dict(zip(builds, own, strict=True)), boxes, act, dispatched_at)


def _check_day(builds: Sequence[Build], at: datetime | None, act: Act) -> None:
    if at and local_date(at) > local_date(act.now):
        raise Invalid({"dispatched_at": "That day is still to come."})
    for build in (each for each in builds if Stage.FINAL_CHECK in each.reached):
        if at and local_date(at) < (passed := local_date(build.stage_began(Stage.FINAL_CHECK))):
            raise Invalid(
                {"dispatched_at": f"{build} did not pass its test until {spoken(passed)}."}
            )


@use_case
def still_here(build_id: int, act: Act) -> None:
    """Its label was made, and it did not go. Its customer is now told of any delay."""
    build = edit_build(build_id, act)
    if not build.may_have_left_on:
        raise Refused(f"Nobody thinks that {build} has left.")
    moves.note_still_here(build)
    event_log.record(act, build.item, Event.Kind.PARCEL, "It has a label, but has not left.")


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
    along_with: Mapping[int, str] | None = None,
) -> None:
    """`along_with` has other builds' numbers, by id. Otherwise those that shared its own follow it.

    The numbers of the shipment's other boxes stay as they are, unless they are given.
    """
    parcel = parse_parcel(carrier, tracking_number, carrier_name, unusual=unusual)
    build = edit_build(build_id, act)
    if why := return_rules.refusal_to_change_dispatch(build):
        raise Refused(why)
    if build.was_collected or (shipment := shipment_of(build)) is None:
        raise Refused(f"{build} has not been dispatched, so it has no tracking number to correct.")
    parcels = {build: parcel}
    for other in shipment_queries.builds_in(shipment, build.order):
        if along_with and other.pk in along_with:
            is_odd = unusual or along_with[other.pk] == other.tracking_number
            [parcels[other]] = _like(parcel, [along_with[other.pk]], f"with{other.pk}", is_odd)
        elif other.tracking_number == build.tracking_number:
            parcels[other] = parcel
        else:
            parcels[other] = parcel._replace(tracking_number=other.tracking_number)
    boxes = [b.tracking_number for b in _like(parcel, other_boxes or [], "other_boxes", unusual)]
    shipments.correct(
        shipment, parcels, shipment.other_boxes if other_boxes is None else boxes, act
    )


@use_case
def replace_numbers(
    shipment_id: int, act: Act, *, tracking_numbers: Sequence[str], unusual: bool = False
) -> None:
    """They are in the order of the shipment's parcels. See `share_numbers`."""
    shipment = shipment_queries.shipments().get(pk=shipment_id)
    if shipment.is_collection or not shipment.builds:
        raise Refused(f"{shipment} is not with a courier, so it has no tracking numbers.")
    read = {build.pk: build for build in records.builds_of(edit_order(shipment.order_id, act))}
    builds = [read[build.pk] for build in shipment.builds]
    for build in builds:
        workshop_services.start_edit(build.item, None)
    given = _like(builds[0].parcel_details, tracking_numbers, "tracking_numbers", unusual)
    own, boxes = share_numbers(given, len(builds))
    shipments.correct(shipment, dict(zip(builds, own, strict=True)), boxes, act)


@use_case
def mark_delivered(build_id: int, act: Act) -> None:
    shipments.deliver(edit_build(build_id, act), act)


@use_case
def say_it_arrived(build_id: int, act: Act) -> None:
    """For the customer, to whom saying it twice is no mistake. All that was in its box has come."""
    build = Build.objects.get(pk=build_id)
    same = Build.objects.filter(
        parcel__shipment=shipment_of(build),
        tracking_number=build.tracking_number,
        stage=Stage.DISPATCHED,
    )
    for each in filter(return_rules.MAY_HAVE_ARRIVED, same if build.is_shipped else []):
        shipments.deliver(edit_build(each.pk, act), act)


@use_case_without_replan
def chase_parcels(now: datetime) -> None:
    shipments.chase_overdue(now)
