"""An order's machines and extras, as the lines of a bill.

A page about one order has its models already. One about many orders reads only the columns that
a bill needs, and both make their lines in the same way.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Q

from builds.specification import specification_of
from builds.stages import OPEN
from cobaltshop.selectors import records
from orders.models import Machine, Order, OrderItem
from orders.models.items import SoldExtra, read_extras
from orders.models.orders import read_one_offs
from orders.pricing import NOTHING, Bill, Line, Terms

_TERMS = ("vat_included", "vat_rate", "discount")


class _Sold(NamedTuple):
    """All that a bill says about one machine."""

    slug: str
    name: str
    detail: str
    price: Decimal | None
    extras: tuple[SoldExtra, ...]


def bill_of(order: Order) -> Bill:
    """A lost quote's bill is for the machines that were lost."""
    items = [item for item in records.sold_items(order) if item.lost or not item.cancelled_at]
    return new_bill(items, order)


def new_bill(items: Iterable[OrderItem], order: Order) -> Bill:
    """What `bill_of` will give, for an order and its machines that have yet to be stored."""
    return _bill([_sold(item) for item in items], order.terms, order.carriage, order.one_offs)


def bill_for(items: Iterable[OrderItem], order: Order) -> Bill:
    """For some of an order's machines, without its carriage or its one-off lines."""
    return _bill([_sold(item) for item in items], order.terms, NOTHING)


def bills_of(order_ids: Collection[int]) -> dict[int, Bill]:
    """What `bill_of` gives for each of these orders, by its id."""
    return _read_bills(order_ids, Q(lost=True) | Q(cancelled_at=None), with_carriage=True)


def bills_in_shop(order_ids: Collection[int]) -> dict[int, Bill]:
    """What `bill_for` gives for each order's machines that have not left, by the order's id."""
    in_shop = Q(build__stage__in=OPEN) | Q(build=None, cancelled_at=None)
    return _read_bills(order_ids, in_shop, with_carriage=False)


def _bill(machines: Sequence[_Sold], terms: Terms, carriage: Decimal, one_offs: Any = ()) -> Bill:
    lines = list(_lines(machines))
    if one_offs and machines:
        lines += [Line("one_off", "", *each[:3], vat=each.vat) for each in read_one_offs(one_offs)]
    if carriage and machines:
        lines.append(Line("carriage", "", "Carriage", 1, carriage))
    return Bill(tuple(lines), terms)


def _lines(machines: Iterable[_Sold]) -> Iterator[Line]:
    """Machines that are alike share a line, and their extras follow it."""
    for machine, count in Counter(machines).items():
        yield Line("machine", machine.slug, machine.name, count, machine.price, machine.detail)
        for extra in dict.fromkeys(machine.extras):
            quantity = count * machine.extras.count(extra)
            yield Line("extra", extra.sku, extra.name, quantity, extra.price)


def _sold(item: OrderItem) -> _Sold:
    build = records.build_of(item)
    spec = build.specification if build else specification_of(item.machine)
    return _Sold(item.machine.slug, spec["name"], _detail(spec), item.price, (*item.sold_extras,))


def _detail(spec: Mapping[str, Any]) -> str:
    return f"{spec['gpu']}, {spec['cpu']}, {spec['ram_gb']}GB RAM, {spec['case']} case"


def _read_bills(order_ids: Collection[int], wanted: Q, *, with_carriage: bool) -> dict[int, Bill]:
    items = OrderItem.objects.filter(wanted, order__in=order_ids, work="").order_by("position")
    rows = items.values_list(
        *("order", "machine__slug", "build__specification", "price", "extras", "order__carriage"),
        "order__one_offs",
        *(f"order__{name}" for name in _TERMS),
    )
    # The catalogue is read only for a machine that has no build yet.
    listed = cache(lambda: {each.slug: specification_of(each) for each in Machine.objects.all()})
    machines = defaultdict(list)
    charges: dict[int, tuple[Any, ...]] = {}
    for pk, slug, built_as, price, extras, carriage, one_offs, *terms in rows:
        spec, sold_extras = built_as or listed()[slug], tuple(read_extras(extras))
        machines[pk].append(_Sold(slug, spec["name"], _detail(spec), price, sold_extras))
        charges[pk] = Terms(*terms), *((carriage, one_offs) if with_carriage else (NOTHING, ()))
    # An order with no machines left still has a bill, with no lines.
    if empty := [pk for pk in order_ids if pk not in machines]:
        for pk, *terms in Order.objects.filter(pk__in=empty).values_list("pk", *_TERMS):
            charges[pk] = Terms(*terms), NOTHING, ()
    return {pk: _bill(machines[pk], *charges[pk]) for pk in charges}
