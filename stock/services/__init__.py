from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from django.db.models import ProtectedError

from orders.models import OrderItem
from stock import rules
from stock.models import Card, Delivery
from stock.serials import parse_serial
from workshop.calendar import local_date, spoken
from workshop.errors import Invalid, Refused
from workshop.text import without_scanner_marks


def receive(serials: Sequence[str], delivery: Delivery | None, now: datetime) -> list[Card]:
    cards = [Card(serial=serial, delivery=delivery, received_at=now) for serial in _new(serials)]
    count_received(delivery, len(cards))
    return Card.objects.bulk_create(cards, batch_size=500)


def count_received(delivery: Delivery | None, more: int) -> None:
    """Adds to what a delivery has brought, or takes some off."""
    if delivery is None:
        return
    ordered = delivery.quantity - delivery.extra
    delivery.received += more
    # A supplier who sends more than was ordered has still sent them.
    delivery.quantity = max(ordered, delivery.received)
    delivery.extra = delivery.quantity - ordered
    delivery.save(update_fields=["received", "quantity", "extra"])


def set_delivery(card: Card, delivery: Delivery | None) -> None:
    if delivery == card.delivery:
        raise Refused(f"Card {card} is already counted that way.")
    count_received(card.delivery, -1)
    count_received(delivery, 1)
    card.delivery = delivery
    card.save(update_fields=["delivery"])


def _new(typed: Sequence[str]) -> list[str]:
    serials: dict[str, str] = {}
    for text in typed:
        try:
            serial = parse_serial(text)
        except ValueError as error:
            raise Invalid({"serial": str(error)}) from None
        if serial.upper() in serials:
            raise Invalid({"serial": f"{serial} is in the list twice."})
        serials[serial.upper()] = serial
    if known := Card.objects.with_serials(serials).first():
        received = spoken(local_date(known.received_at))
        raise Invalid({"serial": f"{known} was already received on {received} ({known.status})."})
    return list(serials.values())


def reserve(
    pairs: Sequence[tuple[Card, OrderItem]], status: Card.Status = Card.Status.RESERVED
) -> None:
    for card, item in pairs:
        card.item, card.status = item, status
    _store([card for card, _ in pairs], ["item", "status"])


def _store(cards: Sequence[Card], fields: Sequence[str]) -> None:
    # An upsert, because bulk_update's CASE takes seconds to build for an imported shelf.
    Card.objects.bulk_create(
        cards, batch_size=500, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )


def unreserve(cards: Sequence[Card]) -> None:
    Card.objects.filter(pk__in=[card.pk for card in cards]).update(
        item=None, status=Card.Status.FREE
    )


def set_status(card: Card, status: Card.Status) -> None:
    """Moves a card between reserved, fitted and shipped as its machine moves."""
    card.status = status
    card.save(update_fields=["status"])


def set_uuid(card: Card, uuid: str) -> None:
    card.uuid = uuid
    card.save(update_fields=["uuid"])


def set_cost(card: Card, cost: Decimal | None) -> None:
    card.own_cost = cost
    card.save(update_fields=["own_cost"])


def record_purchases(purchases: Sequence[tuple[Card, Decimal | None, str]]) -> None:
    """The cost and supplier of cards that came on no delivery."""
    for card, cost, supplier in purchases:
        card.own_cost, card.own_supplier = cost, supplier
    _store([card for card, _, _ in purchases], ["own_cost", "own_supplier"])


def correct_serial(card: Card, typed: str) -> None:
    only_the_case = without_scanner_marks(typed).upper() == card.serial.upper()
    [card.serial] = [parse_serial(typed)] if only_the_case else _new([typed])
    card.save(update_fields=["serial"])


def delete_mistaken_card(card: Card) -> None:
    """For a card that was entered but never existed."""
    rules.STRIKE_OFF.check(card)
    try:
        card.delete()
    except ProtectedError:
        raise Refused(f"Card {card} has been tested, so it cannot be a mistake.") from None
    count_received(card.delivery, -1)


def release(card: Card) -> None:
    _remove_from_machine(card, Card.Status.USED if card.is_used else Card.Status.FREE)


def come_back(card: Card) -> None:
    """It is in the workshop again, inside a machine that was returned."""
    card.status, card.is_used = Card.Status.FITTED, True
    card.save(update_fields=["status", "is_used"])


def write_off(card: Card) -> None:
    _remove_from_machine(card, Card.Status.WRITTEN_OFF)


def stay_in_machine(card: Card, item: OrderItem) -> None:
    """The same computer is recorded as another item, for its repair."""
    card.item = item
    card.save(update_fields=["item"])


def quarantine(card: Card, fault: str) -> None:
    rules.QUARANTINE.check(card)
    card.fault = fault
    _remove_from_machine(card, Card.Status.QUARANTINED)


def send_back(card: Card) -> None:
    rules.SEND_BACK.check(card)
    set_status(card, Card.Status.RETURNED)


def clear(card: Card, now: datetime) -> None:
    card.cleared_at = now
    card.save(update_fields=["cleared_at"])


def restock(card: Card) -> None:
    rules.RESTOCK.check(card)
    # What comes back from a supplier may be another board under the same sticker.
    card.fault = ""
    set_uuid(card, "")
    release(card)


def _remove_from_machine(card: Card, status: Card.Status) -> None:
    card.item, card.status = None, status
    card.save(update_fields=["item", "status", "fault"])
