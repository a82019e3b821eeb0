"""Whatever is sold, changed, paid, returned or voided, the books add up to the penny."""

import random
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal

import pytest
from django.utils import timezone

from billing.models import Credit, Document, Payment
from billing.queries.month_end import Month, MonthEnd
from billing.sums import Entry, total_of
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_of
from cobaltshop.workflows import orders, payments, placing, returns, sizing, terms
from harness.samples import COBALT, MAX
from orders.drafts import ItemDraft
from orders.pricing import Totals
from returns.models import Return
from tests.billing.books import invoice, pay
from tests.orders.sale.selling import WITH_SSD
from tests.returns.test_returns import come_back
from tests.support.shop import builds_of
from tests.support.summaries import check_summaries
from workshop.errors import Invalid, Refused

pytestmark = pytest.mark.slow


class Books:
    """Each method is one thing that may happen to the order. The shop may refuse any of them."""

    def __init__(self, shop, dice):
        self.shop, self.dice, self.pdfs = shop, dice, {}
        machines = dice.choices([COBALT, MAX, WITH_SSD], k=dice.randint(1, 3))
        self.pk = shop.order(*(each | {"price": str(self.amount())} for each in machines)).pk

    @property
    def order(self):
        return records.order(self.pk)

    def amount(self, *likely):
        odd = Decimal(self.dice.randint(1, self.dice.choice([10, 30_000, 600_000]))) / 100
        return self.dice.choice([odd, *(abs(each) for each in likely if each)])

    def one(self, rows):
        if not (rows := list(rows)):
            raise Refused("There is nothing to do that to.")
        return self.dice.choice(rows)

    def pay(self):
        pay(self.shop, self.order, self.amount(self.order.balance))

    def refund(self):
        why = self.dice.choice(["", "Goodwill"])
        payments.add_refund(
            self.pk, self.shop.act, amount=self.amount(self.order.balance), goodwill=why
        )

    def void(self):
        payments.void(self.one(self.order.payments.order_by("id")).pk, self.shop.act, reason="Slip")

    def credit(self):
        payments.give_credit(self.pk, self.shop.act, amount=self.amount(), reason="Goodwill")

    def take_back_credit(self):
        payments.take_back_credit(
            self.one(self.order.credits.order_by("id")).pk, self.shop.act, reason="Slip"
        )

    def invoice(self):
        invoice(self.shop, self.order, self.dice.choice([None, self.amount()]))

    def change_terms(self):
        choices = {
            "discount": ["0", "7.5", "33.33"],
            "carriage": ["0", "59.99"],
            "vat_rate": ["20", "5", "0"],
        }
        name = self.dice.choice(list(choices))
        changed = {name: Decimal(self.dice.choice(choices[name]))}
        terms.change_terms(self.pk, self.shop.act, vat_reason="Agreed", **changed)

    def change_price(self):
        sizing.change_price(
            self.one(records.sold_items(self.order)).pk, self.shop.act, price=self.amount()
        )

    def add(self):
        if self.dice.random() < 0.5:
            terms.add_line(
                self.pk,
                self.shop.act,
                name=str(self.dice.random()),
                price=self.amount(),
                quantity=3,
            )
        else:
            placing.add_machines(
                self.pk, self.shop.act, items=[ItemDraft("cobalt", COBALT["workload"])]
            )

    def cancel(self):
        orders.cancel_machine(
            self.one(records.items_in_shop(self.order)).pk, self.shop.act, reason="No"
        )

    def deliver(self):
        build = self.one(records.builds_in_shop(self.order))
        self.shop.cards(4)
        self.shop.advance(build, Stage.DELIVERED)

    def come_back(self):
        come_back(self.shop, self.one(b for b in builds_of(self.order) if b.is_shipped), "refund")

    def return_moves_on(self):
        pk, act = self.one(Return.objects.open().order_by("id")).pk, self.shop.act
        match self.dice.choice(["paid", "paid", "amount", "repair", "refund"]):
            case "paid":
                returns.mark_refunded(pk, act)
            case "amount":
                returns.change_refund(pk, act, refund_amount=self.amount(), refund_reason="Dented")
            case outcome:
                returns.decide(pk, act, outcome=outcome)

    def check(self):
        order = self.order
        total = bill_of(order).totals
        paid = sum(row.amount for row in Payment.objects.filter(voided_at=None))
        credited = sum(row.amount for row in Credit.objects.all())
        assert min(paid, credited) >= 0
        assert (order.paid_amount or 0, order.balance) == (
            paid,
            max(total.gross - credited, 0) - paid,
        )
        assert bool(order.paid_at) == (paid > 0 and order.balance <= 0)
        assert sum(each.refund_amount for each in Return.objects.refund_due()) <= sum(
            row.amount for row in Payment.objects.filter(voided_at=None, amount__gt=0)
        )
        numbers, standing = defaultdict(list), Totals()
        for each in Document.objects.order_by("id"):
            numbers[each.kind].append(each.sequence)
            standing += each.totals * each.sign
            assert each.totals == total_of(map(Entry.from_dict, each.lines))
            assert each.gross > 0
            assert self.pdfs.setdefault(each.pk, bytes(each.pdf)) == bytes(each.pdf)
        assert all(own == list(range(1, len(own) + 1)) for own in numbers.values())
        worth = total - total.part(min(credited, total.gross))
        assert (standing.net <= worth.net, standing.vat <= worth.vat) == (True, True)
        assert standing.gross == (order.invoiced_total or 0)
        check_summaries()
        return standing, worth


WEIGHTS = {
    "pay": 4,
    "refund": 2,
    "void": 2,
    "credit": 1,
    "take_back_credit": 1,
    "invoice": 4,
    "change_terms": 3,
}
WEIGHTS |= {
    "change_price": 2,
    "add": 1,
    "cancel": 0.5,
    "deliver": 2,
    "come_back": 2,
    "return_moves_on": 4,
}


@pytest.mark.parametrize("seed", range(12))
def test_the_books_add_up_whatever_happens(shop, seed):
    dice = random.Random(seed)
    books = Books(shop, dice)
    for name in dice.choices(list(WEIGHTS), list(WEIGHTS.values()), k=40):
        shop.wait(hours=dice.choice([0, 1, 70]))
        with suppress(Refused, Invalid):
            getattr(books, name)()
        books.check()

    with suppress(Refused):
        invoice(shop, books.order)
    standing, worth = books.check()
    assert standing == worth
    months = [MonthEnd(Month.parse(f"2027-0{n}"), timezone.localdate()) for n in range(2, 9)]
    assert sum(each.received - each.refunded for each in months) == (books.order.paid_amount or 0)
    assert sum(row["vat"] for each in months for row in each.vat_by_rate) == worth.vat
    if books.order.is_invoiced_here:
        assert sum(each.invoiced - each.credited for each in months) == worth.gross
