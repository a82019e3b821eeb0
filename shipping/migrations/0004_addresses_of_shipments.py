from typing import Any

from django.db import migrations

FIELDS = ("line1", "line2", "town", "postcode")


def _address(was: str) -> list[str]:
    """The history has an old address on one line, with commas between its parts."""
    line1, *middle, town, postcode = was.removeprefix("Was: ").split(", ")
    return [line1[:120], ", ".join(middle)[:120], town[:80], postcode[:16]]


def fill_in(apps: Any, schema_editor: Any) -> None:
    Shipment, Event = apps.get_model("shipping", "Shipment"), apps.get_model("orders", "Event")
    changes = Event.objects.filter(kind="address", detail__regex=r"^Was: .+, .+, .+")
    changed = set(changes.values_list("order", flat=True))
    for shipment in Shipment.objects.select_related("order").iterator(500):
        order = shipment.order
        address = [getattr(order, name) for name in FIELDS]
        later = changes.filter(order=order, at__gt=shipment.dispatched_at).order_by("id")
        if order.pk in changed and (change := later.first()):
            address = _address(change.detail)
        fields = dict(zip(FIELDS, address, strict=True)) if shipment.carrier else {}
        Shipment.objects.filter(pk=shipment.pk).update(
            shipping_method=order.shipping_method, **fields
        )


class Migration(migrations.Migration):
    dependencies = [("shipping", "0003_parcels"), ("orders", "0017_parcels")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
