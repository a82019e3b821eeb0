import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("orders", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Sizing",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="sizing",
                        serialize=False,
                        to="orders.orderitem",
                    ),
                ),
                ("workload", models.JSONField(default=dict)),
                ("assessment", models.JSONField()),
                ("agreed", models.TextField(blank=True)),
                ("agreed_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
    ]
