"""Each row is a fact with a date. It is put right by another row, or by being voided."""

from datetime import date, timedelta
from decimal import Decimal
from math import ceil
from typing import Any, Self

from django.db import models

from orders.models import Order
from orders.pricing import Totals
from returns.models import Return
from workshop.errors import Refused
from workshop.models import Permanent, PermanentManager, PermanentQuerySet
from workshop.models.base import percent_field, sum_field
from workshop.money import pounds

LONGEST_REFERENCE = 100
LONGEST_REASON = 200
YEARS_KEPT = 6


class PaymentQuerySet(PermanentQuerySet["Payment"]):
    def not_voided(self) -> Self:
        return self.filter(voided_at=None)


class Payment(Permanent):
    """Money received, or if the amount is negative, money paid back."""

    class Method(models.TextChoices):
        BANK_TRANSFER = "bank_transfer", "Bank transfer"
        CARD = "card"
        CASH = "cash"
        WEB_SHOP = "web_shop", "Web shop"
        OTHER = "other"

    order = models.ForeignKey(Order, models.PROTECT, related_name="payments")
    amount = sum_field()
    date = models.DateField(db_index=True)
    method = models.CharField(max_length=15, choices=Method)
    reference = models.CharField(max_length=LONGEST_REFERENCE, blank=True)
    for_return = models.ForeignKey(Return, models.PROTECT, null=True, related_name="refunds")
    recorded_at = models.DateTimeField()
    voided_at = models.DateTimeField(null=True, blank=True)

    objects = PaymentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(name="payment_is_money", condition=~models.Q(amount=0))
        ]

    def __str__(self) -> str:
        return f"{'Payment' if self.amount > 0 else 'Refund'} of {pounds(abs(self.amount))}"


class Credit(Permanent):
    """It lowers what is due. One with a negative amount takes back some of an earlier one."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="credits")
    amount = sum_field()
    date = models.DateField(db_index=True)
    reason = models.CharField(max_length=LONGEST_REASON, blank=True)
    for_return = models.ForeignKey(Return, models.PROTECT, null=True, related_name="credits")
    recorded_at = models.DateTimeField()
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")

    objects = PermanentManager["Credit"]()

    def __str__(self) -> str:
        return f"Credit of {pounds(abs(self.amount))}{' taken back' * (self.amount < 0)}"


class DocumentQuerySet(PermanentQuerySet["Document"]):
    def for_vat(self) -> Self:
        """Invoices and credit notes, oldest first. A pro forma counts for nothing."""
        return self.exclude(kind=Document.Kind.PRO_FORMA).defer("pdf").order_by("id")

    def past_keeping(self, today: date) -> Self:
        """VAT records must be kept for six years."""
        return self.filter(date__lt=today - timedelta(days=ceil(YEARS_KEPT * 365.25)))


class Document(Permanent):
    """A pro forma, a VAT invoice or a credit note, as it was issued. Only erasure changes it."""

    class Kind(models.TextChoices):
        PRO_FORMA = "pro_forma", "Pro forma"
        INVOICE = "invoice"
        CREDIT_NOTE = "credit_note", "Credit note"

    order = models.ForeignKey(Order, models.PROTECT, related_name="documents")
    kind = models.CharField(max_length=12, choices=Kind)
    # Each kind counts by itself, with no gaps.
    sequence = models.PositiveIntegerField()
    number = models.CharField(max_length=40, unique=True)
    date = models.DateField(db_index=True)
    # The day that its VAT belongs to.
    supply_date = models.DateField(db_index=True)
    is_deposit = models.BooleanField(default=False)
    # These are `orders.drafts.BillTo` and a list of `billing.sums.Entry`, as dictionaries.
    buyer = models.JSONField()
    lines = models.JSONField()
    vat_rate = percent_field()
    net = sum_field()
    vat = sum_field()
    pdf = models.BinaryField()
    recorded_at = models.DateTimeField()
    erased_at = models.DateTimeField(null=True, blank=True)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="no_number_twice", fields=["kind", "sequence"]),
            models.CheckConstraint(
                name="never_negative", condition=models.Q(net__gte=0, vat__gte=0)
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise Refused("An issued document never changes.")
        super().save(*args, **kwargs)

    @property
    def totals(self) -> Totals:
        return Totals(self.net, self.vat)

    @property
    def sign(self) -> int:
        return -1 if self.kind == self.Kind.CREDIT_NOTE else 1

    @property
    def gross(self) -> Decimal:
        return self.totals.gross

    @property
    def file_name(self) -> str:
        return f"{self.kind.replace('_', '-')}-{self.number.replace('/', '-')}.pdf"
