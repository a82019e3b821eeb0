"""Issuing documents. A number is taken in the transaction that stores it, so none is skipped."""

from datetime import datetime

from billing import services
from billing.models import Document
from billing.queries import documents
from billing.sums import excess
from cobaltshop.selectors.balances import balance_of, documents_of
from cobaltshop.workflows.steps import notices
from cobaltshop.workflows.steps.locking import locked_shop, step
from notifications.models import Message
from orders.models import Event, Order
from orders.services import event_log
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.models import Logo
from workshop.money import percent, pounds


@step
def issue(document: Document, act: Act) -> None:
    if document.buyer:
        paper = documents.paper(document, locked_shop())
        if document.kind != Document.Kind.CREDIT_NOTE:
            paper.require_printable()
        document.pdf = paper.as_pdf(Logo.current())
    else:
        # Its invoice is so old that the buyer has been erased from it.
        document.erased_at = act.now
    document.recorded_at = act.now
    services.issue(document)
    text = f"{document} issued for {pounds(document.gross)}."
    event_log.record(act, document.order, Event.Kind.INVOICE, text)
    if not document.order.is_erased:
        send(document, act.now)


@step
def send(document: Document, now: datetime) -> None:
    cause = f"{document.pk}:{document.messages.count()}"
    about = Message(
        kind=Message.Kind.DOCUMENT, cause=cause, order=document.order, document=document
    )
    notices.tell_customer(about, now)


@step
def credit_excess(order: Order, act: Act, reason: str = "") -> None:
    """Issues a credit note for whatever stands invoiced above what the order is worth."""
    if not order.is_invoiced_here or (worth := balance_of(order).worth) is None:
        return
    for rate, totals in excess(documents.standing(documents_of(order)), order.vat_rate, worth):
        if rate != order.vat_rate:
            why = (
                f"VAT on order {order} changed to {percent(order.vat_rate)}. A new invoice follows."
            )
        elif reason:
            why = f"Credit on order {order}: {reason}"
        else:
            gone = documents.goods_gone(order)
            why = f"Taken off order {order}: {gone}" if gone else f"Change to order {order}"
            why += f". It now comes to {pounds(worth.gross)}."
        today = local_date(act.now)
        issue(documents.draft_credit_note(order, rate, totals, why, locked_shop(), today), act)
