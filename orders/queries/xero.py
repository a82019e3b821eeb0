"""Sales in the columns of Xero's template for importing sales invoices."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from io import BytesIO
from typing import IO

from django.http import HttpResponse

from orders.pricing import Row, Terms
from orders.queries.sales import Period, Sale, sales_in
from workshop.downloads import attachment
from workshop.models import Workshop
from workshop.money import percent
from workshop.sheets.writing import write_csv

HEADINGS = [
    *("*ContactName", "EmailAddress"),
    *("POAddressLine1", "POAddressLine2", "POAddressLine3", "POAddressLine4"),
    *("POCity", "PORegion", "POPostalCode", "POCountry"),
    *("*InvoiceNumber", "Reference", "*InvoiceDate", "*DueDate", "Total", "InventoryItemCode"),
    *("*Description", "*Quantity", "*UnitAmount", "Discount", "*AccountCode", "*TaxType"),
    *("TaxAmount", "TrackingName1", "TrackingOption1", "TrackingName2", "TrackingOption2"),
    *("Currency", "BrandingTheme"),
]


def write_sales(file: IO[bytes], sales: Iterable[Sale], shop: Workshop) -> None:
    invoices = defaultdict(list)
    for sale in sales:
        invoices[(sale.order.invoice_number or sale.order.reference).upper()].append(sale)
    rows = (row for together in invoices.values() for row in _rows(together, shop))
    write_csv(file, HEADINGS, ([row.get(heading) for heading in HEADINGS] for row in rows))


def _rows(sales: Sequence[Sale], shop: Workshop) -> Iterator[dict[str, object]]:
    """One invoice, which may cover several orders. Its rows must agree on all but their lines."""
    order, day = sales[-1].order, sales[-1].day
    totals = [sale.bill.totals for sale in sales]
    references = dict.fromkeys(sale.order.po_number or sale.order.reference for sale in sales)
    invoice = {
        "*ContactName": order.organisation or order.name,
        "EmailAddress": order.email,
        "POAddressLine1": order.line1,
        "POAddressLine2": order.line2,
        "POCity": order.town,
        "POPostalCode": order.postcode,
        "*InvoiceNumber": order.invoice_number or order.reference,
        "Reference": ", ".join(references),
        "*InvoiceDate": f"{day:%d/%m/%Y}",
        "*DueDate": f"{day + timedelta(days=shop.payment_days):%d/%m/%Y}",
        "Total": sum(each.gross for each in totals if each) if all(totals) else None,
        "*AccountCode": shop.sales_account,
        "Currency": "GBP",
    }
    for sale in sales:
        yield from (invoice | _line(row, sale.bill.terms) for row in sale.bill.rows)


def _line(row: Row, terms: Terms) -> dict[str, object]:
    line = {
        "*Description": _description(row, terms),
        "*Quantity": row.line.quantity,
        "*TaxType": _tax_type(terms),
    }
    # A missing price is left blank, so that the sale is neither dropped nor invoiced as free.
    amounts = {"*UnitAmount": row.charged_each.net, "TaxAmount": row.charged.vat}
    return line if row.line.price is None else line | amounts


def _description(row: Row, terms: Terms) -> str:
    """The discount is in the unit amount, because Xero would round its own column differently."""
    described = ": ".join(filter(None, [row.line.name, row.line.detail]))
    is_discounted = row.charged_each != row.each
    return f"{described} (after {percent(terms.discount)} discount)" if is_discounted else described


def _tax_type(terms: Terms) -> str:
    if terms.vat_rate:
        return f"{percent(terms.vat_rate)} (VAT on Income)"
    return "Zero Rated Income" if terms.vat_included else "No VAT"


def sales_file(period: Period) -> HttpResponse:
    file = BytesIO()
    write_sales(file, sales_in(period), Workshop.objects.get())
    name = f"sales-{period.first_date}-to-{period.last_date}.csv"
    return attachment(file.getvalue(), "text/csv; charset=utf-8", name)
