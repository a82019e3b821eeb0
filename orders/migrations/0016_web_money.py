from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("orders", "0015_dated_money")]

    operations = [
        migrations.AddField(
            model_name="order",
            name="web_lines",
            field=models.JSONField(default=dict, editable=False),
        ),
        # The webhooks that are stored already get a null, which has `migrate` compare them.
        migrations.AddField(
            model_name="webhook", name="money_differs", field=models.BooleanField(null=True)
        ),
        migrations.AlterField(
            model_name="webhook",
            name="money_differs",
            field=models.BooleanField(default=False, null=True),
        ),
    ]
