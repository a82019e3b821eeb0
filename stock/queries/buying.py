"""What to buy, and when: the use of cards and of each part, against what is here and due."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Min, QuerySet

from builds.models import Build
from builds.planning.kits import CARD
from builds.planning.supplies import HORIZON
from builds.stages import Stage
from cobaltshop.selectors.parts import CountedParts
from orders.models import OrderItem, Quote
from stock.cover import Cover
from stock.models import Part
from stock.queries.levels import StockLevels
from workshop.calendar import local_date
from workshop.models import Workshop
from workshop.prepared import Given, Prepared

WEEK = timedelta(weeks=1)
WEEKS_COUNTED = 8


@dataclass(frozen=True)
class Advice:
    """With no part, it is about cards."""

    part: Part | None
    cover: Cover

    @property
    def sku(self) -> str:
        return self.part.sku if self.part else CARD

    @property
    def name(self) -> str:
        return self.part.name if self.part else "RTX 5090 cards"


def _alike(items: QuerySet[OrderItem]) -> QuerySet[OrderItem, Any]:
    """Each model and set of extras, with how many there are and when the first was ordered."""
    kinds = items.order_by().values_list("machine", "extras")
    return kinds.annotate(Count("pk"), Min("order__placed_at"))


_SOLD = OrderItem.objects.filter(build__isnull=False, cancelled_at=None, work="")
_SOLD_SINCE = Prepared(_alike(_SOLD.filter(order__placed_at__gte=Given())))


def advice(shop: Workshop, levels: StockLevels, now: datetime) -> list[Advice]:
    """Cards come first."""
    parts = CountedParts()
    used, first_at = _units(_SOLD_SINCE(now - WEEKS_COUNTED * WEEK), parts)
    # A new shop's first week is not averaged over eight.
    weeks = max((now - (first_at or now)) / WEEK, 1)
    needed = _needed(parts) if parts.by_sku else Counter()

    def cover(part: Part | None) -> Cover:
        due = [
            (shop.calendar.working_days_between(levels.today, each.expected_date), each.outstanding)
            for each in levels.deliveries
            if each.part == part and levels.today <= each.expected_date <= levels.today + HORIZON
        ]
        if part is None:
            return Cover(levels.free, levels.waiting, used[CARD] / weeks, shop.card_lead_days, due)
        return Cover(part.on_hand, needed[part.sku], used[part.sku] / weeks, part.lead_days, due)

    return [Advice(part, cover(part)) for part in (None, *parts.by_sku.values())]


def in_open_quotes(now: datetime) -> Counter[str]:
    """By SKU, what the quotes that can still be accepted would need."""
    live = Quote.objects.live(local_date(now))
    items = OrderItem.objects.filter(order__in=live.values("order"), cancelled_at=None)
    return _units(_alike(items), CountedParts())[0]


def _needed(parts: CountedParts) -> Counter[str]:
    to_build = OrderItem.objects.filter(work__in=["", OrderItem.Work.REPLACEMENT])
    needed, _ = _units(_alike(to_build.filter(build__stage=Stage.QUEUED)), parts)
    owed = Build.objects.open().exclude(parts_owed={}).values_list("parts_owed", flat=True)
    return sum(map(Counter, owed), needed)


def _units(alike: Iterable[Any], parts: CountedParts) -> tuple[Counter[str], datetime | None]:
    """The cards and parts that these machines take, and when the first of them was ordered."""
    units: Counter[str] = Counter()
    times = []
    for machine_id, extras, count, at in alike:
        needs = parts.needs(machine_id, [extra["sku"] for extra in extras])
        units.update({sku: each * count for sku, each in {**needs, CARD: 1}.items()})
        times.append(at)
    return units, min(times, default=None)
