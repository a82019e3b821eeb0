from datetime import UTC, datetime, timedelta
from typing import Self

from django.db import models

from builds.stages import TEST_LENGTH
from stock.models import Card
from workshop.models import Permanent, PermanentManager, PermanentQuerySet


class Check(Permanent):
    """A check speaks only for the card and the revision that it was made on."""

    class Result(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"
        INTERRUPTED = "interrupted"
        INCOMPLETE = "incomplete"

    card = models.ForeignKey(Card, models.PROTECT, related_name="+")
    revision = models.PositiveSmallIntegerField()
    result = models.CharField(max_length=12, choices=Result, blank=True)
    findings = models.JSONField(default=list)
    by_hand = models.BooleanField("entered by hand", default=False)
    by = models.CharField(max_length=150, blank=True)

    class Meta:
        abstract = True

    @property
    def passed(self) -> bool:
        return self.result == self.Result.PASSED

    @property
    def problems(self) -> list[str]:
        return [finding["text"] for finding in self.findings if finding["outcome"] != "clean"]


class MemoryCheck(Check):
    build = models.ForeignKey("builds.Build", models.PROTECT, related_name="memory_checks")
    checked_at = models.DateTimeField()
    profile = models.TextField(blank=True)
    dmidecode = models.TextField(blank=True)

    objects = PermanentManager["MemoryCheck"]()

    def __str__(self) -> str:
        return f"Memory check of {self.build}"


class StressTestQuerySet(PermanentQuerySet["StressTest"]):
    def running(self) -> Self:
        return self.filter(result="")


class StressTest(Check):
    """One run. It has no result, and keeps its bench, until someone or something ends it."""

    build = models.ForeignKey("builds.Build", models.PROTECT, related_name="tests")
    bench = models.PositiveSmallIntegerField()
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True, blank=True)
    # Its start was undone, so it says nothing about the machine.
    started_by_mistake = models.BooleanField(default=False)
    # When it ended as a failure, if that result was then taken back.
    once_failed_at = models.DateTimeField(null=True, blank=True)
    note = models.TextField(blank=True)
    # Only a machine that reports for itself has these: peaks and charts, and the silence alarm.
    readings = models.JSONField(default=dict)
    silent = models.BooleanField(default=False)

    objects = StressTestQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name=f"one_running_test_per_{field}", fields=[field], condition=models.Q(result="")
            )
            for field in ("bench", "build")
        ]

    def __str__(self) -> str:
        return f"Stress test of {self.build}"

    @property
    def is_running(self) -> bool:
        return not self.result

    @property
    def was_lost(self) -> bool:
        """It was a real run, and ended without a pass."""
        return not (self.is_running or self.passed or self.started_by_mistake)

    @property
    def failed_at(self) -> datetime | None:
        """A failure that was taken back still casts doubt, until the run goes on to pass."""
        if self.passed:
            return None
        return self.ended_at if self.result == Check.Result.FAILED else self.once_failed_at

    @property
    def ends_at(self) -> datetime:
        # In London time, adding 24 hours gives 23 or 25 on the nights when the clocks change.
        return self.started_at.astimezone(UTC) + TEST_LENGTH

    def elapsed(self, now: datetime) -> timedelta:
        return (self.ended_at or now).astimezone(UTC) - self.started_at.astimezone(UTC)

    def hours_done(self, now: datetime) -> int:
        return min(max(self.elapsed(now), timedelta()), TEST_LENGTH) // timedelta(hours=1)
