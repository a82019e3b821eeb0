"""Gives release 1.0's messages what later ones record: their shipment, machines and time."""

from typing import Any

from django.db import migrations
from django.db.models import F, OuterRef, Subquery


def fill_shipments(apps: Any, schema_editor: Any) -> None:
    """Each of 1.0's messages was about one machine, which has since been given a shipment."""
    messages = apps.get_model("notifications.Message").objects
    old = messages.filter(kind__in=["dispatched", "corrected"], shipment=None).exclude(item=None)
    changed = list(old.only("item"))
    for message in changed:
        message.covers = [message.item_id]
    messages.bulk_update(changed, ["covers"], batch_size=100)
    # One that was overtaken may be about a dispatch that was undone, and is never sent again.
    parcel = apps.get_model("shipping.Parcel").objects.filter(build__item=OuterRef("item"))
    old.filter(overtaken=False).update(shipment=Subquery(parcel.values("shipment")))


def fill_written_at(apps: Any, schema_editor: Any) -> None:
    """1.0 wrote a message's words once, when it made the message."""
    messages = apps.get_model("notifications.Message").objects
    messages.filter(written_at=None).exclude(body="").update(written_at=F("created_at"))


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0009_shipments_and_returns"),
        ("shipping", "0002_parcels_of_release_1_0"),
    ]

    operations = [
        migrations.RunPython(fill_shipments, migrations.RunPython.noop),
        migrations.RunPython(fill_written_at, migrations.RunPython.noop),
    ]
