"""The machines that the report counts."""

from datetime import date, datetime

from django.db.models import Exists, OuterRef, Q

from builds.models import Build
from builds.stages import OPEN
from orders.models import Event
from sizing.models import Sizing
from workshop.calendar import local_date


def dispatched(since: datetime) -> list[Build]:
    return list(Build.objects.filter(dispatched_at__gte=since, item__work="", is_past_sale=False))


def broke_promise_without_leaving(since: datetime, today: date) -> list[Build]:
    """Those still here after their promised day, and those cancelled after it."""
    past_due = Build.objects.filter(promised_dispatch_date__lt=today, item__work="").select_related(
        "item"
    )
    return [
        build
        for build in past_due.filter(Q(stage__in=OPEN) | Q(item__cancelled_at__gte=since))
        if not _ended_in_time(build)
    ]


def _ended_in_time(build: Build) -> bool:
    """It was cancelled, or was ready to collect."""
    at, promised = build.item.cancelled_at or build.collectable_at, build.promised_dispatch_date
    return bool(at and promised and local_date(at) <= promised)


def mismatched(since: datetime) -> list[tuple[Sizing, bool]]:
    """Each with whether its model has been switched."""
    switches = Event.objects.filter(item=OuterRef("item"), kind=Event.Kind.SWITCHED)
    found = Sizing.objects.filter(mismatched_at__gte=since).select_related("item")
    found = found.exclude(item__build__is_past_sale=True)
    return [(sizing, sizing.switched) for sizing in found.annotate(switched=Exists(switches))]
