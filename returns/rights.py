"""The last days of a machine's warranty, and of a consumer's rights to send it back."""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date, timedelta

# Consumer Contracts Regulations 2013, regulation 30. Day one is the day after delivery.
TO_CANCEL = timedelta(days=14)
# Consumer Rights Act 2015, section 22. A repair stops the clock, and leaves at least a week.
TO_REJECT, LEFT_AFTER_A_REPAIR = timedelta(days=30), timedelta(days=7)


def warranty_end(dispatched: date, months: int) -> date:
    year, month = divmod(dispatched.year * 12 + dispatched.month - 1 + months, 12)
    return date(year, month + 1, min(dispatched.day, monthrange(year, month + 1)[1]))


def last_day_to_cancel(delivered: date) -> date:
    return delivered + TO_CANCEL


def last_day_to_reject(delivered: date, repairs: Sequence[tuple[date, date]] = ()) -> date:
    """Each repair is the day that it was asked for and the day that the machine came home.

    The clock is stopped on both of those days.
    """
    last = delivered + TO_REJECT
    for asked, home in repairs:
        if asked <= last:
            last = max(last + (home - asked) + timedelta(days=1), home + LEFT_AFTER_A_REPAIR)
    return last
