from typing import Self

from django.db import models
from django.db.models import Q

from builds.models import Build
from builds.stages import SHIPPED
from orders.models import Order, OrderItem
from stock.models import Card, Delivery
from workshop.calendar import local_date
from workshop.models import Permanent, PermanentQuerySet, Versioned
from workshop.models.base import sum_field


class ReturnQuerySet(PermanentQuerySet["Return"]):
    def not_cancelled(self) -> Self:
        return self.filter(cancelled_at=None)

    def from_customers(self) -> Self:
        return self.exclude(kind__in=Return.UNDELIVERED)

    def refund_due(self) -> Self:
        return self.not_cancelled().filter(outcome=Return.Outcome.REFUND, refunded_at=None)

    def refunded_with_no_amount(self) -> Self:
        return self.filter(refunded_at__isnull=False, refund_amount=None)

    def open(self) -> Self:
        return self.not_cancelled().filter(refunded_at=None).exclude(work__stage__in=SHIPPED)


class Return(Versioned, Permanent):
    """One occasion on which a machine comes back, or fails to arrive and must be made good."""

    class Kind(models.TextChoices):
        WARRANTY = "warranty", "It has a fault"
        DAMAGED = "damaged", "It arrived damaged"
        CHANGED_MIND = "changed_mind", "It is no longer wanted"
        LOST = "lost", "The courier lost it"
        CAME_BACK = "came_back", "It came back undelivered"

    # The customer never had it, so nothing that they read or that is counted calls it a return.
    UNDELIVERED = (Kind.LOST, Kind.CAME_BACK)

    class Outcome(models.TextChoices):
        REPAIR = "repair"
        REPLACE = "replace"
        REFUND = "refund"
        NO_FAULT = "no_fault", "No fault found"
        RESEND = "resend", "Send it again"

    class Cause(models.TextChoices):
        CARD = "card", "Graphics card"
        MEMORY = "memory"
        STORAGE = "storage"
        BOARD = "board", "Motherboard or processor"
        POWER = "power", "Power supply"
        COOLING = "cooling"
        SOFTWARE = "software"
        OTHER = "other", "Another fault"

    class Status(models.TextChoices):
        REQUESTED = "requested", "Asked for by the customer"
        BOOKED = "booked", "Booked, and not yet here"
        RECEIVED = "received", "Here, and waiting for a decision"
        IN_WORK = "in_work", "In the workshop"
        SENT_BACK = "sent_back", "Sent back to the customer"
        REFUND_DUE = "refund_due", "Refund to pay"
        REFUNDED = "refunded"
        CANCELLED = "cancelled"

    ENDED = (Status.SENT_BACK, Status.REFUNDED, Status.CANCELLED)

    reference = models.CharField(max_length=20, unique=True)
    # The machine as it was sold, and the build that it last left as, which may be a repair's.
    item = models.ForeignKey(OrderItem, models.PROTECT, related_name="returns")
    build = models.ForeignKey(Build, models.PROTECT, related_name="returns")
    kind = models.CharField(max_length=12, choices=Kind)
    reason = models.TextField()
    warranty_until = models.DateField()

    asked_at = models.DateTimeField()
    booked_at = models.DateTimeField(null=True, blank=True)
    received_at = models.DateTimeField(null=True, blank=True, db_index=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    cause = models.CharField(max_length=10, choices=Cause, blank=True)
    work = models.OneToOneField(Build, models.PROTECT, null=True, related_name="for_return")
    # What is to be paid back. It is null if that is not known, as for a sale with no price.
    refund_amount = sum_field(null=True, blank=True)
    # Otherwise the amount follows what has been paid, until the refund is.
    refund_by_hand = models.BooleanField(default=False)
    refunded_at = models.DateTimeField(null=True, blank=True)
    # How many of each counted part, by SKU, went back on the shelf from a machine that was kept.
    parts_back = models.JSONField(default=dict)
    cancelled_at = models.DateTimeField(null=True, blank=True)

    objects = ReturnQuerySet.as_manager()

    def __str__(self) -> str:
        return self.reference

    @property
    def order(self) -> Order:
        return self.item.order

    @property
    def is_undelivered(self) -> bool:
        return self.kind in self.UNDELIVERED

    @property
    def title(self) -> str:
        return f"{'Undelivered parcel' if self.is_undelivered else 'Return'} {self}"

    @property
    def in_warranty(self) -> bool:
        return local_date(self.asked_at) <= self.warranty_until

    @property
    def status(self) -> Status:
        if self.cancelled_at:
            return self.Status.CANCELLED
        if self.work:
            return self.Status.SENT_BACK if self.work.is_shipped else self.Status.IN_WORK
        if self.outcome == self.Outcome.REFUND:
            return self.Status.REFUNDED if self.refunded_at else self.Status.REFUND_DUE
        if self.outcome:
            raise ValueError(f"No status follows from the outcome '{self.outcome}' of {self}.")
        if self.received_at:
            return self.Status.RECEIVED
        return self.Status.BOOKED if self.booked_at else self.Status.REQUESTED

    @property
    def status_label(self) -> str:
        if self.status == self.Status.IN_WORK and self.outcome == self.Outcome.REPLACE:
            return "Being replaced"
        if self.status == self.Status.REFUND_DUE and self.refund_amount == 0:
            return "Nothing to refund"
        if self.status == self.Status.REFUND_DUE and self.refund_amount and self.order.balance == 0:
            return "Refund recorded on the order"
        return self.status.label

    @property
    def is_open(self) -> bool:
        return self.status not in self.ENDED


REASONS_TO_RETURN = [each for each in Return.Kind.choices if each[0] not in Return.UNDELIVERED]


class CourierClaim(Versioned):
    """What a courier owes for a machine that it lost."""

    class Outcome(models.TextChoices):
        PAID = "paid", "They paid"
        REFUSED = "refused", "They refused the claim"
        DROPPED = "dropped", "We dropped it"

    loss = models.OneToOneField(Return, models.PROTECT, related_name="courier_claim")
    value = sum_field(null=True, blank=True)
    reference = models.CharField("the courier's reference", max_length=60, blank=True)
    deadline = models.DateField("claim by")
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    amount_paid = sum_field(null=True, blank=True)

    def __str__(self) -> str:
        return f"Claim on {self.loss.build.courier} for {self.loss.build}"


class ClaimQuerySet(models.QuerySet["Claim"]):
    def owed(self) -> Self:
        return self.filter(Q(delivery=None) | Q(delivery__received=0), outcome="").order_by("id")


class Claim(Versioned):
    """A faulty card that went back to its supplier, who owes something for it."""

    class Outcome(models.TextChoices):
        REPLACED = "replaced", "They replaced it"
        CREDITED = "credited", "They gave a credit or a refund"
        REPAIRED = "repaired", "The same card came back"
        REFUSED = "refused", "They refused the claim"

    card = models.ForeignKey(Card, models.PROTECT, related_name="claims")
    supplier = models.CharField(max_length=100, blank=True)
    rma_number = models.CharField("RMA number", max_length=60, blank=True)
    sent_at = models.DateTimeField()
    # The replacement, once it has a date. Receiving it settles the claim.
    delivery = models.OneToOneField(Delivery, models.PROTECT, null=True, related_name="claim")
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)

    objects = ClaimQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.card} ({self.rma_number or 'no RMA number'})"

    @property
    def status(self) -> str:
        has_come = self.delivery and self.delivery.received
        return self.outcome or (self.Outcome.REPLACED if has_come else "owed")

    @property
    def is_owed(self) -> bool:
        return self.status == "owed"

    @property
    def awaited(self) -> Delivery | None:
        return self.delivery if self.delivery and self.delivery.outstanding else None
