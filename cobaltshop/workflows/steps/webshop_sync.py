"""Applying the payments, cancellations and edits made in a web shop to the order here."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from cobaltshop.selectors import records
from cobaltshop.workflows.steps import (
    machine_changes,
    new_orders,
    order_changes,
    webshop_extras,
    webshop_money,
)
from cobaltshop.workflows.steps.editing import edit_item, edit_order
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
from notifications.models import Call
from notifications.queries import call_rules
from notifications.services import calls
from orders.delivery import COLLECTION
from orders.drafts import (
    NO_ADDRESS,
    BillTo,
    ItemDraft,
    is_blank,
    is_for_collection,
    parse_address,
    parse_billing,
    parse_contact,
    parse_price,
)
from orders.limits import MOST_MACHINES
from orders.models import Event, Order, OrderItem
from orders.queries import order_status
from orders.queries.webshop_orders import WebshopOrder
from orders.services import event_log
from orders.webshops import extras
from orders.webshops.snapshots import Payment, snapshots_with_lines
from returns import queries as return_queries
from sizing.workload import Workload
from workshop.acts import Act

Request = dict[str, Any]


@step
def sync_payment(sale: WebshopOrder, order_id: int, act: Act, *, is_new: bool = False) -> list[str]:
    """Returns notes for staff."""
    is_news = is_new or sale.payment_changed
    if is_news and sale.payment is Payment.CANCELLED:
        order, why = edit_order(order_id, act), "Cancelled or refunded in the web shop"
        event_log.record(act, order, Event.Kind.WEB_SHOP, f"{why}.")
        _cancel_or_call(order, records.items_in_shop(order), why, act)
    order = records.order(order_id)
    # The stored status is not updated until the use case ends, and edits may have come first.
    is_unconfirmed = order_status.status_of(order) == Order.Status.RECEIVED
    if is_news and sale.payment is Payment.PAID and not is_unconfirmed:
        event_log.record(act, order, Event.Kind.WEB_SHOP, "Paid in the web shop.")
        calls.close_all(order.calls.filter(reason=Call.Reason.CANCELLATION), act.now)
    notes = webshop_money.follow(sale, order_id, act, afresh=is_new)
    if sale.payment is Payment.PAID and is_unconfirmed:
        new_orders.confirm([order_id], act)
    # The web shop tells its own buyers what their orders come to.
    current_changes().untold_order_ids.add(order_id)
    return notes


@step
def sync_edits(sale: WebshopOrder, order: Order, act: Act) -> list[str]:
    """Makes the changes that the web shop made. Returns those that are for a person to make."""
    earlier = [
        sale.earlier_builder.request(snapshot) for snapshot in snapshots_with_lines(sale.earlier)
    ]
    # An imported order has no earlier webhook, so nothing shows which side made a difference.
    if not earlier or earlier[0] == sale.request:
        return []
    previous, latest = earlier[0], sale.request
    if not order.is_open:
        grew = len(latest["items"]) > len(previous["items"])
        more_extras = extras.counts(latest["items"]) - extras.counts(previous["items"])
        notes = [_TOO_LATE] * grew + [_EXTRA_TOO_LATE] * bool(more_extras)
        return [] if sale.payment is Payment.CANCELLED else notes
    return [
        *_sync_part(
            order, "contact", [each["customer"] for each in earlier], latest["customer"], act
        ),
        *_sync_delivery(order, earlier, latest, act),
        *_sync_part(
            order, "billing", [each["billing"] for each in earlier], latest["billing"], act
        ),
        *_sync_details(order, previous, latest, act),
        *_sync_machines(sale, order.pk, previous["items"], latest["items"], act),
    ]


_TOO_LATE = "A machine was added in the web shop after the order closed. Take it as a new order."
_EXTRA_TOO_LATE = "An extra was added in the web shop after the order closed."
_TAKEN_AS_A_RETURN = (
    "A machine was taken off the order in the web shop. That is taken to be the one with a return, "
    "so nothing was cancelled here."
)
_DETAILS = {
    "notes": "notes",
    "po_number": "purchase order",
    "shipping_method": "shipping method",
    "other_goods": "other goods",
}
_NAMES = {"billing": "billing address"}
_PARTS: dict[str, tuple[Callable[[object], object], Callable[..., None]]] = {
    "contact": (parse_contact, order_changes.change_contact),
    "address": (parse_address, order_changes.change_address),
    "billing": (
        parse_billing,
        lambda order, bill_to, act: order_changes.change_details(order, bill_to.order_fields, act),
    ),
}


def _sync_delivery(
    order: Order, earlier: Sequence[Request], latest: Request, act: Act
) -> Iterator[str]:
    if not (is_for_collection(latest) and is_blank(latest["address"])):
        addresses = [each["address"] for each in earlier]
        yield from _sync_part(order, "address", addresses, latest["address"], act)
    method = latest["delivery"]["method"]
    if method not in (earlier[0]["delivery"]["method"], order.delivery_method):
        order = edit_order(order.pk, act)
        if order.postcode or method == COLLECTION:
            order_changes.change_details(order, {"delivery_method": method}, act)
        else:
            yield "The web shop changed it from a collection to a delivery, and it has no address."


def _sync_part(
    order: Order, part: str, earlier: Sequence[object], latest: object, act: Act
) -> Iterator[str]:
    parse, change = _PARTS[part]
    if latest == earlier[0]:
        return
    try:
        theirs, ours = parse(latest), getattr(order, part)
    except ValueError as error:
        yield f"The web shop changed the {part} to one that cannot be read. {error}"
        return
    previous = next(_readable(parse, earlier), NO_ADDRESS)
    if theirs in (ours, previous):
        return
    if ours in (previous, BillTo()) and not (part == "address" and order.zone_was_overruled):
        change(edit_order(order.pk, act), theirs, act)
    else:
        yield f"The web shop changed the {_NAMES.get(part, part)} to {theirs}. Our own edit stands."


def _readable(parse: Callable[[object], object], values: Sequence[object]) -> Iterator[object]:
    for value in values:
        with suppress(ValueError):
            yield parse(value)


def _sync_details(order: Order, previous: Request, latest: Request, act: Act) -> Iterator[str]:
    for name, label in _DETAILS.items():
        ours, theirs = getattr(order, name), latest[name]
        if theirs in (previous[name], ours):
            continue
        if ours == previous[name]:
            order_changes.change_details(edit_order(order.pk, act), {name: theirs}, act)
        elif theirs:
            yield f"The web shop changed the {label}. Our own edit stands. Theirs is now: {theirs}"


def _sync_machines(
    sale: WebshopOrder, order_id: int, previous: list[Request], latest: list[Request], act: Act
) -> Iterator[str]:
    if previous == latest or sale.payment is Payment.CANCELLED:
        return
    if len(latest) > MOST_MACHINES:
        yield f"The web shop's order now has more than {MOST_MACHINES} machines."
        return
    order = edit_order(order_id, act)
    if len(latest) < len(previous) and return_queries.may_explain_a_refund(order):
        yield _TAKEN_AS_A_RETURN
        return
    had = webshop_extras.on_order(order)
    leaving = _sync_models(order, previous, latest, act)
    yield from webshop_extras.follow_edit(order_id, had, previous, latest, leaving, act)


def _sync_models(
    order: Order, previous: list[Request], latest: list[Request], act: Act
) -> list[OrderItem]:
    """Returns the machines that were taken off. One that has been started waits for its call."""
    before, after = (Counter(item["machine"] for item in items) for items in (previous, latest))
    if before == after:
        _sync_workloads(order, previous, latest, act)
        _sync_prices(records.order(order.pk), previous, latest, act)
        return []
    event_log.record(act, order, Event.Kind.WEB_SHOP, "The machines were changed in the web shop.")
    # A change that staff have already made here is not made twice.
    ours = Counter(item.machine.slug for item in records.uncancelled_items(order))
    for slug, count in ((after - before) & (after - ours)).items():
        add_machines(
            order,
            [item for item in latest if item["machine"] == slug][-count:],
            "in the web shop",
            act,
        )
    order = records.order(order.pk)
    surplus = list(_surplus(order, (before - after) & (ours - after), latest))
    _cancel_or_call(order, surplus, "Taken off the order in the web shop", act)
    _sync_prices(records.order(order.pk), previous, latest, act)
    return surplus


def _sync_workloads(order: Order, previous: list[Request], latest: list[Request], act: Act) -> None:
    """For an order that has the same machines as before."""
    live = records.uncancelled_items(order)
    if len(live) != len(previous):
        return
    for item, old, new in zip(live, previous, latest, strict=True):
        is_same = item.machine.slug == old["machine"] == new["machine"] and records.is_in_shop(item)
        if is_same and item.sizing.workload == old["workload"] != new["workload"]:
            workload = Workload.from_dict(new["workload"])
            machine_changes.change_workload(edit_item(item.pk, act), workload, act)


def _sync_prices(order: Order, previous: list[Request], latest: list[Request], act: Act) -> None:
    """A price that staff have changed stays."""
    was, wanted = ([(i["machine"], i.get("price")) for i in each] for each in (previous, latest))
    outdated = []
    for item in records.uncancelled_items(order):
        if (ours := (item.machine.slug, str(item.price))) in wanted:
            wanted.remove(ours)
        elif ours in was and records.is_in_shop(item):
            outdated.append(item)
    for item in outdated:
        if new := next((each for each in wanted if each[0] == item.machine.slug and each[1]), None):
            wanted.remove(new)
            machine_changes.change_price(edit_item(item.pk, act), parse_price(new[1]), act)


def _draft(item: Request) -> ItemDraft:
    price = parse_price(item["price"]) if "price" in item else None
    return ItemDraft(item["machine"], item["workload"], price)


@step
def add_machines(order: Order, wanted: Sequence[Request], how: str, act: Act) -> None:
    """They come without their extras, which `webshop_extras.match` then shares out."""
    new_orders.add_machines(order, [_draft(item) for item in wanted], how, act)


def _surplus(order: Order, counts: Counter[str], kept: list[Request]) -> Iterator[OrderItem]:
    """Picks first those whose workload is gone, then unstarted ones, then the last ordered."""
    wanted = [(item["machine"], item["workload"]) for item in kept]
    for slug, count in counts.items():
        yield from sorted(
            (item for item in records.items_in_shop(order) if item.machine.slug == slug),
            key=lambda i: (
                (i.machine.slug, i.sizing.workload) in wanted,
                _is_started(i),
                -i.position,
            ),
        )[:count]


def _cancel_or_call(order: Order, items: Sequence[OrderItem], why: str, act: Act) -> None:
    if unstarted := [item for item in items if not _is_started(item)]:
        order_changes.cancel(unstarted, f"{why}.", act)
    if started := [item for item in items if _is_started(item)]:
        needed = call_rules.for_webshop_cancellation(started, why)
        calls.raise_unless_open(needed, locked_shop().calendar, act.now)


def _is_started(item: OrderItem) -> bool:
    build = records.build_of(item)
    return bool(build and build.is_started)
