"""What an order is worth, against what was invoiced and what was paid.

Every page, message, gate and export takes its balance from here.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from django.db.models import Q

from billing.models import Document, Payment
from cobaltshop.selectors.bills import bill_of
from orders.models import Order, Webhook
from orders.pricing import NOTHING, Bill, Totals


@dataclass(frozen=True)
class Balance:
    """Each is with VAT. Whatever needs the total is None if a machine has no price."""

    totals: Totals | None
    credits: Decimal = NOTHING
    paid: Decimal = NOTHING
    # What an invoice that was made elsewhere was for.
    invoiced_elsewhere: Decimal | None = None

    @property
    def total(self) -> Decimal | None:
        return self.totals.gross if self.totals else None

    @property
    def credited(self) -> Decimal:
        """A credit lapses with the machines that it was given on, if they are cancelled."""
        return self.credits if self.total is None else min(self.credits, self.total)

    @property
    def worth(self) -> Totals | None:
        return self.totals and self.totals - self.totals.part(self.credited)

    @property
    def amount(self) -> Decimal | None:
        """It is negative if the shop owes the customer."""
        return self.worth.gross - self.paid if self.worth else None

    @property
    def to_pay(self) -> Decimal | None:
        return None if self.amount is None else max(self.amount, NOTHING)

    @property
    def overpaid(self) -> Decimal:
        return max(-(self.amount or NOTHING), NOTHING)

    @property
    def differs_from_invoice(self) -> bool:
        """Credits are not counted, because the export gives each a credit note of its own."""
        return self.invoiced_elsewhere not in (None, self.total)


def balance_of(order: Order, bill: Bill | None = None) -> Balance:
    """A lost quote keeps its bill, but is worth nothing."""
    totals = Totals() if order.lost_at else (bill or bill_of(order)).totals
    elsewhere = None if order.is_invoiced_here else order.invoiced_total
    return Balance(totals, order.credited, order.paid_amount or NOTHING, elsewhere)


def is_in_doubt(order: Order) -> bool:
    """Its figures may not be the web shop's, so its customer is not given them."""
    unsettled = Q(status=Webhook.Status.HELD) | Q(money_differs=True)
    return order.is_from_web_shop and order.webhooks.filter(unsettled).exists()


def documents_of(order: Order) -> list[Document]:
    """Its invoices and credit notes, oldest first. Most orders cost no query."""
    return list(order.documents.for_vat()) if order.is_invoiced_here else []


def oldest_unpaid(documents: Iterable[Document], paid: Decimal) -> date | None:
    """Payments and credit notes settle the oldest invoice first."""
    listed = list(documents)
    covered = paid + sum(each.gross for each in listed if each.sign < 0)
    for invoice in (each for each in listed if each.sign > 0):
        if (covered := covered - invoice.gross) < 0:
            return invoice.date
    return None


def usual_method(order: Order) -> str:
    """Money goes back the way that it last came."""
    last = order.payments.not_voided().filter(amount__gt=0).order_by("id").last()
    return last.method if last else Payment.Method.BANK_TRANSFER
