"""An order in one line, such as "Example Labs · testing · leaves Thursday · £2,564 to pay"."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import Balance
from notifications.models import Call
from orders.models import Order, Quote
from returns.models import Return
from workshop.money import pounds

_DOING = {
    Stage.QUEUED: "queued",
    Stage.ASSEMBLY: "being built",
    Stage.MEMORY_CHECK: "being checked",
    Stage.STRESS_TEST: "testing",
    Stage.FINAL_CHECK: "in final check",
    Stage.READY: "packed",
    Stage.DISPATCHED: "on its way",
    Stage.DELIVERED: "delivered",
}


def headline(
    order: Order,
    quote: Quote | None,
    returns: Sequence[Return],
    open_calls: Sequence[Call],
    balance: Balance,
    today: date,
) -> str:
    state = _state(order, quote, returns, today)
    if any(call.reason == Call.Reason.PARCEL_WRONG for call in open_calls):
        state = state.replace(_DOING[Stage.DISPATCHED], "sent, with a delivery problem")
    parts = [
        order.organisation or order.name,
        state,
        _when(order, today),
        _risk(order, today),
        _money(order, balance, returns),
    ]
    return " · ".join(filter(None, parts))


def _state(order: Order, quote: Quote | None, returns: Sequence[Return], today: date) -> str:
    if quote and not order.confirmed_at:
        return f"quote {quote.state(today).label.lower()}"
    if order.status == Order.Status.RECEIVED:
        return "to confirm"
    # A machine that has come back is described by its latest return, or by the work on it.
    latest = {each.item_id: each for each in reversed(returns) if not each.cancelled_at}
    counts = Counter(
        _of_return(latest[item.pk], order) if item.pk in latest else _doing(item.build)
        for item in records.uncancelled_items(order)
    )
    if len(counts) > 1:
        return ", ".join(f"{count} {state}" for state, count in counts.items())
    return next(iter(counts), "cancelled")


def _of_return(return_: Return, order: Order) -> str:
    if work := next((b for b in records.builds_of(order) if b.pk == return_.work_id), None):
        if work.item.work == work.item.Work.RESEND and work.is_shipped:
            return f"sent again, {_doing(work)}"
        return (
            f"{work.item.get_work_display().lower()}{',' * bool(work.checked_as_id)} {_doing(work)}"
        )
    if return_.kind == Return.Kind.LOST:
        return "lost by the courier"
    if return_.outcome:
        return "returned"
    return "back with us" if return_.received_at else "coming back"


def _doing(build: Build) -> str:
    if build.is_held:
        return "on hold"
    if build.is_open and build.card is None:
        return "waiting for a card"
    if build.stage == Stage.STRESS_TEST and build.place != Build.Place.ON_TEST:
        return "waiting to be tested"
    return "collected" if build.was_collected else _DOING[Stage(build.stage)]


def _when(order: Order, today: date) -> str:
    here = records.builds_in_shop(order)
    days = [build.estimated_dispatch_date for build in here if not build.collectable_at]
    if not days:
        return "ready to collect" if here else ""
    if None in days:
        return "no date"
    last = max(filter(None, days))
    verb = "ready" if order.is_collection else "leaves" if len(set(days)) == 1 else "last leaves"
    nearby = {0: "today", 1: "tomorrow", **dict.fromkeys(range(2, 7), f"{last:%A}")}
    return f"{verb} {nearby.get((last - today).days, f'{last.day} {last:%B}')}"


def _risk(order: Order, today: date) -> str:
    here = records.builds_in_shop(order)
    if any(build.is_late or build.is_overdue_with_no_date(today) for build in here):
        return "late"
    # One with no date has said so already.
    return "at risk" if any(build.risk and build.estimated_dispatch_date for build in here) else ""


def _money(order: Order, balance: Balance, returns: Sequence[Return]) -> str:
    if balance.overpaid:
        return f"{_brief(balance.overpaid)} to refund"
    if order.paid_at:
        return "paid"
    if order.paid_amount == 0 and not balance.amount:
        return "refunded"
    has_unknown_refund = any(each.refunded_at and each.refund_amount is None for each in returns)
    if balance.amount == 0 or has_unknown_refund or records.is_past_sale(order):
        return ""
    if balance.to_pay is None:
        return "no price"
    is_owed = order.confirmed_at or balance.paid
    return f"{_brief(balance.to_pay)} to pay" if is_owed else _brief(balance.to_pay)


def _brief(amount: Decimal) -> str:
    return pounds(amount).removesuffix(".00")
