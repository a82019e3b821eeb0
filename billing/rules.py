"""What may be done about an order's money, and when."""

from datetime import date
from decimal import Decimal

from billing.models import Credit, Payment
from orders.models import Order
from returns.models import Return
from workshop.declarations.allowed import Allowed
from workshop.errors import Invalid

REFUND = Allowed[Order](lambda order: order.paid_amount, "Nothing has been paid on {0}.")
CREDIT = Allowed[Order](
    lambda order: order.confirmed_at and order.worth,
    "A credit needs a confirmed order with a total. Before then, change the price or the discount.",
)
RECORD_INVOICE = Allowed[Order](
    lambda order: not order.is_invoiced_here,
    "{0} was invoiced here, as {0.invoice_number}. An issued invoice never changes.",
)
VOID = Allowed[Payment](lambda payment: not payment.voided_at, "It has been voided already.")
TAKE_BACK = Allowed[Credit](
    lambda credit: credit.amount > 0 and not (credit.for_return_id or hasattr(credit, "undone_by")),
    "It has been taken back already, or belongs to a return.",
)
FILL_IN_REFUND = Allowed[Return](
    lambda return_: return_.refunded_at and return_.refund_amount is None,
    "{0} has its amount already, or has not been refunded.",
)


def refusal_to_issue(order: Order) -> str:
    """The order's stored summaries are enough to answer, so that a button can ask."""
    if order.status in Order.NO_SALE:
        return f"{order} is {order.status}."
    if order.invoice_number and not order.is_invoiced_here:
        return f"{order} was invoiced elsewhere, as {order.invoice_number}."
    if order.worth is None:
        return "Every machine needs a price first."
    if order.worth <= (order.invoiced_total or 0):
        return f"There is nothing left to invoice on {order}."
    return ""


def check_amount(amount: Decimal) -> None:
    if amount <= 0:
        raise Invalid({"amount": "Give an amount of at least 1p."})


def checked_date(day: date | None, today: date) -> date:
    if day and day > today:
        raise Invalid({"date": "That day has not come yet."})
    if day and day.year < 2000:
        raise Invalid({"date": f"The year {day.year} cannot be right."})
    return day or today
