"""Converts a snapshot of a web shop's order into the body of an API order request."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from orders.delivery import COLLECTION, COURIER
from orders.limits import (
    LONGEST_NOTE,
    LONGEST_PO_NUMBER,
    LONGEST_SHIPPING_METHOD,
    MOST_MACHINES,
)
from orders.postcodes import parse_postcode
from orders.webshops.extras import shared_out
from orders.webshops.snapshots import Line, Snapshot
from workshop.phones import parse_phone

# A line's meaning is a machine's slug, or this and an extra's SKU, or blank for other goods.
EXTRA = "extra:"
_HOME_COUNTRIES = ("", "GB", "GG", "IM", "JE")


@dataclass(frozen=True)
class RequestBuilder:
    # The meaning of each known SKU, case-folded.
    skus: Mapping[str, str]
    workload: Callable[..., tuple[dict[str, Any], dict[str, str]]]
    # The meanings that the order's lines have already, by their keys. These overrule `skus`.
    settled: Mapping[str, str] = field(default_factory=dict)

    def meaning(self, line: Line) -> str | None:
        """None if it is not known."""
        return self.settled.get(line.key, self.skus.get(line.code))

    def following(self, oldest_first: Iterable[Snapshot]) -> Self:
        """Each line keeps the first meaning that it had, whatever becomes of its SKU."""
        settled = dict(self.settled)
        for line in (line for snapshot in oldest_first for line in snapshot.lines):
            if line.code in self.skus:
                settled.setdefault(line.key, self.skus[line.code])
        return replace(self, settled=settled)

    def machine(self, line: Line) -> str | None:
        return None if self.extra(line) else self.meaning(line) or None

    def extra(self, line: Line) -> str:
        meaning = self.meaning(line) or ""
        return meaning.removeprefix(EXTRA) if meaning.startswith(EXTRA) else ""

    def request(self, snapshot: Snapshot) -> dict[str, Any]:
        bad_phone = _unusable_phone(snapshot.customer)
        notes = [*self._notes(snapshot), bad_phone and f"Phone given as: {bad_phone}"]
        billing, unread = billing_of(snapshot)
        if unread and not snapshot.address.items() <= snapshot.billing.items():
            notes.append(f"Billing address: {unread}")
        po_number = snapshot.po_number
        if len(po_number) > LONGEST_PO_NUMBER:
            notes.append(f"Purchase order: {po_number}")
            po_number = ""
        return {
            "customer": dict(snapshot.customer) | ({"phone": ""} if bad_phone else {}),
            "address": _address(snapshot),
            "billing": billing,
            "delivery": {"method": COLLECTION if snapshot.collection else COURIER},
            "items": self.items(snapshot),
            "po_number": po_number,
            "shipping_method": snapshot.shipping_method[:LONGEST_SHIPPING_METHOD],
            "notes": self._shortened("\n".join(filter(None, [*notes, snapshot.note]))),
            "other_goods": self._shortened("\n".join(map(str, self._other_goods(snapshot)))),
        }

    def items(self, snapshot: Snapshot) -> list[dict[str, Any]]:
        # One over the limit is enough to have the order refused.
        machines = [
            self.item(line, snapshot) | price
            for line in snapshot.lines
            if self.machine(line)
            for price in prices(line, snapshot)[: MOST_MACHINES + 1]
        ]
        extras = [
            {"sku": self.extra(line), **price}
            for line in self._extra_lines(snapshot)
            for price in prices(line, snapshot)
        ]
        return shared_out(machines, extras)

    def _extra_lines(self, snapshot: Snapshot) -> list[Line]:
        return [line for line in snapshot.lines if line.quantity and self.extra(line)]

    def _other_goods(self, snapshot: Snapshot) -> list[Line]:
        return [line for line in snapshot.lines if line.quantity and not self.is_built(line)]

    def is_built(self, line: Line) -> bool:
        """Whether the line is a machine or an extra."""
        return bool(self.meaning(line))

    def has_nothing_to_build(self, snapshot: Snapshot) -> bool:
        """Returns False while any SKU is unknown, because that SKU might be a machine."""
        known = self.items(snapshot) or self._extra_lines(snapshot)
        return not (known or self.unknown_lines(snapshot))

    def reason_to_hold(self, snapshots: Sequence[Snapshot]) -> str:
        """Returns why staff should check the order before it is built, or an empty string.

        `snapshots` are those that have order lines, newest first.
        """
        newest = snapshots[0]
        if not self.items(newest) and not self.unknown_lines(newest):
            lines = "; ".join(map(str, self._extra_lines(newest)))
            return self._shortened(
                f"It has extras and no machine: {lines}. If they are for a machine on another "
                "order, add them there, and then dismiss this."
            )
        if not self.items(newest):
            lines = "; ".join(map(str, self.unknown_lines(newest)))
            return self._shortened(f"No SKU on it is a known machine: {lines}.")
        if newest.country.upper() not in _HOME_COUNTRIES and not newest.collection:
            return f"The address is outside the UK ({newest.country[:20]})."
        if newest.test:
            return "The web shop marks it as a test order."
        if all(snapshot.was_fulfilled_long_ago for snapshot in snapshots):
            return "It was already fulfilled when we first heard of it."
        return ""

    def unknown_lines(self, snapshot: Snapshot) -> list[Line]:
        """Those that are neither a known machine nor known other goods."""
        return [line for line in snapshot.lines if line.quantity and self.meaning(line) is None]

    def item(self, line: Line, snapshot: Snapshot) -> dict[str, Any]:
        workload = (
            self.workload(line.properties, line.slugs)[0] or self.workload(snapshot.attributes)[0]
        )
        return {"machine": self.machine(line), "workload": workload}

    def _notes(self, snapshot: Snapshot) -> Iterator[str]:
        for line in (line for line in snapshot.lines if line.quantity):
            if not self.is_built(line):
                yield other_goods_note(line)
            elif options := self.workload(line.properties, line.slugs)[1]:
                yield f"Options for {line.title or line.sku}: {_listed(options)}"
        yield _listed(self.workload(snapshot.attributes)[1])
        if not snapshot.is_in_pounds:
            yield f"Sold in {snapshot.currency}, so the prices here are the catalogue's."

    def _shortened(self, text: str) -> str:
        more = " [The rest is in the web shop.]"
        fits = len(text) <= LONGEST_NOTE
        return text if fits else text[: LONGEST_NOTE - len(more)] + more


def other_goods_note(line: Line) -> str:
    return f"Also ordered, not built here: {line}"


def prices(line: Line, snapshot: Snapshot) -> list[dict[str, str]]:
    """For each unit, the part of a request that gives its price."""
    is_priced = line.price is not None and snapshot.is_in_pounds
    return [{"price": str(price)} if is_priced else {} for price in line.unit_prices]


def billing_of(snapshot: Snapshot) -> tuple[dict[str, str], str]:
    """What Bill to can hold, and any address that it cannot, such as one abroad."""
    address = {name: value for name, value in snapshot.billing.items() if name != "name"}
    name = {"name": snapshot.billing.get("name", "")[:120]}
    if address and _is_whole(address) and max(map(len, address.values())) <= 80:
        return name | address, ""
    return name, ", ".join(filter(None, address.values()))


def _address(snapshot: Snapshot) -> dict[str, str]:
    """A collection needs no address, so one that cannot be read does not stop it."""
    address = dict(snapshot.address)
    return dict.fromkeys(address, "") if snapshot.collection and not _is_whole(address) else address


def _is_whole(address: Mapping[str, str]) -> bool:
    try:
        return bool(parse_postcode(address["postcode"]) and address["line1"] and address["town"])
    except ValueError:
        return False


def _listed(options: Mapping[str, str]) -> str:
    return "; ".join(f"{label}: {value}" for label, value in options.items())


def _unusable_phone(customer: Mapping[str, str]) -> str:
    """Returns the phone number if it is invalid and the order has an email to use instead.

    Checkouts accept any text as a number, and that need not stop such an order.
    """
    try:
        parse_phone(phone := customer.get("phone", ""))
    except ValueError:
        return phone if customer.get("email") else ""
    return ""
