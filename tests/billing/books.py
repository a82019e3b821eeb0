"""What the tests of money share."""

from decimal import Decimal

from builds.stages import Stage
from cobaltshop.workflows import invoices, payments, returns
from tests.returns.test_returns import come_back
from tests.support.shop import builds_of, fresh, messages

ACCOUNTS = {
    "name": "Example University",
    "email": "accounts@example.com",
    "line1": "Finance Office",
    "line2": "",
    "town": "York",
    "postcode": "YO1 7HH",
}
INSTITUTION = {"name": "Test Buyer", "organisation": "Example Labs", "email": "buyer@example.com"}


def pay(shop, order, amount, **details):
    return payments.add_payment(order.pk, shop.act, amount=Decimal(amount), **details)


def invoice(shop, order, amount=None, kind="invoice"):
    return invoices.issue(order.pk, shop.act, kind=kind, amount=amount and Decimal(amount))


def papers(order):
    return [(each.number, str(each.net), str(each.vat)) for each in order.documents.order_by("id")]


def rows(order):
    return list(order.payments.not_voided().order_by("id").values_list("amount", flat=True))


def balance(order):
    return fresh(order).balance


def delivered(shop, *items, **more):
    order = shop.order(*items, **more)
    for build in builds_of(order):
        shop.cards()
        shop.advance(build, Stage.DELIVERED)
    return fresh(order)


def refund_decided(shop, order, position=1):
    return come_back(shop, builds_of(order)[position - 1], "refund", "changed_mind")


def refunded(shop, order, position=1):
    return_ = refund_decided(shop, order, position)
    returns.mark_refunded(return_.pk, shop.act)
    return fresh(return_)


def said(kind):
    return [" ".join(each.body.split()) for each in messages(kind) if each.status != "withdrawn"]
