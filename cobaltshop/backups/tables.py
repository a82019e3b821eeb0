"""Dumps and loads the rows of every installed model in batches, on any database."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Field, JSONField, Model

from cobaltshop.backups.archive import Table

BATCH_SIZE = 500
BLOBS = "workshop.blob"


def models_with_tables(apps: Apps) -> dict[str, type[Model]]:
    every = apps.get_models(include_auto_created=True)
    return {m._meta.label_lower: m for m in every if m._meta.managed and not m._meta.proxy}


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the same instant, and the shop goes on working meanwhile."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        # atomic() is not used here, because it would take the write lock.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def dump(apps: Apps, leaving_out: str = "") -> Iterator[Table]:
    for label, model in models_with_tables(apps).items():
        if label == leaving_out:
            continue
        columns = list(_fields(model))
        rows = model._base_manager.order_by("pk").values_list(*columns)
        yield Table(label, columns, rows.iterator(_batch_size(model)))


def dump_as_found() -> Iterator[Table]:
    """For tables that match no release. It cannot be restored, but nothing in them is lost."""
    for name in connection.introspection.table_names():
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(name)}")
            yield Table(name, [each[0] for each in cursor.description], iter(cursor.fetchone, None))


def load(apps: Apps, tables: Iterable[Table]) -> None:
    """Replaces every row, the migrations' own included. Call it in a transaction."""
    models = models_with_tables(apps)
    names = [model._meta.db_table for model in models.values()]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), names))
    for table in tables:
        _insert(models[table.label], table)
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _insert(model: type[Model], table: Table) -> None:
    """Uses raw SQL, because the ORM would put today's date in `auto_now_add` columns."""
    quote, fields = connection.ops.quote_name, [_fields(model)[name] for name in table.columns]
    columns = ", ".join(quote(str(field.column)) for field in fields)
    placeholders = ", ".join(["%s"] * len(fields))
    sql = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({placeholders})"
    with connection.cursor() as cursor:
        rows = (
            [_prepared(field, value, cursor.db) for field, value in zip(fields, row, strict=True)]
            for row in table.rows
        )
        while batch := list(islice(rows, _batch_size(model))):
            cursor.executemany(sql, batch)


def _batch_size(model: type[Model]) -> int:
    """One file may be 30 MB."""
    return 2 if model._meta.label_lower == BLOBS else BATCH_SIZE


def _prepared(field: "Field[Any, Any]", value: object, database: Any) -> Any:
    if isinstance(field, JSONField) and not field.null:
        # Here None can only be JSON's null.
        return field.get_db_prep_value(value, database)
    return None if value is None else field.get_db_prep_save(field.to_python(value), database)


def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    own = model._meta.local_fields
    return {field.attname: field for field in own if field.concrete and not field.generated}
