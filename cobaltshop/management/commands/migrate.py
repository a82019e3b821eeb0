from typing import Any

from django.core.management.commands import migrate
from django.utils import timezone

from cobaltshop.backups import schema
from cobaltshop.management.base import is_migrated
from cobaltshop.workflows.backups import back_up_before
from cobaltshop.workflows.upgrading import fill_summaries


class Command(migrate.Command):
    """Django's own, after a backup and in one transaction, so that it is done wholly or not at all.

    It ends with the summaries of any orders that an earlier release stored.
    """

    def handle(self, *args: Any, **options: Any) -> None:
        if options["plan"] or options["check_unapplied"]:
            super().handle(*args, **options)
            return
        if not (options["app_label"] or is_migrated()) and schema.applied_migrations():
            path = back_up_before("upgrade", timezone.now())
            if options["verbosity"]:
                self.stdout.write(f"The shop as it was before this upgrade is in {path}.")
        with schema.atomic_schema_change():
            super().handle(*args, **options)
            if is_migrated():
                fill_summaries(timezone.now())

    def migration_progress_callback(self, action: str, *args: Any, **kwargs: Any) -> None:
        super().migration_progress_callback(action, *args, **kwargs)
        schema.between_migrations(action)
