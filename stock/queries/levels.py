"""Cards in stock and on order, against the machines that need them."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, Q, QuerySet

from builds.models import Build
from stock.models import Card, Delivery
from workshop.calendar import local_date
from workshop.prepared import Prepared, totals


@dataclass(frozen=True)
class StockLevels:
    free: int
    reserved: int
    fitted: int
    quarantined: int
    waiting: int
    # Of cards and of parts.
    deliveries: list[Delivery]
    today: date

    @property
    def due(self) -> int:
        return sum(d.outstanding for d in self.card_deliveries if d.expected_date >= self.today)

    @property
    def overdue(self) -> int:
        return sum(d.outstanding for d in self.card_deliveries) - self.due

    @property
    def card_deliveries(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if not delivery.part_id]


_HERE = [Card.Status.FREE, Card.Status.RESERVED, Card.Status.FITTED, Card.Status.QUARANTINED]
_COUNTS = Prepared(
    Card.objects.filter(status__in=_HERE).values_list("status").annotate(Count("id"))
)
_WAITING = totals(Build.objects.open().filter(item__card=None), Count("pk"))
_DELIVERIES = Prepared(Delivery.objects.awaited().select_related("part"))


def stock_levels(today: date) -> StockLevels:
    counts = dict.fromkeys(map(str, _HERE), 0) | dict(_COUNTS())
    return StockLevels(**counts, waiting=_WAITING.get()[0], deliveries=_DELIVERIES(), today=today)


def deliveries_for(card: Card) -> QuerySet[Delivery]:
    """Those that the card may have come in: awaited, due around its arrival, or its present one."""
    day, month = local_date(card.received_at), timedelta(days=31)
    likely = Q(expected_date__range=(day - month, day + month)) | Q(pk=card.delivery_id or 0)
    return (
        Delivery.objects.of_cards()
        .filter(likely | Q(pk__in=Delivery.objects.awaited()))
        .order_by("expected_date")
    )
