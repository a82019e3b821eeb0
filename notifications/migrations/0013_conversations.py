import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0012_parcels"),
        ("orders", "0017_parcels"),
        ("workshop", "0011_conversations"),
    ]

    operations = [
        migrations.CreateModel(
            name="Mailbox",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("since", models.DateField()),
                ("uid_validity", models.BigIntegerField(default=0)),
                ("last_uid", models.BigIntegerField(default=0)),
                ("problem", models.TextField(blank=True)),
                ("failing_since", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.AlterModelOptions(
            name="reply",
            options={
                "verbose_name": "message received",
                "verbose_name_plural": "messages received",
            },
        ),
        migrations.AddField(
            model_name="message",
            name="answers",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="notifications.reply",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="cc",
            field=models.EmailField(blank=True, max_length=254),
        ),
        migrations.AddField(
            model_name="message",
            name="file_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="message",
            name="was_readdressed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="reply",
            name="call",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="replies",
                to="notifications.call",
            ),
        ),
        migrations.AddField(
            model_name="reply",
            name="channel",
            field=models.CharField(
                choices=[("sms", "Text"), ("email", "Email"), ("page", "Request for a call")],
                default="sms",
                max_length=5,
            ),
        ),
        migrations.AddField(
            model_name="reply",
            name="is_from_customer",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="reply",
            name="is_gone",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="reply",
            name="is_kept",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="reply",
            name="kind",
            field=models.CharField(
                choices=[
                    ("message", "Message"),
                    ("bounce", "Bounce"),
                    ("delayed", "Notice of a delay"),
                    ("automatic", "Automatic email"),
                ],
                default="message",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="reply",
            name="quoted",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="reply",
            name="raw",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="workshop.blob",
            ),
        ),
        migrations.AddField(
            model_name="reply",
            name="references",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="reply",
            name="remark",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="reply",
            name="sender",
            field=models.CharField(blank=True, db_index=True, max_length=254),
        ),
        migrations.AddField(
            model_name="reply",
            name="sender_name",
            field=models.CharField(blank=True, max_length=120),
        ),
        migrations.AddField(
            model_name="reply",
            name="subject",
            field=models.TextField(blank=True),
        ),
        migrations.AddIndex(
            model_name="reply",
            index=models.Index(
                condition=models.Q(
                    ("call", None),
                    ("channel", "email"),
                    ("is_gone", False),
                    ("order", None),
                    ("raw", None),
                ),
                fields=["id"],
                name="reply_of_stranger",
            ),
        ),
    ]
