"""What customers and their accounts offices are told about money."""

from datetime import datetime
from decimal import Decimal

from billing.models import Document
from billing.queries import documents
from cobaltshop.selectors.sample import sample_build
from notifications.content import Content
from notifications.message_kind import Draft, MessageKind
from notifications.models import Message
from orders.messages import balance_to_give, stating
from orders.models import Order
from workshop.models import Workshop
from workshop.money import pounds

Kind = Message.Kind


def new_total(shop: Workshop, order: Order) -> Content:
    balance = balance_to_give(order)
    return stating(balance, TOTAL.to_customer(shop, order, balance=balance))


def _is_total_news(draft: Draft) -> bool:
    told = draft.order.messages.may_have_arrived().exclude(total=None).exclude(pk=draft.message.pk)
    last = told.order_by("written_at", "id").last()
    return draft.order.worth is not None and (last is None or last.total != draft.order.worth)


def refund_paid(shop: Workshop, order: Order, amount: Decimal) -> Content:
    """A negative amount takes back the news of a refund."""
    balance = balance_to_give(order)
    facts = {"balance": balance, "amount": pounds(abs(amount)), "was_a_slip": amount < 0}
    return stating(balance, REFUND.to_customer(shop, order, (), **facts))


def covering_note(shop: Workshop, order: Order, document: Document) -> Content:
    """An accounts office is not sent the customer's link, with which it could change the order."""
    document.order = order
    to_pay = documents.to_pay_on(document) if document.sign > 0 else None
    facts = {"document": document, "to_pay": to_pay}
    if order.bill_email:
        return DOCUMENT.content(shop, [], **facts)
    return DOCUMENT.to_customer(shop, order, (), **facts)


def _sample_order(shop: Workshop, now: datetime) -> Order:
    item = sample_build(shop, now).item
    item.price, item.order.paid_amount = Decimal(4200), Decimal(1000)
    return item.order


def _sample_invoice(shop: Workshop, now: datetime) -> list[Content]:
    figures = {"net": Decimal(3500), "vat": Decimal(700)}
    invoice = Document(kind=Document.Kind.INVOICE, number=f"{shop.invoice_prefix}0001", **figures)
    return [covering_note(shop, _sample_order(shop, now), invoice)]


TOTAL = MessageKind(
    Kind.TOTAL,
    template="billing/messages/total.txt",
    write=lambda draft: new_total(draft.shop, draft.order),
    is_needed=_is_total_news,
    samples=lambda shop, now: [new_total(shop, _sample_order(shop, now))],
)
REFUND = MessageKind(
    Kind.REFUND,
    template="billing/messages/refund.txt",
    write=lambda draft: refund_paid(draft.shop, draft.order, Decimal(draft.message.text)),
    samples=lambda shop, now: [refund_paid(shop, _sample_order(shop, now), Decimal(150))],
)
DOCUMENT = MessageKind(
    Kind.DOCUMENT,
    template="billing/messages/document.txt",
    write=lambda draft: covering_note(draft.shop, draft.order, draft.needs(draft.message.document)),
    samples=_sample_invoice,
)
