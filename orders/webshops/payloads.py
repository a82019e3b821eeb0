"""JSON from a web shop, in which any field may be null, empty or missing."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

from orders.pricing import NOTHING, pennies
from orders.webshops.money import Charge
from workshop.phones import parse_phone
from workshop.text import sanitise

_NUMBER = re.compile(r"-?[0-9]{1,12}(\.[0-9]+)?")
_TOO_MUCH = 10_000_000


@dataclass(frozen=True)
class Payload:
    data: Mapping[str, object]

    def multiline_text(self, name: str) -> str:
        value = self.data.get(name)
        is_text = isinstance(value, str | int | float) and not isinstance(value, bool)
        return sanitise(str(value).replace("\r\n", "\n")).strip() if is_text else ""

    def text(self, *names: str) -> str:
        """Returns the values of these fields, joined on one line."""
        return " ".join(word for name in names for word in self.multiline_text(name).split())

    def number(self, name: str) -> Decimal | None:
        return Decimal(text) if _NUMBER.fullmatch(text := self.text(name)) else None

    def money(self, name: str) -> Decimal | None:
        number = self.number(name)
        return pennies(number) if number is not None and abs(number) < _TOO_MUCH else None

    def count(self, name: str) -> int:
        if (number := self.number(name)) is None or number < 0:
            raise ValueError(f"A line's {name} is '{self.text(name)[:20]}', which is not a count.")
        return math.ceil(number)

    def timestamp(self, name: str) -> datetime | None:
        """A time with no offset is in UTC, which is how WooCommerce writes it."""
        with suppress(ValueError, OverflowError):
            at = datetime.fromisoformat(self.text(name))
            at = (at if at.tzinfo else at.replace(tzinfo=UTC)).astimezone(UTC)
            return at if 2000 <= at.year < 2100 else None
        return None

    def child(self, name: str) -> "Payload":
        value = self.data.get(name)
        return Payload(value if isinstance(value, dict) else {})

    def children(self, name: str) -> list["Payload"]:
        value = self.data.get(name)
        listed = value if isinstance(value, list) else []
        return [Payload(each) for each in listed if isinstance(each, dict)]

    def total(self, name: str, of: str) -> Decimal:
        return sum((part.money(of) or NOTHING for part in self.children(name)), NOTHING)

    def options(self, name: str, key: str) -> dict[str, str]:
        """Returns the customer's options, skipping the shop's own, which start with "_"."""
        found = {part.text(key): part.text("value") for part in self.children(name)}
        return {label: value for label, value in found.items() if value and label[:1] != "_"}


def load(body: str) -> Payload:
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        raise ValueError("It is not JSON. Set the webhook's format to JSON.") from None
    return Payload(data if isinstance(data, dict) else {})


def best_phone(*typed: str) -> str:
    """Returns the first valid phone number, or failing that the first one that was given."""
    for number in typed:
        with suppress(ValueError):
            return parse_phone(number)
    return next(filter(None, typed), "")


def described_shipping(services: Iterable[Charge], currency: str) -> str:
    """Each service's name, with what the buyer paid for it."""
    sign = "£" if currency in ("", "GBP") else f"{currency} "
    return "; ".join(
        f"{name or 'Shipping'} ({sign}{paid:,.2f})" if paid > 0 else name
        for name, paid, *_ in services
        if name or paid > 0
    )
