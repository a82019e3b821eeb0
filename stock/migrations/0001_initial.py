import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("orders", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("supplier", models.CharField(max_length=100)),
                (
                    "quantity",
                    models.PositiveIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ]
                    ),
                ),
                ("expected_date", models.DateField()),
                ("received", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "cancelled",
                    models.BooleanField(
                        default=False,
                        help_text="For a delivery that was cancelled, or came short for good.",
                        verbose_name="no more will come",
                    ),
                ),
            ],
            options={
                "verbose_name": "supplier delivery",
                "verbose_name_plural": "supplier deliveries",
                "indexes": [
                    models.Index(
                        condition=models.Q(
                            ("cancelled", False), ("received__lt", models.F("quantity"))
                        ),
                        fields=["expected_date"],
                        name="awaited",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Card",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("serial", models.CharField(max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("free", "Free"),
                            ("reserved", "Reserved"),
                            ("fitted", "Fitted"),
                            ("shipped", "Shipped"),
                            ("quarantined", "Quarantined"),
                            ("returned", "Returned to supplier"),
                        ],
                        db_index=True,
                        default="free",
                        max_length=12,
                    ),
                ),
                ("received_at", models.DateTimeField()),
                (
                    "uuid",
                    models.CharField(blank=True, db_index=True, max_length=64, verbose_name="UUID"),
                ),
                ("fault", models.TextField(blank=True)),
                (
                    "item",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="card",
                        to="orders.orderitem",
                    ),
                ),
                (
                    "delivery",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cards",
                        to="stock.delivery",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Upper("serial"), name="unique_serial"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("item__isnull", False),
                                ("status__in", ["reserved", "fitted", "shipped"]),
                            ),
                            models.Q(
                                ("item__isnull", True),
                                ("status__in", ["free", "quarantined", "returned"]),
                            ),
                            _connector="OR",
                        ),
                        name="only_cards_in_use_have_a_machine",
                    ),
                ],
            },
        ),
    ]
