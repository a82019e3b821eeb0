from datetime import datetime, timedelta
from typing import Self

from django.db import models
from django.db.models import Q

from orders.drafts import Contact
from orders.models import Order, OrderItem
from workshop.models import Versioned
from workshop.prepared import Given

_OPEN = Q(closed_at__isnull=True)
_STILL_RELEVANT = Q(cause__gt="")


class CallQuerySet(models.QuerySet["Call"]):
    def open(self) -> Self:
        return self.filter(_OPEN).order_by("due_at", "id")

    def started(self, now: datetime | Given) -> Self:
        return self.filter(Q(starts_at=None) | Q(starts_at__lte=now))

    def unanswered(self) -> Self:
        """Someone has written, and is waiting."""
        return self.open().filter(reason=Call.Reason.ENQUIRY)

    def still_relevant(self) -> Self:
        """The calls whose cause has not gone away, whether they are open or closed."""
        return self.filter(_STILL_RELEVANT)


class Call(Versioned):
    """A reason for the adviser to ring someone."""

    class Reason(models.TextChoices):
        SIZING = "sizing"
        STOCK = "stock", "No card or part due"
        DATE_AT_RISK = "date_at_risk", "Date at risk"
        DELIVERY_ZONE = "delivery_zone", "Not UK mainland"
        TEST_FAILED = "test_failed", "Failed twice"
        UNREACHABLE = "unreachable", "Message did not arrive"
        ENQUIRY = "enquiry"
        CANCELLATION = "cancellation", "Cancelled in the web shop"
        QUOTE = "quote", "Chase the quote"
        QUOTE_ACCEPTED = "quote_accepted", "Quote accepted"
        PAYMENT = "payment", "Payment needed"
        REMINDER = "reminder", "Call back"
        PARCEL_OVERDUE = "parcel_overdue", "Parcel is overdue"
        PARCEL_WRONG = "parcel_wrong", "Parcel has gone wrong"
        MAY_HAVE_LEFT = "may_have_left", "Did it leave?"
        UNCOLLECTED = "uncollected", "Not collected"
        RETURN = "return", "Asked for a return"

    # No machine of the order leaves while one of these is open.
    BEFORE_DISPATCH = (Reason.DELIVERY_ZONE, Reason.CANCELLATION)

    class Outcome(models.TextChoices):
        KEEP = "keep", "Keeps the machine"
        SWITCH = "switch", "Switches machine"
        NO_ANSWER = "no_answer", "No answer"
        DONE = "done"

    reason = models.CharField(max_length=16, choices=Reason)
    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="calls")
    item = models.ForeignKey(OrderItem, models.PROTECT, null=True, related_name="calls")
    # Keys for the facts behind the call, blanked when those facts go. While they are set, no new
    # call is raised for the same facts, even if this one is closed.
    cause = models.TextField(blank=True)
    script = models.TextField("what to say")

    # An enquirer has no order to hold these.
    name = models.CharField(max_length=120, blank=True)
    phone = models.CharField(max_length=32, blank=True)
    email = models.EmailField(blank=True)
    said = models.TextField("what they said", blank=True)
    workload = models.JSONField(default=dict)

    raised_at = models.DateTimeField()
    # A call for a later day stays off the Today page until then.
    starts_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField()
    no_answer_at = models.DateTimeField(null=True, blank=True)
    # When the adviser last spoke to them and left the call open.
    spoken_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    note = models.TextField(blank=True)

    objects = CallQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_open_call_per_order",
                fields=["reason", "order"],
                condition=_OPEN & Q(item__isnull=True) & ~Q(reason="reminder"),
            ),
            models.UniqueConstraint(
                name="one_open_call_per_machine", fields=["reason", "item"], condition=_OPEN
            ),
        ]
        indexes = [
            models.Index(fields=["due_at"], condition=_OPEN, name="call_open"),
            models.Index(fields=["reason"], condition=_STILL_RELEVANT, name="call_standing"),
        ]

    def __str__(self) -> str:
        return f"{self.get_reason_display()}: {self.order or self.who}"

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    def was_just_made(self, now: datetime) -> bool:
        """The adviser needs no alert about someone they are speaking to."""
        return self.spoken_at is not None and now - self.spoken_at < timedelta(hours=1)

    @property
    def status(self) -> str:
        return "open" if self.is_open else "closed"

    @property
    def latest_words(self) -> str:
        """For a list. What they add goes at the end, so that is the part to keep."""
        return self.said if len(self.said) <= 300 else f"…{self.said[-300:]}"

    @property
    def who(self) -> str:
        return self.order.name if self.order else self.name or "Unknown caller"

    @property
    def contact(self) -> Contact:
        return self.order.contact if self.order else Contact(self.name, self.email, self.phone)

    @property
    def number(self) -> str:
        return self.phone or (self.order.phone if self.order else "")

    @property
    def email_address(self) -> str:
        return self.email or (self.order.email if self.order else "")
