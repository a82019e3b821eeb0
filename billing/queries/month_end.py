"""One calendar month's accounts. A month that is over reads as it stood on its last day."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, Self

from django.db.models import Prefetch, Q, QuerySet
from django.db.models.functions import Greatest

from billing.models import Credit, Document, Payment
from billing.queries.margins import Costs, Margin, added
from builds.models import Build
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import oldest_unpaid
from cobaltshop.selectors.bills import bill_for, bill_of
from orders.models import Order, OrderItem
from orders.pricing import NOTHING, Totals, pennies
from workshop.calendar import LONDON, local_date
from workshop.errors import Invalid

AGES = {30: "Up to 30 days", 60: "31 to 60 days", 90: "61 to 90 days"}
OLDEST, NOT_INVOICED = "Over 90 days", "Left, and not invoiced"
BATCH = 200


@dataclass(frozen=True)
class Month:
    first_date: date

    @classmethod
    def parse(cls, typed: str) -> Self:
        try:
            first = date.fromisoformat(f"{typed}-01")
        except ValueError:
            first = date.min
        if not 2000 <= first.year < 2100:
            raise Invalid({"month": "Give a month like 2027-02."})
        return cls(first)

    @property
    def next(self) -> "Month":
        return Month((self.first_date + timedelta(days=31)).replace(day=1))

    @property
    def previous(self) -> "Month":
        return Month((self.first_date - timedelta(days=1)).replace(day=1))

    @property
    def last_date(self) -> date:
        return self.next.first_date - timedelta(days=1)

    @property
    def days(self) -> tuple[date, date]:
        return self.first_date, self.last_date

    @property
    def starts_at(self) -> datetime:
        return datetime.combine(self.first_date, time(), LONDON)

    def __str__(self) -> str:
        return f"{self.first_date:%Y-%m}"


class Standing(NamedTuple):
    """A sum that an order owed, or that the shop held of it, when the month ended."""

    order: Order
    amount: Decimal
    label: str
    # Its latest invoice at the time.
    invoice: str = ""


class MachineMargin(NamedTuple):
    item: OrderItem
    left_date: date
    credited: Decimal
    card_cost: Decimal | None
    parts_cost: Decimal | None
    # Its sale is after what was credited. If the shop has it back, it has cost nothing.
    came_back: bool
    margin: Margin


class MonthEnd:
    def __init__(self, month: Month, today: date) -> None:
        self.month, self.is_over = month, month.last_date < today
        self.as_of, self._ends_at = min(month.last_date, today), month.next.starts_at

    @cached_property
    def documents(self) -> list[Document]:
        return list(_documents().filter(date__range=self.month.days))

    @cached_property
    def payments(self) -> list[Payment]:
        rows = Payment.objects.not_voided().filter(date__range=self.month.days)
        return list(rows.select_related("order").order_by("date", "id"))

    @cached_property
    def invoiced_elsewhere(self) -> list[Order]:
        recorded = Order.objects.filter(
            is_invoiced_here=False, invoiced_date__range=self.month.days
        )
        return list(recorded.exclude(invoiced_total=None).order_by("invoiced_date", "id"))

    @cached_property
    def credited_elsewhere(self) -> list[Credit]:
        """A credit counts once there is an invoice for it to come off."""
        rows = Credit.objects.filter(
            order__is_invoiced_here=False, order__invoiced_date__isnull=False
        )
        dated = rows.alias(day=Greatest("date", "order__invoiced_date")).filter(
            day__range=self.month.days
        )
        return list(dated.exclude(order__status=Order.Status.CANCELLED).select_related("order"))

    @property
    def invoiced(self) -> Decimal:
        here = sum((each.gross for each in self.documents if each.sign > 0), NOTHING)
        return sum((order.invoiced_total for order in self.invoiced_elsewhere), here)

    @property
    def credited(self) -> Decimal:
        here = sum((each.gross for each in self.documents if each.sign < 0), NOTHING)
        return sum((credit.amount for credit in self.credited_elsewhere), here)

    @property
    def received(self) -> Decimal:
        return sum((each.amount for each in self.payments if each.amount > 0), NOTHING)

    @property
    def refunded(self) -> Decimal:
        return sum((-each.amount for each in self.payments if each.amount < 0), NOTHING)

    @property
    def by_method(self) -> list[dict[str, object]]:
        amounts = defaultdict(list)
        for each in self.payments:
            amounts[each.method].append(each.amount)
        return [
            {
                "method": method,
                "label": Payment.Method(method).label,
                "received": sum((each for each in own if each > 0), NOTHING),
                "refunded": sum((-each for each in own if each < 0), NOTHING),
            }
            for method, own in sorted(amounts.items())
        ]

    @cached_property
    def supplied(self) -> list[Document]:
        """Those whose VAT belongs to this month, whenever they were issued."""
        return list(_documents().filter(supply_date__range=self.month.days))

    @property
    def vat_by_rate(self) -> list[dict[str, Decimal]]:
        by_rate: dict[Decimal, Totals] = defaultdict(Totals)
        for each in self.supplied:
            by_rate[each.vat_rate] += each.totals * each.sign
        return [{"rate": rate, "net": t.net, "vat": t.vat} for rate, t in sorted(by_rate.items())]

    @cached_property
    def _standings(self) -> tuple[list[Standing], list[Standing]]:
        debts, held = [], []
        for order in self._unsettled().iterator(BATCH):
            debt, deposit = self._standing_of(order)
            debts += [debt] * (debt.amount > 0)
            held += [deposit] * (deposit.amount > 0)
        return debts, held

    @property
    def debts(self) -> list[Standing]:
        return self._standings[0]

    @property
    def debts_by_age(self) -> list[dict[str, object]]:
        return [
            {"age": age, "amount": sum((d.amount for d in self.debts if d.label == age), NOTHING)}
            for age in (*AGES.values(), OLDEST, NOT_INVOICED)
        ]

    @property
    def deposits(self) -> list[Standing]:
        return self._standings[1]

    @property
    def deposits_held(self) -> Decimal:
        return sum((each.amount for each in self.deposits), NOTHING)

    def _unsettled(self) -> QuerySet[Order]:
        """An order that is settled now, and has not moved since, was settled then too."""
        last, at = self.month.last_date, self._ends_at
        since = Q(pk__in=Build.objects.filter(dispatched_at__gte=at).values("item__order"))
        since |= Q(pk__in=OrderItem.objects.filter(cancelled_at__gte=at).values("order"))
        for model in (Payment, Credit, Document):
            since |= Q(pk__in=model._default_manager.filter(date__gt=last).values("order"))
        wanted = ~Q(balance=0) | Q(status__in=Order.OPEN) | since
        rows = Prefetch("documents", Document.objects.for_vat())
        orders = records.orders().filter(wanted).order_by("id")
        return orders.prefetch_related(rows, "payments", "credits")

    def _standing_of(self, order: Order) -> tuple[Standing, Standing]:
        """What it owed on its invoices, and what had been paid ahead of its machines leaving."""
        last = self.month.last_date
        paid = sum(
            (p.amount for p in order.payments.all() if p.date <= last and not p.voided_at), NOTHING
        )
        credited = sum((c.amount for c in order.credits.all() if c.date <= last), NOTHING)
        delivered = max(self._value_left(order) - credited, NOTHING)
        since: date | None = None
        number = ""
        if documents := [each for each in order.documents.all() if each.date <= last]:
            owed = sum((each.sign * each.gross for each in documents), -paid)
            since = oldest_unpaid(documents, paid)
            number = [each.number for each in documents if each.sign > 0][-1]
        elif not order.is_invoiced_here and (order.invoiced_date or date.max) <= last:
            owed, since = (order.invoiced_total or NOTHING) - credited - paid, order.invoiced_date
            number = order.invoice_number
        if since is None or owed <= 0:
            is_known = not (order.confirmed_at and records.is_past_sale(order))
            debt = Standing(order, delivered - paid if is_known else NOTHING, NOT_INVOICED)
        else:
            days = (self.as_of - since).days
            debt = Standing(order, owed, next((AGES[n] for n in AGES if days <= n), OLDEST))
        is_waiting = any(self._was_in_shop(item) for item in records.sold_items(order))
        ahead = (
            paid - delivered
            if order.total is not None or order.status in Order.NO_SALE
            else NOTHING
        )
        held = Standing(order, ahead, "Deposit" if is_waiting else "To refund", number)
        return debt._replace(invoice=number), held

    def _has_left(self, item: OrderItem) -> bool:
        build = records.build_of(item)
        return bool(build and build.dispatched_at and build.dispatched_at < self._ends_at)

    def _was_in_shop(self, item: OrderItem) -> bool:
        is_cancelled = item.cancelled_at and item.cancelled_at < self._ends_at
        return not (is_cancelled or self._has_left(item))

    def _value_left(self, order: Order) -> Decimal:
        """The carriage and any one-off lines go with the last machine."""
        items = records.uncancelled_items(order)
        left = (
            [item for item in items if self._has_left(item) or item.build.is_past_sale]
            if order.confirmed_at
            else []
        )
        totals = (bill_of(order) if left and left == items else bill_for(left, order)).totals
        return totals.gross if totals else NOTHING

    @cached_property
    def margins(self) -> list[MachineMargin]:
        """For each machine that left. Credits count whenever they were given."""
        left = Build.objects.filter(
            dispatched_at__gte=self.month.starts_at,
            dispatched_at__lt=self._ends_at,
            is_past_sale=False,
            item__work="",
        )
        ids = set(left.values_list("item", flat=True))
        orders = records.orders().filter(pk__in=left.values("item__order")).order_by("id")
        related = (
            "credits__for_return",
            "items__returns",
            "items__card__delivery",
            "items__build__shipped_card__delivery",
        )
        costs = Costs()
        return [
            row
            for order in orders.prefetch_related(*related).iterator(BATCH)
            for row in _margins_of(order, costs)
            if row.item.pk in ids
        ]

    @property
    def margin(self) -> Margin:
        """Of the machines whose price and costs are all known."""
        known = [each.margin for each in self.margins if each.margin.amount is not None]
        return Margin(added([each.sale for each in known]), added([each.cost for each in known]))


def _documents() -> QuerySet[Document]:
    return Document.objects.for_vat().select_related("order")


def _margins_of(order: Order, costs: Costs) -> Iterator[MachineMargin]:
    """A return's credit is its own machine's. Goodwill is shared out by price."""
    credits = list(order.credits.all())
    goodwill = sum((each.amount for each in credits if not each.for_return), NOTHING)
    for item in records.uncancelled_items(order):
        if not (left_at := item.build.dispatched_at):
            continue
        sale, credited = bill_for([item], order).totals, NOTHING
        if sale:
            own = sum(c.amount for c in credits if c.for_return and c.for_return.item_id == item.pk)
            share = pennies(goodwill * sale.gross / order.total) if order.total else NOTHING
            credited = sale.part(min(own + share, sale.gross)).net
        card, parts = item.build.card.cost if item.build.card else None, costs.of_parts(item)
        refunded = [r for r in item.returns.all() if r.outcome == r.Outcome.REFUND]
        came_back = any(each.kind != each.Kind.LOST for each in refunded)
        margin = Margin(
            sale.net - credited if sale else None, NOTHING if came_back else added([card, parts])
        )
        yield MachineMargin(item, local_date(left_at), credited, card, parts, came_back, margin)
