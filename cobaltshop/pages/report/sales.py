"""What the shop has sold, has on order and has won. Every amount is before VAT."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from django.db.models import QuerySet

from billing.queries.month_end import Month
from billing.queries.sales import Period, batches, card_costs, sales_in
from cobaltshop.pages.report.chart import Chart, share
from cobaltshop.selectors.bills import bills_in_shop, bills_of
from orders.models import Order, Quote
from orders.pricing import NOTHING, Bill
from workshop.calendar import local_date
from workshop.money import pounds

State = Quote.State


def sales_report(since: datetime, now: datetime) -> list[Chart]:
    today = local_date(now)
    return [_sales(local_date(since), today), _order_book(today), _quotes_won(since, today)]


@dataclass
class _Tally:
    """What some bills come to. The bills are not kept, because a year may have thousands."""

    bills: int = 0
    net: Decimal = NOTHING
    unpriced: int = 0

    def add(self, bill: Bill, credited: Decimal = NOTHING) -> None:
        self.bills += 1
        self.net += bill.net_charged - credited
        self.unpriced += sum(line.quantity for line in bill.unpriced)


def _tally(bills: Iterable[Bill]) -> _Tally:
    tally = _Tally()
    for bill in bills:
        tally.add(bill)
    return tally


def _unpriced(count: int) -> str:
    return f" Machines with no price, which are not counted: {count}." if count else ""


def _sales(first_date: date, today: date) -> Chart:
    period = Period(first_date, today)
    by_month: defaultdict[date, _Tally] = defaultdict(_Tally)
    for sale in sales_in(period):
        by_month[sale.day.replace(day=1)].add(sale.bill, sale.net_credited)
    months = by_month.values()
    about = "Before VAT, and after credits and refunded returns. "
    about += f"Orders whose last machine has left: {sum(m.bills for m in months)}."
    about += _unpriced(sum(m.unpriced for m in months)) + _cost_of(card_costs(period))
    values = {_label(Month(month), period): float(tally.net) for month, tally in by_month.items()}
    figure = pounds(sum((m.net for m in months), NOTHING))
    return Chart("Sales", figure, about, values, in_pounds=True)


def _label(month: Month, period: Period) -> str:
    first, last = max(month.first_date, period.first_date), min(month.last_date, period.last_date)
    if (first, last) == month.days:
        return f"{first:%B %Y}"
    return f"{first:%B %Y} (days {first.day} to {last.day} only)"


def _cost_of(cards: Sequence[Decimal | None]) -> str:
    costs = [cost for cost in cards if cost is not None]
    if not costs:
        return ""
    unknown = len(cards) - len(costs)
    missing = f", leaving out {unknown} with no cost recorded" if unknown else ""
    return f" Their cards cost {pounds(sum(costs, NOTHING))}{missing}."


def _order_book(today: date) -> Chart:
    confirmed = _orders(Order.Status.CONFIRMED, bills_of)
    tallies = {
        "Confirmed": confirmed,
        "Waiting to be confirmed": _orders(Order.Status.RECEIVED, bills_of),
        "Open quotes": _quoted(Quote.objects.live(today)),
    }
    in_shop = _orders(Order.Status.CONFIRMED, bills_in_shop)
    about = (
        "Confirmed orders that have not all left, as of today and before VAT. "
        f"Their machines that are still here come to {pounds(in_shop.net)}."
    )
    values = {label: float(tally.net) for label, tally in tallies.items()}
    figure, about = pounds(confirmed.net), about + _unpriced(confirmed.unpriced)
    return Chart("Order book", figure, about, values, in_pounds=True)


def _orders(status: str, read_bills: Callable[[list[int]], dict[int, Bill]]) -> _Tally:
    ids = Order.objects.filter(status=status).values_list("pk", flat=True)
    return _tally(bill for batch in batches(ids) for bill in read_bills(batch).values())


def _quoted(quotes: QuerySet[Quote]) -> _Tally:
    return _tally(map(Bill.from_dict, quotes.values_list("priced", flat=True).iterator(500)))


def _quotes_won(since: datetime, today: date) -> Chart:
    quotes = Quote.objects.filter(order__quoted_at__gte=since)
    states = [state for state in State if state is not State.REPLACED]
    counts = {state: quotes.in_state(state, today).count() for state in states}
    decided = counts[State.WON] + counts[State.LOST] + counts[State.EXPIRED]
    won = _quoted(quotes.in_state(State.WON, today)).net
    about = (
        f"{counts[State.WON]} of the {decided} that were won, lost or expired, worth {pounds(won)} "
        "before VAT. A quote counts once, from the day that it was first sent."
    )
    values = {state.label: count for state, count in counts.items()}
    return Chart("Quotes won", share(counts[State.WON], decided), about, values)
