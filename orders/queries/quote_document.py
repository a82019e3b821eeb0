"""What a quote says. `quote_pdf` lays it out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.http import Http404, HttpResponse

from cobaltshop.selectors import records
from cobaltshop.selectors.queue import Newcomer, Queue
from orders.models import Order, Quote
from orders.pricing import Bill
from orders.queries.totals import ROUNDING
from workshop.calendar import local_date, written
from workshop.downloads import attachment
from workshop.models import Workshop
from workshop.money import percent
from workshop.phones import format_phone


@dataclass(frozen=True)
class Document:
    number: str
    shop_name: str
    facts: Sequence[tuple[str, str]]
    seller: Sequence[str]
    buyer: Sequence[str]
    bill: Bill
    # Each is a heading and its paragraphs.
    sections: Sequence[tuple[str, Sequence[str]]]
    footer: str


def lead_time(order: Order, shop: Workshop, now: datetime) -> str:
    """In working days, because a date on a quote would be taken for a promise."""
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


def document(quote: Quote, shop: Workshop) -> Document:
    order, company = quote.order, shop.company_name or shop.name
    facts = {
        "Quote number": str(quote),
        "Date": written(local_date(quote.sent_at)),
        "Valid until": written(quote.valid_until),
        "Replaces": f"{order}-Q{quote.revision - 1}" if quote.revision > 1 else "",
        "Your reference": order.po_number,
    }
    numbers = [
        shop.company_number and f"Company number {shop.company_number}",
        shop.vat_number and f"VAT number {shop.vat_number}",
    ]
    address = [line.strip() for line in shop.company_address.split(",")]
    seller = [company, *address, format_phone(shop.phone), shop.sales_email, *numbers]
    buyer = [order.name, order.organisation, *order.address.lines, order.email]
    sections = {
        "Note": [quote.note],
        "VAT": [
            order.vat_reason and f"At {percent(order.vat_rate)}: {order.vat_reason}",
            ROUNDING if quote.bill.shows_rounding else "",
        ],
        "Sizing advice": list(dict.fromkeys(_advice(order))),
        "Lead time": [quote.lead_time],
        "How to order": [_how_to_order(quote, shop)],
        "Terms": [_what_is_included(order), _payment(order, shop), shop.quote_terms],
    }
    return Document(
        number=str(quote),
        shop_name=shop.name,
        facts=[(label, value) for label, value in facts.items() if value],
        seller=list(filter(None, seller)),
        buyer=list(filter(None, buyer)),
        bill=quote.bill,
        sections=[(h, list(filter(None, texts))) for h, texts in sections.items() if any(texts)],
        footer=" · ".join(filter(None, [company, *numbers])),
    )


def _advice(order: Order) -> Iterator[str]:
    for item in records.uncancelled_items(order):
        sizing = item.sizing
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
