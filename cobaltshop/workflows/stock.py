"""Cards coming in, going wrong and changing hands."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from builds.models import Build
from builds.services import checks, moves
from cobaltshop.progress import records
from cobaltshop.workflows.opening import open_build
from cobaltshop.workflows.planning import hand_out, replan
from orders import services as orders
from stock import services as stock
from stock.models import Card, Delivery
from workshop import services as workshop
from workshop.acts import Act
from workshop.errors import Invalid, Refused
from workshop.models import Workshop


@transaction.atomic
def receive_cards(
    serials: Sequence[str], act: Act, *, delivery_id: int | None = None
) -> list[Card]:
    shop = workshop.lock()
    delivery = Delivery.objects.filter(pk=delivery_id).first() if delivery_id else None
    if delivery_id and not delivery:
        raise Invalid({"delivery": f"There is no supplier delivery {delivery_id}."})
    cards = stock.receive(serials, delivery, act.now)
    orders.log_all(orders.event(act, None, "card", f"Card {card} received.") for card in cards)
    replan(shop, act.now)
    return cards


@transaction.atomic
def save_delivery(delivery_id: int | None, act: Act, *, changes: Mapping[str, object]) -> Delivery:
    """With no id, orders more cards."""
    shop = workshop.lock()
    delivery = Delivery.objects.get(pk=delivery_id) if delivery_id else Delivery()
    if delivery_id:
        workshop.claim(delivery, act.version)
    changed = workshop.edit(delivery, changes)
    what = f"changed ({', '.join(changed)})" if delivery_id else "ordered"
    orders.log(act, None, "delivery", f"Supplier delivery {what}: {delivery}.")
    replan(shop, act.now)
    return delivery


@transaction.atomic
def swap_card(build_id: int, act: Act, *, reason: str) -> None:
    shop, build = open_build(build_id, act)
    if build.card is None or not build.is_open:
        raise Refused(f"{build} has no card in the workshop to swap.")
    _condemn(shop, build.card, build, reason, act)


@transaction.atomic
def quarantine_card(card_id: int, act: Act, *, reason: str) -> None:
    shop, card = _open_card(card_id)
    build = records.builds().filter(item__card=card).first()
    if build:
        workshop.claim(build.item, None)
    _condemn(shop, card, build, reason, act)


def _condemn(shop: Workshop, card: Card, build: Build | None, reason: str, act: Act) -> None:
    stock.quarantine(card, reason)
    item = build.item if build else None
    orders.log(act, item, "card", f"Card {card} found faulty and put in quarantine.", reason)
    if build and build.is_open:
        checks.void(build, "The card was found faulty.", act)
        moves.move_to_front([build])
    replan(shop, act.now)


@transaction.atomic
def correct_serial(card_id: int, act: Act, *, serial: str) -> None:
    _, card = _open_card(card_id)
    was = card.serial
    stock.correct_serial(card, serial)
    orders.log(act, card.item, "card", f"Card {was} corrected to {card}.")


@transaction.atomic
def forget_uuid(card_id: int, act: Act, *, reason: str) -> None:
    """For a serial that was tied to another board, by a ticket run on the wrong machine."""
    shop, card = _open_card(card_id)
    if not card.is_good:
        raise Refused(f"Card {card} is {card.status}.")
    orders.log(act, card.item, "card", f"Card {card} is no longer known as {card.uuid}.", reason)
    stock.bind(card, "")
    build = records.builds().open().filter(item__card=card).first()
    if build:
        checks.void(build, "It was another machine that reported.", act)
        replan(shop, act.now)


@transaction.atomic
def strike_off_card(card_id: int, act: Act) -> None:
    shop, card = _open_card(card_id)
    stock.strike_off(card)
    orders.log(act, card.item, "card", f"Card {card} was entered by mistake, and is struck off.")
    replan(shop, act.now)


@transaction.atomic
def return_card(card_id: int, act: Act) -> None:
    _, card = _open_card(card_id)
    stock.send_back(card)
    orders.log(act, None, "card", f"Card {card} returned to its supplier.")


@transaction.atomic
def restock_card(card_id: int, act: Act, *, reason: str) -> None:
    """It was repaired, or the fault lay elsewhere."""
    shop, card = _open_card(card_id)
    stock.restock(card)
    orders.log(act, None, "card", f"Card {card} put back in stock.", reason)
    replan(shop, act.now)


@transaction.atomic
def take_out_card(card_id: int, act: Act) -> None:
    """Someone confirms that the card is out of its cancelled machine."""
    shop, card = _open_card(card_id)
    if not Card.objects.to_take_out().filter(pk=card_id).exists():
        raise Refused(f"Card {card} is not fitted in a cancelled machine.")
    orders.log(act, card.item, "card", f"Card {card} taken out.")
    stock.release(card)
    replan(shop, act.now)


@transaction.atomic
def pass_card_on(build_id: int, act: Act) -> None:
    """From a held build to the first that can use it. The held one keeps its place for the next."""
    shop, build = open_build(build_id, act)
    card = build.card
    if not (build.is_held and card and card.status == Card.Status.RESERVED):
        raise Refused("Only a held build's card can be passed on, and only before it is fitted.")
    taker = Build.objects.open().unheld().filter(item__card=None).first()
    if taker is None:
        raise Refused("No other build is waiting for a card.")
    orders.log(act, build.item, "card", f"Card {card} passed on to {taker}.")
    orders.log_all(hand_out([(card, taker)], act))
    replan(shop, act.now)


def _open_card(card_id: int) -> tuple[Workshop, Card]:
    return workshop.lock(), Card.objects.get(pk=card_id)
