"""What has happened to one record."""

from datetime import datetime

from django.db.models import Model

from builds.models import Build, StressTest
from notifications.models import Call, Reply
from orders.models import Event, Extra, File, Machine, Order, OrderItem, Webhook
from orders.models.events import EventQuerySet
from returns.models import Claim, CourierClaim, Return
from stock.models import Card, Delivery, Part
from workshop.acts import Act
from workshop.models import User

MOST_RECENT = 5


def recent_changes(record: Model | None, since: datetime | None, reader: User) -> list[Event]:
    """People's changes to the record, oldest first, as far as the reader's role may see them."""
    events = _events_of(record).exclude(by=Act.THE_SHOP)
    if not reader.sells:
        events = events.for_builders()
    if since:
        events = events.filter(at__gte=since)
    return list(events.order_by("-id")[: MOST_RECENT if since else 1])[::-1]


def _events_of(record: Model | None) -> EventQuerySet:
    events = Event.objects.all()
    match record:
        case Order():
            return events.filter(order=record)
        case OrderItem():
            return events.filter(item=record)
        case Build():
            return events.filter(item=record.item_id)
        case StressTest():
            return events.filter(item=record.build.item_id)
        case Return():
            return events.filter(item=record.item_id, kind=Event.Kind.RETURN)
        case Call() | Webhook():
            return events.filter(order=record.order_id) if record.order_id else events.none()
        case Delivery():
            return events.filter(kind=Event.Kind.DELIVERY)
        case Part() | Claim() | CourierClaim() | Card() | File() | Reply() | None:
            return events.none()
        case Machine() | Extra():
            return events.filter(kind=Event.Kind.CATALOGUE)
    return events.filter(kind=Event.Kind.SETTINGS)
