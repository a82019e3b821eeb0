import hashlib
import json

from django.db import models

from orders.models import OrderItem
from sizing.assessment import Assessment, Match
from sizing.catalogue import Model
from sizing.field_parsers import MAX_TEXT
from sizing.machines import COBALT_MAX
from sizing.shape import Shape
from sizing.workload import Workload

_MISMATCHES = (Match.UNDERSIZED, Match.OVERSIZED)


class Sizing(models.Model):
    """What a machine is for, the assessment that it was given, and what was agreed about it."""

    item = models.OneToOneField(OrderItem, models.PROTECT, primary_key=True, related_name="sizing")
    workload = models.JSONField(default=dict)
    assessment = models.JSONField()
    # When the machine was first found not to suit its workload. Putting that right leaves it set.
    mismatched_at = models.DateTimeField(null=True, blank=True, db_index=True)
    agreed = models.TextField(blank=True)
    agreed_at = models.DateTimeField(null=True, blank=True)

    _last_read: tuple[object, Assessment] | None = None

    def __str__(self) -> str:
        return self.declared.describe()

    @property
    def declared(self) -> Workload:
        # It is not checked again, because a later catalogue may disagree with what was accepted.
        return Workload.from_dict(self.workload)

    @property
    def assessed(self) -> Assessment:
        """A list asks several times for each row, so it is read again only if it is replaced."""
        stored, parsed = self._last_read or (None, None)
        if parsed is None or stored is not self.assessment:
            self._last_read = self.assessment, (parsed := Assessment.from_dict(self.assessment))
        return parsed

    @property
    def question(self) -> str:
        """Machines with the same one are settled by one call."""
        facts = [self.workload, ram_gb] if (ram_gb := self.item.effect("ram_gb")) else self.workload
        digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
        return f"{self.item.machine.slug}:{digest[:12]}"

    @property
    def is_mismatched(self) -> bool:
        """Another model is the right one, or the job will not run on this one."""
        return bool(self.workload) and (
            self.assessed.match in _MISMATCHES or self.assessed.hold_recommended
        )

    @property
    def needs_call(self) -> bool:
        return not self.agreed_at and self.assessed.call_kevin

    @property
    def holds(self) -> bool:
        return not self.agreed_at and self.assessed.hold_recommended

    @property
    def flags(self) -> list[str]:
        """What is wrong, in a few words for a list."""
        assessment = self.assessed
        if self.agreed_at:
            return ["Advised: will not run"] if assessment.runs_on_neither else []
        if not assessment.call_kevin:
            return []
        if not self.workload:
            return ["Workload not known"]
        found = [self._mismatch(assessment)] if assessment.match in _MISMATCHES else []
        # "Needs the Max" alone would sell a Max that cannot run the job either.
        if assessment.runs_on_neither:
            return [*found, "Runs on neither" if len(assessment.fit) == 2 else "Runs on no model"]
        return found or ["Will not run" if assessment.hold_recommended else "Check the sizing"]

    def _mismatch(self, assessment: Assessment) -> str:
        if assessment.match is Match.UNDERSIZED:
            return "Needs the Max" if assessment.recommended == COBALT_MAX else "Needs more RAM"
        is_a_max = self.item.machine.slug == COBALT_MAX
        return "Max is money wasted" if is_a_max else "More RAM than it needs"


class AddedModel(models.Model):
    """A language model that the owner added or someone looked up, as counted from its config."""

    name = models.CharField(max_length=MAX_TEXT, unique=True)
    params_b = models.FloatField()
    shape = models.JSONField()
    context = models.PositiveIntegerField()
    # For each weight, if the config was of a quantised model.
    bits = models.FloatField(null=True, blank=True)
    # If it was looked up on Hugging Face: the real bits for each weight, by each copy's GGUF tag.
    copies = models.JSONField(null=True, blank=True)
    added_at = models.DateTimeField()

    class Meta:
        ordering = ["name"]
        verbose_name = "language model"

    def __str__(self) -> str:
        return self.name

    @property
    def entry(self) -> Model:
        return Model(
            self.name,
            self.params_b,
            Shape.from_dict(self.shape),
            self.context,
            self.bits,
            is_looked_up=self.copies is not None,
            copies=tuple((self.copies or {}).items()),
        )
