"""Writing returns, and claims on suppliers."""

from datetime import date, datetime

from django.db.models import QuerySet

from builds.models import Build
from orders.models import OrderItem
from returns.models import Claim, Return
from stock.models import Card


def create(
    item: OrderItem, build: Build, kind: str, reason: str, warranty_until: date, now: datetime
) -> Return:
    number = Return.objects.filter(item__order=item.order_id).count() + 1
    return Return.objects.create(
        reference=f"{item.order}-R{number}",
        item=item,
        build=build,
        kind=kind,
        reason=reason,
        warranty_until=warranty_until,
        asked_at=now,
    )


def update(record: Return | Claim, **fields: object) -> None:
    for name, value in fields.items():
        setattr(record, name, value)
    record.save(update_fields=list(fields))


def open_claim(card: Card, now: datetime) -> Claim:
    supplier = card.supplier
    return Claim.objects.create(card=card, supplier=supplier, sent_at=now)


def erase(returns: QuerySet[Return]) -> None:
    returns.update(reason="")
