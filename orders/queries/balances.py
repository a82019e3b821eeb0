"""How an order's total stands against what was invoiced and what was paid."""

from dataclasses import dataclass
from decimal import Decimal

from cobaltshop.selectors.bills import bill_of
from orders.models import Order
from orders.pricing import NOTHING


@dataclass(frozen=True)
class Balance:
    """Each is with VAT, and is None if it is not known."""

    total: Decimal | None
    invoiced: Decimal | None
    paid: Decimal | None

    @property
    def to_pay(self) -> Decimal | None:
        return None if self.total is None else max(self.total - (self.paid or NOTHING), NOTHING)

    @property
    def overpaid(self) -> Decimal:
        if self.total is None or self.paid is None:
            return NOTHING
        return max(self.paid - self.total, NOTHING)

    @property
    def differs_from_invoice(self) -> bool:
        return self.invoiced is not None and self.invoiced != self.total


def balance_of(order: Order) -> Balance:
    totals = bill_of(order).totals
    return Balance(totals.gross if totals else None, order.invoiced_total, order.paid_amount)
