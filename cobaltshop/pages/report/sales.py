"""What the shop has sold, has on order and has won. Every amount is before VAT."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal

from cobaltshop.pages.report.chart import Chart, share
from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_for, bill_of
from orders.models import Order, Quote
from orders.pricing import NOTHING, Bill
from orders.queries.sales import Period, sales_in
from stock.models import Card
from workshop.calendar import local_date
from workshop.money import pounds

State = Quote.State


def sales_report(since: datetime, now: datetime) -> list[Chart]:
    today = local_date(now)
    return [_sales(local_date(since), today), _order_book(today), _quotes_won(since, today)]


def _net(bills: Iterable[Bill]) -> Decimal:
    return sum((row.charged.net for bill in bills for row in bill.rows), NOTHING)


def _unpriced(bills: Iterable[Bill]) -> str:
    count = sum(line.quantity for bill in bills for line in bill.unpriced)
    return f" Machines with no price, which are not counted: {count}." if count else ""


def _sales(first_date: date, today: date) -> Chart:
    by_month, card_ids = defaultdict(list), []
    for sale in sales_in(Period(first_date, today)):
        by_month[f"{sale.day:%B %Y}"].append(sale.bill)
        card_ids += [
            card.pk for item in records.uncancelled_items(sale.order) if (card := item.build.card)
        ]
    bills = [bill for month in by_month.values() for bill in month]
    about = f"Before VAT. Orders whose last machine has left: {len(bills)}."
    values = {month: float(_net(theirs)) for month, theirs in by_month.items()}
    about += _unpriced(bills) + _cost_of(card_ids)
    return Chart("Sales", pounds(_net(bills)), about, values, in_pounds=True)


def _cost_of(card_ids: Sequence[int]) -> str:
    cards = Card.objects.select_related("delivery").in_bulk(card_ids).values()
    costs = [card.cost for card in cards if card.cost is not None]
    if not costs:
        return ""
    unknown = len(cards) - len(costs)
    missing = f", leaving out {unknown} with no cost recorded" if unknown else ""
    return f" Their cards cost {pounds(sum(costs, NOTHING))}{missing}."


def _order_book(today: date) -> Chart:
    orders = records.orders()
    confirmed = list(orders.filter(status=Order.Status.CONFIRMED))
    quotes = Quote.objects.live(today)
    bills = {
        "Confirmed": [bill_of(order) for order in confirmed],
        "Waiting to be confirmed": list(map(bill_of, orders.filter(status=Order.Status.RECEIVED))),
        "Open quotes": [quote.bill for quote in quotes.defer("pdf")],
    }
    in_shop = [bill_for(records.items_in_shop(order), order) for order in confirmed]
    about = (
        "Confirmed orders that have not all left, as of today and before VAT. "
        f"Their machines that are still here come to {pounds(_net(in_shop))}."
    )
    values = {label: float(_net(theirs)) for label, theirs in bills.items()}
    figure, about = pounds(_net(bills["Confirmed"])), about + _unpriced(bills["Confirmed"])
    return Chart("Order book", figure, about, values, in_pounds=True)


def _quotes_won(since: datetime, today: date) -> Chart:
    quotes = Quote.objects.latest_revisions().filter(order__quoted_at__gte=since)
    states = [(quote.state(today), quote) for quote in quotes.select_related("order")]
    counts = Counter(state for state, _ in states)
    decided = counts[State.WON] + counts[State.LOST] + counts[State.EXPIRED]
    won = _net(quote.bill for state, quote in states if state is State.WON)
    about = (
        f"{counts[State.WON]} of the {decided} that were won, lost or expired, worth {pounds(won)} "
        "before VAT. A quote counts once, from the day that it was first sent."
    )
    values = {state.label: counts[state] for state in State if state is not State.REPLACED}
    return Chart("Quotes won", share(counts[State.WON], decided), about, values)
