"""What a quote says. `orders/pdf.py` lays it out."""

from collections.abc import Iterator
from datetime import date, datetime

from django.http import Http404, HttpResponse

from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_of
from cobaltshop.selectors.queue import Newcomer, Queue
from orders.models import Order, Quote
from orders.papers import Paper, PaperRow, can_print
from orders.pricing import Row
from orders.totals import ROUNDING, summary
from workshop.calendar import local_date, written
from workshop.downloads import attachment
from workshop.models import Workshop
from workshop.money import percent, pounds
from workshop.phones import format_phone


def lead_time(order: Order, shop: Workshop, now: datetime) -> str:
    """In working days, because a date on a quote would be taken for a promise."""
    if any(item.sizing.holds for item in records.uncancelled_items(order)):
        return "We give no lead time, as we would not build it until we had talked the job through."
    wanted = [Newcomer(i.machine_id, i.extra_skus) for i in records.uncancelled_items(order)]
    count, leads = len(wanted), Queue(shop, now).lead_times(wanted)
    dates = [lead.promised_dispatch_date for lead in leads if lead.promised_dispatch_date]
    if len(dates) < count:
        today = "We cannot give a lead time today, as too few cards or parts are in stock or due."
    else:
        days = shop.calendar.working_days_between(local_date(now), max(dates))
        what = "the machine" if count == 1 else "every machine"
        today = f"If it were ordered today, we would dispatch {what} within {days} working days."
    return (
        f"{today} A quote reserves no card or part, and promises no date. We give you a date when "
        "we confirm your order."
    )


def sizing_warnings(order: Order) -> list[str]:
    """One for each different job that will not run on its machine."""
    return list(dict.fromkeys(_advice(order, only_warnings=True)))


def draft(order: Order, shop: Workshop, now: datetime, valid_until: date, note: str) -> Quote:
    """The order's next revision, unsaved and with no PDF."""
    return Quote(
        order=order,
        revision=order.quotes.count() + 1,
        sent_at=now,
        valid_until=valid_until,
        priced=bill_of(order).as_dict(),
        lead_time=lead_time(order, shop, now),
        note=note,
    )


def paper(quote: Quote, shop: Workshop, *, without_advice: bool = False) -> Paper:
    order, bill = quote.order, quote.bill
    facts = {
        "Quote number": str(quote),
        "Date": written(local_date(quote.sent_at)),
        "Valid until": written(quote.valid_until),
        "Replaces": f"{order}-Q{quote.revision - 1}" if quote.revision > 1 else "",
        "Your reference": order.po_number,
    }
    sections = {
        "Note": [quote.note],
        "VAT": [
            order.vat_reason and f"At {percent(order.vat_rate)}: {order.vat_reason}",
            ROUNDING if bill.shows_rounding else "",
        ],
        "Sizing advice": list(dict.fromkeys(_advice(order, without_advice))),
        "Lead time": [quote.lead_time],
        "How to order": [_how_to_order(quote, shop)],
        "Terms": [_what_is_included(order), _payment(order, shop), shop.quote_terms],
    }
    return Paper(
        title="Quotation",
        number=str(quote),
        shop=shop,
        facts=list(facts.items()),
        parties=parties(order),
        columns=("Code", "Qty", "Net each", "Net amount"),
        rows=list(map(_row, bill.goods)),
        totals=summary(bill),
        sections=list(sections.items()),
    )


def parties(order: Order) -> list[tuple[str, list[str]]]:
    """A Bill to stands in for whatever of the customer's own details a PDF cannot print."""
    buyer = [order.name, order.organisation, *order.address.lines, order.email]
    if not order.billing:
        return [("For, and deliver to" if order.postcode else "For", buyer)]
    bill_to = [*order.bill_to.lines, order.bill_email]
    buyer = list(filter(can_print, buyer))
    return [("Bill to", bill_to), ("Deliver to" if order.postcode else "For", buyer)]


def _row(row: Row) -> PaperRow:
    line = row.line
    cells = line.code, str(line.quantity), pounds(row.each.net), pounds(row.amount.net)
    return PaperRow(line.name, line.detail, cells, line.kind == "extra")


def _advice(order: Order, only_warnings: bool) -> Iterator[str]:
    """That a job will not run is always said in writing."""
    for item in records.uncancelled_items(order):
        sizing = item.sizing
        if only_warnings and not sizing.assessed.hold_recommended:
            continue
        if sizing.workload:
            yield f"{item.machine} ({sizing.declared.describe()}): {sizing.assessed.headline}"
        else:
            yield (
                f"{item.machine}: we have not been told what it will run, so we have not checked "
                "that it suits the job."
            )


def _how_to_order(quote: Quote, shop: Workshop) -> str:
    by_email = shop.sales_email and f" send a purchase order to {shop.sales_email},"
    return (
        f"Accept this quote on the page that we sent you a link to,{by_email} or call "
        f"{shop.adviser} on {format_phone(shop.phone)}. Please give the number {quote}."
    )


def _payment(order: Order, shop: Workshop) -> str:
    is_needed = shop.require_payment and order.awaits_payment
    return "We need payment before your order leaves us." if is_needed else ""


def _what_is_included(order: Order) -> str:
    if order.is_collection:
        delivery = "It is for collection from our workshop."
    elif order.needs_address:
        delivery = "" if order.carriage else "Tracked delivery to the UK mainland is included."
    elif order.carriage:
        delivery = "Delivery is to the address above."
    elif order.zone.is_mainland:
        delivery = "Tracked delivery to the address above is included."
    else:
        delivery = "The address is outside our free mainland delivery, so carriage is to be agreed."
    return (
        f"Every machine has its memory checked and runs a 24-hour stress test. {delivery} "
        "Prices are in pounds sterling (GBP). This is not a VAT invoice."
    )


def quote_file(quote: Quote) -> HttpResponse:
    if not quote.pdf:
        raise Http404("It was erased with the customer's personal data.")
    return attachment(bytes(quote.pdf), "application/pdf", quote.file_name)
