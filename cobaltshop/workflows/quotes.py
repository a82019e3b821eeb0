"""Sending a quote, and recording whether it was won or lost."""

from collections.abc import Sequence
from datetime import date, timedelta

from cobaltshop.selectors import records
from cobaltshop.workflows.steps import alerts, enquiries, files, new_orders, notices, order_changes
from cobaltshop.workflows.steps.editing import edit_order
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case
from notifications.models import Call
from notifications.queries import call_rules
from notifications.services import calls
from orders import rules
from orders import services as order_services
from orders.drafts import Address, BillTo, Contact
from orders.models import Event, Order, Quote
from orders.queries import quote_document, quote_rules
from orders.services import event_log, quoting
from workshop.acts import Act
from workshop.calendar import local_date, written
from workshop.errors import Invalid, Refused
from workshop.models import Logo
from workshop.money import pounds
from workshop.uploads import Upload


@use_case
def send_quote(
    order_id: int,
    act: Act,
    *,
    valid_until: date | None = None,
    note: str = "",
    todays_prices: bool = False,
    without_advice: bool = False,
) -> Quote:
    """Each call makes a new revision. It keeps the order's prices, unless today's are asked for."""
    order, shop = edit_order(order_id, act), locked_shop()
    if todays_prices:
        for item, fields in quote_rules.todays_prices(records.uncancelled_items(order)):
            order_services.update(item, fields)
    if why := quote_rules.refusal_to_send(order):
        raise Refused(why)
    last_day = _last_day(valid_until, local_date(act.now))
    quote = quote_document.draft(order, shop, act.now, last_day, note)
    paper = quote_document.paper(quote, shop, without_advice=without_advice)
    paper.require_printable()
    quote.pdf = paper.as_pdf(Logo.current())
    quoting.issue(quote)
    text = (
        f"Quote {quote} sent for {pounds(quote.total)}, valid until {written(quote.valid_until)}."
    )
    event_log.record(act, order, Event.Kind.QUOTE, text, note)
    notices.send_quote(quote, act.now)
    _chase(quote, act)
    return quote


def _last_day(asked: date | None, today: date) -> date:
    day = asked or today + timedelta(days=locked_shop().quote_days)
    if day < today:
        raise Invalid({"valid_until": "That day has passed."})
    if (day - today).days > quote_rules.LONGEST_VALID_DAYS:
        raise Invalid({"valid_until": "That is more than a year away. Check the year."})
    return day


def _chase(quote: Quote, act: Act) -> None:
    order, calendar = quote.order, locked_shop().calendar
    calls.close_all(order.calls.filter(reason__in=call_rules.ABOUT_A_QUOTE), act.now)
    day = quote_rules.chase_date(quote.valid_until, calendar, local_date(act.now))
    script = call_rules.script_for_chasing(quote)
    calls.schedule(Call.Reason.QUOTE, order, script, day, calendar, act.now)


@use_case
def accept_as_customer(
    order_id: int,
    act: Act,
    *,
    revision: int,
    po_number: str = "",
    address: Address | None = None,
    billing: BillTo | None = None,
    uploads: Sequence[Upload] = (),
) -> None:
    """This asks sales to confirm the order. Accepting twice does no more than accepting once."""
    quote = Quote.objects.latest_revisions().get(order=order_id)
    if why := quote_rules.refusal_to_customer(quote, revision, local_date(act.now)):
        raise Refused(why)
    was = quote.order
    if uploads:
        files.receive(was, uploads, act, raise_call=bool(was.confirmed_at))
    address, billing = address or was.address, billing or was.billing
    is_same = po_number in ("", was.po_number) and (address, billing) == (was.address, was.billing)
    if is_same and (quote.accepted_at or was.confirmed_at):
        return
    order = edit_order(order_id, act)
    if order.confirmed_at:
        _hear_late_details(order, po_number, address, billing, act)
        return
    quoting.record_acceptance(quote, quote.accepted_at or act.now)
    text, detail = f"Quote {quote} accepted on their page.", po_number and f"PO: {po_number}"
    event_log.record(act, order, Event.Kind.QUOTE, text, detail)
    order_changes.set_po_number(order, po_number or None, act)
    if address != order.address:
        order_changes.change_address(order, address, act)
    if billing != order.billing:
        order_changes.change_details(order, billing.order_fields, act)
    calls.close_all(order.calls.filter(reason=Call.Reason.QUOTE), act.now)
    needed = call_rules.for_accepted_quote(quote)
    alerts.alert_adviser(calls.raise_unless_open(needed, locked_shop().calendar, act.now), act.now)


def _hear_late_details(
    order: Order, po_number: str, address: Address, billing: BillTo, act: Act
) -> None:
    """Their page may be older than staff's own edits, so only a blank is filled in unasked."""
    if not order.po_number:
        order_changes.set_po_number(order, po_number, act)
    said = [
        f"Purchase order: {po_number}" * (po_number not in ("", order.po_number)),
        f"Deliver to: {address}" * (address != order.address),
        f"Bill to: {billing} {billing.email}" * (billing != order.billing),
        f"Purchase order, after the invoice: {po_number}"
        * bool(po_number and order.invoice_number),
    ]
    if words := "\n".join(filter(None, said)):
        script = (
            "They saved these on their quote after it was confirmed. Check, and edit the order."
        )
        event_log.record(act, order, Event.Kind.QUESTION, "Saved on their quote:", words)
        enquiries.hear(Contact(""), script, words, act.now, order=order)


@use_case
def accept_quote(
    order_id: int, act: Act, *, po_number: str | None = None, address: Address | None = None
) -> None:
    """Confirms the order at the quoted prices, even if the quote has expired."""
    order = edit_order(order_id, act)
    quote = records.latest_quote(order)
    if why := quote_rules.refusal_to_staff(order, quote):
        raise Refused(why)
    event_log.record(act, order, Event.Kind.QUOTE, f"Quote {quote} won.")
    order_changes.set_po_number(order, po_number, act)
    if address:
        order_changes.change_address(order, address, act)
    new_orders.confirm([order_id], Act(act.by, act.now), expected_status=Order.Status.QUOTED)


@use_case
def lose_quote(order_id: int, act: Act, *, reason: str = "") -> None:
    """The customer is sent nothing."""
    order = edit_order(order_id, act)
    rules.LOSE_QUOTE.check(order)
    quoting.lose(order, reason, act.now)
    event_log.record(act, order, Event.Kind.QUOTE, "Quote lost.", reason)


@use_case
def reopen_quote(order_id: int, act: Act) -> None:
    """Its latest revision stands again, with its prices and its valid-until date."""
    order = edit_order(order_id, act)
    rules.REOPEN_QUOTE.check(order)
    quoting.reopen(order)
    event_log.record(act, order, Event.Kind.QUOTE, "Quote reopened.")
    _chase(order.quotes.latest_revisions().get(), act)
