from typing import Any, NoReturn, Self

from django.db import models

from orders.models.orders import Order, OrderItem
from workshop.errors import Refused
from workshop.models import Permanent, PermanentQuerySet


class EventQuerySet(PermanentQuerySet["Event"]):
    def update(self, **fields: Any) -> NoReturn:
        raise Refused("The event log is append-only.")

    def for_builders(self) -> Self:
        """What happened to the machine. The rest is about the sale, which builders do not see."""
        kinds = ["stage", "undone", "held", "released", "switched", "card", "part", "parcel"]
        return self.filter(kind__in=[*kinds, "promised", "memory_check", "stress_test"])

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
