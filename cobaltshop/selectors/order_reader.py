"""Checking a new order against the catalogue."""

from collections.abc import Callable
from functools import partial

from orders.drafts import ItemDraft, OrderDraft, parse_item, parse_order
from orders.extras import sku_reader
from orders.models import Machine
from sizing.workload import parse_workload


def order_reader(
    *, retired_too: bool = False, needs_contact: bool = True, needs_address: bool = True
) -> Callable[[object], OrderDraft]:
    """Returns a function that reads an order in the API's request shape, or raises Invalid."""
    needs = {"needs_contact": needs_contact, "needs_address": needs_address}
    return partial(parse_order, item=item_reader(retired_too=retired_too), **needs)


def item_reader(*, retired_too: bool = False) -> Callable[[object], ItemDraft]:
    return partial(
        parse_item,
        machine=Machine.slug_reader(retired_too=retired_too),
        workload=lambda data: parse_workload(data).as_dict(),
        sku=sku_reader(retired_too=retired_too),
    )
