from datetime import date
from decimal import Decimal
from typing import Self

from django.db import models
from django.db.models import Q

from orders.models.orders import Order
from orders.pricing import NOTHING, Bill
from workshop.models import Permanent, PermanentQuerySet
from workshop.prepared import Given

_LATEST = Q(replaced_at__isnull=True)


class QuoteQuerySet(PermanentQuerySet["Quote"]):
    def latest_revisions(self) -> Self:
        return self.filter(_LATEST).defer("pdf")

    def live(self, today: date) -> Self:
        """Those that may yet become orders."""
        return self.in_state(Quote.State.OPEN, today) | self.in_state(Quote.State.ACCEPTED, today)

    def in_state(self, state: str, today: date | Given) -> Self:
        """The query that matches `Quote.state`."""
        quoted, won = Q(order__status=Order.Status.QUOTED), Q(order__confirmed_at__isnull=False)
        unanswered = quoted & Q(accepted_at=None)
        conditions: dict[str, Q] = {
            Quote.State.OPEN: _LATEST & unanswered & Q(valid_until__gte=today),
            Quote.State.EXPIRED: _LATEST & unanswered & Q(valid_until__lt=today),
            Quote.State.ACCEPTED: _LATEST & quoted & Q(accepted_at__isnull=False),
            Quote.State.WON: _LATEST & won,
            Quote.State.LOST: _LATEST & ~quoted & ~won,
            Quote.State.REPLACED: ~_LATEST,
        }
        return self.filter(conditions[state])


class Quote(Permanent):
    """One revision of an order's quote, as it was sent. Only erasure changes what it says."""

    class State(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted", "Accepted, to confirm"
        EXPIRED = "expired"
        WON = "won"
        LOST = "lost"
        REPLACED = "replaced"

    order = models.ForeignKey(Order, models.PROTECT, related_name="quotes")
    revision = models.PositiveIntegerField()
    sent_at = models.DateTimeField()
    valid_until = models.DateField()
    priced = models.JSONField()
    lead_time = models.TextField()
    note = models.TextField(blank=True)
    pdf = models.BinaryField()
    # When the customer accepted it on their page. Staff then confirm the order.
    accepted_at = models.DateTimeField(null=True, blank=True)
    replaced_at = models.DateTimeField(null=True, blank=True)

    objects = QuoteQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_quote_per_revision", fields=["order", "revision"]),
            models.UniqueConstraint(name="one_latest_quote", fields=["order"], condition=_LATEST),
        ]

    def __str__(self) -> str:
        return f"{self.order.reference}-Q{self.revision}"

    @property
    def file_name(self) -> str:
        return f"quote-{self}.pdf"

    @property
    def bill(self) -> Bill:
        return Bill.from_dict(self.priced)

    @property
    def total(self) -> Decimal:
        """With VAT. A quote is sent only if everything on it has a price."""
        return sum((row.charged.gross for row in self.bill.rows), NOTHING)

    def state(self, today: date) -> "Quote.State":
        """Expiry is read from the date and never stored, so it cannot touch a won or lost quote."""
        if self.replaced_at:
            return self.State.REPLACED
        if not self.order.is_quoted:
            return self.State.WON if self.order.confirmed_at else self.State.LOST
        if self.accepted_at:
            return self.State.ACCEPTED
        return self.State.EXPIRED if self.valid_until < today else self.State.OPEN
