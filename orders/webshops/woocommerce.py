"""WooCommerce's order, as its `order.*` topics send it."""

import html
import re
from collections.abc import Iterator
from decimal import Decimal

from orders.pricing import NOTHING, share_out
from orders.webshops.money import Charge, Figures, Movement
from orders.webshops.payloads import Payload, best_phone, described_shipping
from orders.webshops.snapshots import LONGEST_CODE, Line, Payment, Snapshot
from workshop.text import sanitise

_DRAFTS = ("checkout-draft", "auto-draft", "draft", "new")
_PICKUPS = ("local_pickup", "pickup_location")


def error_in_place_of_order(body: Payload) -> str:
    """WooCommerce reads the order as the user who made the webhook, and sends whatever it gets."""
    if "id" in body.data or not (code := body.text("code")[:80]):
        return ""
    cause = (
        "The user who made the webhook has been deleted, or may no longer see orders."
        if code.endswith("cannot_view")
        else body.text("message")[:200]
    )
    return (
        "WooCommerce sent an error in place of an order. Sign in to it as an administrator, and "
        "delete and recreate each webhook. Then open each order that has changed since, and press "
        f"Update to send it again.\n{cause} ({code})"
    )


def read(order: Payload, topic: str) -> Snapshot:
    billing, shipping = order.child("billing"), order.child("shipping")
    is_pickup = any(line.text("method_id") in _PICKUPS for line in order.children("shipping_lines"))
    if not shipping.text("address_1", "postcode"):
        shipping = billing
    figures = _figures(order)
    # A fee may be for work that someone has to do.
    fees = (f"Also charged: {fee.name}, {fee.amount:,.2f}." for fee in figures.fees)
    notes = [order.multiline_text("customer_note"), *fees]
    return Snapshot(
        payment=_payment(order),
        placed_at=order.timestamp("date_created_gmt"),
        changed_at=figures.at,
        customer={
            "name": shipping.text("first_name", "last_name")
            or billing.text("first_name", "last_name"),
            "email": billing.text("email"),
            "phone": best_phone(billing.text("phone"), shipping.text("phone")),
            "organisation": shipping.text("company") or billing.text("company"),
        },
        address=_address(shipping),
        billing={
            "name": billing.text("company") or billing.text("first_name", "last_name"),
            **_address(billing),
        },
        figures=figures,
        country=shipping.text("country"),
        currency=order.text("currency"),
        lines=tuple(_lines(order)),
        note="\n".join(filter(None, notes)),
        shipping_method=described_shipping(figures.delivery, order.text("currency")),
        draft=order.text("status") in _DRAFTS,
        fulfilled=order.text("status") == "completed",
        restored=topic == "order.restored",
        collection=is_pickup,
    )


def _payment(order: Payload) -> Payment:
    was_paid = bool(order.text("date_paid_gmt"))
    match order.text("status"):
        case "cancelled" | "refunded" | "trash":
            return Payment.CANCELLED
        case "pending" | "on-hold" | "failed":
            return Payment.UNPAID
        # Cash on delivery is `processing` before any money has come.
        case "processing" | "completed" if order.text("payment_method") != "cod":
            return Payment.PAID
    # Plugins add statuses of their own.
    return Payment.PAID if was_paid else Payment.UNPAID


def _address(place: Payload) -> dict[str, str]:
    theirs = {"line1": "address_1", "line2": "address_2", "town": "city", "postcode": "postcode"}
    return {ours: place.text(name) for ours, name in theirs.items()}


def _charge(line: Payload, name: str = "") -> Charge:
    """WooCommerce gives a line's total without its tax."""
    vat = line.money("total_tax") or NOTHING
    return Charge(name, (line.money("total") or NOTHING) + vat, vat)


def _figures(order: Payload) -> Figures:
    """A refund changes no line and no total, and the order does not say when it was made."""
    at = order.timestamp("date_modified_gmt") or order.timestamp("date_created_gmt")
    total, paid_at = order.money("total"), order.timestamp("date_paid_gmt")
    is_paid = _payment(order) is Payment.PAID or (_payment(order) is Payment.CANCELLED and paid_at)
    services, fees = order.children("shipping_lines"), order.children("fee_lines")
    charged = (_charge(fee, _shown(fee.text("name")) or "a fee") for fee in fees)
    return Figures(
        total=total,
        vat=order.money("total_tax"),
        delivery=tuple(_charge(line, _shown(line.text("method_title"))) for line in services),
        fees=tuple(fee for fee in charged if fee.amount > 0),
        paid=Movement(total, paid_at or at) if is_paid and total is not None else None,
        refunds=tuple(
            Movement(-abs(amount), at, refund.text("id")[:LONGEST_CODE] or str(number))
            for number, refund in enumerate(order.children("refunds"), start=1)
            if (amount := refund.money("total"))
        ),
        is_refunded=order.text("status") == "refunded",
        at=at,
    )


def _lines(order: Payload) -> Iterator[Line]:
    """A negative fee is a discount on the whole order, so every line bears its share."""
    items = order.children("line_items")
    goods = list(map(_charge, items))
    off = [fee for fee in map(_charge, order.children("fee_lines")) if fee.amount < 0]
    amounts = _less([each.amount for each in goods], [each.amount for each in off])
    vats = _less([each.vat for each in goods], [each.vat for each in off])
    return map(_line, items, amounts, vats)


def _less(amounts: list[Decimal], discounts: list[Decimal]) -> list[Decimal]:
    is_shared = discounts and sum(amounts) > 0
    return (
        share_out(max(sum([*amounts, *discounts], NOTHING), NOTHING), amounts)
        if is_shared
        else amounts
    )


def _line(item: Payload, charged: Decimal, vat: Decimal) -> Line:
    quantity = item.count("quantity")
    is_priced = quantity and item.money("total") is not None
    properties, slugs = {}, {}
    for option in item.children("meta_data"):
        # The keys of the shop's global attributes start with "pa_", and its own with "_".
        key = option.text("key").removeprefix("attribute_").removeprefix("pa_")
        if (value := option.text("value")) and not key.startswith("_"):
            label = _shown(option.text("display_key")) or key
            properties[label] = _shown(option.text("display_value")) or value
            slugs[label] = key, value
    return Line(
        sku=item.text("sku"),
        title=item.text("name"),
        quantity=quantity,
        price=charged / quantity if is_priced else None,
        properties=properties,
        slugs=slugs,
        id=item.text("id")[:LONGEST_CODE],
        vat=vat,
    )


def _shown(markup: str) -> str:
    """WooCommerce sends what the buyer saw as HTML."""
    return " ".join(sanitise(html.unescape(re.sub(r"<[^<>]{0,200}>", " ", markup))).split())
