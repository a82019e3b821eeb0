"""Which customers are owed news of a changed date, and when that news is sent."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from builds.models import Build
from builds.planning import Notice, recovery_notice, slip_notice
from cobaltshop.selectors.queue import Queue
from notifications.timing import after_quiet_hours
from orders.models import Order
from workshop.models import Workshop

# This is long enough for staff to notice and undo a mistyped date.
WAIT_BEFORE_SENDING = timedelta(minutes=30)


def new_dates_owed(queue: Queue, builds: Iterable[Build]) -> dict[int, date | None]:
    """The date to give for each build that needs a notice, by build id. None means no date."""
    return {build.pk: notice.new_date for build in builds if (notice := _notice_due(queue, build))}


def _notice_due(queue: Queue, build: Build) -> Notice | None:
    if build.collectable_at or build.may_have_left(queue.today):
        return None
    sent = [notice for notice in queue.delay_notices[build.pk] if notice.goes_at <= queue.now]
    estimate, promised = build.estimated_dispatch_date, build.promised_dispatch_date
    given, calendar = sent[-1].new_date if sent else promised, queue.shop.calendar
    # Further bad news waits after a delay notice, but not after being told that all is well.
    last_delay_at = sent[-1].goes_at if given != promised else None
    return slip_notice(
        estimate,
        given,
        last_delay_at,
        queue.now,
        calendar,
        held=build.is_held or (build.waits_longest_for == "together" and not estimate),
        promised_date=promised,
    ) or recovery_notice(estimate, given, promised, calendar)


def send_at(shop: Workshop, order: Order, now: datetime) -> datetime:
    """A customer with no email is told by text, and a text waits for the end of quiet hours."""
    soonest = now + WAIT_BEFORE_SENDING
    return soonest if order.email else after_quiet_hours(soonest, shop.quiet_from, shop.quiet_until)
