from datetime import datetime, timedelta

from django.db import models
from rest_framework.utils.encoders import JSONEncoder

SWEEPS_STOPPED_AFTER = timedelta(minutes=5)


class SweepRunQuerySet(models.QuerySet["SweepRun"]):
    def age(self, now: datetime) -> timedelta | None:
        """How long since the most neglected sweep last finished; None if none ever has."""
        # These wait on other computers, whose troubles are shown in other ways.
        ours = self.exclude(name__in=["copies", "catching_up", "heard_texts", "heard_orders"])
        oldest: datetime | None = ours.aggregate(at=models.Min("finished_at"))["at"]
        return None if oldest is None else now - oldest

    def stopped(self, now: datetime) -> bool:
        age = self.age(now)
        return age is None or age > SWEEPS_STOPPED_AFTER


class SweepRun(models.Model):
    """When each sweep last ran to its end."""

    name = models.CharField(primary_key=True, max_length=20)
    finished_at = models.DateTimeField()

    objects = SweepRunQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class Tally(models.Model):
    """A throttle's count. It lives here so that all processes share it, with or without Redis."""

    key = models.CharField(primary_key=True, max_length=64)
    count = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key


class Submission(models.Model):
    """A form that has been saved, and what its sender was shown, in case it is sent again."""

    KEPT_FOR = timedelta(hours=1)

    key = models.CharField(primary_key=True, max_length=64)
    at = models.DateTimeField(db_index=True)
    warning = models.TextField(blank=True)
    next_page = models.TextField()

    def __str__(self) -> str:
        return self.key


class ApiReply(models.Model):
    """The answer to a request that had an Idempotency-Key, in case it is sent again."""

    KEPT_FOR = timedelta(days=30)

    # These are hashes: of the caller, the route and the key, and of the request's body.
    key = models.CharField(primary_key=True, max_length=64)
    fingerprint = models.CharField(max_length=64)
    at = models.DateTimeField(db_index=True)
    status = models.PositiveSmallIntegerField()
    body = models.JSONField(null=True, encoder=JSONEncoder)

    def __str__(self) -> str:
        return self.key
