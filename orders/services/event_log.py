"""Writing to the event log, which staff read as an order's history."""

from collections.abc import Iterable

from orders.models import Event, Order, OrderItem
from workshop.acts import Act

# None is for a change to the shop as a whole.
About = Order | OrderItem | None


def record(act: Act, about: About, kind: Event.Kind, text: str, detail: str = "") -> None:
    record_all([entry(act, about, kind, text, detail)])


def entry(act: Act, about: About, kind: Event.Kind, text: str, detail: str = "") -> Event:
    """An unsaved event, for `record_all`."""
    item = about if isinstance(about, OrderItem) else None
    order_id = item.order_id if item else about.pk if about else None
    # Django checks choices only in forms, so a misspelt kind would otherwise be stored.
    kind = Event.Kind(kind)
    return Event(
        order_id=order_id, item=item, at=act.now, by=act.by, kind=kind, text=text, detail=detail
    )


def record_all(events: Iterable[Event]) -> None:
    Event.objects.bulk_create(events, batch_size=500)
