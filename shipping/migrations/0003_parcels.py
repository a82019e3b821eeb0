from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("shipping", "0002_parcels_of_release_1_0"),
    ]

    operations = [
        migrations.AddField(
            model_name="couriersettings",
            name="statuses",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="shipment",
            name="line1",
            field=models.CharField(blank=True, max_length=120),
        ),
        migrations.AddField(
            model_name="shipment",
            name="line2",
            field=models.CharField(blank=True, max_length=120),
        ),
        migrations.AddField(
            model_name="shipment",
            name="postcode",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="shipment",
            name="shipping_method",
            field=models.CharField(blank=True, max_length=120),
        ),
        migrations.AddField(
            model_name="shipment",
            name="town",
            field=models.CharField(blank=True, max_length=80),
        ),
    ]
