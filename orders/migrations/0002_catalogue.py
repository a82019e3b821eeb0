"""A new shop's first rows: its two machines, and its settings."""

from typing import Any

from django.db import migrations

_BOTH = {"gpu": "RTX 5090 32GB", "cpu": "Ryzen 9 9950X", "vram_gib": 31.3}
_MACHINES = {
    "cobalt": {
        "name": "G6 Cobalt",
        "case": "Corsair 5000D",
        "ram_gb": 64,
        "ram_visible_gib": 60,
        "ram_budget_gib": 54,
        "memory_speed_mts": 5600,
    },
    "cobalt-max": {
        "name": "Cobalt Max",
        "case": "APNX C1",
        "ram_gb": 128,
        "ram_visible_gib": 123,
        "ram_budget_gib": 115,
        # The 9950X's rating with four DIMMs.
        "memory_speed_mts": 3600,
    },
}


def open_the_shop(apps: Any, schema_editor: Any) -> None:
    apps.get_model("workshop", "Workshop").objects.get_or_create(pk=1)
    for slug, fields in _MACHINES.items():
        apps.get_model("orders", "Machine").objects.get_or_create(
            slug=slug, defaults=_BOTH | fields
        )


class Migration(migrations.Migration):
    dependencies = [("orders", "0001_initial"), ("workshop", "0001_initial")]
    operations = [migrations.RunPython(open_the_shop, migrations.RunPython.noop)]
