from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0017_parcels"),
        ("stock", "0006_own_supplier"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="card",
            name="only_cards_in_use_have_a_machine",
        ),
        migrations.AlterField(
            model_name="card",
            name="status",
            field=models.CharField(
                choices=[
                    ("free", "Free"),
                    ("reserved", "Reserved"),
                    ("fitted", "Fitted"),
                    ("shipped", "Shipped"),
                    ("quarantined", "Quarantined"),
                    ("returned", "Returned to supplier"),
                    ("used", "Used, on the shelf"),
                    ("written_off", "Written off"),
                ],
                db_index=True,
                default="free",
                max_length=12,
            ),
        ),
        migrations.AddConstraint(
            model_name="card",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("item__isnull", False), ("status__in", ["reserved", "fitted", "shipped"])
                    ),
                    models.Q(
                        ("item__isnull", True),
                        ("status__in", ["free", "quarantined", "returned", "used", "written_off"]),
                    ),
                    _connector="OR",
                ),
                name="only_cards_in_use_have_a_machine",
            ),
        ),
    ]
