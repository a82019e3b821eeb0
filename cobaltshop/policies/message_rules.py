"""Whether a message that has not gone yet is still worth sending.

Its words are written again just before it goes, so the question is never whether they are stale.
It is whether there is still something of that kind to say.
"""

from datetime import datetime

from builds.models import Build, StressTest
from builds.queries.dates_told import dates_are_news
from builds.stages import Stage
from cobaltshop.selectors import records
from notifications.models import Message
from notifications.queries import call_lists
from notifications.queries.call_lists import call_to_announce
from orders.models import Order, Quote
from returns import queries as return_queries
from shipping.queries.collection import last_told_ready, ready_to_collect
from shipping.queries.shipments import builds_that_left
from workshop.calendar import local_date
from workshop.models import Workshop

Alert, Kind, Status = Message.Alert, Message.Kind, Message.Status


def is_still_needed(message: Message, shop: Workshop, now: datetime) -> bool:
    order, build = message.order, message.item and records.build_of(message.item)
    match message.kind:
        case Kind.CONFIRMED if order:
            return bool(records.items_in_shop(order)) and not _has_newer(message, order)
        case Kind.SCHEDULED | Kind.DELAYED if order:
            return dates_are_news(message, order)
        case Kind.SWITCHED if order:
            return bool(build and build.is_open) and not _has_newer(message, order)
        case Kind.RECALLED:
            return bool(build and build.is_open)
        case Kind.DISPATCHED | Kind.CORRECTED | Kind.COLLECTED:
            return bool(builds_that_left(message))
        case Kind.READY if order:
            return {b.item_id for b in ready_to_collect(order)} != last_told_ready(message, order)
        case Kind.RETURN | Kind.REPAIR if message.item and order:
            latest = return_queries.latest_for(message.item)
            has_left = latest and latest.status == latest.Status.SENT_BACK
            return not (has_left or _has_newer(message, order))
        case Kind.QUOTE if order and message.quote:
            is_over = (Quote.State.REPLACED, Quote.State.EXPIRED)
            return order.is_open and message.quote.state(local_date(now)) not in is_over
        case Kind.CALL:
            return call_to_announce(message) is not None
        case Kind.DIGEST:
            is_todays = local_date(message.original.created_at) == local_date(now)
            return is_todays and bool(call_lists.for_morning_email(shop, local_date(now)))
        case Kind.BENCH:
            return bool(build and _alert_still_holds(Alert(message.alert), build, message.test))
    return message.kind in (Kind.CANCELLED, Kind.LINK, Kind.TRIAL, Kind.WRITTEN)


def _has_newer(message: Message, order: Order) -> bool:
    newer = order.messages.filter(kind=message.kind, item=message.item_id, id__gt=message.pk)
    return newer.exclude(status=Status.WITHDRAWN).exists()


def _alert_still_holds(alert: Message.Alert, build: Build, test: StressTest | None) -> bool:
    if test is None:
        is_waiting = build.stage == Stage.STRESS_TEST and not build.running_test
        return is_waiting and bool(build.planned_bench) and not build.is_kept_from_work
    if alert == Alert.RESULT:
        next_stage = Stage.FINAL_CHECK if test.passed else Stage.STRESS_TEST
        is_latest = test == build.latest_test and test.revision == build.revision
        return is_latest and build.stage == next_stage
    return test.silent if alert == Alert.SILENT else test.is_running
