import uuid
from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import F, Q

from notifications.models.calls import Call
from orders.models import Order, OrderItem, Quote
from workshop.models.base import sum_field

_UNFINISHED = Q(status__in=["pending", "sending"])
_MAY_HAVE_ARRIVED = Q(status__in=["sending", "sent", "delivered"]) | Q(doubts__gt=0)
_NEEDS_ATTENTION = Q(status="failed", dealt_with=False)


class MessageQuerySet(models.QuerySet["Message"]):
    def unfinished(self) -> Self:
        return self.filter(_UNFINISHED)

    def due(self, now: datetime) -> Self:
        return self.unfinished().filter(due_at__lte=now).order_by("due_at", "id")

    def may_have_arrived(self) -> Self:
        return self.filter(_MAY_HAVE_ARRIVED)

    def customer_may_know_of(self) -> Self:
        """Newest first. Staff can read one that went nowhere, and may pass on its news."""
        known = self.filter(_MAY_HAVE_ARRIVED | Q(status__in=Message.WENT_NOWHERE))
        return known.order_by(F("written_at").desc(nulls_last=True), "-id")

    def missed(self) -> Self:
        """Those that did not reach anyone, and that later events have not overtaken."""
        return self.filter(status__in=Message.WENT_NOWHERE, overtaken=False)

    def needing_attention(self) -> Self:
        return self.filter(_NEEDS_ATTENTION, was_readdressed=False)


class Message(models.Model):
    """One email or text. It is stored by the change that caused it, and sent by a sweep."""

    class Kind(models.TextChoices):
        CONFIRMED = "confirmed"
        SCHEDULED = "scheduled", "Dispatch date"
        DELAYED = "delayed"
        DISPATCHED = "dispatched"
        CORRECTED = "corrected", "Tracking number corrected"
        RECALLED = "recalled", "Dispatch undone"
        CANCELLED = "cancelled"
        SWITCHED = "switched", "Model switched"
        LINK = "link", "Tracking link"
        CALL = "call", "Urgent call"
        DIGEST = "digest", "Morning call list"
        BENCH = "bench", "Stress test alert"
        TRIAL = "trial", "Test message"
        QUOTE = "quote"
        WRITTEN = "written", "Written by staff"
        READY = "ready", "Ready to collect"
        COLLECTED = "collected"
        RETURN = "return"
        REPAIR = "repair", "Repair or replacement"
        LOST = "lost", "Parcel not delivered"
        RESENDING = "resending", "Parcel to be made good"
        TOTAL = "total", "New total"
        REFUND = "refund", "Refund paid"
        DOCUMENT = "document", "Invoice or credit note"

    class Alert(models.TextChoices):
        """What a message to the builders says about a stress test."""

        DUE = "due", "Should start now"
        TIME_UP = "over", "Has run its 24 hours"
        OVERDUE = "overdue", "Result is overdue"
        SILENT = "silent", "Stopped reporting"
        RESULT = "result", "Has a result"

    class Channel(models.TextChoices):
        EMAIL = "email"
        SMS = "sms", "SMS"

    class Status(models.TextChoices):
        PENDING = "pending"
        SENDING = "sending"
        SENT = "sent"
        DELIVERED = "delivered"
        FAILED = "failed"
        WITHDRAWN = "withdrawn"
        NOT_SENT = "not_sent", "Not sent"

    UNFINISHED = (Status.PENDING, Status.SENDING)
    ACCEPTED = (Status.SENT, Status.DELIVERED)
    WENT_NOWHERE = (Status.FAILED, Status.NOT_SENT)

    ALERTS = (Kind.CALL, Kind.DIGEST, Kind.BENCH)
    # No later message says what one of these did.
    ONE_OFFS = (Kind.WRITTEN, Kind.DOCUMENT, Kind.REFUND)
    DATE_NOTICES = (Kind.SCHEDULED, Kind.DELAYED)
    # These have nothing to say once no machine is left in the shop.
    ABOUT_THE_WAIT = (Kind.CONFIRMED, *DATE_NOTICES)
    # Each of these gives the date of every machine on the order that is still in the shop.
    WITH_DATES = (*ABOUT_THE_WAIT, Kind.SWITCHED, Kind.REPAIR, Kind.RESENDING)
    ABOUT_A_PARCEL = (Kind.DISPATCHED, Kind.CORRECTED, Kind.COLLECTED, Kind.RECALLED)
    ABOUT_A_RETURN = (Kind.RETURN, Kind.REPAIR, Kind.LOST, Kind.RESENDING)

    # Every attempt gives providers this same key, in the Message-ID or the callback's address.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="messages")
    kind = models.CharField(max_length=16, choices=Kind)
    # A recipient gets one message for each cause. It is only ever compared, never parsed.
    cause = models.CharField(max_length=120)

    # What the message is about. Which of these are set depends on its kind.
    item = models.ForeignKey(OrderItem, models.PROTECT, null=True, related_name="messages")
    call = models.ForeignKey(Call, models.PROTECT, null=True, related_name="messages")
    quote = models.ForeignKey(Quote, models.PROTECT, null=True, related_name="messages")
    # A refund's amount, or what a member of staff wrote, without the greeting and the links.
    text = models.TextField(blank=True)
    # These apps import this one, so their models are named here and not imported.
    document = models.ForeignKey(
        "billing.Document", models.PROTECT, null=True, related_name="messages"
    )
    shipment = models.ForeignKey(
        "shipping.Shipment", models.PROTECT, null=True, related_name="messages"
    )
    test = models.ForeignKey(
        "builds.StressTest", models.PROTECT, null=True, related_name="messages"
    )
    delay_notice = models.ForeignKey(
        "builds.DelayNotice", models.SET_NULL, null=True, related_name="messages"
    )
    alert = models.CharField(max_length=10, choices=Alert, blank=True)
    repeat_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="repeats")

    # For what staff wrote: the email that it answers, who is copied in, and what is attached.
    answers = models.ForeignKey("notifications.Reply", models.PROTECT, null=True, related_name="+")
    cc = models.EmailField(blank=True)
    file_ids = models.JSONField(default=list)

    channel = models.CharField(max_length=5, choices=Channel)
    recipient = models.CharField(max_length=254, blank=True)
    subject = models.TextField(blank=True)
    body = models.TextField(blank=True)
    html = models.TextField(blank=True)
    # The dispatch date that those words give for each machine, by item id, or None for no date.
    dates = models.JSONField(default=dict)
    # The ids of the items that those words say have left, or are ready to collect.
    covers = models.JSONField(default=list)
    # What those words say that the order comes to, if they do.
    total = sum_field(null=True, blank=True)
    # The words are written again before each attempt. One that has none yet has no time.
    written_at = models.DateTimeField(null=True, blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField()
    # For a pending message, when to try it. For one being sent, when to stop waiting for an answer.
    due_at = models.DateTimeField()
    first_tried_at = models.DateTimeField(null=True, blank=True)
    sent_at = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # How many attempts ended with no clear answer, and so may have reached the provider.
    doubts = models.PositiveSmallIntegerField(default=0)
    provider_id = models.CharField(max_length=64, blank=True, db_index=True)
    # Later events made it untrue, so it must not be sent or repeated.
    overtaken = models.BooleanField(default=False)
    dealt_with = models.BooleanField(default=False)
    # It failed at an address that has since been corrected. It can still be sent again.
    was_readdressed = models.BooleanField(default=False)

    objects = MessageQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="said_once", fields=["cause", "channel", "recipient"])
        ]
        indexes = [
            models.Index(fields=["due_at"], condition=_UNFINISHED, name="message_unfinished"),
            models.Index(fields=["id"], condition=_NEEDS_ATTENTION, name="message_in_trouble"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} ({self.get_channel_display()})"

    @property
    def is_for_customer(self) -> bool:
        return self.kind not in (*self.ALERTS, self.Kind.TRIAL)

    @property
    def was_accepted(self) -> bool:
        return self.status in self.ACCEPTED

    @property
    def went_nowhere(self) -> bool:
        return self.status in self.WENT_NOWHERE

    @property
    def can_be_resent(self) -> bool:
        return self.went_nowhere and not (self.dealt_with or self.overtaken)

    @property
    def same_news(self) -> dict[str, object]:
        """A filter for the messages that would all be written with this one's words today."""
        names = ("kind", "channel", "order_id", "item_id", "shipment_id", "call_id")
        return {
            name: getattr(self, name) for name in ("pk",) * (self.kind in self.ONE_OFFS) + names
        }

    @property
    def original(self) -> "Message":
        """The first message in the chain of repeats that led to this one."""
        return self.repeat_of.original if self.repeat_of else self

    def copy(self, **changes: object) -> "Message":
        """An unsaved message about the same things, with no words and no attempts."""
        links = ("order", "item", "call", "quote", "document", "test", "delay_notice", "shipment")
        names = (*(f"{link}_id" for link in links), "kind", "cause", "alert", "text")
        same = {name: getattr(self, name) for name in (*names, "answers_id", "cc", "file_ids")}
        return Message(**same | changes)


class OptOut(models.Model):
    """A number whose owner has told us to stop texting."""

    phone = models.CharField(max_length=32, unique=True)
    since_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.phone
