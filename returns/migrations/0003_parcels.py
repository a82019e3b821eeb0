import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("returns", "0002_dated_money"),
    ]

    operations = [
        migrations.AddField(
            model_name="return",
            name="parts_back",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="return",
            name="kind",
            field=models.CharField(
                choices=[
                    ("warranty", "It has a fault"),
                    ("damaged", "It arrived damaged"),
                    ("changed_mind", "It is no longer wanted"),
                    ("lost", "The courier lost it"),
                    ("came_back", "It came back undelivered"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="return",
            name="outcome",
            field=models.CharField(
                blank=True,
                choices=[
                    ("repair", "Repair"),
                    ("replace", "Replace"),
                    ("refund", "Refund"),
                    ("no_fault", "No fault found"),
                    ("resend", "Send it again"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="CourierClaim",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "value",
                    models.DecimalField(blank=True, decimal_places=2, max_digits=15, null=True),
                ),
                (
                    "reference",
                    models.CharField(
                        blank=True, max_length=60, verbose_name="the courier's reference"
                    ),
                ),
                ("deadline", models.DateField(verbose_name="claim by")),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("paid", "They paid"),
                            ("refused", "They refused the claim"),
                            ("dropped", "We dropped it"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "amount_paid",
                    models.DecimalField(blank=True, decimal_places=2, max_digits=15, null=True),
                ),
                (
                    "loss",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="courier_claim",
                        to="returns.return",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
