from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from cobaltshop.management.file_locks import file_lock
from workshop.acts import Act
from workshop.errors import Invalid, Refused

_MIGRATION_LOCK = 5090


class ShopCommand(BaseCommand):
    """Migrates the database first, and reports a refusal as one line with exit status 1."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self.prepare()
            return super().execute(*args, **options)
        except (Invalid, Refused) as error:
            raise CommandError(str(error)) from None
        except DatabaseError as error:
            why = str(error).partition("\n")[0]
            raise CommandError(f"The database could not be used: {why}") from None

    def prepare(self) -> None:
        migrate_if_needed()

    @property
    def act(self) -> Act:
        return Act("the command line", timezone.now())


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate_if_needed() -> None:
    if not is_migrated():
        with _migration_lock():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _migration_lock() -> Iterator[None]:
    """Commands that start together would otherwise all try to create the same tables."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
    else:
        with file_lock("migrate", seconds=600) as is_held:
            if not is_held:
                raise CommandError("Another command is still migrating the database.")
            yield
