import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("orders", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="OptOut",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("phone", models.CharField(max_length=32, unique=True)),
                ("since_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("provider_id", models.CharField(max_length=64, unique=True)),
                ("phone", models.CharField(db_index=True, max_length=32)),
                ("body", models.TextField(blank=True)),
                ("received_at", models.DateTimeField()),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replies",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "verbose_name": "text received",
                "verbose_name_plural": "texts received",
            },
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("sizing", "Sizing"),
                            ("stock", "No card due"),
                            ("date_at_risk", "Date at risk"),
                            ("delivery_zone", "Not UK mainland"),
                            ("test_failed", "Failed twice"),
                            ("unreachable", "Message did not arrive"),
                            ("enquiry", "Enquiry"),
                            ("cancellation", "Cancelled in the web shop"),
                        ],
                        max_length=16,
                    ),
                ),
                ("cause", models.TextField(blank=True)),
                ("script", models.TextField(verbose_name="what to say")),
                ("name", models.CharField(blank=True, max_length=120)),
                ("phone", models.CharField(blank=True, max_length=32)),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("said", models.TextField(blank=True, verbose_name="what they said")),
                ("workload", models.JSONField(default=dict)),
                ("raised_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("keep", "Keeps the machine"),
                            ("switch", "Switches machine"),
                            ("no_answer", "No answer"),
                            ("done", "Done"),
                        ],
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calls",
                        to="orders.orderitem",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calls",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("closed_at__isnull", True)),
                        fields=["due_at"],
                        name="call_open",
                    ),
                    models.Index(
                        condition=models.Q(("cause__gt", "")),
                        fields=["reason"],
                        name="call_standing",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("closed_at__isnull", True), ("item__isnull", True)),
                        fields=("reason", "order"),
                        name="one_open_call_per_order",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("closed_at__isnull", True)),
                        fields=("reason", "item"),
                        name="one_open_call_per_machine",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("scheduled", "Scheduled"),
                            ("delayed", "Delayed"),
                            ("dispatched", "Dispatched"),
                            ("corrected", "Tracking number corrected"),
                            ("recalled", "Dispatch undone"),
                            ("cancelled", "Cancelled"),
                            ("link", "Tracking link"),
                            ("call", "Urgent call"),
                            ("digest", "Morning call list"),
                            ("bench", "Stress test alert"),
                            ("trial", "Test message"),
                        ],
                        max_length=16,
                    ),
                ),
                ("cause", models.CharField(max_length=120)),
                (
                    "channel",
                    models.CharField(choices=[("email", "Email"), ("sms", "SMS")], max_length=5),
                ),
                ("recipient", models.CharField(blank=True, max_length=254)),
                ("subject", models.TextField(blank=True)),
                ("body", models.TextField(blank=True)),
                ("html", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("sending", "Sending"),
                            ("sent", "Sent"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                            ("withdrawn", "Withdrawn"),
                            ("not_sent", "Not sent"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                ("sent_at", models.DateTimeField(blank=True, null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("doubts", models.PositiveSmallIntegerField(default=0)),
                ("provider_id", models.CharField(blank=True, db_index=True, max_length=64)),
                ("overtaken", models.BooleanField(default=False)),
                ("dealt_with", models.BooleanField(default=False)),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="messages",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("status__in", ["pending", "sending"])),
                        fields=["due_at"],
                        name="message_unfinished",
                    ),
                    models.Index(
                        condition=models.Q(("dealt_with", False), ("status", "failed")),
                        fields=["id"],
                        name="message_in_trouble",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("cause", "channel", "recipient"), name="said_once"
                    )
                ],
            },
        ),
    ]
