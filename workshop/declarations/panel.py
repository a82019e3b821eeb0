"""One list on Today."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date, datetime
from enum import Enum
from typing import Any, Generic, TypeVar

from django.db.models import Count, Exists, QuerySet

from workshop.calendar import local_date
from workshop.models import Role, Workshop
from workshop.prepared import Daily, Given, first_of, totals

T = TypeVar("T")

# Each list stops here, and its own page shows the rest.
MOST_SHOWN = 8
EVERYONE = tuple(Role)
SELLERS = (Role.OWNER, Role.SALES)


class Section(Enum):
    """The parts of Today, in order. One whose panels are all empty is hidden."""

    SET_UP = "Set up first"
    NEXT_JOB = "Next job"
    WAITING = "Waiting for an answer"
    LEAVING = "Leaving today"
    AT_RISK = "Late or at risk"
    MONEY = "Money"
    WORKSHOP = "Workshop"
    SUPPLIES = "Cards, parts and backups"


@dataclass(frozen=True)
class Day:
    shop: Workshop
    now: datetime

    @property
    def today(self) -> date:
        return local_date(self.now)


NOW, TODAY = Given(lambda day: day.now), Daily(lambda day: day.today)


@dataclass(frozen=True)
class Shown(Generic[T]):
    """The start of a list, and how many more there are."""

    rows: Sequence[T]
    more: int = 0


class Rows:
    """A panel's query, cut to `MOST_SHOWN`. Any `Given` in it is given the `Day`."""

    def __init__(self, queryset: QuerySet[Any]) -> None:
        self.exist = Exists(queryset)
        self._first, self._count = first_of(queryset, MOST_SHOWN), totals(queryset, Count("pk"))

    def __call__(self, day: Day) -> Shown[Any]:
        """The rest are counted only if there may be any."""
        first = self._first(day)
        return Shown(first, self._count.get(day)[0] - MOST_SHOWN if len(first) == MOST_SHOWN else 0)


@dataclass(frozen=True)
class Panel:
    section: Section
    # The heading above its rows. A section's main list needs none.
    title: str = ""
    _: KW_ONLY
    # `Rows` are not fetched at all if there are none.
    query: Callable[[Day], Shown[Any]]
    # It is given `rows`, and draws an `li` for each.
    template: str
    roles: Collection[Role] = SELLERS
    # The name of the page that has the whole list, with any query string after it.
    see_all: str = ""
