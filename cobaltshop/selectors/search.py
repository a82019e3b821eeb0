"""One box that finds an order by anything that a customer or a label might tell you."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Max, Q, QuerySet
from django.db.models.functions import Length, Upper

from billing.models import Document
from builds.carriers import normalise_tracking_number
from builds.models import Build, MemoryCheck
from notifications.models import Call
from orders.limits import LONGEST_PO_NUMBER
from orders.models import Event, Order, Webhook
from orders.name_search import accent_insensitive_pattern, words_of_name
from orders.postcodes import parse_postcode
from orders.references import parse_reference, parts_of_reference
from shipping.models import Parcel
from stock.models import Card
from workshop.emails import parse_email
from workshop.phones import parse_phone
from workshop.text import sanitise, without_scanner_marks

MOST_FOUND = 200
MOST_ENQUIRIES = 20
SHORTEST_NAME = 2
SHORTEST_PART = 3
_PART_OF_A_NUMBER = re.compile(r"\+?[\d ()-]+")
_PART_OF_A_POSTCODE = re.compile(r"(?=.*\d)[A-Z0-9]{2,7}")
# Any other external id is a random key or a hash of a row, which would match by chance.
_HAS_OWN_REFERENCE = Q(source="import") & ~Q(external_id__startswith="row-")


def order_ids(typed: str, *, by_contact: bool = True) -> list[int]:
    """Newest first. Without `by_contact`, it cannot be used to fish for an email or a phone."""
    if not (text := _tidy(typed)):
        return []
    exact = _matches(Order.objects.filter(_exactly(text, by_contact)), "pk")
    in_part = _by_name(text, "name", "organisation") | _by_part_of_postcode(text)
    # A whole address or number means that person, and not those whose details contain it.
    if by_contact and not (exact and _contact(text)):
        in_part |= _by_part_of_contact(text)
    # Each lookup has indexes of its own. One OR across the tables would read every order.
    by_label = (
        _parcels(text)
        .values_list("item__order", flat=True)
        .union(
            Webhook.objects.numbered(text).values_list("order", flat=True),
            _other_boxes(text).values_list("shipment__order", flat=True),
        )
    )
    found = {*exact, *by_label}
    # A whole number means that order, and not those whose numbers contain it.
    if not found - {None}:
        in_part |= _by_part_of_number(text, by_contact)
    found |= _by_serial(text)
    found |= _matches(Order.objects.filter(in_part), "pk") if in_part else set()
    return sorted(found - {None}, reverse=True)[:MOST_FOUND]


def enquiries(typed: str) -> list[Call]:
    """People who asked for a call and have no order yet, newest first."""
    text = _tidy(typed)
    match = _by_name(text, "name") | _contact(text) | _by_part_of_contact(text) if text else Q()
    theirs = Call.objects.filter(match, reason=Call.Reason.ENQUIRY, order=None)
    return list(theirs.order_by("-id")[:MOST_ENQUIRIES]) if match else []


def last_orders_of(typed: str, most: int) -> list[Order]:
    """The latest order of each customer with this name, or exactly this phone or email."""
    text = _tidy(typed)
    if not (match := _contact(text) or _by_name(text, "name", "organisation")):
        return []
    theirs = Order.objects.filter(match, customer__erased_at=None).values("customer")
    latest = theirs.annotate(last=Max("pk")).order_by("-last").values_list("last", flat=True)
    orders = Order.objects.filter(pk__in=list(latest[:most]))
    return list(orders.select_related("customer").order_by("-pk"))


def last_enquiries_of(typed: str) -> list[Call]:
    """The same for enquirers who have not ordered."""
    text = _tidy(typed)
    if not (match := _contact(text) or _by_name(text, "name")):
        return []
    theirs = Call.objects.filter(match, reason=Call.Reason.ENQUIRY, order=None)
    latest: dict[tuple[str, str], Call] = {}
    for call in theirs.order_by("-id")[:MOST_FOUND]:
        latest.setdefault((call.name.casefold(), call.phone or call.email), call)
    return list(latest.values())


def _tidy(typed: str) -> str:
    return " ".join(sanitise(typed).split())[:254]


def _matches(rows: QuerySet[Any], column: str) -> set[int]:
    return set(rows.order_by("-pk").values_list(column, flat=True)[:MOST_FOUND])


def _contact(text: str) -> Q:
    by_email = _if_parsed("email", lambda: parse_email(text))
    return by_email | _if_parsed("phone", lambda: parse_phone(text))


def _by_part_of_contact(text: str) -> Q:
    if len(text) < SHORTEST_PART:
        return Q()
    match = Q() if " " in text else Q(email__contains=text.lower())
    digits = re.sub(r"\D", "", text.replace("(0)", ""))
    if _PART_OF_A_NUMBER.fullmatch(text) and len(digits) >= SHORTEST_PART:
        match |= Q(phone__contains=digits)
        # Numbers are stored with +44 in place of the first 0.
        match |= Q(phone__contains=f"+44{digits[1:]}") if digits[0] == "0" else Q()
    return match


def _by_part_of_number(text: str, with_invoices: bool) -> Q:
    match = Q(*(Q(reference__contains=part) for part in parts_of_reference(text)), _connector=Q.OR)
    runs = re.findall("[A-Za-z]+|[0-9]+", text[:LONGEST_PO_NUMBER])
    if "@" in text or len("".join(runs)) < SHORTEST_PART:
        return match

    def within(column: str) -> Q:
        # The longest run uses the index. The pattern lets "PO 778" find PO-77812.
        longest, pattern = max(runs, key=len), "[^A-Za-z0-9]*".join(runs)
        return Q((f"{column}__icontains", longest), (f"{column}__iregex", pattern))

    match |= within("po_number") | (_HAS_OWN_REFERENCE & within("external_id"))
    return match | within("invoice_number") if with_invoices else match


def _by_part_of_postcode(text: str) -> Q:
    compact = text.replace(" ", "").upper()
    if not _PART_OF_A_POSTCODE.fullmatch(compact):
        return Q()
    # The space comes before the last three characters, which may not all have been typed.
    cuts = [] if " " in text else range(max(len(compact) - 3, 2), len(compact))
    forms = [text.upper(), *(f"{compact[:cut]} {compact[cut:]}" for cut in cuts)]
    return reduce(or_, (Q(postcode__contains=form) for form in forms))


def _by_serial(text: str) -> set[int]:
    """A whole serial means that card, and not those whose serials contain it."""
    serial = without_scanner_marks(text).upper()
    cards = Card.objects.alias(key=Upper("serial"))
    cards = (
        cards.filter(key__contains=serial)
        if len(serial) >= SHORTEST_PART
        else cards.filter(key=serial)
    )
    shortest_first = cards.order_by(Length("serial"), "-pk")
    rows = list(shortest_first.values_list("serial", "pk", "item__order")[:MOST_FOUND])
    rows = [row for row in rows if row[0].upper() == serial] or rows
    return {order_id for *_, order_id in rows} | _once_had([pk for _, pk, _ in rows])


def _once_had(card_ids: list[int]) -> set[int]:
    """The orders with a machine that one of these cards has been in."""
    if not card_ids:
        return set()
    shipped = Build.objects.filter(shipped_card__in=card_ids).values_list("item__order", flat=True)
    checked = MemoryCheck.objects.filter(card__in=card_ids).values_list("build__item__order")
    removed = Event.objects.filter(card__in=card_ids, kind=Event.Kind.CARD_REMOVED)
    return set(shipped.union(checked, removed.values_list("order")))


def _exactly(text: str, by_contact: bool) -> Q:
    match = Q(po_number__iexact=text) | Q(external_id=text)
    match |= _if_parsed("reference", lambda: parse_reference(text))
    match |= _if_parsed("postcode", lambda: parse_postcode(text).text)
    if not by_contact:
        return match
    # The ids are read first, because a subquery would keep the other columns' indexes from use.
    issued = Document.objects.filter(number__in={text, text.upper()}).values_list(
        "order", flat=True
    )
    ids = list(issued) if re.fullmatch(r"[\w/-]*\d{4}", text) else []
    return match | _contact(text) | Q(invoice_number__iexact=text) | Q(pk__in=ids)


def _if_parsed(field: str, read: Callable[[], str]) -> Q:
    with suppress(ValueError):
        return Q(**{field: read()})
    return Q()


def _parcels(text: str) -> QuerySet[Build]:
    number = normalise_tracking_number(text)
    return Build.objects.filter(tracking_number=number) if number else Build.objects.none()


def _other_boxes(text: str) -> QuerySet[Parcel]:
    number = normalise_tracking_number(text)
    return Parcel.objects.filter(tracking_number=number, build=None).order_by()


def _by_name(text: str, *columns: str) -> Q:
    """Each word must be in one of the columns."""
    if len(text) < SHORTEST_NAME or "@" in text:
        return Q()
    words = map(accent_insensitive_pattern, words_of_name(text[:120])[:5])
    return Q(*(reduce(or_, (Q(**{f"{c}__iregex": word}) for c in columns)) for word in words))


def builds_labelled(typed: str) -> list[Build]:
    """The builds whose card or parcel carries exactly this."""
    text = without_scanner_marks(_tidy(typed))
    return [
        *Build.objects.filter(item__card__in=Card.objects.with_serials([text])),
        *_parcels(text),
    ]
