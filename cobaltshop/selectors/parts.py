"""The parts that the shop counts, and how many of each a machine needs."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from builds.models import Build
from orders.models import OrderItem
from stock.models import Part, PartUse
from workshop.errors import Invalid
from workshop.prepared import Prepared

_PARTS = Prepared(Part.objects.filter(retired=False))
_USES = Prepared(
    PartUse.objects.filter(part__retired=False).values_list(
        "machine", "extra__sku", "part__sku", "quantity"
    )
)


class CountedParts:
    """A shop that counts nothing pays one query for this."""

    def __init__(self) -> None:
        self.by_sku = {part.sku: part for part in _PARTS()}
        self._by_machine: dict[int, Counter[str]] = defaultdict(Counter)
        self._by_extra: dict[str, Counter[str]] = defaultdict(Counter)
        for machine_id, extra, sku, quantity in _USES() if self.by_sku else []:
            (self._by_machine[machine_id] if machine_id else self._by_extra[extra])[sku] = quantity

    def needs(self, machine_id: int, extra_skus: Iterable[str] = ()) -> Counter[str]:
        return sum((self._by_extra[sku] for sku in extra_skus), self._by_machine[machine_id].copy())

    def for_item(self, item: OrderItem) -> Counter[str]:
        if not self.by_sku or item.is_already_built:
            return Counter()
        return self.needs(item.machine_id, item.extra_skus)

    def inside(self, sold: OrderItem) -> Counter[str]:
        """What a machine that has left has in it. Its build may be older than the counts."""
        fitted = Counter({k: n for k, n in sold.build.parts_fitted.items() if k in self.by_sku})
        return fitted or self.needs(sold.machine_id, sold.extra_skus)

    def still_needed(self, build: Build) -> Counter[str]:
        """Until assembly begins, a build needs whatever its model and its extras need today."""
        if not build.is_started:
            return self.for_item(build.item)
        return Counter({sku: n for sku, n in build.parts_owed.items() if sku in self.by_sku})


def counted_part(sku: str, field: str) -> Part:
    """Finds it in any letter case. `field` is where the SKU was given."""
    if part := Part.objects.filter(sku__iexact=sku, retired=False).first():
        return part
    raise Invalid({field: f"No part with the SKU '{sku}' is counted."})
