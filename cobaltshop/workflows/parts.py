"""Naming the parts that are counted, receiving them, and correcting their counts."""

from collections.abc import Mapping
from typing import Any

from cobaltshop.workflows.steps import promises
from cobaltshop.workflows.use_case import use_case
from orders.models import Event
from orders.services import event_log
from stock import services as stock_services
from stock.models import Delivery, LedgerEntry, Part
from stock.services import ledger
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid, Refused

Kind = LedgerEntry.Kind


@use_case
def add_part(act: Act, *, changes: Mapping[str, Any], on_hand: int = 0) -> Part:
    """No build needs it until a model or an extra names it."""
    if holder := Part.objects.filter(sku__iexact=changes["sku"]).first():
        raise Invalid({"sku": f"That SKU is already used for: {holder}."})
    part = Part()
    _save(part, changes)
    ledger.record(part, on_hand, Kind.COUNTED, act, reason="The first count.")
    event_log.record(act, None, Event.Kind.CATALOGUE, f"Part added: {part}.")
    return part


@use_case
def change_part(part_id: int, act: Act, *, changes: Mapping[str, Any]) -> None:
    part = Part.objects.get(pk=part_id)
    workshop_services.start_edit(part, act.version)
    if changed := _save(part, changes):
        event_log.record(act, None, Event.Kind.CATALOGUE, f"{part} changed: {', '.join(changed)}.")


def _save(part: Part, changes: Mapping[str, Any]) -> list[str]:
    name = " ".join(changes.get("name", "").split())
    if Part.objects.exclude(pk=part.pk or 0).filter(name__iexact=name).exists():
        raise Invalid({"name": "Another part has that name."})
    return workshop_services.apply_changes(part, changes)


@use_case
def count_part(part_id: int, act: Act, *, on_hand: int, reason: str) -> None:
    """A stock take. `on_hand` is all that are on the shelf, including any that are set aside."""
    part = Part.objects.get(pk=part_id)
    workshop_services.refuse_if_stale(part, act.version)
    ledger.record(part, on_hand - part.on_hand, Kind.COUNTED, act, reason=reason)
    promises.correct_unsent(act)


@use_case
def receive_parts(delivery_id: int, act: Act, *, quantity: int) -> None:
    """More may come than were ordered."""
    _count_in(delivery_id, quantity, "", act)


@use_case
def take_back_receipt(delivery_id: int, act: Act, *, quantity: int) -> None:
    """For parts that were entered as received, and never came. The delivery owes them again."""
    _count_in(delivery_id, -quantity, "They were entered by mistake.", act)
    promises.correct_unsent(act)


def _count_in(delivery_id: int, quantity: int, reason: str, act: Act) -> None:
    delivery = Delivery.objects.get(pk=delivery_id)
    workshop_services.start_edit(delivery, act.version)
    if delivery.part is None:
        raise Refused("This delivery is of cards. Receive each of them by its serial.")
    if delivery.received + quantity < 0:
        raise Invalid({"quantity": f"Only {delivery.received} have been received."})
    ledger.record(delivery.part, quantity, Kind.RECEIVED, act, reason=reason, delivery=delivery)
    stock_services.count_received(delivery, quantity)
    text = f"Supplier delivery {delivery}: {delivery.received} received so far."
    event_log.record(act, None, Event.Kind.DELIVERY, text)
