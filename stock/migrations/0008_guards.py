from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("stock", "0007_parcels"),
    ]

    operations = [
        migrations.AddField(
            model_name="card",
            name="cleared_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
    ]
