import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workshop", "0010_dated_money"),
    ]

    operations = [
        migrations.CreateModel(
            name="Blob",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="workshop",
            name="final_checklist",
            field=models.TextField(
                blank=True,
                help_text="One point on each line. The builder ticks them all before a machine is packed.",
                validators=[django.core.validators.MaxLengthValidator(2000)],
                verbose_name="checklist for the final check",
            ),
        ),
    ]
