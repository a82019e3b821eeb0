from typing import Any

from django.core.management.commands import migrate
from django.utils import timezone

from cobaltshop.management.base import is_migrated
from cobaltshop.workflows.upgrading import fill_summaries


class Command(migrate.Command):
    """Django's own, and then the summaries of any orders that an earlier release stored."""

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        if not (options["plan"] or options["check_unapplied"]) and is_migrated():
            fill_summaries(timezone.now())
