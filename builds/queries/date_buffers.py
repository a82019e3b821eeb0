"""The buffers that promises have, and each supplier's record, for the owner."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from statistics import fmean

from builds.planning.margins import Basis, Margin, Source, learn
from cobaltshop.selectors import margins
from workshop.models import Workshop

_LABELS = {
    Basis.IN_SHOP: "Everything is in the shop",
    Basis.CARD: "Its card is on order",
    Basis.PART: "A part is on order",
}
_SOURCES = {
    Source.STARTING: "Starting buffer",
    Source.LEARNED: "Learned",
    Source.BY_HAND: "Fixed by hand",
}


@dataclass(frozen=True)
class MarginRow:
    basis: Basis
    label: str
    days: int
    source: Source
    source_label: str
    why: str
    # What it would be if it were not fixed by hand.
    learned_days: int


@dataclass(frozen=True)
class SupplierRow:
    supplier: str
    deliveries: int
    late: int
    mean_days_late: float
    most_days_late: int


def margin_rows(shop: Workshop) -> list[MarginRow]:
    learned, unlearned = margins.learned(shop), learn({}, {})

    def row(basis: Basis, margin: Margin) -> MarginRow:
        return MarginRow(
            basis=basis,
            label=_LABELS[basis],
            days=round(margin.days),
            source=margin.source,
            source_label=_SOURCES[margin.source],
            why=margin.why or unlearned[basis].why,
            learned_days=round(learned[basis].days),
        )

    return [row(basis, margin) for basis, margin in margins.in_force(shop).items()]


def supplier_rows(shop: Workshop, today: date) -> list[SupplierRow]:
    """Names that differ only in their capitals are one supplier."""
    records = defaultdict(list)
    names: dict[str, str] = {}
    for each in margins.lateness(shop, today):
        key = each.delivery.supplier.casefold()
        records[key].append(each.days)
        names.setdefault(key, each.delivery.supplier)
    rows = []
    for key, days in sorted(records.items()):
        late = [each for each in days if each]
        mean = round(fmean(late), 1) if late else 0
        rows.append(SupplierRow(names[key], len(days), len(late), mean, max(days)))
    return rows
