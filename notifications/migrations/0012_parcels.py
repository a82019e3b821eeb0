from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0011_dated_money"),
    ]

    operations = [
        migrations.AlterField(
            model_name="call",
            name="reason",
            field=models.CharField(
                choices=[
                    ("sizing", "Sizing"),
                    ("stock", "No card or part due"),
                    ("date_at_risk", "Date at risk"),
                    ("delivery_zone", "Not UK mainland"),
                    ("test_failed", "Failed twice"),
                    ("unreachable", "Message did not arrive"),
                    ("enquiry", "Enquiry"),
                    ("cancellation", "Cancelled in the web shop"),
                    ("quote", "Chase the quote"),
                    ("quote_accepted", "Quote accepted"),
                    ("payment", "Payment needed"),
                    ("reminder", "Call back"),
                    ("parcel_overdue", "Parcel is overdue"),
                    ("parcel_wrong", "Parcel has gone wrong"),
                    ("may_have_left", "Did it leave?"),
                    ("uncollected", "Not collected"),
                    ("return", "Asked for a return"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="message",
            name="kind",
            field=models.CharField(
                choices=[
                    ("confirmed", "Confirmed"),
                    ("scheduled", "Dispatch date"),
                    ("delayed", "Delayed"),
                    ("dispatched", "Dispatched"),
                    ("corrected", "Tracking number corrected"),
                    ("recalled", "Dispatch undone"),
                    ("cancelled", "Cancelled"),
                    ("switched", "Model switched"),
                    ("link", "Tracking link"),
                    ("call", "Urgent call"),
                    ("digest", "Morning call list"),
                    ("bench", "Stress test alert"),
                    ("trial", "Test message"),
                    ("quote", "Quote"),
                    ("written", "Written by staff"),
                    ("ready", "Ready to collect"),
                    ("collected", "Collected"),
                    ("return", "Return"),
                    ("repair", "Repair or replacement"),
                    ("lost", "Parcel not delivered"),
                    ("resending", "Parcel to be made good"),
                    ("total", "New total"),
                    ("refund", "Refund paid"),
                    ("document", "Invoice or credit note"),
                ],
                max_length=16,
            ),
        ),
    ]
