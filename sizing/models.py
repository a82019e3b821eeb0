from django.db import models

from orders.models import OrderItem
from sizing.workload import Workload, parse_workload


class Sizing(models.Model):
    """What a machine is for, the assessment that it was given, and what was agreed about it."""

    item = models.OneToOneField(OrderItem, models.PROTECT, primary_key=True, related_name="sizing")
    workload = models.JSONField(default=dict)
    assessment = models.JSONField()
    agreed = models.TextField(blank=True)
    agreed_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.declared.describe()

    @property
    def declared(self) -> Workload:
        return parse_workload(self.workload)

    @property
    def needs_call(self) -> bool:
        return bool(self.assessment["call_kevin"]) and not self.agreed_at

    @property
    def holds(self) -> bool:
        return bool(self.assessment["hold_recommended"]) and not self.agreed_at

    @property
    def flags(self) -> list[str]:
        """What is wrong, in a few words for a list."""
        hopeless = set(self.assessment["fit"].values()) == {"does_not_fit"}
        if not self.needs_call:
            return ["Advised: will not run"] if hopeless and self.agreed_at else []
        if not self.workload:
            return ["Workload not known"]
        match = {"undersized": ["Needs the Max"], "oversized": ["Max is money wasted"]}
        found = match.get(self.assessment["match"], [])
        # "Needs the Max" alone would sell a Max that cannot run the job either.
        if hopeless:
            return [*found, "Runs on neither"]
        return found or ["Will not run" if self.holds else "Check the sizing"]
