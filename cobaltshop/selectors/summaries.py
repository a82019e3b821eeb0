"""What lists show of an order or a build, worked out afresh.

`workflows/steps/summaries.py` stores the answers, so that no list has to work them out again.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from django.db.models import Model

from builds.models import Build
from builds.risks import PAST_CONSUMER_LIMIT
from builds.stages import AT_REST, Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import balance_of, documents_of, oldest_unpaid
from cobaltshop.selectors.labels import model_name
from cobaltshop.selectors.queue import Queue
from orders.models import Order, OrderItem
from orders.pricing import Bill

# Column values by name. A flag is its words and how bad it is, in a list as JSON has it.
Summary = dict[str, Any]
Flag = list[str]
BENCHES_FULL = ["Waiting for a bench", "info"]


def of_item(item: OrderItem) -> Summary:
    build = records.build_of(item)
    is_here = build.is_open if build else records.is_in_shop(item)
    return {"flags": list(_flags_of_item(item)) if is_here else []}


def _flags_of_item(item: OrderItem) -> Iterator[Flag]:
    if item.work:
        yield [item.get_work_display(), "info"]
    for text in () if item.work else item.sizing.flags:
        yield [text, "bad" if item.sizing.holds else "warn"]
    if item.has_instructions:
        yield ["Extras" if item.extras else "Workshop note", "info"]


def of_sale(items: Sequence[OrderItem], bill: Bill) -> Summary:
    """For the order that has these items. What depends on its open builds is `of_queued`."""
    sold = [item for item in items if not (item.work or item.cancelled_at)]
    counts = Counter(map(model_name, sold))
    summary: Summary = {
        "machines": ", ".join(f"{n} × {name}" if n > 1 else name for name, n in counts.items()),  # noqa: RUF001
        "total": bill.totals.gross if sold and bill.totals else None,
        "sale_flags": _each_once(of_item(item)["flags"] for item in items),
    }
    builds = [build for item in items if (build := records.build_of(item))]
    if not any(build.is_open for build in builds):
        summary["queue_flags"] = []
    if not any(build.is_open and not build.item.work for build in builds):
        summary["promised_date"] = _last_promise(b for b in builds if b.item in sold)
    return summary


def of_money(order: Order, bill: Bill) -> Summary:
    balance, documents = balance_of(order, bill), documents_of(order)
    worth = balance.worth and balance.worth.gross
    if documents:
        owed_since = oldest_unpaid(documents, balance.paid)
    else:
        is_owed = order.invoice_number and balance.to_pay != 0 and not order.paid_at
        owed_since = order.invoiced_date if is_owed else None
    # After a deposit's invoice, the next is due once more has been paid or a machine has left.
    is_due = bool(documents) and (
        not all(each.is_deposit for each in documents if each.sign > 0)
        or balance.paid > (order.invoiced_total or 0)
        or records.has_sent_any(order)
    )
    return {
        "worth": worth,
        "balance": balance.amount,
        "owed_since": owed_since,
        "is_out_of_balance": bool(balance.overpaid) or balance.differs_from_invoice,
        "needs_invoice": is_due and (worth or 0) > (order.invoiced_total or 0),
    }


def of_queued(builds: Sequence[Build]) -> Summary:
    """For the order whose open builds these are, once their own summaries are set."""
    sold = [build for build in builds if not build.item.work]
    summary: Summary = {"queue_flags": _each_once(build.flags for build in builds)}
    return summary | {"promised_date": _last_promise(sold)} if sold else summary


def _last_promise(builds: Iterable[Build]) -> date | None:
    return max(filter(None, (build.promised_dispatch_date for build in builds)), default=None)


def _each_once(groups: Iterable[Iterable[Flag]]) -> list[Flag]:
    return list({flag[0]: flag for flags in groups for flag in flags}.values())


def of_build(
    build: Build, alongside: Sequence[Build], queue: Queue, risks: frozenset[str]
) -> Summary:
    """`alongside` has all its order's open builds, and `risks` the causes of its date's call."""
    estimate = build.estimated_dispatch_date
    is_due = bool(estimate and estimate <= queue.today) and build.pk not in queue.running
    is_leaving = build.stage == Stage.READY or is_due
    is_at_risk = risks or build.is_late or not estimate
    risk = Build.Risk.CONSUMER if PAST_CONSUMER_LIMIT in risks else Build.Risk.DATE
    return {
        "flags": list(_flags_of_build(build, queue)),
        "place": Build.Place.LEAVING if is_leaving else _place_in_workshop(build, queue),
        "blocker": next(_blockers(build, alongside, queue), "") if is_leaving else "",
        "risk": risk if is_at_risk else "",
    }


def _flags_of_build(build: Build, queue: Queue) -> Iterator[Flag]:
    today, is_to_test = queue.today, build.stage == Stage.STRESS_TEST
    if is_to_test and build.pk not in queue.running and len(queue.running) >= queue.shop.benches:
        yield BENCHES_FULL
    if not (is_to_test and queue.has_lost_a_run(build)) and build.pk in queue.failed_last:
        yield ["Last test: failed", "bad"]
    if build.may_have_left(today):
        yield ["Did it leave?", "warn"]
    if build.has_outdated_label:
        yield ["Label is out of date", "bad"]
    if build.unread_change:
        yield [
            "Model changed"
            if "Model switched" in build.unread_change
            else "Extras or note changed",
            "bad",
        ]
    if build.is_held:
        yield ["On hold", "bad"]
    if build.card is None:
        yield ["No card", "warn"]
    if build.lacks_a_part:
        yield ["Waiting for a part", "warn"]
    if "date" in build.waiting_for and not build.is_held:
        yield ["Wanted later", "info"]
    if "together" in build.waiting_for:
        yield ["Leaves with the rest", "info"]
    if build.is_late or build.is_overdue_with_no_date(today):
        yield ["Late", "bad"]


def _place_in_workshop(build: Build, queue: Queue) -> str:
    if build.pk in queue.running:
        return Build.Place.ON_TEST
    must_wait = build.stage in AT_REST and {"part", "date"} & set(build.waiting_for)
    return Build.Place.TO_DO if build.card and not (build.is_held or must_wait) else ""


def _blockers(build: Build, alongside: Sequence[Build], queue: Queue) -> Iterator[str]:
    """The first is the one to clear first. A property test holds these to the dispatch gate."""
    order, is_sold, Blocker = build.order, not build.item.work, Build.Blocker
    if build.is_held:
        yield Blocker.SIZING if build.held_for_sizing else Blocker.HOLD
    if build.unread_change:
        yield Blocker.CHANGE
    if build.card is None:
        yield Blocker.CARD
    if build.lacks_a_part:
        yield Blocker.PART
    if order.pk in queue.to_ring_first:
        yield Blocker.CALL
    if is_sold and queue.shop.require_payment and order.awaits_payment:
        yield Blocker.PAYMENT
    if build.stage != Stage.READY:
        yield Blocker.UNPACKED
    earliest = queue.earliest_dispatch(order)
    if is_sold and not order.is_collection and earliest and earliest > queue.today:
        yield Blocker.DATE
    waits = build.leaves_with_the_rest and not build.collectable_at
    if waits and any(b.stage != Stage.READY or b.is_held for b in alongside if not b.item.work):
        yield Blocker.TOGETHER


def set_on(record: Model, summary: Summary) -> bool:
    """Sets it on the record in memory, and says whether that changed anything."""
    news = {name: value for name, value in summary.items() if getattr(record, name) != value}
    for name, value in news.items():
        setattr(record, name, value)
    return bool(news)
