from typing import Any, NoReturn, Self

from django.db import models

from orders.models.items import OrderItem
from orders.models.orders import Order
from workshop.errors import Refused
from workshop.models import Permanent, PermanentQuerySet


class EventQuerySet(PermanentQuerySet["Event"]):
    def update(self, **fields: Any) -> NoReturn:
        raise Refused("The event log is append-only.")

    def for_builders(self) -> Self:
        """What happened to the machine. The rest is about the sale, which builders do not see."""
        return self.filter(kind__in=_ABOUT_THE_MACHINE)

    def erase_details(self) -> int:
        """The one change that the log allows."""
        return super().update(detail="")


class Event(Permanent):
    """Who did what, when and why. Anything typed or personal goes in `detail`, never in `text`."""

    class Kind(models.TextChoices):
        PLACED = "placed", "Order placed"
        CONFIRMED = "confirmed", "Order confirmed"
        CANCELLED = "cancelled", "Machine cancelled"
        ADDRESS = "address", "Address changed"
        CONTACT = "contact", "Contact changed"
        DETAILS = "details", "Details changed"
        CUSTOMER = "customer", "Moved to another customer"
        NOTE = "note", "Note"
        LINK = "link", "Tracking link replaced"
        PRICE = "price", "Price changed"
        ASSESSED = "assessed", "Sizing assessed"
        SWITCHED = "switched", "Model switched"
        WEB_SHOP = "web_shop", "Web shop"
        CALL = "call", "Call"
        MESSAGE = "message", "Message"
        PROMISED = "promised", "Date promised"
        DELAYED = "delayed", "Date changed"
        MOVED_UP = "moved_up", "Moved up the queue"
        STAGE = "stage", "Stage reached"
        UNDONE = "undone", "Stage undone"
        HELD = "held", "Put on hold"
        RELEASED = "released", "Hold released"
        PART = "part", "Part swapped"
        MEMORY_CHECK = "memory_check", "Memory check"
        STRESS_TEST = "stress_test", "Stress test"
        PARCEL = "parcel", "Parcel corrected"
        CARD = "card", "Card"
        DELIVERY = "delivery", "Supplier delivery"
        SETTINGS = "settings", "Settings"
        CATALOGUE = "catalogue", "Catalogue"
        TIME_OFF = "time_off", "Closure or days off"
        STAFF = "staff", "Staff"
        TOKEN = "token", "API token"
        EXPORT = "export", "Personal data exported"
        ERASED = "erased", "Personal data erased"
        EXTRAS = "extras", "Extras or workshop note"
        QUOTE = "quote", "Quote"
        INVOICE = "invoice", "Invoice or payment"
        QUESTION = "question", "Customer's question"
        CARD_REMOVED = "card_removed", "Card taken out of a machine"
        RETURN = "return", "Return"
        FILE = "file", "Photo or file"

    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="events")
    item = models.ForeignKey(OrderItem, models.PROTECT, null=True, related_name="events")
    # The stock app imports this one, so its model is named here and not imported.
    card = models.ForeignKey("stock.Card", models.SET_NULL, null=True, related_name="events")
    at = models.DateTimeField()
    by = models.CharField(max_length=150)
    kind = models.CharField(max_length=30, choices=Kind)
    text = models.TextField()
    detail = models.TextField(blank=True)

    objects = EventQuerySet.as_manager()

    def __str__(self) -> str:
        return self.text

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise Refused("The event log is append-only.")
        super().save(*args, **kwargs)


_ABOUT_THE_MACHINE = [
    Event.Kind.PROMISED,
    Event.Kind.STAGE,
    Event.Kind.UNDONE,
    Event.Kind.HELD,
    Event.Kind.RELEASED,
    Event.Kind.SWITCHED,
    Event.Kind.CARD,
    Event.Kind.CARD_REMOVED,
    Event.Kind.RETURN,
    Event.Kind.PART,
    Event.Kind.MEMORY_CHECK,
    Event.Kind.STRESS_TEST,
    Event.Kind.PARCEL,
    Event.Kind.EXTRAS,
]
