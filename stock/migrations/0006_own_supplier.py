from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("stock", "0005_used_cards"),
    ]

    operations = [
        migrations.AddField(
            model_name="card",
            name="own_supplier",
            field=models.CharField(blank=True, max_length=100),
        ),
    ]
