"""Writing customers: finding the one behind an order, and putting mistakes in that right."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.db.models import F, Max, Q, QuerySet

from orders.drafts import Arrival, Contact
from orders.models import Customer, Order
from orders.people import is_correction, match_keys
from workshop.errors import Refused
from workshop.prepared import Given, Prepared

_DETAILS = ["name", "email", "phone", "organisation"]


def for_arrivals(arrivals: Sequence[Arrival]) -> list[Customer]:
    """The customer behind each new order. A returning customer's record takes the new details."""
    known = _known([arrival.draft.customer for arrival in arrivals])
    found, new, changed = [], [], {}
    for arrival in arrivals:
        contact = arrival.draft.customer
        chosen = (
            arrival.customer_id
            and Customer.objects.filter(pk=arrival.customer_id, erased_at=None).first()
        )
        customer = chosen or next((known[key] for key in match_keys(contact) if key in known), None)
        if customer is None:
            new.append(customer := Customer(**asdict(contact)))
        elif _take_details(customer, contact, name_too=bool(chosen)) and customer.pk:
            changed[customer.pk] = customer
        known |= dict.fromkeys(match_keys(contact), customer)
        found.append(customer)
    Customer.objects.bulk_create(new)
    Customer.objects.bulk_update(changed.values(), _DETAILS, batch_size=100)
    return found


def _with_details(used: Q) -> QuerySet[Any]:
    """A regular buyer has hundreds of orders with the same details, so they are grouped."""
    rows = Customer.objects.filter(used).annotate(
        used_name=F("orders__name"),
        used_email=F("orders__email"),
        used_phone=F("orders__phone"),
        last_used=Max("orders__id"),
    )
    return rows.order_by("last_used")


# A blank detail is given as null, which equals nothing.
_OF_ONE_CONTACT = Prepared(
    _with_details(
        Q(orders__email=Given(lambda contact: contact.email or None))
        | Q(orders__phone=Given(lambda contact: contact.phone or None))
    )
)


def _known(contacts: Sequence[Contact], besides: int = 0) -> dict[tuple[str, str], Customer]:
    """A customer is known by the details on any of their orders, old ones included."""
    if len(contacts) == 1:
        rows = _OF_ONE_CONTACT(contacts[0])
    else:
        emails, phones = (
            {getattr(c, name) for c in contacts} - {""} for name in ("email", "phone")
        )
        rows = list(_with_details(Q(orders__email__in=emails) | Q(orders__phone__in=phones)))
    known: dict[tuple[str, str], Customer] = {}
    customers: dict[int, Customer] = {}
    for row in rows:
        if row.pk == besides:
            continue
        customer = customers.setdefault(row.pk, row)
        for name in (row.used_name, customer.name):
            keys = match_keys(Contact(name, row.used_email, row.used_phone))
            known |= dict.fromkeys(keys, customer)
    return known


def _take_details(customer: Customer, contact: Contact, *, name_too: bool) -> bool:
    """A detail that the order leaves blank is kept. Says whether anything changed."""
    before = customer.contact
    for name in _DETAILS if name_too else _DETAILS[1:]:
        setattr(customer, name, getattr(contact, name) or getattr(customer, name))
    return customer.contact != before


def follow_contact(order: Order, was: Contact, same_person: bool | None) -> bool:
    """After the order's details have changed. Says whether it went to another customer."""
    customer, contact = order.customer, order.contact
    others = customer.orders.exclude(pk=order.pk)
    if same_person is None:
        same_person = is_correction(was, contact)
    known = {} if same_person else _known([contact], besides=customer.pk)
    match = next((known[key] for key in match_keys(contact) if key in known), None)
    if not same_person and (match or others.exists()):
        move(order, match)
        return True
    is_latest = not others.filter(pk__gt=order.pk).exists()
    for name in _DETAILS:
        old, new = getattr(was, name), getattr(contact, name)
        if old != new and (getattr(customer, name) == old or (is_latest and new)):
            setattr(customer, name, new)
    customer.save(update_fields=_DETAILS)
    return False


def move(order: Order, to: Customer | None) -> None:
    """With no customer given, the order's own details make a new one."""
    left = order.customer
    if to == left or (to is None and not left.orders.exclude(pk=order.pk).exists()):
        raise Refused(f"{order} already belongs to that customer.")
    _refuse_if_erased(left, to)
    order.customer = to or Customer.objects.create(**asdict(order.contact))
    order.save(update_fields=["customer"])
    # The record that it leaves must not keep details that came from it.
    if latest := left.orders.order_by("id").last():
        Customer.objects.filter(pk=left.pk).update(**asdict(latest.contact))
    else:
        left.delete()


def merge(duplicate: Customer, into: Customer, now: datetime) -> None:
    if duplicate == into:
        raise Refused("Choose a different customer to merge with this one.")
    _refuse_if_erased(duplicate, into)
    duplicate.orders.update(customer=into, version=F("version") + 1)
    for name in _DETAILS:
        setattr(into, name, getattr(into, name) or getattr(duplicate, name))
    into.checked_at = now
    into.save()
    duplicate.delete()


def mark_checked(customer: Customer, now: datetime) -> None:
    customer.checked_at = now
    customer.save(update_fields=["checked_at"])


def _refuse_if_erased(*customers: Customer | None) -> None:
    if any(customer and customer.erased_at for customer in customers):
        raise Refused("An erased customer's orders cannot be moved, and no order can be added.")
