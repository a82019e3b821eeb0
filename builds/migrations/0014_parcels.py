import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("builds", "0013_stored_summaries"),
    ]

    operations = [
        migrations.AddField(
            model_name="build",
            name="checked_as",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="builds.build",
            ),
        ),
        migrations.AddField(
            model_name="build",
            name="label_date",
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="build",
            name="label_key",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="build",
            name="labelled_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="build",
            name="warranty_until",
            field=models.DateField(blank=True, null=True),
        ),
    ]
