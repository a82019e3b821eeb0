"""Customers who may be two people, and people who may be two customers."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from django.db.models import Q, QuerySet

from orders.models import Customer, Order
from orders.people import name_key, names_are_alike
from workshop.phones import is_uk_mobile

MOST_SHOWN = 100
# More customers than this on one address is a switchboard or a mailbox, and not one person.
_MOST_ON_ONE_ADDRESS = 50


@dataclass(frozen=True)
class Doubts:
    mixed: list[Customer]
    split: list[tuple[Customer, Customer]]


def doubts() -> Doubts:
    """A case is left out once staff have marked all its customers as checked."""
    names: dict[int, set[str]] = defaultdict(set)
    sharing: dict[str, dict[int, str]] = defaultdict(dict)
    checked = set(Customer.objects.exclude(checked_at=None).values_list("pk", flat=True))
    rows = Order.objects.filter(customer__erased_at=None).order_by("id")
    for pk, name, *addresses in rows.values_list("customer", "name", "email", "phone", "postcode"):
        names[pk].add(name_key(name))
        for address in filter(None, addresses):
            sharing[address][pk] = name
    mixed = [pk for pk, theirs in names.items() if len(theirs) > 1 and pk not in checked]
    split = {
        (one, other)
        for address, people in sharing.items()
        if len(people) <= _MOST_ON_ONE_ADDRESS
        for one, other in combinations(sorted(people), 2)
        if not {one, other} <= checked
        and (is_uk_mobile(address) or names_are_alike(people[one], people[other]))
    }
    mixed, pairs = mixed[:MOST_SHOWN], sorted(split)[:MOST_SHOWN]
    found = Customer.objects.prefetch_related("orders").in_bulk(
        {*mixed, *(pk for pair in pairs for pk in pair)}
    )
    return Doubts([found[pk] for pk in mixed], [(found[one], found[other]) for one, other in pairs])


def lookalikes(orders: list[Order], besides: Customer) -> QuerySet[Customer]:
    """Other customers who share a name, an email address, a number or a postcode with these."""
    match = Q(pk=0)
    for column in ("name", "email", "phone", "postcode"):
        match |= Q(**{f"{column}__in": {getattr(order, column) for order in orders} - {""}})
    theirs = Order.objects.filter(match).order_by("-id").values_list("customer", flat=True)
    others = Customer.objects.filter(pk__in=set(theirs[:MOST_SHOWN]), erased_at=None)
    return others.exclude(pk=besides.pk).order_by("name")
