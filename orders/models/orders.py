import hashlib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from django.conf import settings
from django.db import models
from django.db.models.functions import Upper
from django.urls import reverse

from orders.delivery import COLLECTION, COURIER, DELIVERY_METHODS
from orders.drafts import Address, BillTo, Contact
from orders.limits import LONGEST_INVOICE_NUMBER, LONGEST_PAYMENT_LINK, LONGEST_VAT_REASON
from orders.postcodes import Zone, parse_postcode
from orders.pricing import NOTHING, Terms
from orders.references import new_reference, new_secret
from workshop.models import Permanent, PermanentManager, Versioned
from workshop.models.base import money_field, percent_field, sum_field
from workshop.models.shop import STANDARD_VAT_RATE

WEB_SHOPS = ("shopify", "woocommerce")
HAS_BILLING = (
    models.Q(bill_name__gt="") | models.Q(bill_email__gt="") | models.Q(bill_postcode__gt="")
)


class ContactDetails(models.Model):
    name = models.CharField(max_length=120)
    email = models.EmailField(blank=True, db_index=True)
    phone = models.CharField(max_length=32, blank=True, db_index=True)
    organisation = models.CharField(max_length=120, blank=True)

    class Meta:
        abstract = True

    @property
    def contact(self) -> Contact:
        return Contact(self.name, self.email, self.phone, self.organisation)


class Customer(ContactDetails):
    erased_at = models.DateTimeField(null=True, blank=True, editable=False)
    # When staff said that this is one person, and not the same as any customer who looks alike.
    checked_at = models.DateTimeField(null=True, blank=True, editable=False)

    def __str__(self) -> str:
        return self.name


class Order(ContactDetails, Versioned, Permanent):
    """It keeps its own copy of the contact details, as they were agreed for this sale."""

    class Status(models.TextChoices):
        RECEIVED = "received"
        CONFIRMED = "confirmed"
        DISPATCHED = "dispatched"
        CANCELLED = "cancelled"
        QUOTED = "quoted"
        LOST = "lost"

    OPEN = (Status.RECEIVED, Status.QUOTED, Status.CONFIRMED)
    UNCONFIRMED = (Status.RECEIVED, Status.QUOTED)
    NO_SALE = (Status.CANCELLED, Status.LOST)

    reference = models.CharField(max_length=12, unique=True, default=new_reference)
    secret = models.CharField(max_length=32, default=new_secret)
    status = models.CharField(max_length=12, choices=Status, default=Status.RECEIVED)
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="orders")

    line1 = models.CharField(max_length=120)
    line2 = models.CharField(max_length=120, blank=True)
    town = models.CharField(max_length=80)
    postcode = models.CharField(max_length=16, db_index=True)
    # Stored, because staff may overrule the postcode: some mainland districts hold islands.
    delivery_zone = models.CharField(max_length=20, choices=[(z.value, z.label) for z in Zone])

    needed_by = models.DateField(null=True, blank=True)
    # It must not arrive before this day.
    not_before = models.DateField(null=True, blank=True)
    # An order for collection may have no address.
    delivery_method = models.CharField(max_length=10, choices=DELIVERY_METHODS, default=COURIER)
    # No machine leaves until they all can.
    together = models.BooleanField(default=False)
    # Who takes the delivery, if it is not the customer.
    contact_name = models.CharField(max_length=120, blank=True)
    contact_phone = models.CharField(max_length=32, blank=True)
    instructions = models.TextField(blank=True)
    po_number = models.CharField("purchase order", max_length=60, blank=True)
    # The delivery service that the customer chose, in the web shop's words.
    shipping_method = models.CharField(max_length=120, blank=True)
    notes = models.TextField(blank=True)
    # Things to pack with the machines, one to a line.
    other_goods = models.TextField(blank=True)

    # The rate that its prices include, which was the shop's when it was taken.
    vat_included = percent_field(default=STANDARD_VAT_RATE)
    vat_rate = percent_field("VAT rate, %", default=STANDARD_VAT_RATE)
    vat_reason = models.CharField("reason for the rate", max_length=LONGEST_VAT_REASON, blank=True)
    discount = percent_field("discount, %", default=NOTHING)
    carriage = money_field("carriage with VAT, £", default=NOTHING)

    # Each is a `OneOff` as a dictionary. Those that a web shop charged for also have `web`.
    one_offs = models.JSONField(default=list)
    # What each line of a web order was taken to be, by the web shop's id for the line.
    web_lines = models.JSONField(default=dict, editable=False)

    # Who is invoiced, where that differs from the customer and the address above.
    bill_name = models.CharField(max_length=120, blank=True)
    bill_email = models.EmailField(blank=True)
    bill_line1 = models.CharField(max_length=120, blank=True)
    bill_line2 = models.CharField(max_length=120, blank=True)
    bill_town = models.CharField(max_length=80, blank=True)
    bill_postcode = models.CharField(max_length=16, blank=True)
    payment_link = models.URLField(max_length=LONGEST_PAYMENT_LINK, blank=True)
    on_account = models.BooleanField(default=False)

    # The billing app has the rows that these add up. `paid_amount` is null if there are none.
    paid_amount = sum_field(null=True, blank=True)
    credited = sum_field(default=NOTHING)
    has_documents = models.BooleanField(default=False)
    # Since when it has been paid in full.
    paid_at = models.DateTimeField(null=True, blank=True)
    # If it was invoiced here, these are its latest invoice and what stands after any credit notes.
    # Otherwise they are what staff recorded, and what the order came to then.
    is_invoiced_here = models.BooleanField(default=False)
    invoice_number = models.CharField(max_length=LONGEST_INVOICE_NUMBER, blank=True)
    invoiced_total = sum_field(null=True, blank=True)
    invoiced_date = models.DateField(null=True, blank=True)
    # How it stood in the last file for Xero that had it.
    exported_total = sum_field(null=True, blank=True)
    exported_date = models.DateField(null=True, blank=True)

    source = models.CharField(max_length=20)
    external_id = models.CharField(max_length=255, blank=True, db_index=True)
    fingerprint = models.CharField(max_length=64, blank=True)
    placed_at = models.DateTimeField(db_index=True)
    # When its first quote was sent.
    quoted_at = models.DateTimeField(null=True, blank=True)
    lost_at = models.DateTimeField(null=True, blank=True)
    lost_reason = models.TextField(blank=True)
    confirmed_at = models.DateTimeField(null=True, blank=True)

    # What lists show. `workflows/steps/summaries.py` stores these as each use case ends.
    # `machines` is null only until `migrate` has filled it in.
    machines = models.TextField(null=True, editable=False)  # noqa: DJ001
    total = models.DecimalField(max_digits=15, decimal_places=2, null=True, editable=False)
    promised_date = models.DateField(null=True, editable=False)
    # Its total less its credits, and that less what has been paid.
    worth = sum_field(null=True, editable=False)
    balance = sum_field(null=True, editable=False)
    # The date of the oldest invoice that has not been paid.
    owed_since = models.DateField(null=True, editable=False)
    # It is overpaid, or is not the same as an invoice that was made elsewhere.
    is_out_of_balance = models.BooleanField(default=False)
    # It was invoiced here, and more is now due to be.
    needs_invoice = models.BooleanField(default=False, editable=False)
    # Most orders have never had one, and their pages are spared a query.
    has_files = models.BooleanField(default=False)
    sale_flags = models.JSONField(default=list, editable=False)
    queue_flags = models.JSONField(default=list, editable=False)

    objects = PermanentManager["Order"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_order_per_external_id",
                fields=["source", "external_id"],
                condition=~models.Q(external_id=""),
            )
        ]
        indexes = [
            models.Index(fields=["status", "-id"], name="order_by_status"),
            models.Index(Upper("po_number"), name="order_by_po_number"),
            models.Index(Upper("invoice_number"), name="order_by_invoice_number"),
            models.Index(fields=["owed_since"], name="order_by_debt"),
            models.Index(
                fields=["id"], condition=models.Q(needs_invoice=True), name="order_to_invoice"
            ),
            models.Index(Upper("organisation"), condition=HAS_BILLING, name="order_with_billing"),
            models.Index(
                fields=["id"],
                condition=models.Q(is_out_of_balance=True),
                name="order_out_of_balance",
            ),
        ]

    def __str__(self) -> str:
        return self.reference

    @property
    def address(self) -> Address:
        return Address(self.line1, self.town, self.postcode, self.line2)

    @property
    def label_key(self) -> str:
        """It changes with anything that would send a parcel somewhere else."""
        shown = [self.contact_name or self.name, self.organisation, *self.address.lines]
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]

    @property
    def billing(self) -> BillTo:
        """As it was entered. Any part of it may be blank."""
        return BillTo(**{name: getattr(self, f"bill_{name}") for name in BillTo.__annotations__})

    @staticmethod
    def billing_for(organisation: str) -> BillTo:
        """That of the organisation's latest order to have any. Web shops' buyers are strangers."""
        if not organisation:
            return BillTo()
        known = Order.objects.filter(HAS_BILLING).exclude(source__in=WEB_SHOPS)
        known = known.alias(key=Upper("organisation"))
        latest = known.filter(key=Upper(models.Value(organisation))).order_by("id").last()
        return latest.billing if latest else BillTo()

    @property
    def bill_to(self) -> BillTo:
        return bill_to_of(self)

    @property
    def issued(self) -> "list[Any]":
        """Its pro formas, invoices and credit notes, oldest first. Most orders cost no query."""
        return list(self.documents.defer("pdf").order_by("id")) if self.has_documents else []

    @property
    def due_now(self) -> Decimal | None:
        """What is unpaid of an invoice for only part of the balance, such as a deposit.

        Once the machines have left, all of the balance is due.
        """
        unpaid = (self.invoiced_total or NOTHING) - (self.paid_amount or NOTHING)
        is_part = self.is_invoiced_here and 0 < unpaid < (self.balance or 0)
        return unpaid if is_part and self.is_open else None

    @property
    def needs_address(self) -> bool:
        return not (self.postcode or self.is_collection)

    @property
    def is_consumer(self) -> bool:
        return not self.organisation

    @property
    def zone(self) -> Zone:
        return Zone(self.delivery_zone)

    @property
    def zone_was_overruled(self) -> bool:
        return bool(self.postcode) and parse_postcode(self.postcode).zone != self.zone

    @property
    def is_collection(self) -> bool:
        return self.delivery_method == COLLECTION

    @property
    def is_open(self) -> bool:
        return self.status in self.OPEN

    @property
    def is_erased(self) -> bool:
        """Erasure leaves no contact details, so other orders are spared the query."""
        return not (self.email or self.phone) and self.customer.erased_at is not None

    @property
    def is_quoted(self) -> bool:
        """A quote has been sent, and has been neither won nor lost."""
        return self.status == self.Status.QUOTED

    @property
    def is_from_web_shop(self) -> bool:
        return self.source in WEB_SHOPS

    @property
    def terms(self) -> Terms:
        return Terms(self.vat_included, self.vat_rate, self.discount)

    @property
    def awaits_payment(self) -> bool:
        """If the shop requires payment before dispatch, this order cannot leave."""
        return not (self.paid_at or self.on_account or self.balance == 0)

    @property
    def tracking_path(self) -> str:
        return reverse("tracking", args=[self.reference, self.secret])

    @property
    def tracking_url(self) -> str:
        return f"{settings.PUBLIC_URL}{self.tracking_path}"


def bill_to_of(order: Any) -> BillTo:
    """The customer's own details stand in for any that are blank. Any row of an order will do."""
    prefix = "bill_" if order.bill_postcode else ""
    address = (getattr(order, prefix + name) for name in ("line1", "line2", "town", "postcode"))
    return BillTo(
        order.bill_name or order.organisation or order.name,
        order.bill_email or order.email,
        *address,
    )


class OneOff(NamedTuple):
    """Something that is sold on one order and is in no catalogue. The price includes VAT."""

    name: str
    quantity: int
    price: Decimal
    # The VAT in the price, if a web shop charged other than the order's rate on it.
    vat: Decimal | None = None


def read_one_offs(stored: Iterable[Mapping[str, Any]]) -> list[OneOff]:
    return [
        OneOff(
            each["name"],
            each["quantity"],
            Decimal(each["price"]),
            Decimal(each["vat"]) if "vat" in each else None,
        )
        for each in stored
    ]
