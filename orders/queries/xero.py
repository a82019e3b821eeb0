"""Sales in the columns of Xero's template for importing sales invoices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from io import BytesIO
from itertools import groupby
from typing import Any, NamedTuple

from django.http import HttpResponse

from cobaltshop.selectors.bills import bills_of
from orders.models import Order
from orders.pricing import Bill, Row, Terms
from orders.queries.sales import Period, batches, sold_in
from workshop.calendar import local_date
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
# A larger batch is held for so long that it sets off a full garbage collection.
BATCH = 200
_ORDER_COLUMNS = (
    *("pk", "reference", "invoice_number", "po_number"),
    *("organisation", "name", "email", "line1", "line2", "town", "postcode"),
)


class _Sale(NamedTuple):
    invoice: str
    day: date
    # A named tuple of `_ORDER_COLUMNS`.
    order: Any
    bill: Bill


def _sales_by_invoice(period: Period) -> Iterator[_Sale]:
    """Each invoice's sales come together, in the place of its first. Only a batch is held."""
    for batch in batches(_places(period), BATCH):
        ids = [pk for _, pk, _ in batch]
        rows = Order.objects.filter(pk__in=ids).values_list(*_ORDER_COLUMNS, named=True)
        orders, bills = {order.pk: order for order in rows}, bills_of(ids)
        yield from (_Sale(invoice, day, orders[pk], bills[pk]) for invoice, pk, day in batch)


def _places(period: Period) -> Iterator[tuple[str, int, date]]:
    """The database does not group them, because SQLite's UPPER knows only ASCII letters."""
    invoices = defaultdict(list)
    sold = sold_in(period).values_list("pk", "sold_at", "invoice_number", "reference")
    for pk, at, number, reference in sold.iterator():
        invoices[(number or reference).upper()].append((pk, local_date(at)))
    return ((invoice, pk, day) for invoice, sales in invoices.items() for pk, day in sales)


def _rows(sales: Sequence[_Sale], shop: Workshop) -> Iterator[dict[str, object]]:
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
    file, shop = BytesIO(), Workshop.current()
    invoices = groupby(_sales_by_invoice(period), lambda sale: sale.invoice)
    rows = (row for _, sales in invoices for row in _rows(list(sales), shop))
    write_csv(file, HEADINGS, ([row.get(heading) for heading in HEADINGS] for row in rows))
    name = f"sales-{period.first_date}-to-{period.last_date}.csv"
    return attachment(file.getvalue(), "text/csv; charset=utf-8", name)
