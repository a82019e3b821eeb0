"""An order's discount, carriage and VAT, and whether it has been invoiced and paid."""

from dataclasses import replace
from decimal import Decimal

from django.db.models import Value
from django.db.models.functions import Upper

from cobaltshop.selectors import records
from cobaltshop.workflows.steps import payments
from cobaltshop.workflows.steps.editing import edit_invoice, edit_order
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from orders import rules
from orders import services as order_services
from orders.models import Event, Order
from orders.pricing import NOTHING
from orders.queries.balances import balance_of
from orders.queries.sales import Period, batches, sales_in
from orders.services import event_log
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid
from workshop.money import percent, pounds


@use_case
def change_terms(
    order_id: int,
    act: Act,
    *,
    discount: Decimal | None = None,
    carriage: Decimal | None = None,
    vat_rate: Decimal | None = None,
    vat_reason: str | None = None,
) -> None:
    """What is not given stays as it is. A new rate of VAT keeps the net, and needs its reason."""
    order = edit_order(order_id, act)
    rules.CHANGE_TERMS.check(order)
    given = {"discount": discount, "carriage": carriage, "vat_rate": vat_rate}
    changes = {name: new for name, new in given.items() if new not in (None, getattr(order, name))}
    news = [_described(name, getattr(order, name), new) for name, new in changes.items()]
    reason = _reason_for(order, order.vat_rate if vat_rate is None else vat_rate, vat_reason)
    if reason != order.vat_reason and "vat_rate" not in changes:
        news.append("Reason for the VAT rate changed.")
    if news:
        detail = reason if reason != order.vat_reason else ""
        event_log.record(act, order, Event.Kind.PRICE, " ".join(news), detail)
    order_services.update(order, {**changes, "vat_reason": reason})


def _described(name: str, old: Decimal, new: Decimal | None) -> str:
    shown = pounds if name == "carriage" else percent
    label = "VAT" if name == "vat_rate" else name.capitalize()
    return f"{label} changed from {shown(old)} to {shown(new or Decimal())}."


def _reason_for(order: Order, rate: Decimal, given: str | None) -> str:
    if rate == order.vat_included:
        return ""
    reason = order.vat_reason if given is None and rate == order.vat_rate else given
    if not reason:
        usual = percent(order.vat_included)
        raise Invalid({"vat_reason": f"Say why VAT is {percent(rate)} and not {usual}."})
    return reason


@use_case
def record_invoice(
    order_id: int,
    act: Act,
    *,
    invoice_number: str | None = None,
    invoice_corrected: bool = False,
    paid: bool | None = None,
    paid_amount: Decimal | None = None,
    on_account: bool | None = None,
) -> None:
    """What is not given stays as it is. An order on account may leave before it is paid for.

    `paid` is for the whole total. `paid_amount` is for any other sum, such as a deposit.
    """
    order = edit_invoice(order_id, act)
    number = order.invoice_number if invoice_number is None else invoice_number
    if number != order.invoice_number or invoice_corrected:
        _set_invoice(order, number, act)
    _set_payment(order, paid, paid_amount, act)
    if on_account not in (None, order.on_account):
        order_services.update(order, {"on_account": on_account})
        text = "Put on account." if on_account else "No longer on account."
        event_log.record(act, order, Event.Kind.INVOICE, text)


def _set_invoice(order: Order, number: str, act: Act) -> None:
    _refuse_another_customers(number, order)
    total = balance_of(order).total if number else None
    order_services.update(order, {"invoice_number": number, "invoiced_total": total})
    amount = "" if total is None else f" for {pounds(total)}"
    text = f"Invoiced{amount}, with the number:" if number else "Invoice number removed."
    event_log.record(act, order, Event.Kind.INVOICE, text, number)


def _set_payment(order: Order, paid: bool | None, amount: Decimal | None, act: Act) -> None:
    before = order.paid_at, order.paid_amount
    if amount is not None:
        payments.set_amount(order, amount or None, act.now)
    elif paid:
        payments.paid_in_full(order, act.now)
    elif paid is False:
        payments.set_amount(order, None, act.now)
    if before != (order.paid_at, order.paid_amount):
        so_far = f"Paid so far: {pounds(order.paid_amount or NOTHING)}."
        event_log.record(
            act, order, Event.Kind.INVOICE, "Paid in full." if order.paid_at else so_far
        )


def _refuse_another_customers(number: str, order: Order) -> None:
    """One invoice may cover several orders, but only one customer's."""
    same = Order.objects.alias(key=Upper("invoice_number")).filter(key=Upper(Value(number)))
    if number and (other := same.exclude(customer=order.customer_id).first()):
        raise Invalid({"invoice_number": f"{number} is already on {other}, for another customer."})


@use_case_without_replan
def mark_invoiced(act: Act, *, period: Period) -> int:
    """Records the numbers that the export gave them. Returns how many orders had none."""
    sales = sales_in(replace(period, only_not_invoiced=True))
    priced = [sale.order_id for sale in sales if sale.bill.totals]
    for batch in batches(priced):
        orders = records.orders().in_bulk(batch)
        for order in (orders[pk] for pk in batch):
            workshop_services.start_edit(order, None)
            _set_invoice(order, order.reference, act)
    return len(priced)
