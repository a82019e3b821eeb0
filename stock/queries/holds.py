"""Parts that are on the shelf, and that nobody else can have."""

from collections import defaultdict
from datetime import datetime

from builds.models import Build
from builds.planning.kits import CARD
from builds.planning.supplies import IN_STOCK
from builds.stages import Stage
from cobaltshop.selectors.queue import Queue
from workshop.models import Workshop


def kept_for_holds(now: datetime) -> list[tuple[Build, list[str]]]:
    """Each build that is on hold with no end, and the names of the parts that it keeps."""
    held = Build.objects.filter(stage=Stage.QUEUED, hold_until=None)
    if not held.exclude(hold_reason="", held_for_sizing=False).exists():
        return []
    queue, kept = Queue(Workshop.current(), now), defaultdict(list)
    kits = queue.kits()
    for build in (b for b in queue.builds if b.is_held and not (b.is_started or b.hold_until)):
        for sku, units in kits[build.pk].units.items():
            if sku != CARD and (count := units.count(IN_STOCK)):
                kept[build].append(f"{count} x {queue.parts.by_sku[sku]}")
    return list(kept.items())
