"""The lead time that visitors are given, at a cost that does not depend on the queue's length."""

from datetime import datetime, timedelta

from django.core.cache import cache

from builds.models import LeadTime
from cobaltshop.selectors.queue import Queue
from workshop.models import Workshop

# Every change replans, and a sweep does each minute. An older answer means that it has stopped.
FRESH_FOR = timedelta(seconds=90)


def current_lead_time(now: datetime) -> LeadTime:
    stored = LeadTime.objects.first()
    if stored and _is_fresh(stored, now):
        return stored
    # Whatever changes the queue also stores a new time, and so changes the key.
    key = f"lead-time:{stored and stored.planned_at.timestamp()}"
    remembered: LeadTime | None = cache.get(key)
    if remembered and _is_fresh(remembered, now):
        return remembered
    _, planned = Queue(Workshop.current(), now).plan_with_lead_time()
    cache.set(key, planned, FRESH_FOR.total_seconds())
    return planned


def _is_fresh(lead_time: LeadTime, now: datetime) -> bool:
    return abs(now - lead_time.planned_at) < FRESH_FOR
