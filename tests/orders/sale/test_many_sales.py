"""The report and the export read many orders, so they read columns and not models."""

from decimal import Decimal

import pytest

from billing.queries import sales, xero
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_for, bill_of, bills_in_shop, bills_of
from cobaltshop.workflows import orders, quotes, returns, terms
from harness.samples import COBALT, MAX
from orders.models import Order
from tests.orders.sale.selling import WITH_SSD, change_model, quoted
from tests.orders.sale.test_money import MARCH, exported, sold
from tests.support.databases import models_made
from tests.support.shop import builds_of, fresh

EXPORT = "/admin/invoicing/export/?first_date=2027-03-01&last_date=2027-03-31&dated_by=dispatch"


def test_bills_read_from_columns_are_those_read_from_models(shop):
    mixed = shop.order(WITH_SSD, MAX, WITH_SSD, COBALT | {"extras": ["SSD-4TB"] * 2}, MAX)
    agreed = {"discount": Decimal("7.5"), "carriage": Decimal(60), "vat_rate": Decimal(5)}
    terms.change_terms(mixed.pk, shop.act, vat_reason="Agreed", **agreed)
    orders.cancel_machine(mixed.items.last().pk, shop.act, reason="One will do")
    shop.cards()
    left = shop.advance(builds_of(mixed)[0], Stage.DISPATCHED)
    return_ = returns.book(left.pk, shop.act, kind="warranty", reason="No picture")
    returns.receive(return_.pk, shop.act)
    returns.decide(return_.pk, shop.act, outcome="repair")
    quotes.lose_quote(quoted(shop).pk, shop.act)
    cancelled = shop.order()
    terms.change_terms(cancelled.pk, shop.act, carriage=Decimal(60))
    orders.cancel_order(cancelled.pk, shop.act, reason="Put back")
    change_model(shop, "cobalt", price=None, cpu="A newer processor")
    shop.place(COBALT, MAX)

    every = records.orders().in_bulk()
    assert bills_of(list(every)) == {pk: bill_of(order) for pk, order in every.items()}
    for bill in map(bill_of, every.values()):
        assert bill.net_charged == sum(row.charged.net for row in bill.rows)
    assert bills_in_shop(list(every)) == {
        pk: bill_for(records.items_in_shop(order), order) for pk, order in every.items()
    }


@pytest.mark.parametrize(
    ("address", "queries", "orders_shown"),
    [("/admin/report/?days=365", 26, 0), (f"{EXPORT}&download=1", 13, 0), (EXPORT, 8, 2)],
    ids=["report", "export", "preview"],
)
def test_more_sales_need_no_more_queries_or_models(
    shop, owner, monkeypatch, django_assert_num_queries, address, queries, orders_shown
):
    monkeypatch.setattr("billing.admin.invoicing.MOST_LISTED", 2)
    shop.cards(2)
    sold(shop)
    loaded = []
    for _ in range(2):
        sold(shop, WITH_SSD)
        quoted(shop)
        shop.place()
        quotes.accept_quote(quoted(shop).pk, shop.act)
        owner.get(address)
        with django_assert_num_queries(queries), models_made() as made:
            assert owner.get(address).status_code == 200
        loaded.append(made)
    assert loaded[0] == loaded[1]
    assert made["Order"] == orders_shown
    assert not made.keys() & {"OrderItem", "Build", "Card", "Quote", "Sizing"}


def test_an_invoice_stays_together_across_batches(shop, api, monkeypatch):
    first, between, last = sold(shop), sold(shop), sold(shop)
    for order, number in ((first, "inv-é1"), (last, "INV-É1")):
        Order.objects.filter(pk=order.pk).update(invoice_number=number)
    whole = exported(api)
    assert [(row["*InvoiceNumber"], row["Total"]) for row in whole] == [
        *[("INV-É1", "8400.00")] * 2,
        (between.reference, "4200.00"),
    ]
    monkeypatch.setattr(xero, "BATCH", 1)
    assert exported(api) == whole


def test_marking_as_invoiced_reaches_every_batch(shop, api, monkeypatch):
    monkeypatch.setattr(sales, "BATCH", 1)
    both = [sold(shop), sold(shop)]
    exported(api)
    assert api.post("/api/v1/sales/invoiced/", MARCH).json() == {"orders": 2}
    assert [fresh(order).invoiced_total for order in both] == [4200, 4200]
