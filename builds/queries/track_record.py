"""The machines that the report counts."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce

from builds.models import Build
from builds.stages import OPEN, Stage
from orders.models import Event
from sizing.models import Sizing
from workshop.calendar import local_date

# The stages that a machine passes through in the shop, and then its leaving.
TIMED = (*OPEN, Stage.DISPATCHED)


class Dispatched(NamedTuple):
    promised_date: date | None
    # The day to compare with its promise, as `Build.finished_date` gives it.
    finished_date: date
    # When it entered each of `TIMED`.
    began: tuple[datetime, ...]


def dispatched(since: datetime) -> list[Dispatched]:
    builds = Build.objects.filter(dispatched_at__gte=since, item__work="", is_past_sale=False)
    rows = builds.values_list(
        "promised_dispatch_date", Coalesce("collectable_at", "dispatched_at"), "reached"
    )
    return [
        Dispatched(promised, local_date(finished_at), _began(reached))
        for promised, finished_at, reached in rows.iterator(500)
    ]


def _began(reached: dict[str, str]) -> tuple[datetime, ...]:
    return tuple(datetime.fromisoformat(reached[stage]) for stage in TIMED)


def broke_promise_without_leaving(since: datetime, today: date) -> list[str]:
    """The stages of those still here after their promised day, and of those cancelled after it."""
    past_due = Build.objects.filter(promised_dispatch_date__lt=today, item__work="")
    rows = past_due.filter(Q(stage__in=OPEN) | Q(item__cancelled_at__gte=since)).values_list(
        "stage", "promised_dispatch_date", Coalesce("item__cancelled_at", "collectable_at")
    )
    return [stage for stage, promised, ended_at in rows if not _is_in_time(ended_at, promised)]


def _is_in_time(at: datetime | None, promised: date | None) -> bool:
    return bool(at and promised and local_date(at) <= promised)


def mismatched(since: datetime) -> Iterator[tuple[Sizing, bool]]:
    """Each with whether its model has been switched."""
    switches = Event.objects.filter(item=OuterRef("item"), kind=Event.Kind.SWITCHED)
    found = Sizing.objects.filter(mismatched_at__gte=since).select_related("item")
    found = found.exclude(item__build__is_past_sale=True).annotate(switched=Exists(switches))
    needed = found.only("workload", "assessment", "agreed_at", "item__cancelled_at")
    return ((sizing, sizing.switched) for sizing in needed.iterator(100))
