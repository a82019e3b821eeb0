"""Keeping a web order's charges, payments and refunds the same as the web shop's own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from billing import services as billing_services
from billing.models import Payment
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import balance_of
from cobaltshop.workflows.steps import credits, payments
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
from notifications.models import Call
from notifications.queries import call_rules
from notifications.services import calls
from orders import services as order_services
from orders.models import Event, Order, Webhook
from orders.pricing import NOTHING
from orders.queries.webshop_orders import WebshopOrder, money_differences, sale_of
from orders.services import event_log, inbox
from orders.webshops import snapshots
from orders.webshops.charges import Charges
from orders.webshops.money import Movement
from returns import queries as return_queries
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.money import pounds

WEB_SHOP = Payment.Method.WEB_SHOP
DIFFERS = "Its money is not the same as in the web shop."
# A refund of this much of a machine's price is more likely to be for the machine than goodwill.
MOST_OF_A_MACHINE = Decimal("0.8")


@step
def follow(sale: WebshopOrder, order_id: int, act: Act, *, afresh: bool = False) -> list[str]:
    """Acts on what this webhook changed, or on everything if `afresh`. Returns notes for staff."""
    order, notes = records.order(order_id), []
    before, charges = sale.previous_charges, sale.charges
    # An imported order has no earlier webhook, and its sheet gave its charges.
    is_news = before not in (None, charges) and sale.payment is not snapshots.Payment.CANCELLED
    if charges and (afresh or (is_news and (order.is_open or _has_risen(sale)))):
        _set_charges(order, charges, before, act)
        notes += [charges.doubt] if charges.doubt else []
    if sale.movements and (afresh or sale.money_has_moved):
        notes += _record_movements(sale, order, act)
    elif not sale.movements and (afresh or sale.payment_changed):
        _follow_status(sale, order, act)
    return notes


def _has_risen(sale: WebshopOrder) -> bool:
    """Once an order has left, what comes off it is a credit, with a date of its own."""
    was = sale.previous and sale.previous.figures.total
    return (sale.newest.figures.total or NOTHING) > (was or NOTHING)


def _set_charges(order: Order, charges: Charges, before: Charges | None, act: Act) -> None:
    """Staff's own lines stay, and so does any carriage or rate of VAT that they have set."""
    fields = charges.order_fields
    fields["one_offs"] += [each for each in order.one_offs if not each.get("web")]
    if order.carriage not in (NOTHING, before and before.carriage):
        del fields["carriage"]
    if order.vat_rate != order.vat_included:
        del fields["vat_rate"], fields["vat_included"]
    if changes := {name: new for name, new in fields.items() if getattr(order, name) != new}:
        order_services.update(order, changes)
        event_log.record(act, order, Event.Kind.PRICE, "Charges copied from the web shop.")
        current_changes().edited_order_ids.add(order.pk)


def _follow_status(sale: WebshopOrder, order: Order, act: Act) -> None:
    """With no figures in pounds, the status is all that there is to go by."""
    if sale.payment is snapshots.Payment.PAID:
        payments.paid_in_full(order, act, WEB_SHOP)
    elif sale.newest.figures.is_refunded:
        payments.make_up_to(order, NOTHING, act, WEB_SHOP)
    current_changes().edited_order_ids.add(order.pk)


def _record_movements(sale: WebshopOrder, order: Order, act: Act) -> Iterator[str]:
    """Staff may have recorded the same money first, so only what is missing is added."""
    rows = list(order.payments.not_voided())
    own = [row.amount for row in rows if row.method == WEB_SHOP]
    current_changes().edited_order_ids.add(order.pk)
    received = [each for each in sale.movements if each.amount > 0]
    by_hand = sum(row.amount for row in rows if row.method != WEB_SHOP and row.amount > 0)
    theirs = sum((each.amount for each in received), NOTHING)
    # Money by another route is more money only as far as the order comes to more.
    same = max(by_hand - max((balance_of(order).total or theirs) - theirs, NOTHING), NOTHING)
    recorded = sum((each for each in own if each > 0), NOTHING)
    for each in _beyond(received, recorded + same):
        payments.record(order, act, amount=each.amount, date=_day(each, act), method=WEB_SHOP)
    if same and recorded < theirs and sale.was_just_paid:
        yield (
            f"It is paid in the web shop, and {pounds(same)} was recorded here by hand. That is "
            "taken to be the same money. If they paid twice, record the second payment."
        )
    refunds = [each._replace(amount=-each.amount) for each in sale.movements if each.amount < 0]
    by_another_route = Counter(-row.amount for row in rows if row.method != WEB_SHOP)
    for each in refunds[:]:
        if by_another_route[each.amount]:
            by_another_route[each.amount] -= 1
            refunds.remove(each)
    for each in _beyond(refunds, -sum((each for each in own if each < 0), NOTHING)):
        is_off = sale.payment is snapshots.Payment.CANCELLED
        yield from refund(order, each.amount, _day(each, act), act, is_cancelled=is_off)


def _beyond(movements: Sequence[Movement], recorded: Decimal) -> Iterator[Movement]:
    for each in movements:
        if each.amount > recorded:
            yield each._replace(amount=each.amount - recorded)
        recorded = max(recorded - each.amount, NOTHING)


def _day(movement: Movement, act: Act) -> date:
    return local_date(min(movement.at or act.now, act.now))


@step
def refund(
    order: Order, amount: Decimal, day: date, act: Act, *, is_cancelled: bool = False
) -> list[str]:
    """A refund of money alone leaves nothing owing. One for a machine waits for that machine."""
    if not (amount := min(amount, order.paid_amount or NOTHING)):
        return []
    unexplained = amount - balance_of(order).overpaid
    payments.record(order, act, amount=-amount, date=day, method=WEB_SHOP)
    is_being_called = order.calls.open().filter(reason=Call.Reason.CANCELLATION).exists()
    # A cancellation has had its own call about any machine that is still here.
    if unexplained <= 0 or is_being_called or (is_cancelled and records.items_in_shop(order)):
        return []
    refunded = f"{pounds(amount)} was refunded in the web shop"
    prices = [item.price for item in records.uncancelled_items(order) if item.price]
    if not is_cancelled and unexplained < MOST_OF_A_MACHINE * min(prices, default=NOTHING):
        credits.give(order, unexplained, "Refunded in the web shop", act)
        return []
    if return_queries.may_explain_a_refund(order):
        return [f"{refunded}. That is taken to be for its return, so finish the return here."]
    if records.items_in_shop(order):
        needed = call_rules.for_webshop_refund(order, refunded)
        calls.raise_unless_open(needed, locked_shop().calendar, act.now)
        return []
    return [f"{refunded}. Book a return if a machine is coming back. If not, give a credit."]


@step
def leave(order: Order, successor: Order, act: Act) -> None:
    """The sale has been placed again, and its money goes with it."""
    for row in order.payments.not_voided().filter(method=WEB_SHOP):
        row.order = order
        billing_services.void(row, act.now)
        event_log.record(act, order, Event.Kind.INVOICE, f"{row} moved to {successor}.")
    current_changes().edited_order_ids.add(order.pk)
    current_changes().untold_order_ids.add(order.pk)


@step
def compare(webhook: Webhook, notes: Sequence[str] = ()) -> str:
    """Lists the webhook's order for the owner while its money differs. Returns what is listed."""
    order = records.order(webhook.order_id or 0)
    sale = sale_of(order)
    differences = money_differences(sale, order) if sale and sale.orders[-1] == order else []
    news = [*notes, *([" ".join([DIFFERS, *differences])] if differences else [])]
    if differences or webhook.is_held:
        reasons = webhook.other_reasons if webhook.is_held else []
        kept = [reason for reason in reasons if not reason.startswith(DIFFERS)]
        inbox.settle(webhook, [*kept, *news], webhook.left_off, quietly=not webhook.is_held)
    inbox.note_money(Webhook.objects.filter(pk=webhook.pk), differs=bool(differences))
    return " ".join(news)


@step
def adopt(webhook: Webhook, act: Act) -> str:
    """Puts right what `compare` found, as far as it can."""
    order = records.order(webhook.order_id or 0)
    current_changes().untold_order_ids.add(order.pk)
    sale = sale_of(order)
    return compare(webhook, follow(sale, order.pk, act, afresh=True) if sale else [])
