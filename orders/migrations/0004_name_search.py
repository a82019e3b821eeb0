from contextlib import suppress
from typing import Any

from django.db import DatabaseError, migrations, transaction


def index_names(apps: Any, schema_editor: Any) -> None:
    """Only PostgreSQL can index a search inside a name. Without this, search is only slower."""
    if schema_editor.connection.vendor == "postgresql":
        with suppress(DatabaseError), transaction.atomic(schema_editor.connection.alias):
            schema_editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
            schema_editor.execute(
                "CREATE INDEX order_by_name ON orders_order "
                "USING gin (name gin_trgm_ops, organisation gin_trgm_ops)"
            )


class Migration(migrations.Migration):
    dependencies = [("orders", "0003_web_shops")]
    operations = [migrations.RunPython(index_names, migrations.RunPython.noop)]
