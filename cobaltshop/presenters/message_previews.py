"""Each message to customers, written about a made-up order that is never stored."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from builds.delays import Cause, Delays
from builds.models import Build
from builds.specification import specification_of
from builds.stages import Stage
from cobaltshop.presenters import messages
from cobaltshop.selectors.bills import bill_of
from notifications.channels import URGENT
from notifications.content import Content
from notifications.models import Message
from orders.delivery import COLLECTION
from orders.models import Machine, Order, OrderItem, Quote
from orders.queries import quote_document
from returns.models import Return
from sizing.models import Sizing
from stock.models import Card
from workshop.calendar import local_date
from workshop.models import Workshop

Kind = Message.Kind
# No stored row has this id, so every look-up from the sample comes back empty.
_NOWHERE = 0


@dataclass(frozen=True)
class Preview:
    kind: str
    always_texted: bool
    sms: str
    subject: str
    text: str
    html: str


def all_previews(shop: Workshop, now: datetime) -> list[Preview]:
    return [
        Preview(
            "Back on time" if content.context.get("back_on_time") else Kind(content.kind).label,
            content.kind in URGENT or bool(content.context.get("back_on_time")),
            content.sms(),
            *content.email(),
        )
        for content in _contents(shop, now)
    ]


def _contents(shop: Workshop, now: datetime) -> list[Content]:
    on_time, late = _sample(shop, now, days=3), _sample(shop, now, days=8)
    late.delay_record = Delays(lost=((Cause.LATE_CARD, 3),)).as_dict()
    cancelled = _sample(shop, now, days=3)
    cancelled.item.cancelled_at = now
    order, ready = on_time.order, _sample(shop, now, days=0)
    ready.collectable_at, ready.dispatched_at, ready.order.delivery_method = now, now, COLLECTION
    return [
        messages.quotation(shop, _sample_quote(shop, now)),
        messages.confirmed(shop, order),
        messages.date_notice(shop, order, None),
        messages.date_notice(shop, late.order, None),
        messages.date_notice(shop, order, last_delay=Message(kind=Kind.DELAYED)),
        messages.switched(shop, on_time.item),
        *(messages.shipment(kind, shop, [on_time]) for kind in (Kind.DISPATCHED, Kind.CORRECTED)),
        messages.recalled(shop, on_time),
        messages.ready(shop, ready.order),
        messages.shipment(Kind.COLLECTED, shop, [ready]),
        *_about_a_return(shop, now),
        messages.cancelled(shop, cancelled.item),
        messages.link(shop, order),
        messages.written(shop, order, "Whatever you write to them goes here."),
    ]


def _about_a_return(shop: Workshop, now: datetime) -> list[Content]:
    work = _sample(shop, now, days=3)
    booked = Return(reference="CB-SAMPLE-R1", item=work.item, asked_at=now, booked_at=now)
    first = messages.about_return(shop, work.order, booked)
    repair = Return(reference=booked.reference, item=work.item, outcome="repair", work=work)
    return [first, messages.about_return(shop, work.order, repair)]


def _sample_quote(shop: Workshop, now: datetime) -> Quote:
    item = _sample(shop, now, days=3).item
    item.order.status, item.price = Order.Status.QUOTED, item.machine.price or Decimal(4000)
    item.order.vat_included = item.order.vat_rate = shop.vat_rate
    return Quote(
        order=item.order,
        revision=1,
        valid_until=local_date(now) + timedelta(days=shop.quote_days),
        priced=bill_of(item.order).as_dict(),
        lead_time=quote_document.lead_time(item.order, shop, now),
    )


def _sample(shop: Workshop, now: datetime, days: int) -> Build:
    """A build that was promised in five working days, and is expected in `days`."""
    estimate, promised = (shop.calendar.add_working_days(local_date(now), n) for n in (days, 5))
    order = Order(pk=_NOWHERE, reference="CB-SAMPLE", secret="0" * 24, name="Sample Buyer")
    item = OrderItem(pk=_NOWHERE, order=order, position=1, machine=Machine.objects.on_sale()[0])
    # This is what `prefetch_related` would have set, had the order been stored.
    order._prefetched_objects_cache = {"items": [item]}  # type: ignore[attr-defined]
    Sizing(item=item, workload={"task": "inference"})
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
