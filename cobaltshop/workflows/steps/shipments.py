"""Sending machines out of the door, and taking that back."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time

from builds import stages
from builds.carriers import Parcel
from builds.models import Build
from builds.services import checks, moves
from cobaltshop.workflows.steps import notices, parcel_notices
from cobaltshop.workflows.steps.locking import locked_shop, step
from notifications.models import Call, Message
from notifications.queries import call_rules
from notifications.services import calls
from orders.models import Event, Order
from orders.services import event_log
from returns import rules as return_rules
from shipping.clients import client_for
from shipping.models import Shipment, WriteBack, shipment_of
from shipping.queries import dispatch_gate
from shipping.queries import shipments as shipment_queries
from shipping.services import shipments, write_backs
from stock import services as stock_services
from stock.models import Card
from workshop.acts import Act
from workshop.calendar import LONDON, local_date
from workshop.errors import Refused


@step
def dispatch(
    parcels: Mapping[Build, Parcel],
    other_boxes: Sequence[str],
    act: Act,
    at: datetime | None = None,
) -> None:
    """The machines were all read with one order. `at` is when they left, if that was earlier."""
    first = next(iter(parcels))
    dispatch_gate.require_may_go(list(parcels), local_date(act.now), by_courier=True)
    shipment = _send(parcels, act, _when_they_left(parcels, at, act.now), other_boxes=other_boxes)
    for build in parcels:
        text = f"Dispatched with {build.courier}, {build.tracking_number}."
        event_log.record(act, build.item, Event.Kind.STAGE, text)
    parcel_notices.announce(Message.Kind.DISPATCHED, shipment, first, act.now)


def _when_they_left(builds: Iterable[Build], at: datetime | None, now: datetime) -> datetime:
    """A day with no time means the courier's usual one. No machine left before it had passed."""
    if at is None:
        return now
    shop = locked_shop()
    if at.astimezone(LONDON).time() == time():
        at = shop.calendar.at(local_date(at), shop.courier)
    return min(max(at, *(build.stage_began(stages.Stage.FINAL_CHECK) for build in builds)), now)


@step
def hand_over(builds: Sequence[Build], collected_by: str, act: Act) -> None:
    dispatch_gate.require_may_go(builds, local_date(act.now), by_courier=False)
    shipment = _send(dict.fromkeys(builds, Parcel()), act, act.now, collected_by=collected_by)
    for build in builds:
        moves.advance(build, stages.DELIVER, act.now)
        event_log.record(act, build.item, Event.Kind.STAGE, "Collected by:", collected_by)
    parcel_notices.announce(Message.Kind.COLLECTED, shipment, builds[0], act.now)


def _send(
    parcels: Mapping[Build, Parcel],
    act: Act,
    at: datetime,
    *,
    other_boxes: Sequence[str] = (),
    collected_by: str = "",
) -> Shipment:
    shipment = shipments.create(parcels, at, other_boxes=other_boxes, collected_by=collected_by)
    for build in parcels:
        stock_services.set_status(build.item.card, Card.Status.SHIPPED)
    notices.withdraw_waiting_delays([shipment.order_id], act.now)
    if not all(build.item.work for build in parcels):
        _write_back(shipment, act.now)
    return shipment


@step
def correct(
    shipment: Shipment, parcels: Mapping[Build, Parcel], other_boxes: Sequence[str], act: Act
) -> None:
    """`parcels` has every machine in the shipment, and they were all read with one order."""
    changed = [build for build, parcel in parcels.items() if parcel != build.parcel_details]
    if not changed and list(other_boxes) == shipment.other_boxes:
        raise Refused("That is the tracking number that the customer already has.")
    for build in changed:
        if why := return_rules.refusal_to_change_dispatch(build):
            raise Refused(why)
    was = {build: f"{build.courier}, {build.tracking_number}" for build in parcels}
    shipments.correct(shipment, parcels, other_boxes)
    for build in changed:
        text = f"Parcel corrected from {was[build]} to {build.courier}, {build.tracking_number}."
        event_log.record(act, build.item, Event.Kind.PARCEL, text)
    first = next(iter(changed or parcels))
    if not changed:
        event_log.record(act, first.item, Event.Kind.PARCEL, "Its other boxes were corrected.")
    parcel_notices.announce(Message.Kind.CORRECTED, shipment, first, act.now)
    _write_back_again(shipment, act.now)


@step
def undo_dispatch(build: Build, act: Act) -> None:
    """The build has been moved back already."""
    if shipment := shipment_of(build):
        shipments.take_out(shipment, build)
        _write_back_again(shipment, act.now)
    stock_services.set_status(build.item.card, Card.Status.FITTED)
    checks.fail_on_late_logs(build, act)
    parcel_notices.announce_undone_dispatch(build, shipment, act.now)
    calls.close_all(build.item.calls.filter(reason__in=call_rules.ABOUT_A_PARCEL), act.now)


@step
def deliver(build: Build, act: Act, at: datetime | None = None) -> None:
    """`at` is when it arrived, if that is known to have been earlier."""
    moves.require(build, stages.DELIVER)
    return_rules.MAY_HAVE_ARRIVED.check(build)
    left_at = build.stage_began(stages.Stage.DISPATCHED)
    # It must have arrived before anyone asked to send it back.
    latest = min([act.now, *build.returns.not_cancelled().values_list("asked_at", flat=True)])
    moves.advance(build, stages.DELIVER, min(max(at or latest, left_at), latest))
    event_log.record(act, build.item, Event.Kind.STAGE, "Delivered.")
    calls.close_all(build.item.calls.filter(reason__in=call_rules.ABOUT_A_PARCEL), act.now)


@step
def chase_overdue(now: datetime) -> None:
    shop = locked_shop()
    needed = call_rules.for_overdue_parcels(shipment_queries.overdue(shop, local_date(now)))
    existing = Call.objects.filter(reason=Call.Reason.PARCEL_OVERDUE)
    calls.reconcile(existing, needed, shop.calendar, now)


@step
def complete_in_web_shop(order: Order, now: datetime) -> None:
    """Cancelling what was still here makes the last shipment the one that completes the order."""
    if order.is_from_web_shop:
        sent = order.shipments.filter(parcels__build__item__work="")
        if last := sent.order_by("id").last():
            _write_back_again(last, now)


def _write_back(shipment: Shipment, now: datetime) -> None:
    if client_for(shipment.order.source):
        write_backs.request(shipment, now)


def _write_back_again(shipment: Shipment, now: datetime) -> None:
    """One that was never written, or was dismissed, is left to whoever entered it there."""
    jobs = WriteBack.objects.filter(shipment=shipment)
    if jobs.exclude(status=WriteBack.Status.DISMISSED).exists():
        write_backs.request(shipment, now)
