"""Gives release 1.0's assessments the three fields that later ones have. No advice changes."""

from typing import Any

from django.db import migrations

BATCH = 500


def fill_assessments(apps: Any, schema_editor: Any) -> None:
    sizings = apps.get_model("sizing.Sizing").objects
    ids = list(sizings.exclude(assessment__has_key="understood").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        batch = list(sizings.filter(pk__in=ids[start : start + BATCH]))
        for sizing in batch:
            sizing.assessment |= {"workload": sizing.workload, "sized_as": None, "understood": []}
        sizings.bulk_update(batch, ["assessment"], batch_size=100)


class Migration(migrations.Migration):
    dependencies = [("sizing", "0004_added_models")]

    operations = [migrations.RunPython(fill_assessments, migrations.RunPython.noop)]
