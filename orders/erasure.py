"""Taking a person out of the customer, order and event tables. The facts of each sale stay."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import F

from orders.models import Customer, Event, Order
from orders.references import new_secret

_NOBODY = {"name": "Erased customer", "email": "", "phone": "", "organisation": ""}
_PRIVATE = ("line1", "line2", "town", "postcode", "notes", "fingerprint")


def erase(customer: Customer, event_ids: Collection[int], now: datetime) -> None:
    """Each order keeps its external id, so that importing its sheet again adds nothing."""
    for order_id in customer.orders.values_list("pk", flat=True):
        Order.objects.filter(pk=order_id).update(
            **_NOBODY, **dict.fromkeys(_PRIVATE, ""), secret=new_secret(), version=F("version") + 1
        )
    Event.objects.filter(pk__in=event_ids).erase_details()
    Customer.objects.filter(pk=customer.pk).update(**_NOBODY, erased_at=customer.erased_at or now)
