"""Shopify's order, as its `orders/*` topics send it."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from orders.pricing import NOTHING, pennies
from orders.webshops.money import Charge, Figures, Movement
from orders.webshops.payloads import Payload, best_phone, described_shipping
from orders.webshops.snapshots import LONGEST_CODE, Line, Payment, Snapshot

_PAYMENT_BY_STATUS = {
    "paid": Payment.PAID,
    "partially_refunded": Payment.PAID,
    "refunded": Payment.CANCELLED,
    "voided": Payment.CANCELLED,
}
_HAS_HAD_MONEY = ("paid", "partially_paid", "partially_refunded", "refunded")
# A tip is not among these, because it has a line of its own.
_FEES = {"Duties": "current_total_duties_set", "Fees": "current_total_additional_fees_set"}
_PICKUP = re.compile(
    r"(local |in[- ]store |store )?(pick[- ]?up|collection)( in[- ]store)?", re.IGNORECASE
)
_SERVICE = re.compile(r"standard|express|deliver|shipping|next.day|courier|post", re.IGNORECASE)


def read(order: Payload, topic: str) -> Snapshot:
    payment, shipping = _payment(order), order.child("shipping_address")
    lines = tuple(_line(item, order, payment) for item in order.children("line_items"))
    billing = order.child("billing_address")
    return Snapshot(
        payment=payment,
        placed_at=order.timestamp("created_at"),
        changed_at=order.timestamp("updated_at") or order.timestamp("created_at"),
        customer=_customer(order),
        address=_address(shipping),
        billing={"name": billing.text("company") or _name(billing), **_address(billing)},
        figures=_figures(order, lines, payment),
        country=shipping.text("country_code"),
        currency=order.text("currency"),
        lines=lines,
        note=order.multiline_text("note"),
        po_number=order.text("po_number"),
        shipping_method=described_shipping(_shipping(order), order.text("currency")),
        attributes=order.options("note_attributes", "name"),
        test=order.data.get("test") is True,
        fulfilled=order.text("fulfillment_status") == "fulfilled",
        collection=_is_pickup(order),
    )


def _is_pickup(order: Payload) -> bool:
    """A webhook has no flag for it. The shipping line names the location, and there is no address.

    A courier's own pickup point has an address, so a word in the title alone is not enough.
    """
    has_no_address = not order.child("shipping_address").data
    return any(
        _PICKUP.fullmatch(title) or (has_no_address and not (price or _SERVICE.search(title)))
        for title, price, *_ in _shipping(order)
    )


def _payment(order: Payload) -> Payment:
    if order.text("cancelled_at"):
        return Payment.CANCELLED
    return _PAYMENT_BY_STATUS.get(order.text("financial_status"), Payment.UNPAID)


def _customer(order: Payload) -> dict[str, str]:
    shipping, billing, account = map(
        order.child, ("shipping_address", "billing_address", "customer")
    )
    names = map(_name, (shipping, billing, account))
    return {
        "name": next(filter(None, names), ""),
        "email": order.text("email") or order.text("contact_email") or account.text("email"),
        "phone": best_phone(*(who.text("phone") for who in (order, shipping, billing, account))),
        "organisation": shipping.text("company") or billing.text("company"),
    }


def _name(who: Payload) -> str:
    return who.text("name") or who.text("first_name", "last_name")


def _address(place: Payload) -> dict[str, str]:
    theirs = {"line1": "address1", "line2": "address2", "town": "city", "postcode": "zip"}
    return {ours: place.text(name) for ours, name in theirs.items()}


def _shipping(order: Payload) -> Iterator[Charge]:
    add_tax = order.data.get("taxes_included") is False
    for line in order.children("shipping_lines"):
        if line.data.get("is_removed") is not True:
            price = _price(line, 1, add_tax=add_tax) or NOTHING
            yield Charge(line.text("title"), price, line.total("tax_lines", "price"))


def _figures(order: Payload, lines: Sequence[Line], payment: Payment) -> Figures:
    """The `current_` totals follow edits and refunded goods, and are 0 once it is cancelled."""
    at = order.timestamp("updated_at") or order.timestamp("created_at")
    refunds, delivery = tuple(_refunds(order)), tuple(_shipping(order))
    fees = tuple(
        Charge(name, amount)
        for name, field in _FEES.items()
        if (amount := order.child(field).child("shop_money").money("amount"))
    )
    first, total, vat = (
        order.money("total_price"),
        order.money("current_total_price"),
        order.money("current_total_tax"),
    )
    if total is None or payment is Payment.CANCELLED:
        total, vat = first, order.money("total_tax")
    refunded, paid = -sum((each.amount for each in refunds), NOTHING), None
    if total is not None and order.text("financial_status") in _HAS_HAD_MONEY:
        owing = 0 if payment is Payment.CANCELLED else order.money("total_outstanding") or 0
        taken_off = max((first or total) - total, NOTHING)
        paid = Movement(total - owing + min(refunded, taken_off), at)
    charges = [*(line.charge for line in lines), *delivery, *fees]
    listed = sum((each.amount for each in charges), NOTHING)
    if total is not None and 0 < listed - total <= refunded:
        # Refunded money has come off the total, and no line. It is counted as a refund instead.
        total, vat = listed, sum((each.vat for each in charges), NOTHING)
    is_refunded = order.text("financial_status") == "refunded"
    return Figures(total, vat, delivery, fees, paid, refunds, is_refunded, at)


def _refunds(order: Payload) -> Iterator[Movement]:
    """An edit is listed as a refund too, with no transaction. One that is pending is on its way."""
    for refund in order.children("refunds"):
        amount = sum(
            _in_shops_currency(each, order)
            for each in refund.children("transactions")
            if each.text("kind") == "refund" and each.text("status") in ("success", "pending")
        )
        if amount > 0:
            at = refund.timestamp("processed_at") or refund.timestamp("created_at")
            yield Movement(-Decimal(amount), at, refund.text("id")[:LONGEST_CODE])


def _in_shops_currency(transaction: Payload, order: Payload) -> Decimal:
    """A transaction is in the buyer's currency."""
    amount, total = transaction.money("amount") or NOTHING, order.child("total_price_set")
    ours, theirs = (total.child(n).money("amount") for n in ("shop_money", "presentment_money"))
    is_foreign = transaction.text("currency") not in ("", order.text("currency"))
    return pennies(amount * ours / theirs) if is_foreign and ours and theirs else amount


def _line(item: Payload, order: Payload, payment: Payment) -> Line:
    bought = item.count("quantity")
    # A cancelled order's current quantities are zero, but we still record what was bought.
    edited = payment is not Payment.CANCELLED and item.text("current_quantity")
    quantity = item.count("current_quantity") if edited else bought
    return Line(
        sku=item.text("sku"),
        title=item.text("name") or item.text("title"),
        quantity=quantity,
        price=_price(item, bought, add_tax=order.data.get("taxes_included") is False),
        properties=item.options("properties", "name"),
        id=item.text("id")[:LONGEST_CODE],
        vat=pennies(item.total("tax_lines", "price") * quantity / (bought or 1)),
    )


def _price(item: Payload, bought: int, *, add_tax: bool) -> Decimal | None:
    if (listed := item.money("price")) is None or not bought:
        return None
    tax = item.total("tax_lines", "price") if add_tax else 0
    return listed + (tax - item.total("discount_allocations", "amount")) / bought
