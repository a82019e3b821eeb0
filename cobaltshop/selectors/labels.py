"""What to call a machine, and what staff should notice about it."""

from collections.abc import Iterator
from datetime import date

from cobaltshop.selectors.records import build_of, is_in_shop, uncancelled_items
from orders.models import OrderItem


def flags_of(item: OrderItem, today: date) -> Iterator[tuple[str, str]]:
    """What staff should notice about a machine, each with how bad it is."""
    build = build_of(item)
    if not (build.is_open if build else is_in_shop(item)):
        return
    if item.work:
        yield item.get_work_display(), "info"
    for flag in () if item.work else item.sizing.flags:
        yield flag, "bad" if item.sizing.holds else "warn"
    if build and build.unread_change:
        yield "Extras or note changed", "bad"
    elif item.has_instructions:
        yield "Extras" if item.extras else "Workshop note", "info"
    if build and build.is_held:
        yield "On hold", "bad"
    if build and build.card is None:
        yield "No card", "warn"
    if build and build.lacks_a_part:
        yield "Waiting for a part", "warn"
    if build and "date" in build.waiting_for and not build.is_held:
        yield "Wanted later", "info"
    if build and "together" in build.waiting_for:
        yield "Leaves with the rest", "info"
    if build and (build.is_late or build.is_overdue_with_no_date(today)):
        yield "Late", "bad"


def model_name(item: OrderItem) -> str:
    """The name that the machine was sold under, even if the catalogue has changed since."""
    build = build_of(item)
    return build.spec.name if build else item.machine.name


def name_of(item: OrderItem) -> str:
    """For a customer: "Cobalt Max", "Cobalt Max (1 of 2)" or "Cobalt Max (repair)".

    Cancelled machines do not count.
    """
    items = uncancelled_items(item.order)
    ids, sold_id = [each.pk for each in items], item.original_id or item.pk
    which = f"{ids.index(sold_id) + 1} of {len(ids)}" if ids[1:] and sold_id in ids else ""
    notes = ", ".join(filter(None, [which, item.work]))
    return f"{model_name(item)} ({notes})" if notes else model_name(item)
