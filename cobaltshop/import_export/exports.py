"""Orders, builds and cards as sheets. Orders and cards can be imported again."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from operator import attrgetter
from typing import IO, Any

from django.db.models import QuerySet

from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_for
from orders.models import Order, OrderItem
from orders.pricing import NOTHING
from sizing.workload import FIELDS, LATER_FIELDS
from stock.models import Card
from workshop.phones import format_phone
from workshop.sheets.writing import WRITERS

Column = Callable[[Any], object]
CHUNK_SIZE = 500


@dataclass(frozen=True)
class Export:
    """`rows` turns the admin's queryset into the objects that get a row each, oldest first."""

    name: str
    rows: Callable[[QuerySet[Any]], Iterator[Any]]
    columns: Mapping[str, Column]

    def write(self, file: IO[bytes], kind: str, queryset: QuerySet[Any]) -> None:
        rows = ([read(record) for read in self.columns.values()] for record in self.rows(queryset))
        WRITERS[kind](file, list(self.columns), rows)


def _path_columns(**paths: str) -> dict[str, Column]:
    return {heading: attrgetter(path) for heading, path in paths.items()}


def _field_columns(*names: str, prefix: str = "") -> dict[str, Column]:
    return {name: attrgetter(prefix + name) for name in names}


def _oldest_first(queryset: QuerySet[Any]) -> Iterator[Any]:
    return queryset.order_by("id").iterator(CHUNK_SIZE)


def _machines(queryset: QuerySet[Order]) -> Iterator[OrderItem]:
    wanted = records.orders().filter(pk__in=queryset.values("pk"))
    orders = _oldest_first(wanted.prefetch_related("payments", "items__returns"))
    return (item for order in orders for item in records.sold_items(order))


def _status(item: OrderItem) -> str:
    if records.is_in_shop(item):
        return item.order.status
    if _was_refunded(item):
        return "refunded"
    if item.order.lost_at:
        return Order.Status.LOST
    return Order.Status.CANCELLED if item.cancelled_at else Order.Status.DISPATCHED


def _advised(item: OrderItem) -> bool:
    sizings = [each.sizing for each in records.uncancelled_items(item.order)]
    return any(s.agreed_at for s in sizings) and not any(s.needs_call for s in sizings)


def _workload(name: str) -> Column:
    return lambda item: item.sizing.workload.get(name)


def _was_refunded(item: OrderItem) -> bool:
    return any(r.outcome == r.Outcome.REFUND and not r.cancelled_at for r in item.returns.all())


def _amount(name: str) -> Column:
    """For the machine and its extras, after any discount. One that was refunded is no sale."""
    return lambda item: getattr(
        bill_for([] if _was_refunded(item) else [item], item.order).totals, name, None
    )


def _once(read: Callable[[Order], object]) -> Column:
    """An order's own sums are on its first row alone, so that each column adds up."""
    return lambda item: read(item.order) if item.position == 1 else None


def _moved(order: Order, sign: int) -> Decimal:
    amounts = (each.amount * sign for each in order.payments.all() if not each.voided_at)
    return sum((each for each in amounts if each > 0), NOTHING)


def _builds(queryset: QuerySet[Any]) -> Iterator[Any]:
    return _oldest_first(records.builds().filter(pk__in=queryset.values("pk")))


def _cards(queryset: QuerySet[Card]) -> Iterator[Card]:
    return _oldest_first(queryset.select_related("item__order", "delivery"))


ORDERS = Export(
    "orders",
    _machines,
    {
        **_path_columns(reference="order.reference", date="order.placed_at"),
        "status": _status,
        **_field_columns("name", "email", prefix="order."),
        "phone": lambda item: format_phone(item.order.phone),
        **_path_columns(
            organisation="order.organisation", address1="order.line1", address2="order.line2"
        ),
        **_field_columns("town", "postcode", prefix="order."),
        "machine": attrgetter("machine.slug"),
        "quantity": lambda item: 1,
        "price": attrgetter("price"),
        **{name: _workload(name) for name in FIELDS if name not in LATER_FIELDS},
        "advised": _advised,
        **_field_columns(
            "needed_by",
            "po_number",
            "notes",
            "source",
            "external_id",
            "shipping_method",
            prefix="order.",
        ),
        # These come last, so that the columns of release 1.0 keep their places.
        **{name: _workload(name) for name in LATER_FIELDS},
        "extra_skus": lambda item: " ".join(item.extra_skus),
        "workshop_note": attrgetter("workshop_note"),
        **_field_columns("other_goods", "discount", "vat_rate", prefix="order."),
        **{name: _amount(name) for name in ("net", "vat", "gross")},
        **_field_columns("invoice_number", "paid_at", "not_before", prefix="order."),
        **_path_columns(
            for_collection="order.is_collection",
            together="order.together",
            delivery_contact="order.contact_name",
        ),
        "delivery_phone": lambda item: format_phone(item.order.contact_phone),
        "delivery_instructions": attrgetter("order.instructions"),
        "carriage": _once(lambda order: order.carriage),
        "paid": _once(lambda order: _moved(order, 1)),
        "refunded": _once(lambda order: _moved(order, -1) or None),
    },
)
BUILDS = Export(
    "builds",
    _builds,
    {
        "build": str,
        **_path_columns(
            reference="order.reference", name="order.name", machine="item.machine.slug"
        ),
        "stage": attrgetter("stage"),
        "gpu_serial": lambda build: build.card and build.card.serial,
        "held": attrgetter("is_held"),
        "confirmed_at": attrgetter("order.confirmed_at"),
        **_field_columns("estimated_dispatch_date", "promised_dispatch_date", "dispatched_at"),
        **_field_columns("carrier", "tracking_number", "carrier_name"),
        "work": attrgetter("item.work"),
    },
)
CARDS = Export(
    "cards",
    _cards,
    {
        **_field_columns("serial", "status", "received_at"),
        "supplier": attrgetter("supplier"),
        "build": lambda card: card.item and str(card.item),
        **_field_columns("uuid", "fault", "cost", "is_used"),
    },
)
