from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db import connection
from django.db.models import F, Model

from orders import extras
from orders.drafts import Address, Arrival, BillTo, Contact, ItemDraft, OrderDraft
from orders.models import Extra, Machine, Order, OrderItem
from orders.postcodes import Zone, parse_postcode
from orders.references import new_reference, new_secret
from orders.services import customers
from workshop.errors import Refused


def draft_orders(arrivals: Sequence[Arrival], vat_rate: Decimal, now: datetime) -> list[Order]:
    """Their customers are stored. The orders are not, until `store_new`."""
    buyers = customers.for_arrivals(arrivals)
    references = _unused_references(len(arrivals))
    return [
        Order(
            reference=reference,
            customer=customer,
            **asdict(arrival.draft.customer),
            **asdict(arrival.draft.address),
            delivery_zone=_zone(arrival.draft.address),
            needed_by=arrival.draft.needed_by,
            **arrival.draft.delivery,
            **(arrival.draft.billing or _remembered_billing(arrival)).order_fields,
            po_number=arrival.draft.po_number,
            shipping_method=arrival.draft.shipping_method,
            notes=arrival.draft.notes,
            other_goods=arrival.draft.other_goods,
            **{"vat_included": vat_rate, "vat_rate": vat_rate, **(arrival.charges or {})},
            source=arrival.source,
            external_id=arrival.external_id,
            fingerprint=arrival.fingerprint,
            placed_at=arrival.placed_at or now,
        )
        for arrival, customer, reference in zip(arrivals, buyers, references, strict=True)
    ]


def _remembered_billing(arrival: Arrival) -> BillTo:
    """Anyone can type an organisation into a web shop, so only staff's own orders inherit it."""
    organisation = arrival.draft.customer.organisation
    is_from_staff = arrival.source in ("api", "phone")
    return Order.billing_for(organisation) if is_from_staff else BillTo()


def _zone(address: Address) -> Zone:
    return parse_postcode(address.postcode).zone if address.postcode else Zone.MAINLAND


def draft_items(
    order: Order, draft: OrderDraft, machines: Mapping[str, Machine], find: extras.Finder
) -> list[OrderItem]:
    numbered = enumerate(draft.items, start=1)
    return [_item(order, n, item, machines[item.machine], find) for n, item in numbered]


def store_new(orders: Sequence[Order], items: Sequence[OrderItem]) -> None:
    Order.objects.bulk_create(orders)
    OrderItem.objects.bulk_create(items)


def add_item(order: Order, draft: ItemDraft) -> OrderItem:
    machine = Machine.objects.get(slug=draft.machine)
    item = _item(order, _next_position(order), draft, machine, Extra.objects.finder())
    item.save()
    return item


def add_work(original: OrderItem, work: OrderItem.Work) -> OrderItem:
    """The customer's own machine has its extras already."""
    return OrderItem.objects.create(
        order=original.order,
        position=_next_position(original.order),
        machine=original.machine,
        extras=original.extras if work == OrderItem.Work.REPLACEMENT else [],
        workshop_note=original.workshop_note if work == OrderItem.Work.REPLACEMENT else "",
        work=work,
        original=original,
    )


def _next_position(order: Order) -> int:
    return OrderItem.objects.filter(order=order).count() + 1


def _item(
    order: Order, position: int, draft: ItemDraft, machine: Machine, find: extras.Finder
) -> OrderItem:
    return OrderItem(
        order=order,
        position=position,
        machine=machine,
        **price_fields(machine, draft.price),
        extras=extras.as_sold(draft.extras, find),
        workshop_note=draft.workshop_note,
    )


def _unused_references(count: int) -> list[str]:
    references: set[str] = set()
    while len(references) < count:
        drawn = {new_reference() for _ in range(count - len(references))}
        taken = Order.objects.filter(reference__in=drawn).values_list("reference", flat=True)
        references |= drawn - set(taken)
    return list(references)


def confirm(orders: Sequence[Order], expected_status: str, now: datetime) -> None:
    for order in orders:
        if order.status != expected_status:
            advice = " Accept its quote to confirm it." if order.is_quoted else ""
            raise Refused(f"{order} is already {order.status}.{advice}")
        if order.needs_address:
            raise Refused(
                f"{order} has no address to deliver to. Give it one, or make it a collection."
            )
        order.status, order.confirmed_at = Order.Status.CONFIRMED, now
    Order.objects.filter(pk__in=[order.pk for order in orders]).update(
        status=Order.Status.CONFIRMED, confirmed_at=now, version=F("version") + 1
    )


def close_past_sales(order_ids: Sequence[int]) -> None:
    Order.objects.filter(pk__in=order_ids).update(
        status=Order.Status.DISPATCHED, confirmed_at=F("placed_at")
    )


def set_external_ids(by_order_id: Mapping[int, str]) -> None:
    for order_id, external_id in by_order_id.items():
        Order.objects.filter(pk=order_id).update(external_id=external_id)


def set_status(order: Order, status: Order.Status) -> None:
    order.status = status
    order.save(update_fields=["status"])


def cancel_item(item: OrderItem, now: datetime) -> None:
    item.cancelled_at = now
    item.save(update_fields=["cancelled_at"])


def price_fields(machine: Machine, given: Decimal | None) -> dict[str, Any]:
    """A price that is given counts as agreed, unless it is the list price."""
    agreed = given not in (None, machine.price)
    return {"price": given if agreed else machine.price, "price_agreed": agreed}


def switch_item(item: OrderItem, machine: Machine, price: Decimal | None) -> None:
    """With no price given, an agreed price stays, and a list price follows the model."""
    fields = {} if price is None and item.price_agreed else price_fields(machine, price)
    update(item, fields | {"machine": machine})


def set_price(item: OrderItem, price: Decimal | None) -> None:
    update(item, {"price": price, "price_agreed": price is not None})


def forget_prices(item_ids: Sequence[int]) -> None:
    OrderItem.objects.filter(pk__in=item_ids).update(price=None)


def fill_in_effects(extra: Extra) -> list[OrderItem]:
    """For machines that were sold this extra before anyone had said what it does."""
    changed = []
    for item in OrderItem.objects.filter(extras__icontains=extra.sku) if extra.effects else []:
        known = [extra.effects | each if each["sku"] == extra.sku else each for each in item.extras]
        if known != item.extras:
            update(item, {"extras": known})
            changed.append(item)
    return changed


def store_columns(rows: Sequence[Order] | Sequence[OrderItem], names: Sequence[str]) -> None:
    if rows:
        values = [(row.pk, *(getattr(row, name) for name in names)) for row in rows]
        store_values(type(rows[0]), names, values)


def store_values(model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row is an id and then its values. `bulk_update` would take seconds to build its CASE."""
    meta, quoted = model._meta, connection.ops.quote_name
    fields: list[Any] = [meta.get_field(name) for name in names]
    columns = ", ".join(f"{quoted(field.column)} = %s" for field in fields)
    with connection.cursor() as cursor:
        prepared = [
            [*(f.get_db_prep_save(v, cursor.db) for f, v in zip(fields, own, strict=True)), pk]
            for pk, *own in rows
        ]
        cursor.executemany(f"UPDATE {quoted(meta.db_table)} SET {columns} WHERE id = %s", prepared)


def change_address(order: Order, address: Address, zone: Zone | None) -> None:
    fields = asdict(address) | {"delivery_zone": zone or _zone(address)}
    update(order, fields)


def change_contact(order: Order, contact: Contact) -> None:
    update(order, asdict(contact))


def replace_secret(order: Order) -> None:
    update(order, {"secret": new_secret()})


def update(record: Order | OrderItem, fields: Mapping[str, object]) -> None:
    for name, value in fields.items():
        setattr(record, name, value)
    record.save(update_fields=list(fields))
