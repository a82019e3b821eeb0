"""What to call a machine."""

from cobaltshop.selectors.records import build_of, uncancelled_items
from orders.models import OrderItem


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
    notes = ", ".join(filter(None, [which, "" if item.work == item.Work.RESEND else item.work]))
    return f"{model_name(item)} ({notes})" if notes else model_name(item)
