"""One box that finds an order by anything that a customer or a label might tell you."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from django.db.models import Q, QuerySet

from builds.carriers import compact
from builds.models import Build
from orders.models import Order, Webhook
from orders.postcodes import parse_postcode
from orders.references import parse_reference
from stock.models import Card
from workshop.phones import parse_phone
from workshop.text import defused

MOST_FOUND = 200
SHORTEST_NAME = 2


def order_ids(typed: str, *, by_contact: bool = True) -> list[int]:
    """Newest first. Without `by_contact`, it cannot be used to fish for an email or a phone."""
    text = " ".join(defused(typed).split())[:120]
    if not text:
        return []
    # Each lookup has an index of its own. One OR across all of them would read every order.
    lookups = [
        Order.objects.filter(_exactly(text, by_contact)),
        Order.objects.filter(pk__in=Card.objects.with_serials([text]).values("item__order")),
        Order.objects.filter(pk__in=_parcels(text)),
        Order.objects.filter(pk__in=Webhook.objects.numbered(text).values("order")),
        *_by_name(text),
    ]
    newest = (orders.order_by("-pk").values_list("pk", flat=True) for orders in lookups)
    found = {pk for ids in newest for pk in ids[:MOST_FOUND]}
    return sorted(found, reverse=True)[:MOST_FOUND]


def last_order_of(typed: str) -> Order | None:
    """By phone or email alone, for filling in a returning customer."""
    text = defused(typed).strip()[:254]
    return Order.objects.filter(_contact(text)).order_by("id").last() if text else None


def _contact(text: str) -> Q:
    return Q(email=text.lower()) | _reading("phone", lambda: parse_phone(text))


def _exactly(text: str, by_contact: bool) -> Q:
    match = Q(po_number__iexact=text) | Q(external_id=text)
    match |= _reading("reference", lambda: parse_reference(text))
    match |= _reading("postcode", lambda: parse_postcode(text).text)
    return match | _contact(text) if by_contact else match


def _reading(field: str, read: Callable[[], str]) -> Q:
    with suppress(ValueError):
        return Q(**{field: read()})
    return Q()


def _parcels(text: str) -> QuerySet[Build, Any]:
    return Build.objects.filter(tracking_number=compact(text) or "-").values("item__order")


def _by_name(text: str) -> Iterator[QuerySet[Order]]:
    if len(text) >= SHORTEST_NAME:
        words = (Q(name__icontains=w) | Q(organisation__icontains=w) for w in text.split()[:5])
        yield Order.objects.filter(*words)


def builds_labelled(typed: str) -> list[Build]:
    """The builds whose card or parcel carries exactly this."""
    text = defused(typed).strip()
    with_card = Build.objects.filter(item__card__in=Card.objects.with_serials([text]))
    return [*with_card, *Build.objects.filter(tracking_number=compact(text) or "-")]
