"""When a quote may be sent or accepted, and when it is chased."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from cobaltshop.selectors.bills import bill_of
from orders.models import Extra, Order, OrderItem, Quote
from orders.papers import refusal_to_print
from orders.queries.quote_document import parties
from workshop.calendar import Calendar, written

CHASE_AFTER_DAYS = 5
LONGEST_VALID_DAYS = 365


def refusal_to_send(order: Order) -> str:
    if order.status not in Order.UNCONFIRMED:
        return f"{order} is already {order.status}, so it cannot be quoted."
    if order.is_from_web_shop:
        return f"{order} was bought in the web shop, at the prices there, so it cannot be quoted."
    if unpriced := sorted({line.name for line in bill_of(order).unpriced}):
        return f"A quote needs every price, and the {' and the '.join(unpriced)} has none."
    return refusal_to_print([line for _, lines in parties(order) for line in lines])


def has_unsent_changes(order: Order, quote: Quote) -> bool:
    return order.is_quoted and not bill_of(order).is_same_as(quote.bill)


def refusal_to_staff(order: Order, quote: Quote | None) -> str:
    """Staff may accept a quote that has expired, but only for what the customer was sent."""
    if not (quote and order.is_quoted):
        return f"{order} is {order.status}, so it has no quote to accept."
    if has_unsent_changes(order, quote):
        return (
            f"The machines, their specification or the prices have changed since {quote} was "
            "sent. Send a revised quote first, or change them back."
        )
    return ""


def refusal_to_customer(quote: Quote, revision: int, today: date) -> str:
    """`revision` is the one that was on their page."""
    if revision != quote.revision:
        return "We have revised the quote since you opened this page. Please read it again."
    match quote.state(today):
        case Quote.State.EXPIRED:
            return f"This quote was valid until {written(quote.valid_until)}. Please contact us."
        case Quote.State.LOST:
            return "This quote has been closed. Please contact us."
    return ""


def chase_date(valid_until: date, calendar: Calendar, today: date) -> date:
    """Before it expires if there is time, but never on the day that it was sent."""
    in_time = calendar.add_working_days(valid_until, -1)
    usual = calendar.add_working_days(today, CHASE_AFTER_DAYS)
    return max(min(usual, in_time), calendar.add_working_days(today, 1))


def todays_prices(items: Sequence[OrderItem]) -> Iterator[tuple[OrderItem, dict[str, Any]]]:
    """Each machine's price and extras by today's list. A price that was agreed stays."""
    prices = dict(Extra.objects.values_list("sku", "price"))
    for item in items:
        keeps_price = item.price_agreed or item.machine.price is None
        extras = [each | {"price": str(prices[each["sku"]])} for each in item.extras]
        yield item, {"price": item.price if keeps_price else item.machine.price, "extras": extras}
