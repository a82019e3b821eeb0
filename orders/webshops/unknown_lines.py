"""Lines that were left off an order because nobody had said what their SKUs mean."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from orders.webshops.snapshots import Line, Snapshot

LEFT_OFF = "Not on the order yet: "


def still_left_off(
    left_off: Iterable[Line], unknown: Iterable[Line], before: Snapshot, after: Snapshot
) -> list[Line]:
    """Follows the web shop's changes from `before` to `after`. `unknown` are lines of `after`.

    Goods that staff have already dealt with are left out, but more of the same are not.
    """
    waiting, now = _counts(left_off), _counts(after.lines)
    changed = waiting + now - _counts(before.lines)
    counts = {**(waiting & now), **{line.code: changed[line.code] for line in unknown}}
    lines = {line.code: line for line in after.lines}
    return [Line(lines[c].sku, lines[c].title, count) for c, count in counts.items() if count]


def _counts(lines: Iterable[Line]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in lines:
        counts[line.code] += line.quantity
    return counts


def units(wanted: Iterable[Line], snapshot: Snapshot) -> list[tuple[Line, int]]:
    """For each unit that is wanted, the snapshot's own line and the unit's place in it."""
    counts, found = _counts(wanted), []
    for line in reversed(snapshot.lines):
        taken = min(counts[line.code], line.quantity)
        counts[line.code] -= taken
        found += [(line, -n) for n in range(1, taken + 1)]
    return found[::-1]


def reason_for(line: Line) -> str:
    return (
        f"{LEFT_OFF}{line}. Its SKU was not known, and it may be a machine. "
        "The owner can map the SKU. If that has been done, press Try again. "
        "If it has been taken as another order, dismiss this."
    )


def to_json(lines: Sequence[Line]) -> list[dict[str, Any]]:
    return [{"sku": line.sku, "title": line.title, "quantity": line.quantity} for line in lines]
