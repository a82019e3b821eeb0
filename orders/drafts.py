"""An order as it arrives, checked and normalised. Every way in reads orders through here."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from typing import Any

from orders.delivery import COLLECTION, COURIER, DELIVERY
from orders.fields import Parser, as_it_is, attempt, parse_day, parse_flag, read_fields
from orders.limits import (
    LONGEST_INSTRUCTIONS,
    LONGEST_NOTE,
    LONGEST_PO_NUMBER,
    LONGEST_SHIPPING_METHOD,
    LONGEST_WORKSHOP_NOTE,
    MOST_EXTRAS,
    MOST_MACHINES,
)
from orders.postcodes import parse_postcode
from workshop.emails import parse_email
from workshop.errors import Invalid
from workshop.phones import format_phone, parse_phone
from workshop.text import as_pasted, clean_line, clean_multiline


@dataclass(frozen=True)
class Contact:
    name: str
    email: str = ""
    phone: str = ""
    organisation: str = ""

    def __str__(self) -> str:
        details = [self.name, self.organisation, self.email, format_phone(self.phone)]
        return ", ".join(filter(None, details))


@dataclass(frozen=True)
class Address:
    line1: str
    town: str
    postcode: str
    line2: str = ""

    @property
    def lines(self) -> list[str]:
        return [part for part in (self.line1, self.line2, self.town, self.postcode) if part]

    def __str__(self) -> str:
        return ", ".join(self.lines)


NO_ADDRESS = Address("", "", "")


@dataclass(frozen=True)
class BillTo:
    name: str = ""
    email: str = ""
    line1: str = ""
    line2: str = ""
    town: str = ""
    postcode: str = ""

    @property
    def address(self) -> Address:
        return Address(self.line1, self.town, self.postcode, self.line2)

    @property
    def lines(self) -> list[str]:
        return list(filter(None, [self.name, *self.address.lines]))

    @property
    def order_fields(self) -> dict[str, object]:
        return {f"bill_{name}": value for name, value in asdict(self).items()}

    def __bool__(self) -> bool:
        return any(asdict(self).values())

    def __str__(self) -> str:
        return ", ".join(self.lines)


@dataclass(frozen=True)
class ExtraDraft:
    sku: str
    price: Decimal | None = None


@dataclass(frozen=True)
class ItemDraft:
    machine: str
    workload: Mapping[str, object] | None = None
    price: Decimal | None = None
    extras: tuple[ExtraDraft, ...] = ()
    workshop_note: str = ""

    def as_dict(self) -> dict[str, Any]:
        extras = [
            each.sku if each.price is None else {"sku": each.sku, "price": str(each.price)}
            for each in self.extras
        ]
        price = "" if self.price is None else str(self.price)
        optional = {"price": price, "extras": extras, "workshop_note": self.workshop_note}
        request = {"machine": self.machine, "workload": dict(self.workload or {})}
        return request | {name: value for name, value in optional.items() if value}


@dataclass(frozen=True)
class OrderDraft:
    customer: Contact
    address: Address
    items: tuple[ItemDraft, ...]
    needed_by: date | None = None
    po_number: str = ""
    notes: str = ""
    advised: bool = False
    shipping_method: str = ""
    other_goods: str = ""
    not_before: date | None = None
    delivery_method: str = COURIER
    together: bool = False
    contact_name: str = ""
    contact_phone: str = ""
    instructions: str = ""
    billing: BillTo = BillTo()

    @property
    def delivery(self) -> dict[str, Any]:
        """By the names of the order's own fields."""
        return {field: getattr(self, field) for field, _ in DELIVERY.values()}

    def as_dict(self) -> dict[str, Any]:
        """The API's request shape."""
        items = [item.as_dict() for item in self.items]
        needed_by = self.needed_by and self.needed_by.isoformat()
        request = asdict(self) | {"items": items, "needed_by": needed_by}
        # Stored fingerprints were made without these, and a repeat must still match its own.
        for name in ("shipping_method", "other_goods", "billing"):
            if not getattr(self, name):
                del request[name]
        delivery = {
            name: value.isoformat() if isinstance(value, date) else value
            for name, (field, usual) in DELIVERY.items()
            if (value := request.pop(field)) != usual
        }
        return request | ({"delivery": delivery} if delivery else {})

    def digest(self) -> str:
        # A Shopify export that was imported before gave its other goods only in the notes.
        request = {name: v for name, v in self.as_dict().items() if name != "other_goods"}
        return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Arrival:
    """A draft and where it came from. The source and its id for the order make repeats harmless."""

    draft: OrderDraft
    source: str
    external_id: str = ""
    fingerprint: str = ""
    placed_at: datetime | None = None
    # Set when staff have said whose order it is.
    customer_id: int | None = None
    # The rate of VAT, the carriage and any further lines, by the names of the order's own fields.
    charges: Mapping[str, object] | None = None


def parse_order(
    data: object,
    *,
    item: Callable[[object], ItemDraft],
    needs_contact: bool = True,
    needs_address: bool = True,
) -> OrderDraft:
    """Raises Invalid with every fault."""
    parsers: dict[str, Parser] = {
        "customer": partial(parse_contact, is_needed=needs_contact),
        "address": parse_address,
        "items": partial(_items, parse=item),
        "advised": parse_flag,
        **_DETAILS,
    }
    if is_for_collection(data) or not needs_address:
        parsers["address"] = lambda given: NO_ADDRESS if is_blank(given) else parse_address(given)
        fields = read_fields(data, parsers, required=("customer", "items"))
        fields.setdefault("address", NO_ADDRESS)
    else:
        fields = read_fields(data, parsers, required=("customer", "address", "items"))
    draft = OrderDraft(**fields.pop("delivery", {}), **fields)
    check_dates(draft.needed_by, draft.not_before)
    return draft


def is_for_collection(request: object) -> bool:
    delivery = request.get("delivery") if isinstance(request, Mapping) else None
    return isinstance(delivery, Mapping) and delivery.get("method") == COLLECTION


def is_blank(address: object) -> bool:
    return isinstance(address, Mapping) and not any(address.values())


def check_dates(needed_by: date | None, not_before: date | None) -> None:
    if needed_by and not_before and needed_by < not_before:
        why = "That is after the day that it is needed by. Change one of them."
        raise Invalid({"delivery.not_before": why})


def parse_item(data: object, *, machine: Parser, workload: Parser, sku: Parser) -> ItemDraft:
    """Machines, workloads and extras' SKUs are for the caller to know."""
    parsers: dict[str, Parser] = {
        "machine": machine,
        "workload": workload,
        "price": parse_price,
        "extras": partial(parse_extras, sku=sku),
        "workshop_note": partial(clean_multiline, limit=LONGEST_WORKSHOP_NOTE),
    }
    return ItemDraft(**read_fields(data, parsers, required=("machine",)))


def parse_extras(data: object, sku: Parser = str) -> tuple[ExtraDraft, ...]:
    """Each is a SKU, or an object with a SKU and the price that was agreed for it."""
    if not isinstance(data, list) or len(data) > MOST_EXTRAS:
        raise ValueError(f"Give a list of at most {MOST_EXTRAS} SKUs.")
    parsers: dict[str, Parser] = {"sku": lambda v: sku(clean_line(v, 100)), "price": parse_price}
    try:
        given = (each if isinstance(each, Mapping) else {"sku": each} for each in data)
        return tuple(ExtraDraft(**read_fields(each, parsers, required=("sku",))) for each in given)
    except Invalid as error:
        raise ValueError(" ".join(error.errors.values())) from None


def parse_details(data: Mapping[str, object]) -> dict[str, object]:
    """Those of an order's own fields that are named. A blank one clears the field."""
    grouped = ("delivery", "billing")
    blanks = {name: None if name == "needed_by" else "" for name in data if name not in grouped}
    fields = read_fields(data, _DETAILS, required=())
    if "billing" in data:
        fields |= fields.pop("billing", BillTo()).order_fields
    return blanks | fields.pop("delivery", {}) | fields  # type: ignore[no-any-return]


def _delivery(data: object) -> dict[str, object]:
    """These are fields of the order, which the API groups. A blank one clears the field."""
    parsers: dict[str, Parser] = {
        "method": _method,
        "not_before": parse_day,
        "together": parse_flag,
        "contact_name": partial(clean_line, limit=120),
        "contact_phone": _phone,
        "instructions": partial(clean_multiline, limit=LONGEST_INSTRUCTIONS),
    }
    given = read_fields(data, parsers, required=())
    named = DELIVERY.items() if isinstance(data, Mapping) else ()
    return {field: given.get(name, usual) for name, (field, usual) in named if name in data}  # type: ignore[operator]


def _method(value: object) -> str:
    if value not in (COURIER, COLLECTION):
        raise ValueError(f"Choose {COURIER} or {COLLECTION}.")
    return str(value)


def _phone(value: object) -> str:
    return parse_phone(clean_line(as_pasted(value) if isinstance(value, str) else value, 40))


def parse_contact(data: object, *, is_needed: bool = True) -> Contact:
    parsers: dict[str, Parser] = {
        "name": partial(clean_line, limit=120),
        "email": parse_email,
        "phone": _phone,
        "organisation": partial(clean_line, limit=120),
    }
    contact = Contact(**read_fields(data, parsers, required=("name",)))
    if is_needed and not (contact.email or contact.phone):
        raise Invalid(dict.fromkeys(["email", "phone"], "Give an email address or a phone number."))
    return contact


def parse_address(data: object) -> Address:
    parsers: dict[str, Parser] = {
        "line1": partial(clean_line, limit=120),
        "line2": partial(clean_line, limit=120),
        "town": partial(clean_line, limit=80),
        "postcode": lambda value: parse_postcode(clean_line(value, 20)).text,
    }
    return Address(**read_fields(data, parsers, required=("line1", "town", "postcode")))


def parse_billing(data: object) -> BillTo:
    """Any of its three parts may be left out, but an address must be whole."""
    parsers: dict[str, Parser] = {"name": partial(clean_line, limit=120), "email": parse_email}
    given = read_fields(
        data, parsers | dict.fromkeys(Address.__annotations__, as_it_is), required=()
    )
    typed = {name: given.pop(name) for name in Address.__annotations__ if name in given}
    return BillTo(**given, **asdict(parse_address(typed) if typed else NO_ADDRESS))


def parse_price(value: object) -> Decimal:
    text = str(value).strip() if isinstance(value, str | int | float | Decimal) else ""
    if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]{1,2})?", text):
        raise ValueError("Give the price in pounds, like 4299.00.")
    return Decimal(text).quantize(Decimal("0.01"))


def _items(data: object, parse: Callable[[object], ItemDraft]) -> tuple[ItemDraft, ...]:
    if not isinstance(data, list) or not 1 <= len(data) <= MOST_MACHINES:
        raise ValueError(f"Give a list of 1 to {MOST_MACHINES} machines.")
    errors: dict[str, str] = {}
    items = [attempt(parse, item, str(n), errors) for n, item in enumerate(data)]
    if errors:
        raise Invalid(errors)
    return tuple(filter(None, items))


_DETAILS: dict[str, Parser] = {
    "needed_by": parse_day,
    "delivery": _delivery,
    "billing": parse_billing,
    "po_number": partial(clean_line, limit=LONGEST_PO_NUMBER),
    "shipping_method": partial(clean_line, limit=LONGEST_SHIPPING_METHOD),
    "notes": partial(clean_multiline, limit=LONGEST_NOTE),
    "other_goods": partial(clean_multiline, limit=LONGEST_NOTE),
}
