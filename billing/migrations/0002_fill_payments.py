"""Each order's amount paid becomes one row, and each recorded invoice gets its date."""

from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations
from django.db.models import Max, Q

LONDON = ZoneInfo("Europe/London")


def _last(words: Q) -> Max:
    return Max("events__at", filter=Q(events__kind="invoice") & words)


def fill(apps: Any, schema_editor: Any) -> None:
    Order, Payment = apps.get_model("orders", "Order"), apps.get_model("billing", "Payment")
    paid = Order.objects.filter(paid_amount__gt=0).annotate(
        noted_at=_last(Q(events__text__startswith="Paid"))
    )
    rows = []
    for order in paid.values_list(
        "pk", "paid_amount", "source", "noted_at", "paid_at", "placed_at", named=True
    ):
        # A sheet's payments were stamped with the time of the import, which may be years late.
        known = order.noted_at or (order.source != "import" and order.paid_at)
        at = known or order.placed_at
        rows.append(
            Payment(
                order_id=order.pk,
                amount=order.paid_amount,
                date=at.astimezone(LONDON).date(),
                method="web_shop" if order.source in ("shopify", "woocommerce") else "other",
                recorded_at=at,
            )
        )
    Payment.objects.bulk_create(rows, batch_size=500)

    invoiced = Order.objects.exclude(invoice_number="").annotate(
        at=_last(Q(events__text__startswith="Invoiced"))
    )
    for pk, at, placed_at in list(invoiced.values_list("pk", "at", "placed_at")):
        Order.objects.filter(pk=pk).update(
            invoiced_date=(at or placed_at).astimezone(LONDON).date()
        )


class Migration(migrations.Migration):
    dependencies = [("billing", "0001_initial")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
