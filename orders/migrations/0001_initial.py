from contextlib import suppress
from typing import Any

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
from django.db import DatabaseError, migrations, models, transaction

import orders.references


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
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Customer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120)),
                ("email", models.EmailField(blank=True, db_index=True, max_length=254)),
                ("phone", models.CharField(blank=True, db_index=True, max_length=32)),
                ("organisation", models.CharField(blank=True, max_length=120)),
                ("erased_at", models.DateTimeField(blank=True, editable=False, null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Machine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("slug", models.SlugField(editable=False, unique=True)),
                ("name", models.CharField(max_length=30)),
                ("gpu", models.CharField(max_length=60, verbose_name="graphics card")),
                ("cpu", models.CharField(max_length=60, verbose_name="processor")),
                ("case", models.CharField(max_length=60)),
                (
                    "ram_gb",
                    models.PositiveSmallIntegerField(
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="RAM fitted, GB",
                    ),
                ),
                (
                    "memory_speed_mts",
                    models.PositiveSmallIntegerField(
                        help_text="The memory check passes at this speed or above.",
                        verbose_name="memory speed, MT/s",
                    ),
                ),
                (
                    "ram_visible_gib",
                    models.FloatField(
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="RAM that Linux shows, GiB",
                    ),
                ),
                (
                    "ram_budget_gib",
                    models.FloatField(
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="RAM for a job, GiB",
                    ),
                ),
                (
                    "vram_gib",
                    models.FloatField(
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="VRAM that PyTorch sees, GiB",
                    ),
                ),
                (
                    "price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        max_digits=9,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="price, £",
                    ),
                ),
            ],
            options={
                "ordering": ["ram_gb"],
            },
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("name", models.CharField(max_length=120)),
                ("email", models.EmailField(blank=True, db_index=True, max_length=254)),
                ("phone", models.CharField(blank=True, db_index=True, max_length=32)),
                ("organisation", models.CharField(blank=True, max_length=120)),
                (
                    "reference",
                    models.CharField(
                        default=orders.references.new_reference, max_length=12, unique=True
                    ),
                ),
                ("secret", models.CharField(default=orders.references.new_secret, max_length=32)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("received", "Received"),
                            ("confirmed", "Confirmed"),
                            ("dispatched", "Dispatched"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="received",
                        max_length=12,
                    ),
                ),
                ("line1", models.CharField(max_length=120)),
                ("line2", models.CharField(blank=True, max_length=120)),
                ("town", models.CharField(max_length=80)),
                ("postcode", models.CharField(db_index=True, max_length=16)),
                (
                    "delivery_zone",
                    models.CharField(
                        choices=[
                            ("mainland", "UK mainland"),
                            ("highlands", "Highlands"),
                            ("scottish_island", "Scottish islands"),
                            ("isle_of_wight", "Isle of Wight"),
                            ("isles_of_scilly", "Isles of Scilly"),
                            ("northern_ireland", "Northern Ireland"),
                            ("isle_of_man", "Isle of Man"),
                            ("channel_islands", "Channel Islands"),
                            ("bfpo", "British Forces Post Office"),
                            ("non_geographic", "Not a physical address"),
                        ],
                        max_length=20,
                    ),
                ),
                ("needed_by", models.DateField(blank=True, null=True)),
                (
                    "po_number",
                    models.CharField(blank=True, max_length=60, verbose_name="purchase order"),
                ),
                ("notes", models.TextField(blank=True)),
                ("source", models.CharField(max_length=20)),
                ("external_id", models.CharField(blank=True, db_index=True, max_length=255)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("placed_at", models.DateTimeField()),
                ("confirmed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="orders.customer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OrderItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("position", models.PositiveSmallIntegerField()),
                (
                    "price",
                    models.DecimalField(blank=True, decimal_places=2, max_digits=9, null=True),
                ),
                ("cancelled_at", models.DateTimeField(blank=True, null=True)),
                (
                    "machine",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.machine",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="items",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("by", models.CharField(max_length=150)),
                ("kind", models.CharField(max_length=30)),
                ("text", models.TextField()),
                ("detail", models.TextField(blank=True)),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="orders.order",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="orders.orderitem",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Sku",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=100, unique=True, verbose_name="SKU")),
                (
                    "machine",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.machine",
                    ),
                ),
            ],
            options={
                "verbose_name": "SKU",
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "source",
                    models.CharField(
                        choices=[("shopify", "Shopify"), ("woocommerce", "WooCommerce")],
                        max_length=20,
                        verbose_name="web shop",
                    ),
                ),
                ("topic", models.CharField(blank=True, max_length=60)),
                ("external_id", models.CharField(blank=True, max_length=64)),
                ("number", models.CharField(blank=True, db_index=True, max_length=64)),
                ("body", models.TextField(blank=True)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("received_at", models.DateTimeField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("held", "Needs attention"),
                            ("done", "Done"),
                            ("dismissed", "Dismissed"),
                            ("erased", "Erased"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="webhooks",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "verbose_name": "web shop delivery",
                "verbose_name_plural": "web shop inbox",
            },
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["status", "-id"], name="order_by_status"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                django.db.models.functions.text.Upper("po_number"), name="order_by_po_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("source", "external_id"),
                name="one_order_per_external_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="orderitem",
            constraint=models.UniqueConstraint(
                fields=("order", "position"), name="one_item_per_position"
            ),
        ),
        migrations.AddIndex(
            model_name="webhook",
            index=models.Index(fields=["status", "id"], name="webhook_by_status"),
        ),
        migrations.AddIndex(
            model_name="webhook",
            index=models.Index(fields=["source", "external_id"], name="webhook_by_sale"),
        ),
        migrations.AddConstraint(
            model_name="webhook",
            constraint=models.UniqueConstraint(
                condition=models.Q(("digest", ""), _negated=True),
                fields=("source", "digest"),
                name="delivered_once",
            ),
        ),
        migrations.RunPython(index_names, migrations.RunPython.noop),
    ]
