import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0016_web_money"),
    ]

    operations = [
        migrations.AddField(
            model_name="extra",
            name="ram_gb",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="Only for a change of memory. Give all that the machine then has, such as 96.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(16),
                    django.core.validators.MaxValueValidator(4096),
                ],
                verbose_name="RAM fitted with it, GB",
            ),
        ),
        migrations.AddField(
            model_name="extra",
            name="warranty_months",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="Only for a longer warranty. Give its whole length, such as 36.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(120),
                ],
                verbose_name="warranty with it, months",
            ),
        ),
        migrations.AlterField(
            model_name="orderitem",
            name="work",
            field=models.CharField(
                blank=True,
                choices=[
                    ("repair", "Repair"),
                    ("replacement", "Replacement"),
                    ("retest", "Retest"),
                    ("resend", "To send again"),
                ],
                max_length=12,
            ),
        ),
    ]
