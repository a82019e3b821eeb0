import csv
from datetime import timedelta
from decimal import Decimal
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.utils import timezone

from builds.stages import Stage
from cobaltshop.pages.report.sales import sales_report
from cobaltshop.workflows import catalogue, invoices, orders, payments, stock, terms
from cobaltshop.workflows.imports import ImportOptions, import_orders
from harness.samples import COBALT, MAX
from orders.models import Extra, Order
from tests.billing.books import ACCOUNTS, INSTITUTION, delivered, invoice, pay, refunded
from tests.orders.sale.selling import WITH_SSD, change_model
from tests.orders.sale.test_money import MARCH, exported
from tests.support.forms import open_action
from tests.support.pages import words
from tests.support.shop import MONDAY, builds_of, fresh

pytestmark = pytest.mark.postgres


def month(api, which="2027-03"):
    return api.get("/api/v1/month-end/", {"month": which}).json()


def ages(figures):
    return {row["age"]: row["amount"] for row in figures["debts_by_age"] if row["amount"] != "0.00"}


def test_a_month_reads_as_it_stood_on_its_last_day(shop, api):
    owing, waiting = delivered(shop), shop.order(MAX, n=2)
    invoice(shop, owing), pay(shop, owing, 200, method="cash")
    payments.void(pay(shop, owing, 77).pk, shop.act, reason="Slip")
    # It is still March in London.
    shop.go_to(2027, 3, 31, 22, 59)
    pay(shop, waiting, 1200, method="card")
    march = month(api)
    shop.wait(minutes=1)
    invoice(shop, waiting, 1200)
    payments.add_refund(owing.pk, shop.act, amount=Decimal(120), goodwill="Late")
    shop.go_to(2027, 6, 10)
    pay(shop, owing, 4000)
    orders.cancel_order(waiting.pk, shop.act, reason="No card")

    def sums(figures):
        return [
            figures[name]
            for name in ("invoiced", "credited", "received", "refunded", "deposits_held")
        ]

    assert sums(march) == sums(month(api)) == ["4200.00", "0.00", "1400.00", "0.00", "1200.00"]
    assert sums(month(api, "2027-04")) == ["1200.00", "120.00", "0.00", "120.00", "1200.00"]
    assert [(row["method"], row["received"]) for row in march["by_method"]] == [
        ("card", "1200.00"),
        ("cash", "200.00"),
    ]
    # The deposit was invoiced in April, but its VAT belongs to the month that it came in.
    assert month(api)["vat_by_rate"] == [{"rate": "20.00", "net": "4500.00", "vat": "900.00"}]
    assert [ages(month(api, f"2027-0{n}")) for n in (2, 3, 4, 5, 6)] == [
        {},
        {"Up to 30 days": "4000.00"},
        {"31 to 60 days": "4000.00"},
        {"61 to 90 days": "4000.00"},
        {},
    ]


def test_a_shop_that_invoices_in_xero_has_a_month_end_too(shop, api):
    recorded, _ = delivered(shop), delivered(shop, MAX, n=2)
    refunded(shop, delivered(shop, n=3))
    invoices.record_invoice(recorded.pk, shop.act, invoice_number="X-1")
    payments.give_credit(recorded.pk, shop.act, amount=Decimal(150), reason="Late")
    figures = month(api)
    assert (figures["invoiced"], figures["credited"]) == ("4200.00", "150.00")
    assert figures["margins"][-1]["margin"] == "0.00"
    assert ages(figures) == {"Up to 30 days": "4050.00", "Left, and not invoiced": "4800.00"}


@pytest.mark.parametrize(
    "typed", ["", "2027", "2027-13", "March", "0001-01", "9999-12", "2027-W01"]
)
def test_a_month_must_be_one(shop, api, typed):
    assert list(month(api, typed)) == ["month"]


def test_a_margin_has_the_cards_own_cost_and_the_costs_of_the_day_that_it_left(
    shop, api, owner, staff_as
):
    change_model(shop, "cobalt", cost=Decimal(1000))
    catalogue.change_extra(
        Extra.objects.get(sku="SSD-4TB").pk, shop.act, changes={"cost": Decimal(150)}
    )
    for card, cost in zip(shop.cards(2), (1700, 1900), strict=True):
        stock.change_card_cost(card.pk, shop.act, cost=Decimal(cost))
    order = shop.order(WITH_SSD, MAX)
    form = open_action(staff_as("sales"), order.items.first(), "price")
    assert "on a cost of £2,850.00: £900.00 (24.0%)" in words(form)
    assert "margin is not known" in words(open_action(owner, order, "terms"))
    for build in builds_of(order):
        shop.advance(build, Stage.DISPATCHED)
    change_model(shop, "cobalt", cost=Decimal(1234))
    payments.give_credit(order.pk, shop.act, amount=Decimal(930), reason="Late")
    assert [(row["sale"], row["cost"], row["margin"]) for row in month(api)["margins"]] == [
        ("3375.00", "2850.00", "525.00"),
        ("3600.00", None, None),
    ]
    assert "Those whose costs are known £525.00 (15.6%)" in words(
        owner.get("/admin/invoicing/month-end/")
    )


def test_one_download_has_the_lists_and_every_pdf(shop, owner):
    order = delivered(shop, customer=INSTITUTION | {"organisation": "=Example"})
    (
        pay(shop, order, 4200),
        invoice(shop, order, kind="pro_forma"),
        invoice(shop, order),
        refunded(shop, order),
    )
    archive = ZipFile(
        BytesIO(owner.get("/admin/invoicing/month-end/?month=2027-03&download=1").content)
    )
    assert [name for name in archive.namelist() if name.startswith("pdf/")] == [
        "pdf/invoice-INV-0001.pdf",
        "pdf/credit-note-CN-0001.pdf",
    ]

    def table(name):
        return list(csv.DictReader(archive.read(f"{name}.csv").decode("utf-8-sig").splitlines()))

    listed = table("invoices-and-credit-notes")
    assert [(row["Customer"], row["Total"]) for row in listed] == [
        ("'=Example", "4200.00"),
        ("'=Example", "-4200.00"),
    ]
    assert [row["Amount"] for row in table("payments")] == ["4200.00", "-4200.00"]
    assert (table("debts"), table("deposits-held"), len(table("margins"))) == ([], [], 1)


def test_xero_gets_bill_to_and_the_credit_notes_and_no_sale_twice(shop, api):
    here = delivered(shop, billing=ACCOUNTS)
    invoice(shop, here, 1200), invoice(shop, here)
    there = delivered(shop, MAX, n=2, billing=ACCOUNTS | {"name": "Example Council"})
    for order in (here, there):
        payments.give_credit(order.pk, shop.act, amount=Decimal(150), reason="Late")
    rows = exported(api)
    assert {(row["*ContactName"], row["*InvoiceNumber"], row["Total"]) for row in rows} == {
        ("Example University", "INV-0001", "1200.00"),
        ("Example University", "INV-0002", "3000.00"),
        ("Example University", "CN-0001", "-150.00"),
        ("Example Council", str(there), "4800.00"),
        ("Example Council", f"{there}-C{there.credits.get().pk}", "-150.00"),
    }
    assert {(row["EmailAddress"], row["POCity"]) for row in rows} == {
        ("accounts@example.com", "York")
    }
    assert sum(Decimal(row["*UnitAmount"]) + Decimal(row["TaxAmount"]) for row in rows) == 8700


def test_only_the_orders_that_were_in_the_file_are_marked_and_for_what_it_said(shop, api, owner):
    def mark():
        return api.post("/api/v1/sales/invoiced/", MARCH).json()["orders"]

    in_file = delivered(shop)
    assert mark() == 0
    exported(api)
    left_since = delivered(shop, n=2)
    terms.change_terms(in_file.pk, shop.act, carriage=Decimal(60))
    assert f"1 order to mark. {in_file}" in words(owner.get("/admin/do/sales/new/invoiced/", MARCH))
    assert (mark(), mark(), fresh(left_since).invoice_number) == (1, 0, "")
    assert (fresh(in_file).invoiced_total, fresh(in_file).is_out_of_balance) == (4200, True)


def test_a_refunded_machine_is_no_sale_in_the_report_or_the_export(shop, owner):
    order = delivered(shop, COBALT, MAX)
    terms.change_terms(order.pk, shop.act, carriage=Decimal(60))
    pay(shop, order, 9060), refunded(shop, order)
    assert sales_report(MONDAY, timezone.now())[0].values == {"March 2027 (days 1 to 3 only)": 4050}
    assert sales_report(MONDAY, MONDAY + timedelta(days=40))[0].values == {"March 2027": 4050}
    text = b"".join(owner.get("/admin/orders/order/export.csv").streaming_content).decode(
        "utf-8-sig"
    )
    wanted = ("status", "gross", "carriage", "paid", "refunded")
    assert [[row[name] for name in wanted] for row in csv.DictReader(text.splitlines())] == [
        ["refunded", "0.00", "60.00", "9060.00", "4200.00"],
        ["dispatched", "4800.00", "", "", ""],
    ]


def test_an_export_with_money_in_it_can_be_imported_again(shop, owner):
    order = shop.order(COBALT, MAX)
    pay(shop, order, 3000)
    payments.add_refund(order.pk, shop.act, amount=Decimal(150))
    sheet = b"".join(owner.get("/admin/orders/order/export.csv").streaming_content)
    import_orders(
        sheet.replace(order.reference.encode(), b"ELSEWHERE-1").replace(b"Buyer", b"Other"),
        shop.act,
        ImportOptions(),
    )
    copy = Order.objects.exclude(pk=order.pk).get()
    assert (copy.status, copy.total, copy.paid_amount) == ("confirmed", 9000, 2850)
