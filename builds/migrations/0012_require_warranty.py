from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("builds", "0011_fill_warranties")]

    operations = [
        migrations.AlterField(
            model_name="build",
            name="warranty_months",
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]
