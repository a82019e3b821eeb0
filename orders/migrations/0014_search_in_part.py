from contextlib import suppress
from typing import Any

from django.db import DatabaseError, migrations, transaction

_INDEX = (
    "CREATE INDEX IF NOT EXISTS order_by_part_of_number ON orders_order USING gin ("
    "reference gin_trgm_ops, upper(po_number) gin_trgm_ops, "
    "upper(invoice_number) gin_trgm_ops, upper(external_id) gin_trgm_ops)"
)


def add_index(apps: Any, schema_editor: Any) -> None:
    """Only PostgreSQL with pg_trgm can index a search inside a value. Elsewhere it is slower."""
    if schema_editor.connection.vendor == "postgresql":
        with suppress(DatabaseError), transaction.atomic(schema_editor.connection.alias):
            schema_editor.execute(_INDEX)


class Migration(migrations.Migration):
    dependencies = [("orders", "0013_stored_summaries")]

    operations = [migrations.RunPython(add_index, migrations.RunPython.noop)]
