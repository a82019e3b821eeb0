"""The machines on an order."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

from django.db import models

from orders.models.catalogue import Machine
from orders.models.orders import Order
from workshop.models import Permanent, PermanentManager, Versioned
from workshop.models.base import sum_field
from workshop.text import counted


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
        RESEND = "resend", "To send again"

    order = models.ForeignKey(Order, models.PROTECT, related_name="items")
    position = models.PositiveSmallIntegerField()
    machine = models.ForeignKey(Machine, models.PROTECT, related_name="+")
    price = models.DecimalField(max_digits=9, decimal_places=2, null=True, blank=True)
    # Otherwise the price is the list price of the day on which the model was chosen.
    price_agreed = models.BooleanField(default=False)
    # Each is a `SoldExtra` as a dictionary. An extra that was bought twice is listed twice.
    extras = models.JSONField(default=list)
    workshop_note = models.TextField(blank=True)
    # What its model and extras cost when it left, without VAT and without its card.
    cost = sum_field(null=True, blank=True)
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
        return self.work in (self.Work.REPAIR, self.Work.RETEST, self.Work.RESEND)

    @property
    def sold_extras(self) -> list[SoldExtra]:
        return read_extras(self.extras)

    @property
    def extra_skus(self) -> list[str]:
        return [each["sku"] for each in self.extras]

    @property
    def extra_names(self) -> list[str]:
        return counted(each["name"] for each in self.extras)

    def effect(self, name: str) -> int | None:
        """The most that any of its extras gives of one of `Extra.EFFECTS`."""
        return max((int(each[name]) for each in self.extras if name in each), default=None)

    @property
    def has_instructions(self) -> bool:
        return bool(self.extras or self.workshop_note)
