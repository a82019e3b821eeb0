from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

from django.conf import settings
from django.db import models
from django.db.models.functions import Upper
from django.urls import reverse

from orders.delivery import COLLECTION, COURIER, DELIVERY_METHODS
from orders.drafts import Address, Contact
from orders.limits import LONGEST_INVOICE_NUMBER, LONGEST_VAT_REASON
from orders.models.catalogue import Machine
from orders.postcodes import Zone, parse_postcode
from orders.pricing import NOTHING, Terms
from orders.references import new_reference, new_secret
from workshop.models import Permanent, PermanentManager, Versioned
from workshop.models.base import money_field, percent_field
from workshop.models.shop import STANDARD_VAT_RATE
from workshop.text import counted

INVOICED_NOT_PAID = models.Q(paid_at=None, invoice_number__gt="")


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

    invoice_number = models.CharField(max_length=LONGEST_INVOICE_NUMBER, blank=True)
    # What the order came to when it was invoiced, and what has been paid. Its total may change.
    invoiced_total = models.DecimalField(max_digits=15, decimal_places=2, null=True, blank=True)
    paid_amount = models.DecimalField(max_digits=15, decimal_places=2, null=True, blank=True)
    # Since when it has been paid in full.
    paid_at = models.DateTimeField(null=True, blank=True)
    # Overpaid, or no longer the same as its invoice. It is stored so that it can be listed.
    is_out_of_balance = models.BooleanField(default=False)
    on_account = models.BooleanField(default=False)

    source = models.CharField(max_length=20)
    external_id = models.CharField(max_length=255, blank=True, db_index=True)
    fingerprint = models.CharField(max_length=64, blank=True)
    placed_at = models.DateTimeField(db_index=True)
    # When its first quote was sent.
    quoted_at = models.DateTimeField(null=True, blank=True)
    lost_at = models.DateTimeField(null=True, blank=True)
    lost_reason = models.TextField(blank=True)
    confirmed_at = models.DateTimeField(null=True, blank=True)

    # What lists show. `workflows/steps/summaries.py` stores these, and no rule reads them.
    # `machines` is null only until `migrate` has filled it in.
    machines = models.TextField(null=True, editable=False)  # noqa: DJ001
    total = models.DecimalField(max_digits=15, decimal_places=2, null=True, editable=False)
    promised_date = models.DateField(null=True, editable=False)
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
            models.Index(fields=["id"], condition=INVOICED_NOT_PAID, name="order_not_paid"),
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
        return self.source in ("shopify", "woocommerce")

    @property
    def terms(self) -> Terms:
        return Terms(self.vat_included, self.vat_rate, self.discount)

    @property
    def awaits_payment(self) -> bool:
        """If the shop requires payment before dispatch, this order cannot leave."""
        return not (self.paid_at or self.on_account)

    @property
    def tracking_path(self) -> str:
        return reverse("tracking", args=[self.reference, self.secret])

    @property
    def tracking_url(self) -> str:
        return f"{settings.PUBLIC_URL}{self.tracking_path}"


class SoldExtra(NamedTuple):
    """An extra as it was sold. The catalogue's name and price may have changed since."""

    sku: str
    name: str
    price: Decimal


def read_extras(stored: Iterable[Mapping[str, str]]) -> list[SoldExtra]:
    return [SoldExtra(each["sku"], each["name"], Decimal(each["price"])) for each in stored]


class OrderItem(Versioned, Permanent):
    """Exactly one physical machine. Its version also covers its workload and its build."""

    class Work(models.TextChoices):
        REPAIR = "repair"
        REPLACEMENT = "replacement"
        RETEST = "retest"

    order = models.ForeignKey(Order, models.PROTECT, related_name="items")
    position = models.PositiveSmallIntegerField()
    machine = models.ForeignKey(Machine, models.PROTECT, related_name="+")
    price = models.DecimalField(max_digits=9, decimal_places=2, null=True, blank=True)
    # Otherwise the price is the list price of the day on which the model was chosen.
    price_agreed = models.BooleanField(default=False)
    # Each is a `SoldExtra` as a dictionary. An extra that was bought twice is listed twice.
    extras = models.JSONField(default=list)
    workshop_note = models.TextField(blank=True)
    cancelled_at = models.DateTimeField(null=True, blank=True)
    # It was cancelled only because the quote was lost, and comes back if that is reopened.
    lost = models.BooleanField(default=False)
    # The work on a return is an item of its own, so that the sale's build never changes. It is no
    # part of the sale. `original` is the machine that was sold.
    work = models.CharField(max_length=12, choices=Work, blank=True)
    original = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    # It came back and was refunded or replaced, so it is the shop's again.
    taken_back_at = models.DateTimeField(null=True, blank=True)

    # What lists show of its sizing and extras. Its build has the flags that follow from the plan.
    flags = models.JSONField(default=list, editable=False)

    objects = PermanentManager["OrderItem"]()

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(name="one_item_per_position", fields=["order", "position"])
        ]

    def __str__(self) -> str:
        return f"{self.order.reference}/{self.position}"

    @property
    def as_sold(self) -> "OrderItem":
        """For the work on a return, the machine that the customer bought."""
        return self.original or self

    @property
    def is_already_built(self) -> bool:
        """It is a customer's own machine, and comes with its parts."""
        return self.work in (self.Work.REPAIR, self.Work.RETEST)

    @property
    def sold_extras(self) -> list[SoldExtra]:
        return read_extras(self.extras)

    @property
    def extra_skus(self) -> list[str]:
        return [each["sku"] for each in self.extras]

    @property
    def extra_names(self) -> list[str]:
        return counted(each["name"] for each in self.extras)

    @property
    def has_instructions(self) -> bool:
        return bool(self.extras or self.workshop_note)
