"""Issuing invoices here, and recording those that are made in Xero."""

from datetime import date
from decimal import Decimal

from django.db.models import QuerySet, Value
from django.db.models.functions import Upper

from billing import rules
from billing.models import Document
from billing.queries import documents as document_queries
from billing.queries import xero
from billing.queries.sales import Period, batches, exported_in
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import balance_of
from cobaltshop.workflows.steps import documents, payments, summaries
from cobaltshop.workflows.steps.editing import edit_invoice, edit_order
from cobaltshop.workflows.steps.locking import locked, locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from orders import services as order_services
from orders.models import Event, Order
from orders.pricing import NOTHING
from orders.services import event_log
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.errors import Invalid, Refused
from workshop.money import pounds


@use_case
def issue(order_id: int, act: Act, *, kind: str, amount: Decimal | None = None) -> Document:
    """A pro forma or an invoice, for a deposit of `amount` or for all that is not yet invoiced."""
    order, shop = edit_order(order_id, act), locked_shop()
    if amount is not None:
        rules.check_amount(amount)
    if why := document_queries.refusal(order, kind, shop):
        raise Refused(why)
    document = document_queries.draft(order, kind, amount, shop, local_date(act.now))
    if (
        other := _with_number(document.number).first()
        or Order.objects.filter(documents__number=document.number).first()
    ):
        raise Refused(
            f"The next number, {document.number}, is already on {other}. "
            "The owner can choose another prefix under Settings."
        )
    documents.issue(document, act)
    if kind == Document.Kind.INVOICE:
        workshop_services.apply_changes(shop, {"issues_invoices": True})
    return document


@use_case_without_replan
def send_again(document_id: int, act: Act) -> None:
    """To the accounts address that the order has now."""
    document = Document.objects.defer("pdf").get(pk=document_id)
    document.order = records.order(document.order_id)
    if document.order.is_erased:
        raise Refused("This customer's data was erased, so there is nobody to send it to.")
    documents.send(document, act.now)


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
    """For an invoice that was made elsewhere. What is not given stays as it is.

    `paid` and `paid_amount` say how much has been paid in all, and add a row for the difference.
    """
    order = edit_invoice(order_id, act)
    number = order.invoice_number if invoice_number is None else invoice_number
    if number != order.invoice_number or invoice_corrected:
        rules.RECORD_INVOICE.check(order)
        _refuse_if_taken(number, order)
        day = order.invoiced_date or local_date(act.now)
        _set_invoice(order, number, balance_of(order).total, day, act)
    if paid_amount is not None or paid is False:
        payments.make_up_to(order, paid_amount or NOTHING, act)
        if not order.paid_amount:
            order_services.update(order, {"paid_at": None})
    elif paid and not order.paid_at:
        payments.paid_in_full(order, act)
    payments.put_on_account(order, on_account, act)


def _set_invoice(
    order: Order, number: str, total: Decimal | None, day: date | None, act: Act
) -> None:
    total, day = (total, day) if number else (None, None)
    facts = {"invoice_number": number, "invoiced_total": total, "invoiced_date": day}
    order_services.update(order, facts)
    amount = "" if total is None else f" for {pounds(total)}"
    text = f"Invoiced{amount}, with the number:" if number else "Invoice number removed."
    event_log.record(act, order, Event.Kind.INVOICE, text, number)


def _with_number(number: str) -> QuerySet[Order]:
    return Order.objects.alias(key=Upper("invoice_number")).filter(key=Upper(Value(number)))


def _refuse_if_taken(number: str, order: Order) -> None:
    """One invoice from elsewhere may cover several orders, but only one customer's."""
    if not number:
        return
    if issued := Document.objects.for_vat().filter(number__iexact=number).first():
        raise Invalid({"invoice_number": f"{issued} was issued here, for {issued.order}."})
    if other := _with_number(number).exclude(customer=order.customer_id).first():
        raise Invalid({"invoice_number": f"{number} is already on {other}, for another customer."})


def export_sales(period: Period) -> bytes:
    """The file for Xero. It notes which orders are in it, and holds the lock only to do that."""
    content, in_file = xero.sales_file(period)
    with locked():
        order_services.store_values(Order, ["exported_date", "exported_total"], in_file)
    return content


@use_case_without_replan
def mark_invoiced(act: Act, *, period: Period) -> int:
    """Records the numbers that a downloaded file gave them. Returns how many orders had none.

    Each counts as invoiced for what the file said, whatever it has come to since.
    """
    ids = list(exported_in(period).values_list("pk", flat=True))
    for batch in batches(ids):
        orders = list(records.orders().filter(pk__in=batch))
        for order in orders:
            workshop_services.start_edit(order, None)
            _set_invoice(order, order.reference, order.exported_total, order.exported_date, act)
        summaries.store_for_orders(orders)
    return len(ids)
