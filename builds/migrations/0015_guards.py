from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("builds", "0014_parcels"),
    ]

    operations = [
        migrations.AddField(
            model_name="stresstest",
            name="once_failed_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="build",
            name="blocker",
            field=models.CharField(
                blank=True,
                choices=[
                    ("sizing", "Held until the sizing call is made"),
                    ("hold", "On hold"),
                    ("change", "A builder must read a change to it"),
                    ("card", "Waiting for a card"),
                    ("part", "Waiting for a part"),
                    ("call", "The customer must be rung first"),
                    ("payment", "Not paid"),
                    ("date", "The customer wants it later"),
                    ("together", "Waiting for the rest of its order"),
                    ("unpacked", "Not packed yet"),
                ],
                editable=False,
                max_length=8,
            ),
        ),
    ]
