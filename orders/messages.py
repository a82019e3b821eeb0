"""What customers are told about a quote or an order."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

from builds.messages.dates import machine_dates, with_dates
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import Balance, balance_of, is_in_doubt
from cobaltshop.selectors.bills import bill_of
from cobaltshop.selectors.sample import sample_build
from notifications.content import Content, Link
from notifications.links import order_url
from notifications.message_kind import Draft, MessageKind
from notifications.models import Message
from notifications.queries import ringing
from orders.models import Event, Order, OrderItem, Quote
from orders.queries import quote_document
from workshop.calendar import local_date
from workshop.models import Workshop

Kind = Message.Kind


def confirmed(shop: Workshop, order: Order, *, link_went_astray: bool = False) -> Content:
    links = []
    if any(not item.sizing.workload for item in records.items_in_shop(order)):
        links.append(Link("Tell us what you will run", order_url("declare_workload", order)))
    facts = {
        "calls": ringing.reasons_to_ring(ringing.open_call_reasons(order)),
        "link_went_astray": link_went_astray,
        "balance": (balance := balance_to_give(order)),
    }
    return stating(balance, with_dates(CONFIRMED, shop, order, machine_dates(order), facts, links))


def balance_to_give(order: Order) -> Balance | None:
    balance = balance_of(order)
    return None if balance.worth is None or is_in_doubt(order) else balance


def stating(balance: Balance | None, content: Content) -> Content:
    """Notes that its words give the total, so that no other message repeats it."""
    return replace(content, total=balance.worth.gross) if balance and balance.worth else content


def switched(shop: Workshop, item: OrderItem) -> Content:
    switches = (
        item.order.events.filter(kind=Event.Kind.SWITCHED) if item.pk else Event.objects.none()
    )
    last = switches.filter(item=item.pk).order_by("id").last()
    facts = {
        "item": item,
        "count": switches.filter(at=last.at, text=last.text).values("item").distinct().count()
        if last
        else 1,
        "balance": (balance := balance_to_give(item.order)),
        "calls": ringing.reasons_to_ring(ringing.open_call_reasons(item.order)),
    }
    return stating(
        balance, with_dates(SWITCHED, shop, item.order, machine_dates(item.order), facts)
    )


def cancelled(shop: Workshop, item: OrderItem) -> Content:
    """About this machine, and any others that were cancelled together with it."""
    order = item.order
    items = [each for each in records.sold_items(order) if each.cancelled_at == item.cancelled_at]
    left = records.uncancelled_items(order)
    balance = balance_to_give(order)
    return stating(
        balance, CANCELLED.to_customer(shop, order, items=items, left=left, balance=balance)
    )


def link(shop: Workshop, order: Order) -> Content:
    return LINK.to_customer(shop, order)


def quotation(shop: Workshop, quote: Quote, warnings: Sequence[str] = ()) -> Content:
    order, bill = quote.order, quote.bill
    is_open = order.is_quoted and not quote.accepted_at
    warnings = warnings if is_open else ()
    facts = {"order": order, "quote": quote, "bill": bill, "is_open": is_open, "warnings": warnings}
    label = "See or accept your quote" if is_open else "Follow your order"
    return QUOTE.content(shop, [Link(label, order.tracking_url)], **facts)


def _sample_quote(shop: Workshop, now: datetime) -> Quote:
    item = sample_build(shop, now).item
    item.order.status, item.price = Order.Status.QUOTED, item.machine.price or Decimal(4000)
    item.order.vat_included = item.order.vat_rate = shop.vat_rate
    return Quote(
        order=item.order,
        revision=1,
        valid_until=local_date(now) + timedelta(days=shop.quote_days),
        priced=bill_of(item.order).as_dict(),
        lead_time=quote_document.lead_time(item.order, shop, now),
    )


def _write_confirmation(draft: Draft) -> Content:
    went_astray = bool(records.former_addresses_with_link(draft.order))
    return confirmed(draft.shop, draft.order, link_went_astray=went_astray)


def _is_quote_open(draft: Draft) -> bool:
    state = draft.needs(draft.message.quote).state(local_date(draft.now))
    return draft.order.is_open and state not in (Quote.State.REPLACED, Quote.State.EXPIRED)


def _is_switch_news(draft: Draft) -> bool:
    build = draft.message.item and records.build_of(draft.item)
    return bool(build and build.is_open) and not draft.has_newer()


def _sample_cancellation(shop: Workshop, now: datetime) -> list[Content]:
    item = sample_build(shop, now).item
    item.cancelled_at = now
    return [cancelled(shop, item)]


QUOTE = MessageKind(
    Kind.QUOTE,
    template="orders/messages/quote.txt",
    write=lambda draft: quotation(
        draft.shop, draft.needs(draft.message.quote), quote_document.sizing_warnings(draft.order)
    ),
    is_needed=_is_quote_open,
    samples=lambda shop, now: [quotation(shop, _sample_quote(shop, now))],
)
CONFIRMED = MessageKind(
    Kind.CONFIRMED,
    template="orders/messages/confirmed.txt",
    write=_write_confirmation,
    is_needed=lambda draft: records.items_in_shop(draft.order) and not draft.has_newer(),
    samples=lambda shop, now: [confirmed(shop, sample_build(shop, now).order)],
)
SWITCHED = MessageKind(
    Kind.SWITCHED,
    template="orders/messages/switched.txt",
    write=lambda draft: switched(draft.shop, draft.item),
    is_needed=_is_switch_news,
    samples=lambda shop, now: [switched(shop, sample_build(shop, now).item)],
)
CANCELLED = MessageKind(
    Kind.CANCELLED,
    template="orders/messages/cancelled.txt",
    write=lambda draft: cancelled(draft.shop, draft.item),
    samples=_sample_cancellation,
)
LINK = MessageKind(
    Kind.LINK,
    template="orders/messages/link.txt",
    write=lambda draft: link(draft.shop, draft.order),
    samples=lambda shop, now: [link(shop, sample_build(shop, now).order)],
)
