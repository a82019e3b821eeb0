import csv
from datetime import date
from decimal import Decimal
from io import StringIO

import pytest
from django.utils import timezone

from builds.stages import Stage
from cobaltshop.pages.report.sales import sales_report
from cobaltshop.workflows import (
    dispatching,
    extras,
    invoices,
    orders,
    privacy,
    quotes,
    stock,
    terms,
)
from cobaltshop.workflows.imports import ImportOptions, import_orders
from harness.samples import COBALT, MAX, PARCEL
from orders.drafts import ExtraDraft
from orders.models import Order
from tests.orders.sale.selling import WITH_SSD, change_model, history, pdf_words, quoted, totals
from tests.support.forms import open_action, press
from tests.support.pages import page, words
from tests.support.shop import MONDAY, builds_of, fresh, messages, open_calls
from workshop.errors import Invalid, Refused

MARCH = {"first_date": "2027-03-01", "last_date": "2027-03-31"}
# From the template that public exporters copy.
XERO = (
    "*ContactName,EmailAddress,POAddressLine1,POAddressLine2,POAddressLine3,POAddressLine4,POCity,"
    "PORegion,POPostalCode,POCountry,*InvoiceNumber,Reference,*InvoiceDate,*DueDate,Total,"
    "InventoryItemCode,*Description,*Quantity,*UnitAmount,Discount,*AccountCode,*TaxType,TaxAmount,"
    "TrackingName1,TrackingOption1,TrackingName2,TrackingOption2,Currency,BrandingTheme"
)


def sold(shop, *items, **more):
    order = shop.order(*items, **more)
    for build in builds_of(order):
        shop.cards()
        shop.advance(build, Stage.DISPATCHED)
    return fresh(order)


def exported(api, **asked):
    text = api.get("/api/v1/sales.csv", MARCH | asked).content.decode("utf-8-sig")
    assert text.splitlines()[0] == XERO
    return list(csv.DictReader(StringIO(text)))


def test_zero_vat_keeps_the_net_and_records_why(shop):
    order = shop.place(COBALT | {"price": "4299.99"})
    with pytest.raises(Invalid, match="Say why VAT is 0% and not 20%"):
        terms.change_terms(order.pk, shop.act, vat_rate=Decimal(0))
    terms.change_terms(order.pk, shop.act, vat_rate=Decimal(0), vat_reason="Medical research")
    assert totals(order) == ("3583.33", "0.00", "3583.33")
    assert history(order)[-1] == "VAT changed from 20% to 0%. Medical research"
    assert "At 0%: Medical research" in pdf_words(quotes.send_quote(order.pk, shop.act).pdf)
    terms.change_terms(order.pk, shop.act, vat_rate=Decimal(20))
    assert (totals(order)[2], fresh(order).vat_reason) == ("4299.99", "")


def test_an_order_keeps_the_rate_that_it_was_taken_at(shop):
    before = shop.place()
    shop.set(vat_rate=Decimal(5))
    assert (totals(before)[1], totals(shop.place())[1]) == ("700.00", "200.00")


def test_the_total_leaves_out_cancelled_machines_and_carriage_is_not_discounted(shop, api):
    order = shop.order(WITH_SSD, MAX)
    orders.cancel_machine(order.items.last().pk, shop.act, reason="One will do")
    reply = api.post(f"/api/v1/orders/{order}/terms/", {"discount": 10, "carriage": 60}).json()
    assert reply["totals"] == {"net": "3425.00", "vat": "685.00", "gross": "4110.00"}
    for wrong in ({"discount": 101}, {"vat_rate": -1}, {"carriage": "1.234"}):
        assert list(api.post(f"/api/v1/orders/{order}/terms/", wrong).json()) == list(wrong)


def test_an_order_with_no_price_has_no_total(shop, api):
    change_model(shop, "cobalt", price=None)
    order = shop.order(COBALT, MAX)
    assert set(api.get(f"/api/v1/orders/{order}/").json()["totals"].values()) == {None}
    assert "Total" not in messages("confirmed")[0].body


@pytest.mark.parametrize("settled", [{"paid": True}, {"on_account": True}])
def test_the_owner_can_require_payment_before_dispatch(shop, client, settled):
    build = shop.build(at=Stage.READY)
    shop.set(require_payment=True)
    with pytest.raises(Refused, match="has not been paid for"):
        dispatching.dispatch(build.pk, shop.act, **PARCEL)
    assert open_calls() == ["payment"]
    assert "Packed, and waiting for payment" in page(client, build.order)
    shop.wait(weeks=2)
    shop.sweep("dates")
    assert "could not leave until the order was paid for" in page(client, build.order)
    invoices.record_invoice(build.order.pk, shop.act, **settled)
    assert "payment" not in open_calls()
    assert shop.advance(build, Stage.DISPATCHED)


def test_payment_is_asked_for_in_time(shop):
    shop.set(require_payment=True)
    build = shop.build(at=Stage.MEMORY_CHECK)
    assert "We need payment before" in messages("confirmed")[0].body
    assert open_calls() == []
    shop.advance(build, Stage.STRESS_TEST)
    assert open_calls() == ["payment"]


def test_a_payment_outlasts_changes_to_the_total(shop, owner):
    def has(*skus):
        extras.change_extras(order.items.get().pk, shop.act, extras=list(map(ExtraDraft, skus)))
        return bool(fresh(order).paid_at), words(
            owner.get(f"/admin/orders/order/{order.pk}/change/")
        )

    order = shop.order(WITH_SSD)
    invoices.record_invoice(order.pk, shop.act, paid=True)
    is_paid, shown = has("SSD-4TB", "UBUNTU")
    assert not is_paid
    assert "£4,500.00 has been paid, so £60.00 is still to pay" in shown
    is_paid, shown = has()
    assert is_paid
    assert "which is £300.00 too much" in shown
    assert "Refund £300.00" in words(owner.get("/admin/invoicing/owed/"))
    press("Record a refund", open_action(owner, order, "refund"))
    assert (fresh(order).paid_amount, fresh(order).is_out_of_balance) == (4200, False)


def test_a_cancelled_order_is_listed_until_it_is_refunded_and_its_invoice_corrected(shop, owner):
    order, label = shop.order(), "Record an invoice number"
    press(label, open_action(owner, order, "invoice"), invoice_number="INV-1")
    press("Add payment", open_action(owner, order, "pay"), amount="1000")
    assert (fresh(order).paid_at, fresh(order).is_out_of_balance) == (None, False)
    assert "has invoice INV-1 and has had £1,000.00 paid" in words(
        open_action(owner, order, "cancel")
    )
    orders.cancel_order(order.pk, shop.act, reason="The grant fell through")
    press("Record a refund", open_action(owner, order, "refund"))
    assert "invoice INV-1 · £4,200.00 invoiced" in words(owner.get("/admin/invoicing/owed/"))
    press(label, open_action(owner, order, "invoice"), invoice_corrected="on")
    assert not fresh(order).is_out_of_balance


def test_an_order_that_a_cancellation_completes_is_in_that_months_export(shop, api):
    shop.cards(2)
    first, second = builds_of(shop.order(COBALT, MAX))
    shop.advance(first, Stage.DISPATCHED)
    shop.go_to(2027, 4, 10)
    orders.cancel_machine(second.item_id, shop.act, reason="One will do")
    april = {"first_date": "2027-04-01", "last_date": "2027-04-30"}
    assert (len(exported(api)), len(exported(api, **april))) == (0, 1)


def test_orders_that_share_an_invoice_export_as_one(shop, api):
    for po_number in ("PO-1", "PO-2"):
        invoices.record_invoice(
            sold(shop, po_number=po_number).pk, shop.act, invoice_number="INV-1"
        )
    headers = [(row["Reference"], row["*InvoiceDate"], row["Total"]) for row in exported(api)]
    assert headers == [("PO-1, PO-2", "03/03/2027", "8400.00")] * 2


@pytest.mark.parametrize(
    ("heading", "cell", "paid"),
    [("Status", "Paid", 4500), ("Paid?", "yes", 4500), ("Confirmed", "yes", None)],
)
def test_a_sheet_can_give_extras_and_say_that_it_is_paid(shop, heading, cell, paid):
    sheet = f"name,email,address1,town,postcode,machine,extra_skus,{heading}\n"
    sheet += f"Test Buyer,buyer@example.com,1 High Street,Leeds,LS1 4AP,cobalt,ssd-4tb,{cell}\n"
    import_orders(sheet.encode(), shop.act, ImportOptions())
    order = Order.objects.get()
    assert (order.status, order.paid_amount, bool(order.paid_at)) == ("confirmed", paid, bool(paid))


@pytest.mark.postgres
def test_the_lists_of_what_is_not_invoiced_and_not_paid(shop, api, owner):
    def listed(what):
        found = api.get("/api/v1/orders/", {"to_settle": what}).json()["results"]
        return [order["reference"] for order in found]

    order, still_here = sold(shop), shop.order(n=2)
    assert (listed("not_invoiced"), listed("not_paid")) == ([order.reference], [])
    assert f"{order} Test Buyer 123 Not paid £4,200.00" in words(owner.get("/admin/invoicing/"))
    label = "Record an invoice number"
    press(label, open_action(owner, order, "invoice"), invoice_number="INV-1")
    assert (listed("not_invoiced"), listed("not_paid")) == ([], [order.reference])
    assert api.get("/api/v1/orders/?q=inv-1").json()["results"][0]["invoice_number"] == "INV-1"
    refusal = press(label, open_action(owner, still_here, "invoice"), invoice_number="inv-1")
    assert f"already on {order}, for another customer" in words(refusal)
    privacy.erase_customer(order.customer_id, shop.act)
    press("Add payment", open_action(owner, order, "pay"))
    assert listed("not_paid") == []


def test_sales_export_in_xeros_columns_and_add_up_to_each_orders_total(shop, api):
    who = {"name": "Test Buyer", "organisation": "=1+1", "email": "buyer@example.com"}
    odd = WITH_SSD | {"price": "3999.99"}
    first = sold(shop, odd, odd, MAX, customer=who, po_number="PO-1")
    terms.change_terms(first.pk, shop.act, discount=Decimal("7.5"), carriage=Decimal(25))
    second = sold(shop, n=2)
    terms.change_terms(second.pk, shop.act, vat_rate=Decimal(0), vat_reason="Export to Jersey")
    invoices.record_invoice(second.pk, shop.act, invoice_number="INV-2")
    rows = exported(api)
    for order, number in [(first, first.reference), (second, "INV-2")]:
        own = [row for row in rows if row["*InvoiceNumber"] == number]
        net = sum(Decimal(row["*UnitAmount"]) * int(row["*Quantity"]) for row in own)
        vat = sum(Decimal(row["TaxAmount"]) for row in own)
        assert (str(net), str(vat), *{row["Total"] for row in own}) == totals(order)
    assert all(value for row in rows for name, value in row.items() if name.startswith("*"))
    assert {
        "*ContactName": "'=1+1",
        "Reference": "PO-1",
        "*InvoiceDate": "04/03/2027",
        "*DueDate": "03/04/2027",
        "*Quantity": "2",
        "*TaxType": "20% (VAT on Income)",
    }.items() <= rows[0].items()
    assert rows[-1]["*TaxType"] == "Zero Rated Income"


def test_an_order_is_in_exactly_one_period(shop, api):
    shop.go_to(2027, 3, 30, 9)
    shop.cards(2)
    first, second = builds_of(shop.order(COBALT, COBALT))
    shop.advance(first, Stage.DISPATCHED)
    assert exported(api) == []
    shop.advance(second, Stage.FINAL_CHECK)
    shop.advance(second, Stage.DISPATCHED)
    april = {"first_date": "2027-04-01", "last_date": "2027-04-01"}
    assert (len(exported(api)), len(exported(api, **april))) == (0, 1)
    by_confirmation = {"dated_by": "confirmation"}
    assert len(exported(api, **by_confirmation)) == 1
    assert exported(api, **april | by_confirmation) == []
    assert list(api.get("/api/v1/sales.csv", MARCH | {"last_date": "2027-02-01"}).json()) == [
        "last_date"
    ]


def test_what_was_exported_can_be_marked_as_invoiced_unless_it_has_no_price(shop, api, owner):
    priced = sold(shop)
    change_model(shop, "cobalt-max", price=None)
    unpriced = sold(shop, MAX, n=2)
    asked = MARCH | {"dated_by": "dispatch"}
    assert f"blank in the file: {unpriced}" in words(owner.get("/admin/invoicing/export/", asked))
    assert [row["*UnitAmount"] for row in exported(api)] == ["3500.00", ""]
    press("Mark as invoiced", owner.get("/admin/do/sales/new/invoiced/", asked))
    assert (fresh(priced).invoice_number, fresh(unpriced).invoice_number) == (priced.reference, "")
    assert len(exported(api, only_not_invoiced="true")) == 1


def test_a_card_has_its_deliverys_cost_or_its_own_and_builders_see_neither(
    shop, api, api_as, staff_as
):
    body = {"supplier": "Parts", "quantity": 3, "expected_date": "2027-03-05", "unit_cost": "1777"}
    delivery = api.post("/api/v1/supplier-deliveries/", body).json()
    usual, dear = stock.receive_cards(["SN-1", "SN-2"], shop.act, delivery_id=delivery["id"])
    assert api.post(f"/api/v1/gpus/{dear.pk}/cost/", {"cost": "1888"}).json()["cost"] == "1888.00"
    assert api.get(f"/api/v1/gpus/{usual.pk}/").json()["cost"] == "1777.00"
    pages = ["stock/", "stock/card/", f"stock/card/{dear.pk}/change/", "stock/delivery/"]
    pages.append(f"stock/delivery/{delivery['id']}/change/")
    builder, token = staff_as("builder"), api_as("builder")
    seen = "".join(words(builder.get(f"/admin/{path}")) for path in pages)
    seen += token.get("/api/v1/gpus/").text + token.get("/api/v1/supplier-deliveries/").text
    assert "SN-2" in seen
    assert not any(cost in seen for cost in ("1777", "1,777", "1888", "1,888"))


def test_the_report_has_sales_the_order_book_and_quotes_won(shop, owner):
    card = builds_of(sold(shop, COBALT, MAX))[0].card
    stock.change_card_cost(card.pk, shop.act, cost=Decimal(1700))
    won, lost, _, _ = (quoted(shop, WITH_SSD, n=n) for n in range(4))
    quotes.accept_quote(won.pk, shop.act)
    quotes.lose_quote(lost.pk, shop.act)
    quotes.send_quote(shop.place(n=5).pk, shop.act, valid_until=date(2027, 3, 4))
    shop.place(MAX, n=6)
    shop.wait(days=3)
    sales, book, quotes_won = sales_report(MONDAY, timezone.now())
    assert (sales.figure, sales.values) == ("£7,500.00", {"March 2027 (days 1 to 6 only)": 7500})
    assert "cost £1,700.00, leaving out 1" in sales.about
    assert (book.figure, list(book.values.values())) == ("£3,750.00", [3750, 4000, 7500])
    assert quotes_won.figure == "33%"
    assert "1 of the 3 that were won, lost or expired, worth £3,750.00" in quotes_won.about
    assert "Order book £3,750.00" in words(owner.get("/admin/report/"))
