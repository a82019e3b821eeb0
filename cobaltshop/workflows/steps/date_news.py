"""Telling customers the dates that a replan has given or moved.

One supplier's date can move every order, so this takes a fixed number of queries for any number.
"""

import logging
from collections.abc import Mapping, Sequence
from datetime import date, datetime

from builds.messages import dates as date_messages
from builds.models import Build, DelayNotice
from builds.queries import dates_told, delay_notices
from builds.services import dates
from cobaltshop.registry.messages import kind_of
from cobaltshop.selectors.queue import Queue
from cobaltshop.workflows.steps import notices
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
from notifications.content import Content
from notifications.models import Message
from notifications.services import outbox
from orders.models import Event, Order
from orders.services import event_log
from workshop.acts import Act
from workshop.calendar import spoken

log = logging.getLogger(__name__)

# Writing takes a few milliseconds a message, under the lock. The rest are written as they go.
MOST_WRITTEN = 200


@step
def announce(queue: Queue, promises: Mapping[int, date], act: Act) -> list[Event]:
    """`promises` are those just made, by build id. Returns the events for the caller to record."""
    events, news, moved = [], [], {}
    for builds in queue.by_order:
        order = builds[0].order
        promised = [build for build in builds if build.pk in promises]
        for build in promised:
            text = f"Dispatch promised by {spoken(promises[build.pk])}."
            events.append(event_log.entry(act, build.item, Event.Kind.PROMISED, text))
        if promised and order.pk not in current_changes().quiet_order_ids:
            again = f":{n}" if (n := promised[0].promise.earlier) else ""
            cause = f"{Message.Kind.SCHEDULED}:{promised[0].pk}{again}"
            news.append(Message(kind=Message.Kind.SCHEDULED, cause=cause, order_id=order.pk))
        # An order gets one notice. Until it goes, it is replaced or withdrawn as the plan moves.
        owed, waiting = delay_notices.new_dates_owed(queue, builds), queue.unsent_notices(builds)
        if owed != {notice.build_id: notice.new_date for notice in waiting}:
            moved[order.pk] = _new_notices(queue, order, owed)
            queue.replace_notices(waiting, moved[order.pk])
            events += _slip_events(builds, owed, act)
    if moved:
        news += _replace_notices(moved, act.now)
    if news:
        _post(news, act.now)
    return events


def _new_notices(queue: Queue, order: Order, owed: Mapping[int, date | None]) -> list[DelayNotice]:
    goes_at = delay_notices.send_at(queue.shop, order, queue.now)
    return [DelayNotice(build_id=pk, new_date=day, goes_at=goes_at) for pk, day in owed.items()]


def _slip_events(builds: Sequence[Build], owed: Mapping[int, date | None], act: Act) -> list[Event]:
    if not owed:
        text = "The date changed back before the customer was told."
        return [event_log.entry(act, builds[0].order, Event.Kind.DELAYED, text)]
    days = {pk: spoken(day) if day else "none yet" for pk, day in owed.items()}
    return [
        event_log.entry(act, build.item, Event.Kind.DELAYED, f"New date: {days[build.pk]}.")
        for build in builds
        if build.pk in days
    ]


def _replace_notices(moved: Mapping[int, Sequence[DelayNotice]], now: datetime) -> list[Message]:
    """`moved` has each order's new notices. Returns an unsaved message for each that has any."""
    notices.withdraw_waiting_delays(list(moved), now)
    dates.create_notices([notice for own in moved.values() for notice in own])
    kind = Message.Kind.DELAYED
    return [
        Message(kind=kind, cause=f"{kind}:notice:{own[0].pk}", order_id=pk, delay_notice=own[0])
        for pk, own in moved.items()
        if own
    ]


def _post(news: Sequence[Message], now: datetime) -> None:
    order_ids = [about.order_id for about in news]
    written = dates_told.orders_with_delays().filter(pk__in=order_ids[:MOST_WRITTEN])
    last_delays = dates_told.last_delays_told(written)
    orders = {o.pk: o for o in [*Order.objects.filter(pk__in=order_ids[MOST_WRITTEN:]), *written]}
    letters = []
    for n, about in enumerate(news):
        about.order = order = orders[about.order_id or 0]
        content = _content(order, last_delays.get(order.pk)) if n < MOST_WRITTEN else None
        about.kind = content.kind if content else about.kind
        goes_at = about.delay_notice.goes_at if about.delay_notice else None
        if goes_at is None and current_changes().first_dates_wait:
            goes_at = delay_notices.send_at(locked_shop(), order, now)
        letters.append(
            outbox.Letter(about, content, kind_of(about).addresses(about, locked_shop()), goes_at)
        )
    for copies in outbox.post_all(letters, now):
        notices.raise_call_if_missed(copies, now)


def _content(order: Order, last_delay: Message | None) -> Content | None:
    try:
        return date_messages.date_notice(locked_shop(), order, last_delay)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        # One damaged order must not stop the rest. Its message fails where staff will see it.
        log.exception("The news for order %s could not be written", order)
        return None
