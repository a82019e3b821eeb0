"""What has left the shop."""

from collections.abc import Collection
from datetime import date, timedelta

from django.db.models import Prefetch, Q, QuerySet
from django.db.models.functions import Left

from builds.carriers import DPD_DIGITS, identity
from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records
from notifications.models import Call, Message
from orders.models import Order
from returns import rules as return_rules
from shipping.models import Parcel, Shipment
from workshop.calendar import local_date
from workshop.models import Workshop

# A shop that never marks its parcels as delivered must not pay for them for ever.
FOLLOWED_FOR = timedelta(days=60)


def shipments() -> QuerySet[Shipment]:
    parcels = Parcel.objects.select_related(
        "build__item__order", "build__item__machine"
    ).prefetch_related("build__returns")
    found = Shipment.objects.select_related("order", "write_back")
    return found.prefetch_related(Prefetch("parcels", parcels))


def of_order(order: Order) -> list[Shipment]:
    """An order from which nothing has left costs no query."""
    if not records.has_sent_any(order):
        return []
    return list(shipments().filter(order=order).order_by("id"))


def builds_in(shipment: Shipment, order: Order) -> list[Build]:
    """Its machines, from among those that were read with the order."""
    ids = set(shipment.parcels.values_list("build", flat=True))
    return [build for build in records.builds_of(order) if build.pk in ids]


def recorded_parcels(numbers: Collection[str]) -> dict[str, Parcel]:
    """Those that may have one of these numbers, by its `identity`."""
    parcels = Parcel.objects.annotate(start=Left("tracking_number", DPD_DIGITS))
    found = parcels.filter(start__in={number[:DPD_DIGITS] for number in numbers})
    return {identity(p.tracking_number): p for p in found.select_related("shipment__order")}


def overdue(shop: Workshop, today: date) -> list[Build]:
    """Parcels that nobody has said have arrived. One that has come back must have."""
    since_at = shop.calendar.at(today - FOLLOWED_FOR, shop.opens)
    being_chased = Call.objects.open().filter(reason=Call.Reason.PARCEL_OVERDUE)
    on_their_way = records.without_returns(Build.objects.all()).filter(
        Q(dispatched_at__gte=since_at) | Q(item__in=being_chased.values("item")),
        stage=Stage.DISPATCHED,
        item__order__customer__erased_at=None,
        parcel__shipment__is_followed=True,
    )
    last_day = shop.calendar.add_working_days(today, -shop.parcel_days)
    return [
        build
        for build in on_their_way.select_related("item").order_by("id")
        if shop.parcel_days and local_date(build.stage_began(Stage.DISPATCHED)) <= last_day
    ]


def other_boxes(order: Order) -> list[Parcel]:
    if not records.has_sent_any(order):
        return []
    return list(Parcel.objects.filter(shipment__order=order, build=None).select_related("shipment"))


def other_parcel(tracking_number: str, build: Build) -> Build | None:
    """One that has this number, and cannot be travelling with this machine."""
    same = Q(tracking_number=tracking_number)
    # DPD prints one parcel's number both with and without a check character.
    if len(tracking_number) in (14, 15):
        same |= Q(carrier="dpd", tracking_number__startswith=tracking_number[:14])
    same_number = Build.objects.filter(same).exclude(tracking_number="")
    with_it = Q(stage=Stage.DISPATCHED, returns=None) | Q(dispatched_at=build.dispatched_at)
    theirs = same_number.filter(with_it, item__order__customer=build.order.customer_id)
    return same_number.exclude(pk__in=theirs.values("pk")).first()


def builds_that_left(message: Message) -> list[Build]:
    shipment, order = message.shipment, message.order
    builds = builds_in(shipment, order) if shipment and order else []
    return list(filter(return_rules.MAY_HAVE_ARRIVED, builds))
