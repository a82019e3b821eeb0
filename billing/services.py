"""Writing payments, credits and documents, and keeping each order's sums of them."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import QuerySet

from billing.models import Credit, Document, Payment
from orders import services as order_services
from orders.models import Order
from orders.pricing import NOTHING


def add_payment(payment: Payment) -> None:
    payment.save()
    _add_up_payments(payment.order)


def add_first_payments(payments: Sequence[Payment]) -> None:
    """For an import. Each is its order's only one, and the caller stores `paid_amount`."""
    Payment.objects.bulk_create(payments, batch_size=500)
    for payment in payments:
        payment.order.paid_amount = payment.amount


def void(payment: Payment, now: datetime) -> None:
    payment.voided_at = now
    payment.save(update_fields=["voided_at"])
    _add_up_payments(payment.order)


def _add_up_payments(order: Order) -> None:
    # SQLite would add them up as floats.
    amounts = order.payments.not_voided().values_list("amount", flat=True)
    paid = (
        {"paid_amount": sum(amounts, NOTHING)}
        if amounts
        else {"paid_amount": None, "paid_at": None}
    )
    order_services.update(order, paid)


def add_credit(credit: Credit) -> None:
    credit.save()
    amounts = credit.order.credits.values_list("amount", flat=True)
    order_services.update(credit.order, {"credited": sum(amounts, NOTHING)})


def issue(document: Document) -> None:
    document.save()
    order = document.order
    facts: dict[str, object] = {"has_documents": True}
    if document.kind != Document.Kind.PRO_FORMA:
        facts["invoiced_total"] = (order.invoiced_total or NOTHING) + document.sign * document.gross
    if document.kind == Document.Kind.INVOICE:
        facts |= {"is_invoiced_here": True, "invoice_number": document.number}
        facts["invoiced_date"] = document.date
    order_services.update(order, facts)


def erase(order_ids: Collection[int]) -> None:
    Payment.objects.filter(order__in=order_ids).update(reference="")
    Credit.objects.filter(order__in=order_ids).update(reason="")


def erase_documents(documents: QuerySet[Document], now: datetime) -> None:
    """Its number, its dates and its totals stay, so that the accounts still add up."""
    documents.filter(erased_at=None).update(buyer={}, lines=[], pdf=b"", erased_at=now)
