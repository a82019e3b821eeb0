"""Keeping an order's extras the same as those that were bought in the web shop."""

from collections import Counter
from collections.abc import Sequence

from cobaltshop.selectors import records
from cobaltshop.workflows.steps import extras as extra_steps
from cobaltshop.workflows.steps.editing import edit_item
from cobaltshop.workflows.steps.locking import step
from orders.drafts import ExtraDraft, parse_extras
from orders.limits import MOST_EXTRAS
from orders.models import Order, OrderItem
from orders.webshops import extras
from orders.webshops.extras import Request
from workshop.acts import Act


@step
def on_order(order: Order) -> Counter[str]:
    return Counter(sku for item in records.uncancelled_items(order) for sku in item.extra_skus)


@step
def follow_edit(
    order_id: int,
    had: Counter[str],
    previous: Sequence[Request],
    latest: Sequence[Request],
    leaving: Sequence[OrderItem],
    act: Act,
) -> list[str]:
    """`had` is what the order had before any machine was added, or was taken off as `leaving`."""
    _follow_prices(order_id, previous, latest, act)
    before, after = extras.counts(previous), extras.counts(latest)
    staying = had - Counter(sku for item in leaving for sku in item.extra_skus)
    wanted: Counter[str] = Counter()
    for sku in {*had, *after}:
        # A change that staff have already made is not made twice.
        if after[sku] > before[sku]:
            count = min(had[sku] + after[sku] - before[sku], max(had[sku], after[sku]))
        else:
            count = max(had[sku] + after[sku] - before[sku], min(had[sku], after[sku]))
        # A machine that goes takes its extras with it, unless the web shop still lists them.
        wanted[sku] = min(count, max(staying[sku], after[sku]))
    return match(order_id, wanted, latest, act, leaving=leaving)


def _follow_prices(
    order_id: int, previous: Sequence[Request], latest: Sequence[Request], act: Act
) -> None:
    """A price that staff have changed stays."""
    old, new = ({e["sku"]: e.get("price") for e in extras.listed(r)} for r in (previous, latest))
    moved = {(sku, old[sku]): new[sku] for sku in old.keys() & new.keys() if old[sku] != new[sku]}
    for item in records.items_in_shop(records.order(order_id)) if moved else []:
        repriced = [
            {"sku": each["sku"], "price": moved.get((each["sku"], each["price"]))}
            for each in item.extras
        ]
        if any(each["price"] for each in repriced):
            drafts = parse_extras(repriced)
            extra_steps.change(edit_item(item.pk, act), drafts, item.workshop_note, act)


@step
def match(
    order_id: int,
    wanted: Counter[str],
    bought: Sequence[Request],
    act: Act,
    *,
    leaving: Sequence[OrderItem] = (),
) -> list[str]:
    """Adds and removes extras until the order has those wanted. Returns notes for staff."""
    order = records.order(order_id)
    staying = [item for item in records.uncancelled_items(order) if item not in leaving]
    ours = Counter(sku for item in staying for sku in item.extra_skus)
    plans = {i: list(map(ExtraDraft, i.extra_skus)) for i in staying if records.is_in_shop(i)}
    priced = {draft.sku: draft for each in extras.listed(bought) for draft in parse_extras([each])}
    left = [sku for sku in (ours - wanted).elements() if not _take_off(sku, plans)]
    for sku in (wanted - ours).elements():
        if not _put_on(priced.get(sku, ExtraDraft(sku)), plans):
            left.append(sku)
    for item, drafts in plans.items():
        if [draft.sku for draft in drafts] != item.extra_skus:
            extra_steps.change(edit_item(item.pk, act), drafts, item.workshop_note, act)
    notes = [f"The web shop's change to the extra {sku} could not be made." for sku in left]
    changed = (ours - wanted) + (wanted - ours)
    return [*dict.fromkeys(notes), *guesses(order_id, set(changed))]


def _take_off(sku: str, plans: dict[OrderItem, list[ExtraDraft]]) -> bool:
    fullest = max(reversed(plans.values()), key=lambda plan: _count(sku, plan), default=[])
    if has_it := bool(_count(sku, fullest)):
        fullest.remove(ExtraDraft(sku))
    return has_it


def _put_on(extra: ExtraDraft, plans: dict[OrderItem, list[ExtraDraft]]) -> bool:
    with_room = [plan for plan in plans.values() if len(plan) < MOST_EXTRAS]
    if with_room:
        min(with_room, key=lambda plan: _count(extra.sku, plan)).append(extra)
    return bool(with_room)


def _count(sku: str, plan: Sequence[ExtraDraft]) -> int:
    return sum(draft.sku == sku for draft in plan)


@step
def guesses(order_id: int, skus: set[str]) -> list[str]:
    """Notes about those of these extras that the order's machines do not share equally."""
    if not skus:
        return []
    items = records.uncancelled_items(records.order(order_id))
    names = {extra.sku: extra.name for item in items for extra in item.sold_extras}
    return [
        f"The web shop does not say which machine is to have the extra '{name}', so that was "
        "guessed. Ask the customer, change the extras if need be, and then dismiss this."
        for sku, name in names.items()
        if sku in skus and len({item.extra_skus.count(sku) for item in items}) > 1
    ]
