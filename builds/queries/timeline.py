"""The plan for the next two weeks, as rows of builders and benches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from builds.models import Build
from builds.planning import Booking
from cobaltshop.selectors.queue import Queue
from workshop.calendar import Calendar

DAYS = 14


@dataclass(frozen=True)
class Block:
    """The part of a booking that falls in one day's opening hours, in percentages of them."""

    build: Build
    booking: Booking
    starts_at: datetime
    left: float
    width: float


@dataclass(frozen=True)
class Timeline:
    days: list[tuple[date, bool]]
    rows: list[tuple[str, list[tuple[bool, list[Block]]]]]


def timeline(queue: Queue) -> Timeline:
    calendar, slots = queue.shop.calendar, queue.plan()
    dates = (queue.today + timedelta(days=n) for n in range(DAYS))
    days = [(day, calendar.is_working_day(day)) for day in dates]
    booked: dict[tuple[str, int], list[tuple[Build, Booking]]] = defaultdict(list)
    for build in queue.builds:
        for booking in slots[build.pk].bookings:
            booked[booking.resource, booking.number].append((build, booking))
    rows = [
        (
            f"{name.title()} {n}",
            [(is_open, list(_blocks(booked[name, n], day, calendar))) for day, is_open in days],
        )
        for name, count in (("builder", queue.shop.builders), ("bench", queue.shop.benches))
        for n in range(1, count + 1)
    ]
    return Timeline(days, rows)


def _blocks(
    booked: Sequence[tuple[Build, Booking]], day: date, calendar: Calendar
) -> Iterator[Block]:
    opens, closes = calendar.at(day, calendar.opens), calendar.at(day, calendar.closes)
    percent = (closes - opens) / 100
    for build, booking in sorted(booked, key=lambda entry: entry[1].starts_at):
        start, end = max(booking.starts_at, opens), min(booking.ends_at, closes)
        if start < end:
            yield Block(build, booking, start, (start - opens) / percent, (end - start) / percent)
