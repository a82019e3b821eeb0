"""When the builders are reminded about a stress test."""

from datetime import datetime, timedelta

from builds.models import Build
from notifications.models import Message
from workshop.models import Workshop

# This is working time, counted from the end of the 24 hours.
RESULT_OVERDUE_AFTER = timedelta(hours=2)


def reminder_due(shop: Workshop, build: Build, now: datetime) -> Message.Alert | None:
    """For a build at the stress test stage."""
    test = build.running_test
    if test is None:
        could_start = build.planned_bench and not build.is_kept_from_work
        if could_start and shop.calendar.next_open(now) == now:
            return Message.Alert.DUE
    elif now >= shop.calendar.add_working_time(test.ends_at, RESULT_OVERDUE_AFTER):
        return Message.Alert.OVERDUE
    # A machine that is reporting will give its own result in a few minutes.
    elif now >= test.ends_at and (test.silent or not test.readings):
        return Message.Alert.TIME_UP
    return None
