"""What the tests of the sale share."""

from decimal import Decimal
from io import BytesIO

from pypdf import PdfReader

from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_of
from cobaltshop.workflows import catalogue, quotes
from harness.samples import COBALT
from orders.models import Machine
from tests.support.shop import fresh

WITH_SSD = COBALT | {"extras": ["SSD-4TB"]}
COMPANY = {
    "company_name": "Example Workstations Ltd",
    "company_address": "Unit 4, Example Park, Wolverhampton, WV1 1AA",
    "company_number": "00000000",
    "vat_number": "GB 000 0000 00",
    "sales_email": "sales@example.com",
}


def stock_the_catalogue(shop):
    set_price(shop, "cobalt", 4200)
    set_price(shop, "cobalt-max", 4800)
    for sku, name, price in [
        ("SSD-4TB", "Second 4TB SSD", 300),
        ("UBUNTU", "Ubuntu installed", 60),
    ]:
        catalogue.add_extra(shop.act, changes={"sku": sku, "name": name, "price": Decimal(price)})
    shop.set(**COMPANY)


def set_price(shop, slug, price):
    change_model(shop, slug, price=Decimal(price))


def change_model(shop, slug, **changes):
    catalogue.change_machine(Machine.objects.get(slug=slug).pk, shop.act, changes=changes)


def add_model(shop, name, ram_gb, **more):
    fields = {"name": name, "cpu": "Ryzen 9 9950X", "case": "Example Tower", "ram_gb": ram_gb}
    return catalogue.add_machine(shop.act, changes=fields | more)


def quoted(shop, *items, **more):
    order = shop.place(*items, **more)
    quotes.send_quote(order.pk, shop.act)
    return fresh(order)


def totals(order):
    """Net, VAT and gross, as text."""
    found = bill_of(records.orders().get(pk=order.pk)).totals
    return found and tuple(str(each) for each in (found.net, found.vat, found.gross))


def history(order):
    return [f"{event.text} {event.detail}".strip() for event in order.events.order_by("id")]


def pdf_pages(content):
    return [" ".join(page.extract_text().split()) for page in PdfReader(BytesIO(content)).pages]


def pdf_words(content):
    return " ".join(pdf_pages(bytes(content)))
