"""Rebuilds the schema as of any set of migrations, so that a new release can load an old backup."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.apps import apps
from django.apps.registry import Apps
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from workshop.models import Workshop


def applied_migrations() -> frozenset[str]:
    return frozenset(map(".".join, MigrationRecorder(connection).applied_migrations()))


def unknown_migrations(migrations: frozenset[str]) -> frozenset[str]:
    """Returns the migrations that this release does not have."""
    plan = _plan(MigrationExecutor(connection), migrations)
    return migrations - {name for step in plan for name in (str(step), *_replaced(step))}


def models_at(migrations: frozenset[str]) -> Apps:
    executor = MigrationExecutor(connection)
    nodes = [(step.app_label, step.name) for step in _plan(executor, migrations)]
    return executor.loader.project_state(nodes).apps


@contextmanager
def atomic_schema_change() -> Iterator[None]:
    # SQLite changes a schema only with foreign keys off, and cannot turn them off once begun.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def lock_shop() -> None:
    """Takes the shop's lock, whichever columns its row has at present."""
    list(Workshop.objects.select_for_update().values_list("pk"))


def rebuild(migrations: frozenset[str]) -> Apps:
    """Drops the shop's tables, and makes them again as they stood after these migrations."""
    # An upgrade that was cut short may have left tables that today's models do not have.
    ours = tuple(f"{app.label}_" for app in apps.get_app_configs())
    known = connection.introspection.django_table_names()
    known += [MigrationRecorder.Migration._meta.db_table]
    tables = [t for t in connection.introspection.table_names() if t in known or t.startswith(ours)]
    with connection.schema_editor() as editor:
        for table in tables:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    return _migrate(migrations)


def migrate_forward() -> None:
    _migrate(None)
    ContentType.objects.clear_cache()
    # Nothing is left to apply, but the command also adds new models' types and permissions.
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _migrate(migrations: frozenset[str] | None) -> Apps:
    executor = MigrationExecutor(connection, between_migrations)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    wanted = [entry for entry in plan if migrations is None or _is_among(entry[0], migrations)]
    return executor.migrate([], plan=wanted).apps


def between_migrations(action: str, *details: object) -> None:
    # PostgreSQL will not alter a table while checks on its new rows wait for the commit.
    if action in ("apply_success", "unapply_success") and connection.vendor == "postgresql":
        connection.check_constraints()


def _plan(executor: MigrationExecutor, migrations: frozenset[str]) -> list[Migration]:
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    return [step for step, _ in whole if _is_among(step, migrations)]


def _is_among(step: Migration, migrations: frozenset[str]) -> bool:
    """A squashed migration counts if all that it replaces do."""
    return str(step) in migrations or migrations.issuperset(_replaced(step) or [str(step)])


def _replaced(step: Migration) -> Collection[str]:
    return [".".join(key) for key in step.replaces]
