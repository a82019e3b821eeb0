from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sizing", "0005_fill_assessments"),
    ]

    operations = [
        migrations.AddField(
            model_name="addedmodel",
            name="copies",
            field=models.JSONField(blank=True, null=True),
        ),
    ]
