from collections.abc import Iterable
from decimal import Decimal
from typing import Self

from django.db import models
from django.db.models import Q
from django.db.models.functions import Upper

from orders.models import OrderItem
from stock.models.deliveries import Delivery
from stock.serials import LONGEST_SERIAL
from workshop.models.base import money_field

_LOOSE = ["free", "quarantined", "returned", "used", "written_off"]


class CardQuerySet(models.QuerySet["Card"]):
    def free(self) -> Self:
        return self.filter(status=Card.Status.FREE).order_by("id")

    def with_serials(self, serials: Iterable[str]) -> Self:
        return self.alias(key=Upper("serial")).filter(key__in=[s.upper() for s in serials])

    def to_take_out(self) -> Self:
        """Still inside machines that were cancelled, or came back for good."""
        is_over = Q(item__cancelled_at__isnull=False) | Q(item__taken_back_at__isnull=False)
        return self.filter(is_over, status=Card.Status.FITTED)

    def needing_attention(self) -> Self:
        return (self.to_take_out() | self.filter(status__in=Card.SET_ASIDE)).order_by(
            "status", "id"
        )


class Card(models.Model):
    """One RTX 5090. `item` is the one machine that it is reserved for or fitted in."""

    class Status(models.TextChoices):
        FREE = "free"
        RESERVED = "reserved"
        FITTED = "fitted"
        SHIPPED = "shipped"
        QUARANTINED = "quarantined"
        RETURNED = "returned", "Returned to supplier"
        USED = "used", "Used, on the shelf"
        WRITTEN_OFF = "written_off", "Written off"

    UNFITTED = (Status.FREE, Status.RESERVED)
    FAULTY = (Status.QUARANTINED, Status.RETURNED)
    GONE = (Status.SHIPPED, Status.WRITTEN_OFF)
    # No build gets one of these until a person decides about it.
    SET_ASIDE = (Status.QUARANTINED, Status.USED)

    serial = models.CharField(max_length=LONGEST_SERIAL)
    status = models.CharField(max_length=12, choices=Status, default=Status.FREE, db_index=True)
    item = models.OneToOneField(
        OrderItem, models.PROTECT, null=True, blank=True, related_name="card"
    )
    delivery = models.ForeignKey(
        Delivery, models.PROTECT, null=True, blank=True, related_name="cards"
    )
    received_at = models.DateTimeField()
    # A 5090 reports its serial as 0, so the bench knows a card by the UUID seen at first boot.
    uuid = models.CharField("UUID", max_length=64, blank=True, db_index=True)
    fault = models.TextField(blank=True)
    # When someone last said that it is not faulty.
    cleared_at = models.DateTimeField(null=True, blank=True)
    # A customer has had it. The shop never chooses such a card for a build: a person must.
    is_used = models.BooleanField(default=False)
    # Without one, the card cost what its delivery says.
    own_cost = money_field(null=True, blank=True)
    # For a card that came on no delivery.
    own_supplier = models.CharField(max_length=100, blank=True)

    objects = CardQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(Upper("serial"), name="unique_serial"),
            models.CheckConstraint(
                name="only_cards_in_use_have_a_machine",
                condition=Q(status__in=["reserved", "fitted", "shipped"], item__isnull=False)
                | Q(status__in=_LOOSE, item__isnull=True),
            ),
        ]

    def __str__(self) -> str:
        return self.serial

    @property
    def cost(self) -> Decimal | None:
        """Before VAT."""
        if self.own_cost is None and self.delivery:
            return self.delivery.unit_cost  # type: ignore[no-any-return]
        return self.own_cost  # type: ignore[no-any-return]

    @property
    def supplier(self) -> str:
        return self.delivery.supplier if self.delivery else self.own_supplier

    @property
    def is_good(self) -> bool:
        """In the workshop, and not known to be faulty."""
        return not self.is_faulty and self.status not in self.GONE

    @property
    def is_on_shelf(self) -> bool:
        """New, and in no machine."""
        return self.status in self.UNFITTED and not self.is_used

    @property
    def is_to_take_out(self) -> bool:
        is_over = self.item and (self.item.cancelled_at or self.item.taken_back_at)
        return bool(is_over) and self.status == self.Status.FITTED

    @property
    def is_faulty(self) -> bool:
        return self.status in self.FAULTY


def card_of(item: OrderItem) -> Card | None:
    return getattr(item, "card", None)
