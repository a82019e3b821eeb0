"""Which card each waiting job can count on."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from heapq import heappop, heappush
from itertools import chain, islice, repeat
from typing import NamedTuple

from builds.planning.values import Job, Supply
from workshop.calendar import DAY, Calendar

# A date further off than this is a slip of the finger, and would be slow to count up to.
HORIZON = timedelta(days=3 * 365)


class Card(NamedTuple):
    usable_date: date
    due_date: date | None = None


IN_THE_SHOP = Card(date.min)


def share_cards(
    jobs: Sequence[Job],
    free_cards: int,
    supplies: Sequence[Supply],
    calendar: Calendar,
    today: date,
) -> dict[int, Card]:
    """Cards by job id, in queue order. A job that can count on none is left out.

    A held job keeps its place, so it draws a card like any other.
    Every job draws a firm card, as if overdue deliveries will never come, so that no new promise
    rests on one. A job with a promise then swaps it for an overdue card if that looks sooner.
    """
    due = [supply for supply in supplies if today <= supply.due_date <= today + HORIZON]
    overdue = [supply for supply in supplies if supply.due_date < today]
    firm = chain(repeat(IN_THE_SHOP, free_cards), _cards(due, calendar, today))
    spare = sorted(islice(_cards(overdue, calendar, today), len(jobs)))
    cards = {job.id: IN_THE_SHOP for job in jobs if job.has_card}
    for job in jobs:
        if job.has_card:
            continue
        card = next(firm, None)
        if job.promised and spare:
            if card:
                heappush(spare, card)
            card = heappop(spare)
        if card:
            cards[job.id] = card
    return cards


def _cards(supplies: Sequence[Supply], calendar: Calendar, today: date) -> Iterator[Card]:
    for supply in sorted(supplies, key=lambda supply: abs(supply.due_date - today)):
        # A delivery comes at any hour, so its cards are counted on from the morning after.
        card = Card(_expected_date(supply, calendar, today) + DAY, supply.due_date)
        yield from repeat(card, supply.quantity)


def _expected_date(supply: Supply, calendar: Calendar, today: date) -> date:
    """An overdue delivery is expected to be half as late again, so estimates keep moving."""
    if supply.due_date >= today:
        return supply.due_date
    days_late = calendar.working_days_between(max(supply.due_date, today - HORIZON), today)
    return calendar.add_working_days(today, days_late // 2)
