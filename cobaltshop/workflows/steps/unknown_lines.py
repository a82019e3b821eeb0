"""A web order's lines that are not known as a machine, an extra or other goods.

They wait on the order's newest webhook, which is held until the owner has mapped their SKUs.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cobaltshop.selectors import records
from cobaltshop.workflows.steps import (
    new_orders,
    order_changes,
    webshop_extras,
    webshop_money,
    webshop_sync,
)
from cobaltshop.workflows.steps.editing import edit_order
from cobaltshop.workflows.steps.locking import current_changes, step
from orders.limits import MOST_MACHINES
from orders.models import Order, Webhook
from orders.queries.webshop_orders import WebshopOrder
from orders.services import inbox
from orders.webshops import extras, unknown_lines
from orders.webshops.request_builder import other_goods_note, prices
from orders.webshops.snapshots import Line, Payment
from workshop.acts import Act

_QUANTITY = re.compile(r"\d+ x ")


@step
def take_over(sale: WebshopOrder) -> list[Line]:
    """Clears the order's earlier webhooks of such lines. Returns those that this one must carry."""
    carrying = sale.others.exclude(status=Webhook.Status.DISMISSED).exclude(unknown_lines=[])
    left_off = [line for webhook in carrying for line in webhook.left_off]
    _clear(carrying)
    # With no earlier webhook the order was imported, and its preview showed what was left out.
    if sale.previous is None:
        return []
    unknown = sale.request_builder.unknown_lines(sale.newest)
    return unknown_lines.still_left_off(left_off, unknown, sale.previous, sale.newest)


@step
def forget(sale: WebshopOrder) -> None:
    """The order has just been placed afresh, so what was left off an earlier one is settled."""
    _clear(sale.others.exclude(unknown_lines=[]))


def _clear(webhooks: Iterable[Webhook]) -> None:
    for webhook in webhooks:
        inbox.settle(webhook, webhook.other_reasons if webhook.is_held else [])


@step
def add_mapped(
    sale: WebshopOrder, left_off: Sequence[Line], act: Act
) -> tuple[list[str], list[Line]]:
    """Adds those that now mean machines or extras. Returns notes, and the lines still unknown."""
    builder, order = sale.request_builder, records.order(sale.orders[-1].pk)
    unknown = [line for line in left_off if builder.meaning(line) is None]
    mapped = [line for line in left_off if builder.is_built(line)]
    machines = [line for line in mapped if builder.machine(line)]
    if not mapped or sale.payment is Payment.CANCELLED:
        return [], unknown
    if why := _no_room(order, sum(line.quantity for line in machines)):
        notes = [f"{line} could not be added: {why}. Take it as a new order." for line in mapped]
        return notes, unknown
    _add_machines(sale, edit_order(order.pk, act), machines, act)
    notes = _add_extras(sale, order, [line for line in mapped if line not in machines], act)
    _correct_notes(sale, order, {line.code for line in mapped}, act)
    notes += webshop_money.follow(sale, order.pk, act, afresh=True)
    current_changes().untold_order_ids.add(order.pk)
    if machines:
        notes += webshop_extras.guesses(order.pk, set(extras.counts(sale.request["items"])))
    return list(dict.fromkeys(notes)), unknown


def _add_machines(sale: WebshopOrder, order: Order, lines: Sequence[Line], act: Act) -> None:
    # Some may have been added by another route since they were left off.
    lacking = len(sale.request["items"]) - len(records.uncancelled_items(order))
    units = unknown_lines.units(lines, sale.newest)[: max(lacking, 0)]
    builder, newest = sale.request_builder, sale.newest
    items = [builder.item(line, newest) | prices(line, newest)[n] for line, n in units]
    webshop_sync.add_machines(order, items, "once its SKU was known", act)
    if items and order.confirmed_at:
        new_orders.confirm_again(order, act.now)


def _add_extras(sale: WebshopOrder, order: Order, lines: Sequence[Line], act: Act) -> list[str]:
    skus = {sale.request_builder.extra(line) for line in lines}
    bought = sale.request["items"]
    theirs = Counter({sku: count for sku, count in extras.counts(bought).items() if sku in skus})
    return webshop_extras.match(order.pk, webshop_extras.on_order(order) | theirs, bought, act)


def _no_room(order: Order, count: int) -> str:
    if not order.is_open:
        return f"{order} is already {order.status}"
    too_many = len(records.uncancelled_items(order)) + count > MOST_MACHINES
    return f"an order has at most {MOST_MACHINES} machines" if too_many else ""


def _correct_notes(sale: WebshopOrder, order: Order, codes: set[str], act: Act) -> None:
    """The notes and the other goods say that these lines are not built here."""
    builder, lines = sale.request_builder, [ln for ln in sale.newest.lines if ln.code in codes]
    unmapped = replace(
        builder,
        settled={**builder.settled, **{line.key: "" for line in lines}},
    )
    if order.notes == unmapped.request(sale.newest)["notes"]:
        notes = sale.request["notes"]
    else:
        notes = _without(order.notes, map(other_goods_note, lines))
    details = {"notes": notes, "other_goods": _without(order.other_goods, map(str, lines))}
    if details != {"notes": order.notes, "other_goods": order.other_goods}:
        order_changes.change_details(edit_order(order.pk, act), details, act)


def _without(text: str, lines: Iterable[str]) -> str:
    """The quantity is ignored, since the web shop may have changed it."""
    untrue = {_QUANTITY.sub("", line, 1) for line in lines}
    return "\n".join(ln for ln in text.split("\n") if _QUANTITY.sub("", ln, 1) not in untrue)
