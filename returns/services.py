"""Writing returns, and claims on suppliers."""

from datetime import date, datetime
from decimal import Decimal

from django.db.models import QuerySet

from builds.models import Build
from orders.models import OrderItem
from returns.models import Claim, CourierClaim, Return
from stock.models import Card


def create(
    item: OrderItem, build: Build, kind: str, reason: str, warranty_until: date, now: datetime
) -> Return:
    prefix = f"{item.order}-{'U' if kind in Return.UNDELIVERED else 'R'}"
    number = Return.objects.filter(item__order=item.order_id, reference__startswith=prefix).count()
    return Return.objects.create(
        reference=f"{prefix}{number + 1}",
        item=item,
        build=build,
        kind=kind,
        reason=reason,
        warranty_until=warranty_until,
        asked_at=now,
    )


def update(record: Return | Claim | CourierClaim, **fields: object) -> None:
    for name, value in fields.items():
        setattr(record, name, value)
    record.save(update_fields=list(fields))


def open_claim(card: Card, now: datetime) -> Claim:
    return Claim.objects.create(card=card, supplier=card.supplier, sent_at=now)


def open_courier_claim(loss: Return, value: Decimal | None, deadline: date) -> CourierClaim:
    return CourierClaim.objects.create(loss=loss, value=value, deadline=deadline)


def erase(returns: QuerySet[Return]) -> None:
    returns.update(reason="")
