"""The orders that an accountant asks for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any, TypeVar

from django.db.models import Count, Expression, F, Max, Q, QuerySet, TextChoices
from django.db.models.functions import Coalesce

from builds.models import Build
from cobaltshop.selectors.bills import bills_of
from orders.models import Order, OrderItem, Webhook
from orders.pricing import NOTHING, Bill
from stock.models import Card
from workshop.calendar import LONDON, local_date
from workshop.errors import Invalid

# How many orders are priced at once. It bounds the memory, however long the period is.
BATCH = 500

T = TypeVar("T")


class DatedBy(TextChoices):
    DISPATCH = "dispatch", "The day that its last machine left"
    CONFIRMATION = "confirmation", "The day that it was confirmed"


class ToSettle(TextChoices):
    NOT_INVOICED = "not_invoiced", "Left or changed, and not invoiced"
    PAID_AHEAD = "paid_ahead", "Paid ahead, and not invoiced"
    NOT_PAID = "not_paid", "Invoiced, and not paid"
    LEFT_UNPAID = "left_unpaid", "Left, and neither invoiced nor paid"
    OUT_OF_BALANCE = "out_of_balance", "To refund, or changed since it was invoiced"
    AWAITING_PAYMENT = "awaiting_payment", "Still here, and not paid"


@dataclass(frozen=True)
class Period:
    """Which sales are wanted. An order has one date, so it falls in one period only."""

    first_date: date
    last_date: date
    dated_by: str = DatedBy.DISPATCH
    only_not_invoiced: bool = False
    without_web_shops: bool = False

    def __post_init__(self) -> None:
        for name in ("first_date", "last_date"):
            if not 2000 <= getattr(self, name).year < 2100:
                raise Invalid({name: "That year cannot be right."})
        if self.last_date < self.first_date:
            raise Invalid({"last_date": "The last day is before the first."})


@dataclass(frozen=True)
class Sale:
    order_id: int
    day: date
    bill: Bill
    credited: Decimal = NOTHING

    @property
    def total(self) -> Decimal | None:
        return self.bill.totals.gross if self.bill.totals else None

    @property
    def net_credited(self) -> Decimal:
        if not (self.credited and (totals := self.bill.totals)):
            return NOTHING
        return totals.part(min(self.credited, totals.gross)).net


def batches(things: Iterable[T], size: int | None = None) -> Iterator[list[T]]:
    rest = iter(things)
    while batch := list(islice(rest, size or BATCH)):
        yield batch


def sales_in(period: Period, *, for_xero: bool = False) -> Iterator[Sale]:
    """Oldest first."""
    for batch in batches(
        sold_in(period, for_xero=for_xero).values_list("pk", "sold_at", "credited")
    ):
        bills = bills_of([pk for pk, *_ in batch])
        yield from (Sale(pk, local_date(at), bills[pk], credited) for pk, at, credited in batch)


def exported_in(period: Period) -> QuerySet[Order]:
    """The orders with no invoice number that a downloaded file gave one of these days."""
    days = (period.first_date, period.last_date)
    orders = Order.objects.filter(invoice_number="", exported_date__range=days).exclude(
        exported_total=None
    )
    return orders.exclude(source__in=Webhook.Source.values) if period.without_web_shops else orders


def card_costs(period: Period) -> list[Decimal | None]:
    """The `Card.cost` of each card in these sales. One that was sold twice is counted once."""
    orders = sold_in(period).values("pk")
    items = OrderItem.objects.filter(order__in=orders, work="", cancelled_at=None)
    cards = Card.objects.filter(pk__in=items.values(sold=Coalesce("card", "build__shipped_card")))
    costs = cards.values_list("own_cost", "delivery__unit_cost")
    return [delivered if own is None else own for own, delivered in costs]


def sold_in(period: Period, *, for_xero: bool = False) -> QuerySet[Any, Any]:
    """The orders' ids, each with its `sold_at`, oldest first. `values_list` can add columns.

    Xero is given the documents of an order that was invoiced here, in place of the order.
    """
    start = datetime.combine(period.first_date, time(), LONDON)
    end = datetime.combine(period.last_date + timedelta(days=1), time(), LONDON)
    found = Order.objects.exclude(status=Order.Status.CANCELLED)
    if for_xero:
        found = found.filter(is_invoiced_here=False)
    if period.only_not_invoiced:
        found = found.filter(invoice_number="")
    if period.without_web_shops:
        found = found.exclude(source__in=Webhook.Source.values)
    at: Expression | F = F("confirmed_at")
    if period.dated_by == DatedBy.DISPATCH:
        # Cancelling the last machine that is here also completes an order, perhaps weeks later.
        at = Max(
            Coalesce("items__build__dispatched_at", "items__cancelled_at"), filter=Q(items__work="")
        )
        lately = Q(build__dispatched_at__gte=start) | Q(cancelled_at__gte=start)
        recent = OrderItem.objects.filter(lately).values("order")
        found = found.filter(status=Order.Status.DISPATCHED, pk__in=recent)
    # A sale that was imported after it had left is in the shop's accounts already.
    is_ours = Q(items__build=None) | Q(items__build__is_past_sale=False)
    ours = Count("items", filter=Q(items__work="") & is_ours)
    # Naming the id first keeps the order's other columns out of the GROUP BY.
    dated = found.values("pk").annotate(sold_at=at).alias(ours=ours).filter(ours__gt=0)
    return dated.filter(sold_at__gte=start, sold_at__lt=end).order_by("sold_at", "pk")


def to_settle(orders: QuerySet[Order], what: str) -> QuerySet[Order]:
    """An order counts as having left as soon as one of its machines has."""
    if what == ToSettle.NOT_INVOICED:
        left = Build.objects.filter(dispatched_at__isnull=False, is_past_sale=False, item__work="")
        has_none = Q(invoice_number="", pk__in=left.values("item__order")) & ~Q(worth=0)
        return orders.filter(has_none | Q(needs_invoice=True))
    if what == ToSettle.LEFT_UNPAID:
        unpaid = orders.filter(balance__gt=0, paid_at=None, owed_since=None)
        is_here = Q(status=Order.Status.CONFIRMED)
        return to_settle(unpaid, ToSettle.NOT_INVOICED).exclude(is_here)
    if what == ToSettle.PAID_AHEAD:
        unsent = orders.filter(status__in=Order.OPEN, invoice_number="", paid_amount__gt=0)
        return unsent.exclude(source__in=[*Webhook.Source.values, "import"])
    if what == ToSettle.OUT_OF_BALANCE:
        return orders.filter(is_out_of_balance=True)
    if what == ToSettle.AWAITING_PAYMENT:
        unpaid = orders.filter(status=Order.Status.CONFIRMED, paid_at=None, on_account=False)
        return unpaid.exclude(balance=0)
    return orders.filter(owed_since__isnull=False)
