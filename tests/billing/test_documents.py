from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from PIL import Image
from pypdf import PdfReader

from billing.models import Document
from cobaltshop.workflows import invoices, orders, payments, privacy, quotes, sizing, terms
from harness.samples import COBALT, MAX
from orders.drafts import BillTo
from tests.billing.books import ACCOUNTS, INSTITUTION, delivered, invoice, papers, pay
from tests.orders.sale.selling import WITH_SSD, history, pdf_words
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import fresh, messages
from workshop.errors import Invalid, Refused
from workshop.models import Workshop


def test_an_invoice_has_all_that_hmrc_asks_for_and_goes_to_the_accounts_office(shop, mail):
    shop.set(bank_details="Sort code 00-00-00", invoice_prefix="CW/", first_invoice_number=1041)
    order = shop.order(WITH_SSD, WITH_SSD, customer=INSTITUTION, billing=ACCOUNTS, po_number="PO-1")
    terms.change_terms(order.pk, shop.act, discount=Decimal(10), carriage=Decimal(60))
    pay(shop, order, 1200, date=date(2027, 2, 20))
    deposit, rest = invoice(shop, order, 1200), invoice(shop, order)
    assert "Time of supply 20 February 2027" in pdf_words(deposit.pdf)
    assert "Paid, with thanks" in pdf_words(deposit.pdf)
    shop.send()
    email = [each for each in mail.emails if each["To"] == "accounts@example.com"][-1]
    [attached] = email.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == ("invoice-CW-1042.pdf", rest.pdf)
    assert order.secret not in email.get_body(["plain"]).get_content()
    for fact in (
        "VAT invoice",
        "Invoice number CW/1042 Date of issue 1 March 2027 Time of supply 1 March 2027",
        "Example Workstations Ltd Unit 4",
        "VAT number GB 000 0000 00",
        "Bill to Example University Finance Office York YO1 7HH",
        "Your reference PO-1",
        "Second 4TB SSD (after 10% discount) 2 20% £225.00 £450.00",
        "Less invoice CW/1041 1 20% -£1,000.00",
        "Net total £5,800.00 VAT at 20% £1,160.00 Total, GBP £6,960.00",
        "Please pay £6,960.00",
        "Sort code 00-00-00",
    ):
        assert fact in pdf_words(rest.pdf)


def test_a_pro_forma_takes_no_invoice_number_and_counts_for_nothing(shop):
    order = shop.place()
    assert "This is not a VAT invoice" in pdf_words(invoice(shop, order, 1000, "pro_forma").pdf)
    assert (fresh(order).invoice_number, invoice(shop, order).gross) == ("", 4200)
    assert [number for number, *_ in papers(order)] == ["PF-0001", "INV-0001"]


def test_a_change_leads_to_a_credit_note_or_a_further_invoice_and_never_an_edit(shop, owner):
    order = shop.order(COBALT, MAX)
    first = invoice(shop, order)
    orders.cancel_machine(order.items.last().pk, shop.act, reason="One will do")
    terms.change_terms(order.pk, shop.act, carriage=Decimal(60))
    assert f"Invoiced in part {order}" in words(owner.get("/admin/"))
    press("Issue an invoice", open_action(owner, order, "issue"))
    assert papers(order) == [
        ("INV-0001", "7500.00", "1500.00"),
        ("CN-0001", "4000.00", "800.00"),
        ("INV-0002", "50.00", "10.00"),
    ]
    assert f"Taken off order {order}: 1 x Cobalt Max" in pdf_words(
        order.documents.get(number="CN-0001").pdf
    )
    assert bytes(fresh(first).pdf) == first.pdf
    for forbidden in (
        first.save,
        first.delete,
        Document.objects.all().delete,
        lambda: invoice(shop, order),
    ):
        with pytest.raises(Refused):
            forbidden()


def test_a_new_rate_of_vat_credits_the_old_invoice_whole(shop):
    order = shop.order()
    invoice(shop, order)
    terms.change_terms(order.pk, shop.act, vat_rate=Decimal(0), vat_reason="Medical research")
    assert "At 0%: Medical research" in pdf_words(invoice(shop, order).pdf)
    assert papers(order)[1:] == [("CN-0001", "3500.00", "700.00"), ("INV-0002", "3500.00", "0.00")]


def test_a_blank_price_cannot_wipe_an_invoiced_order(shop, owner):
    order = shop.order()
    invoice(shop, order)
    item = order.items.get()
    assert "required" in words(press("Change price", open_action(owner, item, "price"), price=""))
    with pytest.raises(Invalid, match="needs a price"):
        sizing.change_price(item.pk, shop.act, price=None)


@pytest.mark.parametrize(
    ("settings", "more", "why"),
    [
        ({"vat_number": ""}, {}, "the shop's address and VAT number"),
        ({"company_address": ""}, {}, "the shop's address and VAT number"),
        ({}, {"address": {}, "delivery": {"method": "collection"}}, "the buyer's address"),
        ({}, {"customer": INSTITUTION | {"organisation": "示例大学"}}, "cannot print “示例大学”"),
    ],
)
def test_an_invoice_that_would_not_be_valid_is_refused(shop, owner, settings, more, why):
    shop.set(**settings)
    order = shop.order(**more)
    with pytest.raises(Refused, match=why):
        invoice(shop, order)
    assert why in words(owner.get(f"/admin/do/order/{order.pk}/issue/", follow=True))


def test_a_shop_that_invoices_in_xero_is_asked_only_for_its_numbers(shop, owner):
    order = delivered(shop)
    pay(shop, shop.order(n=2), 1000)
    for path in ("/admin/", "/admin/invoicing/"):
        shown = words(owner.get(path))
        assert (
            "Record an invoice number" in shown,
            "Issue an invoice" in shown,
            "Paid ahead" in shown,
        ) == (True, False, False)
    invoices.record_invoice(order.pk, shop.act, invoice_number="inv-0001")
    payments.give_credit(order.pk, shop.act, amount=Decimal(150), reason="Late")
    assert (papers(order), fresh(order).is_out_of_balance) == ([], False)
    with pytest.raises(Refused, match="invoiced elsewhere"):
        invoice(shop, order)
    with pytest.raises(Refused, match=f"INV-0001, is already on {order}"):
        invoice(shop, shop.order(n=3))


def test_a_shop_that_invoices_here_is_reminded_of_a_deposit(shop, owner):
    invoice(shop, shop.order())
    pay(shop, order := shop.order(n=2), 1000)
    assert f"needs a VAT invoice {order}" in words(owner.get("/admin/"))
    invoice(shop, order, 1000)
    assert str(order) not in words(owner.get("/admin/invoicing/"))


def test_numbers_cannot_be_made_to_jump_or_be_overwritten(shop, api):
    order = shop.order()
    invoice(shop, order, 100), invoice(shop, order, 100)
    assert list(api.patch("/api/v1/workshop/", {"first_invoice_number": 50}).json()) == [
        "first_invoice_number"
    ]
    assert api.post(f"/api/v1/orders/{order}/invoice/", {"invoice_number": "X"}).status_code == 409
    assert api.get("/api/v1/orders/?q=inv-0001").json()["results"][0]["reference"] == str(order)


def test_a_failure_after_the_number_is_taken_leaves_no_gap(shop, monkeypatch):
    order = shop.order()
    with monkeypatch.context() as patch:
        patch.setattr("cobaltshop.workflows.use_case.replan", lambda now: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            invoice(shop, order)
    assert (messages("document"), invoice(shop, order).number) == ([], "INV-0001")


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_a_race_gives_each_number_once_and_invoices_nothing_twice(shop):
    everyone = [shop.order(n=n) for n in range(4)]

    def issue(order):
        try:
            return invoice(shop, order).number
        except Refused:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        numbers = sorted(filter(None, pool.map(issue, everyone * 2)))
    assert numbers == [f"INV-000{n}" for n in (1, 2, 3, 4)]


def test_a_preview_stores_nothing_and_carries_no_number(shop, owner):
    order = shop.place()
    for name in ("issue", "pro-forma", "quote"):
        preview = form_with("Preview the PDF", open_action(owner, order, name)).press(
            "Preview the PDF"
        )
        shown = pdf_words(preview.content)
        assert ("Preview, not issued" in shown, "£4,200.00" in shown, "-0001" in shown) == (
            True,
            True,
            False,
        )
    assert (papers(order), order.quotes.count(), order.messages.count()) == ([], 0, 0)


def picture(size, kind):
    file = BytesIO()
    Image.new("RGB", size, "navy").save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (picture((1200, 300), "JPEG"), ""),
        (picture((1, 2000), "PNG"), ""),
        (picture((1200, 300), "PNG")[:200], "cannot be read"),
        (b"<svg/>", "cannot be read"),
    ],
    ids=["wide", "thin", "cut short", "not a picture"],
)
def test_the_logo_heads_the_papers(shop, owner, content, complaint):
    reply = owner.post(
        "/admin/do/workshop/1/logo/", {"picture": SimpleUploadedFile("logo", content)}
    )
    assert complaint in reply.text
    order = shop.place()
    for paper in (invoice(shop, order), quotes.send_quote(order.pk, shop.act)):
        assert len(PdfReader(BytesIO(paper.pdf)).pages[0].images) == (not complaint)


@pytest.mark.parametrize("unit", [",", "W", "W\n", "<b>&", "😀 ", "a "])
def test_no_accepted_text_makes_a_pdf_fail(shop, unit):
    def long(limit, lines=False):
        return ("x" + (unit if lines else unit.strip("\n")) * limit)[: limit - 1] + "x"

    shop.set(name=long(40), company_name=long(120), company_address=long(250))
    shop.set(bank_details=long(500, True), quote_terms=long(4000, True))
    printable = long(120).replace("😀", "é")
    where = {"line1": printable, "line2": printable, "town": printable[:80], "postcode": "LS1 4AP"}
    who = INSTITUTION | {"name": printable, "organisation": printable}
    order = shop.place(
        customer=who, address=where, billing=where | {"name": printable}, po_number=long(60)
    )
    terms.add_line(order.pk, shop.act, name=long(120), price=Decimal("9999999.99"), quantity=999)
    quote = quotes.send_quote(order.pk, shop.act, note=long(4000, True))
    assert all("Total, GBP" in pdf_words(each.pdf) for each in (quote, invoice(shop, order)))


def test_erasure_keeps_invoices_for_six_years_and_says_so(shop, api, owner):
    order = delivered(shop, customer=INSTITUTION, billing=ACCOUNTS)
    pro_forma, kept = invoice(shop, order, kind="pro_forma"), invoice(shop, order)
    pay(shop, order, 4200, reference="T BUYER")
    assert "kept for six years" in words(open_action(owner, order.customer, "erase"))
    privacy.erase_customer(order.customer_id, shop.act)
    assert "kept for 6 years" in history(order)[-1]
    assert (fresh(order).billing, order.payments.get().reference) == (BillTo(), "")

    def statuses():
        shop.sweep("tidy")
        return [
            api.get(f"/api/v1/documents/{d.pk}/document.pdf").status_code for d in (pro_forma, kept)
        ]

    shop.go_to(2033, 3, 2, 12)
    assert statuses() == [404, 200]
    shop.wait(days=2)
    assert statuses() == [404, 404]
    assert (fresh(kept).buyer, fresh(kept).gross) == ({}, 4200)


def test_after_a_restore_the_invoice_form_says_why_it_must_wait(shop, owner):
    order = shop.order()
    Workshop.objects.update(numbers_in_doubt_since=shop.act.now)
    assert "must first say which" in words(
        owner.get(f"/admin/do/order/{order.pk}/issue/", follow=True)
    )
