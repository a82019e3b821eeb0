"""A machine's extras and its workshop note: sales change them, and a builder reads the change."""

from collections.abc import Sequence
from dataclasses import replace

from builds.delays import Cause
from builds.services import checks, moves
from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_of
from cobaltshop.workflows.steps import extras as extra_steps
from cobaltshop.workflows.steps import new_orders
from cobaltshop.workflows.steps.editing import edit_build, edit_item, edit_order
from cobaltshop.workflows.use_case import use_case
from orders.drafts import ExtraDraft
from orders.extras import sku_reader
from orders.limits import MOST_EXTRAS
from orders.models import Event, OrderItem
from orders.services import event_log
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid


@use_case
def change_extras(
    item_id: int,
    act: Act,
    *,
    extras: Sequence[ExtraDraft] | None = None,
    workshop_note: str | None = None,
    whole_order: bool = False,
    notify: bool = False,
) -> None:
    """What is not given stays as it is. `whole_order` gives its other machines the same.

    With `notify`, a confirmed order whose extras change is confirmed again.
    """
    item = edit_item(item_id, act)
    before = bill_of(item.order)
    others = [other for other in records.items_in_shop(item.order) if other != item]
    note = item.workshop_note if workshop_note is None else workshop_note
    wanted = [*map(ExtraDraft, item.extra_skus)] if extras is None else _known(extras, item)
    extra_steps.change(item, wanted, note, act)
    same = [ExtraDraft(each.sku, each.price) for each in item.sold_extras]
    for other in others if whole_order else []:
        workshop_services.start_edit(other, None)
        extra_steps.change(other, same, note, act)
    if notify and item.order.confirmed_at and not bill_of(item.order).is_same_as(before):
        new_orders.confirm_again(edit_order(item.order_id, Act(act.by, act.now)), act.now)


def _known(wanted: Sequence[ExtraDraft], item: OrderItem) -> list[ExtraDraft]:
    if len(wanted) > MOST_EXTRAS:
        raise Invalid({"extras": f"A machine has at most {MOST_EXTRAS} extras."})
    read = sku_reader(kept=item.extra_skus)
    try:
        return [replace(each, sku=read(each.sku)) for each in wanted]
    except ValueError as error:
        raise Invalid({"extras": str(error)}) from None


@use_case
def read_change(build_id: int, act: Act, *, parts_change: bool) -> None:
    """If a part goes in or comes out, the machine that was checked is not the one that leaves."""
    build = edit_build(build_id, act)
    moves.clear_change(build)
    if parts_change:
        checks.void(build, Cause.PART_CHANGED, "Its extras changed.", act)
    outcome = " A part changes, so both checks are needed." if parts_change else ""
    event_log.record(act, build.item, Event.Kind.EXTRAS, f"The change was read.{outcome}")
