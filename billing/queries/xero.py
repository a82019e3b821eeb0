"""Sales in the columns of Xero's template for importing sales invoices."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from io import BytesIO
from itertools import chain, groupby
from typing import Any, NamedTuple

from django.http import HttpResponse

from billing.models import Credit, Document
from billing.queries.sales import Period, Sale, batches, sold_in
from billing.sums import Entry, entries_of, total_of
from cobaltshop.selectors.bills import bills_of
from orders.drafts import Address, BillTo
from orders.models import Order, Webhook
from orders.models.orders import bill_to_of
from orders.pricing import Bill, Line
from shipping.models import Shipment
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
    *("pk", "reference", "invoice_number", "po_number", "organisation", "name", "email"),
    *("line1", "line2", "town", "postcode", "vat_included", "source", *BillTo().order_fields),
)
Row = dict[str, object]


class Noted(NamedTuple):
    order_id: int
    day: date
    total: Decimal | None


class Invoice(NamedTuple):
    """Xero takes one whose amounts are negative for a credit note."""

    number: str
    day: date
    buyer: BillTo
    reference: str
    # Each with its tax type. An entry's amounts are left out if its machine has no price.
    entries: list[tuple[Entry, str, bool]]


def _of_sales(period: Period, in_file: list[Noted]) -> Iterator[Invoice]:
    """One invoice may cover several orders. Those with no number are added to `in_file`."""
    for _, group in groupby(_sales_by_invoice(period), lambda sale: sale[0]):
        sales = [(order, sale) for _, order, sale in group]
        in_file += [
            Noted(s.order_id, s.day, s.total) for order, s in sales if not order.invoice_number
        ]
        last, day = sales[-1][0], sales[-1][1].day
        references = dict.fromkeys(order.po_number or order.reference for order, _ in sales)
        entries = [
            (entry, _tax_type(_rate_on(line, sale.bill), order), line.price is not None)
            for order, sale in sales
            for entry, line in zip(entries_of(sale.bill), sale.bill.lines, strict=True)
        ]
        yield Invoice(
            last.invoice_number or last.reference,
            day,
            bill_to_of(last),
            ", ".join(references),
            entries,
        )


def _sales_by_invoice(period: Period) -> Iterator[tuple[str, Any, Sale]]:
    """Each invoice's sales come together, in the place of its first. Only a batch is held."""
    for batch in batches(_places(period), BATCH):
        ids = [pk for _, pk, _ in batch]
        rows = Order.objects.filter(pk__in=ids).values_list(*_ORDER_COLUMNS, named=True)
        orders, bills = {order.pk: order for order in rows}, bills_of(ids)
        # The order's own address may have changed since, for a repair.
        for pk, address in _first_addresses(ids).items():
            orders[pk] = orders[pk]._replace(**vars(address))
        yield from ((invoice, orders[pk], Sale(pk, day, bills[pk])) for invoice, pk, day in batch)


def _places(period: Period) -> Iterator[tuple[str, int, date]]:
    """The database does not group them, because SQLite's UPPER knows only ASCII letters."""
    invoices = defaultdict(list)
    sold = sold_in(period, for_xero=True).values_list(
        "pk", "sold_at", "invoice_number", "reference"
    )
    for pk, at, number, reference in sold.iterator():
        invoices[(number or reference).upper()].append((pk, local_date(at)))
    return ((invoice, pk, day) for invoice, sales in invoices.items() for pk, day in sales)


def of_documents(period: Period) -> Iterator[Invoice]:
    """The invoices and credit notes that were issued here on these days."""
    issued = Document.objects.for_vat().filter(date__range=(period.first_date, period.last_date))
    for each in [] if period.only_not_invoiced else issued.select_related("order").iterator(BATCH):
        order, tax = each.order, _tax_type(each.vat_rate, each.order)
        lines = list(map(Entry.from_dict, each.lines)) or [Entry.of(str(each), each.totals)]
        signed = [replace(e, net=e.net * each.sign, vat=e.vat * each.sign) for e in lines]
        buyer = BillTo(**each.buyer) or order.bill_to
        yield Invoice(
            each.number,
            each.date,
            buyer,
            order.po_number or order.reference,
            [(e, tax, True) for e in signed],
        )


def of_credits(period: Period) -> Iterator[Invoice]:
    """A credit on an order that is invoiced in Xero becomes a credit note there."""
    credits = Credit.objects.filter(
        date__range=(period.first_date, period.last_date), order__is_invoiced_here=False
    )
    credits = credits.exclude(order__status=Order.Status.CANCELLED).select_related("order")
    if period.without_web_shops:
        credits = credits.exclude(order__source__in=Webhook.Source.values)
    for batch in batches(credits.order_by("id").iterator(BATCH), BATCH):
        bills = bills_of({each.order_id for each in batch})
        for credit, order in ((each, each.order) for each in batch):
            if totals := bills[order.pk].totals:
                entry = Entry.of(credit.reason or "Credit", totals.part(-credit.amount))
                entries = [(entry, _tax_type(order.vat_rate, order), True)]
                reference = order.invoice_number or order.reference
                yield Invoice(
                    f"{order}-C{credit.pk}", credit.date, order.bill_to, reference, entries
                )


def _rows(invoice: Invoice, shop: Workshop) -> Iterator[Row]:
    """An invoice's rows must agree on all but their lines."""
    buyer, is_priced = invoice.buyer, all(has_price for *_, has_price in invoice.entries)
    shared: Row = {
        "*ContactName": buyer.name,
        "EmailAddress": buyer.email,
        "POAddressLine1": buyer.line1,
        "POAddressLine2": buyer.line2,
        "POCity": buyer.town,
        "POPostalCode": buyer.postcode,
        "*InvoiceNumber": invoice.number,
        "Reference": invoice.reference,
        "*InvoiceDate": f"{invoice.day:%d/%m/%Y}",
        "*DueDate": f"{invoice.day + timedelta(days=shop.payment_days):%d/%m/%Y}",
        "Total": total_of(entry for entry, *_ in invoice.entries).gross if is_priced else None,
        "*AccountCode": shop.sales_account,
        "Currency": "GBP",
    }
    for entry, tax_type, has_price in invoice.entries:
        described = ": ".join(filter(None, [entry.description, entry.detail]))
        line = {"*Description": described, "*Quantity": entry.quantity, "*TaxType": tax_type}
        # A missing price is left blank, so that the sale is neither dropped nor invoiced as free.
        amounts = {"*UnitAmount": entry.net_each, "TaxAmount": entry.vat} if has_price else {}
        yield shared | line | amounts


def _rate_on(line: Line, bill: Bill) -> Decimal:
    if line.vat is None or not line.price or line.price == line.vat:
        return bill.terms.vat_rate
    return round(line.vat * 100 / (line.price - line.vat), 0)


def _tax_type(rate: Decimal, order: Any) -> str:
    """A web shop's sale with no VAT has prices that include none, even if the shop charges it."""
    if rate:
        return f"{percent(rate)} (VAT on Income)"
    is_web_sale = order.source in Webhook.Source.values
    is_registered = order.vat_included or (is_web_sale and Workshop.current().vat_rate)
    return "Zero Rated Income" if is_registered else "No VAT"


def sales_file(period: Period) -> tuple[bytes, list[Noted]]:
    """The file, and the orders in it that have no invoice number."""
    file, shop = BytesIO(), Workshop.current()
    in_file: list[Noted] = []
    invoices = chain(_of_sales(period, in_file), of_documents(period), of_credits(period))
    rows = (row for invoice in invoices for row in _rows(invoice, shop))
    write_csv(file, HEADINGS, ([row.get(heading) for heading in HEADINGS] for row in rows))
    return file.getvalue(), in_file


def as_download(content: bytes, period: Period) -> HttpResponse:
    name = f"sales-{period.first_date}-to-{period.last_date}.csv"
    return attachment(content, "text/csv; charset=utf-8", name)


def _first_addresses(order_ids: Collection[int]) -> dict[int, Address]:
    """Where each of these orders first sent a machine, by its id."""
    sent = Shipment.objects.filter(order__in=order_ids, parcels__isnull=False).exclude(postcode="")
    rows = sent.order_by("-id").values_list("order", "line1", "town", "postcode", "line2")
    return {pk: Address(*address) for pk, *address in rows}
