import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0013_conversations"),
        ("orders", "0017_parcels"),
        ("returns", "0003_parcels"),
        ("workshop", "0011_conversations"),
    ]

    operations = [
        migrations.AddField(
            model_name="order",
            name="has_files",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="event",
            name="kind",
            field=models.CharField(
                choices=[
                    ("placed", "Order placed"),
                    ("confirmed", "Order confirmed"),
                    ("cancelled", "Machine cancelled"),
                    ("address", "Address changed"),
                    ("contact", "Contact changed"),
                    ("details", "Details changed"),
                    ("customer", "Moved to another customer"),
                    ("note", "Note"),
                    ("link", "Tracking link replaced"),
                    ("price", "Price changed"),
                    ("assessed", "Sizing assessed"),
                    ("switched", "Model switched"),
                    ("web_shop", "Web shop"),
                    ("call", "Call"),
                    ("message", "Message"),
                    ("promised", "Date promised"),
                    ("delayed", "Date changed"),
                    ("moved_up", "Moved up the queue"),
                    ("stage", "Stage reached"),
                    ("undone", "Stage undone"),
                    ("held", "Put on hold"),
                    ("released", "Hold released"),
                    ("part", "Part swapped"),
                    ("memory_check", "Memory check"),
                    ("stress_test", "Stress test"),
                    ("parcel", "Parcel corrected"),
                    ("card", "Card"),
                    ("delivery", "Supplier delivery"),
                    ("settings", "Settings"),
                    ("catalogue", "Catalogue"),
                    ("time_off", "Closure or days off"),
                    ("staff", "Staff"),
                    ("token", "API token"),
                    ("export", "Personal data exported"),
                    ("erased", "Personal data erased"),
                    ("extras", "Extras or workshop note"),
                    ("quote", "Quote"),
                    ("invoice", "Invoice or payment"),
                    ("question", "Customer's question"),
                    ("card_removed", "Card taken out of a machine"),
                    ("return", "Return"),
                    ("file", "Photo or file"),
                ],
                max_length=30,
            ),
        ),
        migrations.CreateModel(
            name="File",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=155)),
                ("content_type", models.CharField(max_length=40)),
                ("size", models.PositiveIntegerField()),
                ("for_customer", models.BooleanField(default=False)),
                ("from_outside", models.BooleanField(default=False)),
                ("added_at", models.DateTimeField()),
                ("added_by", models.CharField(max_length=150)),
                (
                    "call",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="files",
                        to="notifications.call",
                    ),
                ),
                (
                    "came_back",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="files",
                        to="returns.return",
                    ),
                ),
                (
                    "content",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="workshop.blob",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="files",
                        to="orders.orderitem",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="files",
                        to="orders.order",
                    ),
                ),
                (
                    "reply",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="files",
                        to="notifications.reply",
                    ),
                ),
                (
                    "thumbnail",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="workshop.blob",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("for_customer", False), ("order__isnull", False), _connector="OR"
                        ),
                        name="shown_file_has_an_order",
                    )
                ],
            },
        ),
    ]
