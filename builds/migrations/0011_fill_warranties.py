"""Gives release 1.0's machines the warranty that they have been following: the shop's setting."""

from typing import Any

from django.db import migrations


def fill_warranties(apps: Any, schema_editor: Any) -> None:
    shop = apps.get_model("workshop.Workshop")
    months = (shop.objects.first() or shop()).warranty_months
    unrecorded = apps.get_model("builds.Build").objects.filter(warranty_months=None)
    unrecorded.filter(item__work="").update(warranty_months=months)
    # The rest are repairs and replacements, which go by the machine that was sold.
    unrecorded.update(warranty_months=0)


class Migration(migrations.Migration):
    dependencies = [
        ("builds", "0010_imported_machines"),
        ("orders", "0012_delivery_and_work"),
        ("workshop", "0008_warranty_and_parcel_days"),
    ]

    operations = [migrations.RunPython(fill_warranties, migrations.RunPython.noop)]
