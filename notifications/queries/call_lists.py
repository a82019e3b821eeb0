"""The adviser's open calls. Those with one order or number are grouped as one phone call."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, datetime

from django.db.models import Case, Count, Q, When

from notifications.models import Call, Message
from workshop.declarations.panel import MOST_SHOWN
from workshop.models import Workshop
from workshop.prepared import Given, first_of, totals


def most_urgent(most: int) -> tuple[list[list[Call]], int]:
    """The first groups, and how many calls are not in them."""
    due = list(Call.objects.open().select_related("order", "item")[: 3 * most])
    return _first_groups(due, most, Call.objects.open().count)


_STARTED = Call.objects.open().started(Given())
# Someone who has written comes first, however many other calls are overdue.
_WRITERS_FIRST = (Case(When(reason=Call.Reason.ENQUIRY, then=0), default=1), "due_at", "id")
_FIRST_STARTED = first_of(
    _STARTED.select_related("order").order_by(*_WRITERS_FIRST), 3 * MOST_SHOWN
)
_COUNT_STARTED = totals(_STARTED, Count("pk"))


def for_today(now: datetime) -> tuple[list[list[Call]], int]:
    """As `most_urgent`, without later days' calls."""
    return _first_groups(_FIRST_STARTED(now), MOST_SHOWN, lambda: _COUNT_STARTED.get(now)[0])


def _first_groups(
    due: list[Call], most: int, count: Callable[[], int]
) -> tuple[list[list[Call]], int]:
    groups = _by_customer(due)[:most]
    total = count() if len(due) == 3 * most else len(due)
    return groups, total - sum(map(len, groups))


def for_morning_email(shop: Workshop, day: date) -> list[list[Call]]:
    """The calls that were raised before the shop opened, and fall due before it closes."""
    due = Call.objects.open().filter(
        raised_at__lte=shop.calendar.at(day, shop.opens),
        due_at__lte=shop.calendar.at(day, shop.closes),
    )
    return _by_customer(due.select_related("order"))


def _by_customer(calls: Iterable[Call]) -> list[list[Call]]:
    groups = defaultdict(list)
    for call in calls:
        groups[call.order_id or call.phone or -call.pk].append(call)
    return list(groups.values())


def call_to_announce(message: Message) -> Call | None:
    """An order gets one alert for all its held machines, so any of their calls will do."""
    call = message.call
    if call and call.item_id:
        held = Call.objects.open().filter(order=call.order_id, item__build__held_for_sizing=True)
        untouched = Q(spoken_at=None) | Q(spoken_at__lt=message.created_at)
        return held.filter(untouched, reason=Call.Reason.SIZING).last()
    return call if call and call.is_open else None
