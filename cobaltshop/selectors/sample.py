"""A made-up order that is never stored, for the previews of messages."""

from datetime import datetime

from builds.models import Build
from builds.specification import specification_of
from builds.stages import Stage
from orders.models import Machine, Order, OrderItem
from sizing.models import Sizing
from stock.models import Card
from workshop.calendar import local_date
from workshop.models import Workshop

# No stored row has this id, so every look-up from the sample comes back empty.
_NOWHERE = 0


def sample_build(shop: Workshop, now: datetime, days: int = 3) -> Build:
    """A build that was promised in five working days, and is expected in `days`."""
    estimate, promised = (shop.calendar.add_working_days(local_date(now), n) for n in (days, 5))
    order = Order(pk=_NOWHERE, reference="CB-SAMPLE", secret="0" * 24, name="Sample Buyer")
    item = OrderItem(pk=_NOWHERE, order=order, position=1, machine=Machine.objects.on_sale()[0])
    # This is what `prefetch_related` would have set, had the order been stored.
    order._prefetched_objects_cache = {"items": [item]}  # type: ignore[attr-defined]
    Sizing(item=item, workload={"task": "inference"}, agreed_at=now)
    Card(item=item)
    return Build(
        pk=_NOWHERE,
        item=item,
        stage=Stage.QUEUED,
        specification=specification_of(item.machine),
        estimated_dispatch_date=estimate,
        promised_dispatch_date=promised,
        carrier="dpd",
        tracking_number="15501000000000",
    )
