"""Storing what lists show. Only the rows whose summaries have changed are written."""

from collections.abc import Iterable

from builds.services import dates
from cobaltshop.selectors import records, summaries
from cobaltshop.selectors.bills import bill_of
from cobaltshop.selectors.queue import Queue
from cobaltshop.workflows.steps.locking import step
from notifications.models import Call
from notifications.needed_calls import NeededCall
from orders import services as order_services
from orders.models import Order


@step
def store_for_orders(orders: Iterable[Order]) -> None:
    """They must have been read with `records.orders`, since their last change."""
    changed_orders, changed_items = [], []
    for order in orders:
        items = list(order.items.all())
        changed_items += [item for item in items if summaries.set_on(item, summaries.of_item(item))]
        bill = bill_of(order)
        if summaries.set_on(
            order, summaries.of_sale(items, bill) | summaries.of_money(order, bill)
        ):
            changed_orders.append(order)
    order_services.store_columns(changed_items, ["flags"])
    columns = [
        "machines",
        "total",
        "promised_date",
        "sale_flags",
        "queue_flags",
        "worth",
        "balance",
    ]
    columns += ["owed_since", "is_out_of_balance", "needs_invoice"]
    order_services.store_columns(changed_orders, columns)


@step
def store_afresh(order_ids: Iterable[int]) -> None:
    store_for_orders(records.orders().filter(pk__in=order_ids))


@step
def store_for_queue(queue: Queue, needed: Iterable[NeededCall]) -> None:
    """`needed` has the calls that the queue's new plan gives rise to."""
    risks = {c.order_id: c.cause for c in needed if c.reason == Call.Reason.DATE_AT_RISK}
    changed_orders, changed_builds = [], []
    for builds in queue.by_order:
        order = builds[0].order
        theirs = risks.get(order.pk, frozenset())
        changed_builds += [
            build
            for build in builds
            if summaries.set_on(build, summaries.of_build(build, builds, queue, theirs))
        ]
        if summaries.set_on(order, summaries.of_queued(builds)):
            changed_orders.append(order)
    dates.store_summaries(changed_builds)
    order_services.store_columns(changed_orders, ["promised_date", "queue_flags"])
