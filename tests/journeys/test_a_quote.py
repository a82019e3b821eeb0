"""In Chromium: an enquiry is quoted, revised, accepted after a price rise, and built."""

import pytest
from playwright.sync_api import expect

from builds.stages import Stage
from orders.models import Order
from tests.journeys.person import PHONE, Person
from tests.orders.sale.selling import pdf_words, set_price, stock_the_catalogue
from tests.support.shop import builds_of

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True), pytest.mark.postgres]


def test_an_enquiry_becomes_three_machines_with_extras(shop, visit, sign_in, mail):
    stock_the_catalogue(shop)
    shop.cards(3)
    buyer = Person(visit(viewport=PHONE))
    buyer.page.goto("/sizing/call/?task=qlora&model=Qwen3-8B")
    details = {"Your name": "Test Buyer", "Phone number": "07700 900123"}
    buyer.fill(details | {"Email (optional)": "buyer@example.com"}, "main")
    buyer.page.get_by_role("button", name="Request a call").click()
    buyer.sees("will call")

    order = _quote_and_revise(sign_in("sales"))
    shop.send()
    [email] = [email for email in mail.emails if email["To"] == "buyer@example.com"]
    quote = pdf_words(next(email.iter_attachments()).get_content())
    for expected in ("Example University", "Qwen3-8B", "SSD-4TB 3", "Total, GBP £12,996.00"):
        assert expected in quote

    shop.wait(weeks=5)
    set_price(shop, "cobalt", 4999)
    buyer.page.goto(order.tracking_path)
    buyer.sees("This quote expired on 31 March 2027")
    expect(buyer.page.get_by_role("button", name="Accept the quote")).to_have_count(0)

    kevin = sign_in("sales")
    kevin.go("Orders", "Quotes")
    kevin.press("Accept quote")
    kevin.sees("Accepting it keeps its prices", "Promise Monday 12 April", "£12,996.00")
    kevin.fill({"Purchase order number": "PO-4471"})
    kevin.press("Accept quote")
    shop.send()
    assert "Purchase order: PO-4471" in mail.emails[-1].get_body(["plain"]).get_content()

    _build(shop, sign_in, order)
    buyer.page.reload()
    buyer.sees("Packed and waiting", "With Second 4TB SSD + Ubuntu installed")


def _quote_and_revise(kevin):
    kevin.go("Inbox")
    kevin.press("Answer")
    kevin.press("Make it a quote")
    address = {"Address": "1 College Road", "Town": "Leeds", "Postcode": "LS2 9JT"}
    kevin.fill(address | {"Organisation": "Example University", "Quantity": "3"})
    kevin.page.get_by_text("Extras, and a note for the workshop").click()
    kevin.page.get_by_label("Second 4TB SSD, £300.00").check()
    kevin.fill({"Note for the workshop": "Asset tag on the back"})
    kevin.sees("Total with VAT: £13,500.00")
    kevin.press("Save and quote")
    kevin.press("Send a quote")

    kevin.press("Change extras or note", kevin.open_machine(1))
    kevin.fill({"Ubuntu installed: how many?": "1"})
    kevin.page.get_by_label("Give the order's other machines the same").check()
    kevin.press("Change extras or note")
    kevin.sees("The order has changed since this quote was sent")
    kevin.press("Send a revised quote")
    kevin.do("Change discount, carriage or VAT", {"Discount, %": "5"})
    kevin.press("Send a revised quote")
    order = Order.objects.get()
    kevin.sees(f"Quote {order}-Q2", "Replaced")
    return order


def _build(shop, sign_in, order):
    builder = sign_in("builder", viewport=PHONE)
    build = builds_of(order)[0]
    builder.page.goto(f"/admin/builds/build/{build.pk}/change/")
    builder.sees("Second 4TB SSD", "Ubuntu installed", "Asset tag on the back")
    builder.press("Start assembly")
    shop.advance(build, Stage.FINAL_CHECK)
    builder.page.reload()
    builder.press("Mark as checked and packed")
    for label in ("Second 4TB SSD", "Ubuntu installed", "Note: Asset tag on the back"):
        builder.page.get_by_label(label).check()
    builder.press("Mark as checked and packed")
    builder.sees("Ticked off")
    expect(builder.page.locator("body")).not_to_contain_text("£")
