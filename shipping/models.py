from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q

from builds.carriers import CARRIERS, LONGEST_NAME
from builds.models import Build
from builds.stages import Stage
from orders.drafts import Address
from orders.models import Order


class Shipment(models.Model):
    """Machines of one order that left together, with a courier or with whoever collected them."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="shipments")
    # A collection has none.
    carrier = models.CharField(max_length=16, choices=CARRIERS, blank=True)
    carrier_name = models.CharField(max_length=LONGEST_NAME, blank=True)
    collected_by = models.CharField(max_length=120, blank=True)
    dispatched_at = models.DateTimeField()
    # The order's, as it was then. A collection has none.
    line1 = models.CharField(max_length=120, blank=True)
    line2 = models.CharField(max_length=120, blank=True)
    town = models.CharField(max_length=80, blank=True)
    postcode = models.CharField(max_length=16, blank=True)
    shipping_method = models.CharField(max_length=120, blank=True)
    # What left before shipments were recorded is never chased.
    is_followed = models.BooleanField(default=True)
    # Those that an undo or a correction took away, which an old report must not bring back.
    former_numbers = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"{self.order}-S{self.pk}"

    @property
    def courier(self) -> str:
        return self.carrier_name or self.get_carrier_display()

    @property
    def address(self) -> Address:
        return Address(self.line1, self.town, self.postcode, self.line2)

    @property
    def is_collection(self) -> bool:
        return not self.carrier

    @property
    def builds(self) -> list[Build]:
        """A shipment with none was undone."""
        return [parcel.build for parcel in self.parcels.all() if parcel.build]

    @property
    def tracking_numbers(self) -> list[str]:
        numbers = (parcel.tracking_number for parcel in self.parcels.all())
        return list(dict.fromkeys(filter(None, numbers)))

    @property
    def other_boxes(self) -> list[str]:
        return [parcel.tracking_number for parcel in self.parcels.all() if not parcel.build_id]

    @property
    def delivered_at(self) -> datetime | None:
        """When the last of its machines arrived."""
        if not all(build.stage == Stage.DELIVERED for build in self.builds):
            return None
        return max((build.stage_began(Stage.DELIVERED) for build in self.builds), default=None)


class Parcel(models.Model):
    """One box. Several may share a number. A machine's build has a copy of its own."""

    shipment = models.ForeignKey(Shipment, models.PROTECT, related_name="parcels")
    # A box of other goods has none.
    build = models.OneToOneField(Build, models.PROTECT, null=True, related_name="parcel")
    tracking_number = models.CharField(max_length=40, blank=True, db_index=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.tracking_number


def shipment_of(build: Build) -> Shipment | None:
    return Shipment.objects.filter(parcels__build=build).first()


def destination_of(build: Build) -> Shipment | Order:
    """Whichever has the `address`, `is_collection` and `shipping_method` that apply to it."""
    return (shipment_of(build) if build.is_shipped else None) or build.order


class WriteBackQuerySet(models.QuerySet["WriteBack"]):
    def pending(self) -> Self:
        return self.filter(status=WriteBack.Status.PENDING)

    def in_trouble(self) -> Self:
        """Those that have failed for good, or are being tried again."""
        return self.filter(_UNFINISHED).exclude(reason="").order_by("id")


_UNFINISHED = Q(status__in=["pending", "failed"])


class WriteBack(models.Model):
    """The job of making a web shop show a shipment as it now stands."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"
        DISMISSED = "dismissed"

    UNFINISHED = (Status.PENDING, Status.FAILED)

    shipment = models.OneToOneField(Shipment, models.PROTECT, related_name="write_back")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    reason = models.TextField(blank=True)
    # It rises with each change to the shipment, so that one made during an attempt is not missed.
    revision = models.PositiveIntegerField(default=1)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField()
    # Until then a request may still be on its way, so nothing else is written to this order.
    busy_until = models.DateTimeField(null=True, blank=True)
    # What the web shop's client needs in order never to write twice.
    memory = models.JSONField(default=dict)

    objects = WriteBackQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["status"], condition=_UNFINISHED, name="write_back_unfinished")
        ]

    def __str__(self) -> str:
        return f"{self.shipment.order} in the web shop"


class CourierSettings(models.Model):
    """What staff last chose for one courier's files."""

    carrier = models.CharField(max_length=16, choices=CARRIERS, unique=True)
    service_code = models.CharField(max_length=100, blank=True)
    # The heading in its report for each of `reports.FIELDS`.
    columns = models.JSONField(default=dict)
    # The `Meaning` that staff gave to each of its wordings, by `statuses.plain`.
    statuses = models.JSONField(default=dict)
    used_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.get_carrier_display()

    @classmethod
    def columns_for(cls, carrier: str) -> dict[str, str]:
        return cls.objects.filter(carrier=carrier).values_list("columns", flat=True).first() or {}

    @classmethod
    def statuses_for(cls, carrier: str) -> dict[str, str]:
        return cls.objects.filter(carrier=carrier).values_list("statuses", flat=True).first() or {}
