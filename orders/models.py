from collections.abc import Callable
from typing import Any, NoReturn

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models.functions import Upper

from orders.drafts import Address, Contact
from orders.postcodes import Zone, parse_postcode
from orders.references import new_reference, new_secret
from workshop.errors import Refused
from workshop.models import Permanent, PermanentQuerySet, Versioned
from workshop.text import line


class MachineQuerySet(models.QuerySet["Machine"]):
    def slug_reader(self) -> Callable[[object], str]:
        """Reads a machine's slug or name, in any case, and gives its slug."""
        machines = dict(self.values_list("slug", "name"))
        slugs = {word.casefold(): slug for slug, name in machines.items() for word in (slug, name)}

        def read(value: object) -> str:
            if slug := slugs.get(line(value, 100).casefold()):
                return slug
            raise ValueError(f"There is no machine '{value}'. Choose {' or '.join(machines)}.")

        return read


class Machine(Versioned):
    """A model in the catalogue."""

    slug = models.SlugField(unique=True, editable=False)
    name = models.CharField(max_length=30)
    gpu = models.CharField("graphics card", max_length=60)
    cpu = models.CharField("processor", max_length=60)
    case = models.CharField(max_length=60)
    ram_gb = models.PositiveSmallIntegerField("RAM fitted, GB", validators=[MinValueValidator(1)])
    memory_speed_mts = models.PositiveSmallIntegerField(
        "memory speed, MT/s", help_text="The memory check passes at this speed or above."
    )
    ram_visible_gib = models.FloatField(
        "RAM that Linux shows, GiB", validators=[MinValueValidator(1)]
    )
    ram_budget_gib = models.FloatField("RAM for a job, GiB", validators=[MinValueValidator(1)])
    vram_gib = models.FloatField("VRAM that PyTorch sees, GiB", validators=[MinValueValidator(1)])
    price = models.DecimalField(
        "price, £",
        max_digits=9,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
    )

    objects = MachineQuerySet.as_manager()

    class Meta:
        ordering = ["ram_gb"]

    def __str__(self) -> str:
        return self.name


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

    def __str__(self) -> str:
        return self.name


class Order(ContactDetails, Versioned, Permanent):
    """It keeps its own copy of the contact details, as they were agreed for this sale."""

    class Status(models.TextChoices):
        RECEIVED = "received"
        CONFIRMED = "confirmed"
        DISPATCHED = "dispatched"
        CANCELLED = "cancelled"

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
    po_number = models.CharField("purchase order", max_length=60, blank=True)
    notes = models.TextField(blank=True)

    source = models.CharField(max_length=20)
    external_id = models.CharField(max_length=255, blank=True, db_index=True)
    fingerprint = models.CharField(max_length=64, blank=True)
    placed_at = models.DateTimeField()
    confirmed_at = models.DateTimeField(null=True, blank=True)

    objects = PermanentQuerySet["Order"].as_manager()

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
    def is_open(self) -> bool:
        return self.status in (self.Status.RECEIVED, self.Status.CONFIRMED)

    @property
    def tracking_path(self) -> str:
        return f"/track/{self.reference}/{self.secret}/"

    @property
    def tracking_url(self) -> str:
        return f"{settings.PUBLIC_URL}{self.tracking_path}"


class OrderItem(Versioned, Permanent):
    """Exactly one physical machine. Its version also covers its workload and its build."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="items")
    position = models.PositiveSmallIntegerField()
    machine = models.ForeignKey(Machine, models.PROTECT, related_name="+")
    price = models.DecimalField(max_digits=9, decimal_places=2, null=True, blank=True)
    cancelled_at = models.DateTimeField(null=True, blank=True)

    objects = PermanentQuerySet["OrderItem"].as_manager()

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(name="one_item_per_position", fields=["order", "position"])
        ]

    def __str__(self) -> str:
        return f"{self.order.reference}/{self.position}"


class EventQuerySet(PermanentQuerySet["Event"]):
    def update(self, **fields: Any) -> NoReturn:
        raise Refused("The event log is append-only.")

    def erase_details(self) -> int:
        """The one change that the log allows."""
        return super().update(detail="")


class Event(Permanent):
    """Who did what, when and why. Anything typed or personal goes in `detail`, never in `text`."""

    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="events")
    item = models.ForeignKey(OrderItem, models.PROTECT, null=True, related_name="events")
    at = models.DateTimeField()
    by = models.CharField(max_length=150)
    kind = models.CharField(max_length=30)
    text = models.TextField()
    detail = models.TextField(blank=True)

    objects = EventQuerySet.as_manager()

    def __str__(self) -> str:
        return self.text

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise Refused("The event log is append-only.")
        super().save(*args, **kwargs)
