"""Cards in stock and on order, against the machines that need them."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, Q, QuerySet

from builds.models import Build
from stock.models import Card, Delivery
from workshop.calendar import local_date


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


def stock_levels(today: date) -> StockLevels:
    statuses = [Card.Status.FREE, Card.Status.RESERVED, Card.Status.FITTED, Card.Status.QUARANTINED]
    counted = Card.objects.filter(status__in=statuses).values_list("status").annotate(Count("id"))
    counts = dict.fromkeys(map(str, statuses), 0) | dict(counted)
    waiting = Build.objects.open().filter(item__card=None).count()
    return StockLevels(
        **counts,
        waiting=waiting,
        deliveries=list(Delivery.objects.awaited().select_related("part")),
        today=today,
    )


def deliveries_for(card: Card) -> QuerySet[Delivery]:
    """Those that the card may have come in: awaited, due around its arrival, or its present one."""
    day, month = local_date(card.received_at), timedelta(days=31)
    likely = Q(expected_date__range=(day - month, day + month)) | Q(pk=card.delivery_id or 0)
    return (
        Delivery.objects.of_cards()
        .filter(likely | Q(pk__in=Delivery.objects.awaited()))
        .order_by("expected_date")
    )
