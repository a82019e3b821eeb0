"""Gives older assessments an empty speed, and the adviser's present name. No verdict changes."""

from typing import Any

from django.db import migrations

from sizing.adviser import renamed_in

BATCH = 500


def fill_speeds(apps: Any, schema_editor: Any) -> None:
    sizings = apps.get_model("sizing.Sizing").objects
    adviser = apps.get_model("workshop.Workshop").objects.values_list("adviser", flat=True).first()
    ids = list(sizings.exclude(assessment__has_key="speed").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        batch = list(sizings.filter(pk__in=ids[start : start + BATCH]))
        for sizing in batch:
            old = sizing.assessment
            sizing.assessment = renamed_in(old, adviser) | {
                "speed": dict.fromkeys(old["fit"]),
                "speed_lines": [],
                "alternatives": [each | {"speed": None} for each in old["alternatives"]],
            }
        sizings.bulk_update(batch, ["assessment"], batch_size=100)


class Migration(migrations.Migration):
    dependencies = [("sizing", "0006_looked_up_models"), ("workshop", "0001_initial")]

    operations = [migrations.RunPython(fill_speeds, migrations.RunPython.noop)]
