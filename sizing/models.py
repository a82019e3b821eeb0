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
    def flag(self) -> str:
        """What is wrong, in a few words for a list. Empty once it has been talked through."""
        if not self.needs_call:
            return ""
        if not self.workload:
            return "Workload not known"
        return {"undersized": "Needs the Max", "oversized": "Max is money wasted"}.get(
            self.assessment["match"], "Will not run" if self.holds else "Check the sizing"
        )
