import rest_framework.utils.encoders
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workshop", "0011_conversations"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiReply",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("fingerprint", models.CharField(max_length=64)),
                ("at", models.DateTimeField(db_index=True)),
                ("status", models.PositiveSmallIntegerField()),
                (
                    "body",
                    models.JSONField(encoder=rest_framework.utils.encoders.JSONEncoder, null=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="SecondPlace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("shop_id", models.CharField(max_length=8)),
                ("place", models.TextField(blank=True)),
                ("since", models.DateTimeField()),
                ("tried_at", models.DateTimeField(blank=True, null=True)),
                ("good_at", models.DateTimeField(blank=True, null=True)),
                ("problem", models.TextField(blank=True)),
                ("erasures_sent", models.PositiveIntegerField(default=0)),
                ("unwanted", models.JSONField(default=dict)),
            ],
        ),
        migrations.AddField(
            model_name="workshop",
            name="numbers_in_doubt_since",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="workshop",
            name="numbers_used",
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="workshop",
            name="paragraphs",
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="workshop",
            name="sealed",
            field=models.TextField(blank=True, editable=False),
        ),
    ]
