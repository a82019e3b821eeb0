import hashlib
from datetime import datetime, timedelta

from django.db import models


class SecondPlace(models.Model):
    """How the hourly copy is doing. It has one row."""

    OLD_AFTER = timedelta(days=1)

    # It is in each copy's name, so that a new shop never buries those of the one it replaces.
    shop_id = models.CharField(max_length=8)
    place = models.TextField(blank=True)
    # When the shop began to copy to that place.
    since = models.DateTimeField()
    tried_at = models.DateTimeField(null=True, blank=True)
    good_at = models.DateTimeField(null=True, blank=True)
    problem = models.TextField(blank=True)
    erasures_sent = models.PositiveIntegerField(default=0)
    # The files there that the shop no longer has, with the day on which each was first missed.
    unwanted = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.place

    def is_old(self, now: datetime) -> bool:
        return now - (self.good_at or self.since) >= self.OLD_AFTER


class Erasure(models.Model):
    """A record that was erased, by a hash that says nothing of whose it was."""

    key = models.CharField(primary_key=True, max_length=64)

    def __str__(self) -> str:
        return self.key

    @staticmethod
    def key_of(kind: str, pk: int, made_at: datetime) -> str:
        """An id may be given out again after a restore, but never at the same microsecond."""
        return hashlib.sha256(f"{kind} {pk} {made_at.timestamp():.6f}".encode()).hexdigest()
