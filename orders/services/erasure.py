"""Taking a person out of customers, orders, quotes and events. The facts of each sale stay."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import F

from orders.drafts import BillTo
from orders.models import Customer, Event, Order, OrderItem, Quote
from orders.references import new_secret

_NOBODY = {"name": "Erased customer", "email": "", "phone": "", "organisation": ""}
_PRIVATE = ("line1", "line2", "town", "postcode", "notes", "fingerprint")
_TYPED = ("other_goods", "vat_reason", "lost_reason", "payment_link")
_DELIVERY = ("contact_name", "contact_phone", "instructions")


def erase(customer: Customer, event_ids: Collection[int], now: datetime) -> None:
    """Each order keeps its external id, so that importing its sheet again adds nothing."""
    for order_id, one_offs in customer.orders.values_list("pk", "one_offs"):
        Order.objects.filter(pk=order_id).update(
            **_NOBODY,
            **dict.fromkeys(_PRIVATE + _TYPED + _DELIVERY, ""),
            **BillTo().order_fields,
            one_offs=[each | {"name": f"One-off line {n}"} for n, each in enumerate(one_offs, 1)],
            secret=new_secret(),
            version=F("version") + 1,
        )
    OrderItem.objects.filter(order__customer=customer).update(workshop_note="")
    for pk, priced in Quote.objects.filter(order__customer=customer).values_list("pk", "priced"):
        lines = [
            each | {"name": "One-off line"} if each["kind"] == "one_off" else each
            for each in priced["lines"]
        ]
        Quote.objects.filter(pk=pk).update(pdf=b"", note="", priced=priced | {"lines": lines})
    Event.objects.filter(pk__in=event_ids).erase_details()
    Customer.objects.filter(pk=customer.pk).update(**_NOBODY, erased_at=customer.erased_at or now)
