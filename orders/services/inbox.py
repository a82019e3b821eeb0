"""Writes the inbox of webhooks from web shops, and the SKUs that map their goods to machines."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from django.db.models import F, QuerySet

from orders import webshops
from orders.models import Extra, Machine, Order, Sku, Webhook
from orders.models.webhooks import plain_number
from orders.webshops import unknown_lines
from orders.webshops.snapshots import Line

Status = Webhook.Status


def from_request(source: Webhook.Source, topic: str, raw: bytes, now: datetime) -> Webhook:
    # PostgreSQL cannot store a NUL, and JSON never holds a bare one.
    body = raw.decode("utf-8-sig", "replace").replace("\0", "\ufffd")
    webhook = Webhook(source=source, topic=topic, body=body, received_at=now)
    if webshops.can_be_known_as_repeat(source, topic, body):
        webhook.digest = hashlib.sha256(f"{topic}\n{body}".encode()).hexdigest()
    with suppress(ValueError):
        webhook.external_id, number = webshops.identify(source, body)
        webhook.number = plain_number(number)
    return webhook


def save(webhook: Webhook) -> None:
    """Saving a duplicate webhook does nothing."""
    Webhook.objects.bulk_create([webhook], ignore_conflicts=True)


def mark(webhooks: QuerySet[Webhook], status: Status, reason: str = "") -> None:
    webhooks.update(status=status, reason=reason, version=F("version") + 1)


def settle(
    webhook: Webhook,
    reasons: Sequence[str],
    left_off: Sequence[Line] = (),
    *,
    quietly: bool = False,
) -> None:
    """It is done if there is nothing left for a person to look at. `quietly` hides the lines."""
    reasons = [*map(unknown_lines.reason_for, () if quietly else left_off), *reasons]
    this = Webhook.objects.filter(pk=webhook.pk)
    mark(this, Status.HELD if reasons else Status.DONE, "\n".join(reasons))
    this.update(unknown_lines=unknown_lines.to_json(left_off))


def forget_lines(webhooks: QuerySet[Webhook], code: str) -> None:
    for webhook in webhooks.exclude(unknown_lines=[]):
        kept = [line for line in webhook.left_off if line.code != code]
        webhooks.filter(pk=webhook.pk).update(unknown_lines=unknown_lines.to_json(kept))


def note_money(webhooks: QuerySet[Webhook], *, differs: bool) -> None:
    webhooks.update(money_differs=differs)


def copy_number(webhook: Webhook, others: QuerySet[Webhook]) -> None:
    """A deletion gives only the order's id."""
    if known := others.exclude(number="").first():
        Webhook.objects.filter(pk=webhook.pk).update(number=known.number)


def attach(webhooks: QuerySet[Webhook], order: Order) -> None:
    webhooks.filter(order=None).update(order=order)


def move(webhook: Webhook, order: Order) -> None:
    """For a webhook that has placed an order in place of a cancelled one."""
    Webhook.objects.filter(pk=webhook.pk).update(order=order)


def erase(webhooks: QuerySet[Webhook]) -> None:
    """The external id is kept, so that later webhooks about the same order can be dropped."""
    blanks = {"body": "", "digest": "", "reason": "", "unknown_lines": []}
    webhooks.update(status=Status.ERASED, **blanks, version=F("version") + 1)


def save_sku(code: str, machine: Machine | None, extra: Extra | None) -> Sku:
    meaning = {"machine": machine, "extra": extra}
    return Sku.objects.update_or_create(code=code.casefold(), defaults=meaning)[0]


def remove_sku(sku: Sku) -> None:
    sku.delete()
