"""Receiving cards, recording supplier deliveries, and dealing with faulty cards."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal

from builds.delays import Cause
from builds.models import Build
from builds.rules import card_swaps, setbacks
from builds.services import checks, moves
from cobaltshop.selectors import records
from cobaltshop.selectors.parts import counted_part
from cobaltshop.workflows.steps import cards, claims, deliveries, promises
from cobaltshop.workflows.steps.editing import edit_build
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from orders.models import Event
from orders.services import event_log
from returns import services as return_services
from returns.models import Claim
from stock import rules
from stock import services as stock_services
from stock.models import Card, Delivery
from stock.serials import looks_like_product_barcode
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.errors import Invalid, Refused
from workshop.money import pounds
from workshop.text import without_scanner_marks


@use_case
def receive_cards(
    serials: Sequence[str], act: Act, *, delivery_id: int | None = None
) -> list[Card]:
    return cards.receive(serials, _delivery(delivery_id), act)


@use_case
def change_card_delivery(card_id: int, act: Act, *, delivery_id: int | None) -> None:
    """For a card that was counted against the wrong delivery, or against none."""
    card, delivery = Card.objects.get(pk=card_id), _delivery(delivery_id)
    was = card.delivery.supplier if card.delivery else "no delivery"
    stock_services.set_delivery(card, delivery)
    now = delivery.supplier if delivery else "no delivery"
    cards.record(act, card, None, f"is counted against {now}, and not {was}")


def _delivery(delivery_id: int | None) -> Delivery | None:
    delivery = Delivery.objects.filter(pk=delivery_id).first() if delivery_id else None
    if delivery_id and not delivery:
        raise Invalid({"delivery": f"There is no supplier delivery {delivery_id}."})
    if delivery and delivery.part:
        raise Invalid({"delivery": f"That delivery is of {delivery.part}, and not of cards."})
    return delivery


@use_case
def save_delivery(
    delivery_id: int | None,
    act: Act,
    *,
    changes: Mapping[str, object],
    part: str = "",
    typed: bool = False,
) -> Delivery:
    """With no id, this records a new delivery: of cards, or of the part with that SKU."""
    if delivery_id:
        delivery = Delivery.objects.get(pk=delivery_id)
        workshop_services.start_edit(delivery, act.version)
    else:
        delivery = Delivery(part=counted_part(part, "part") if part else None, ordered_at=act.now)
    deliveries.save(delivery, changes, act, typed=typed)
    return delivery


@use_case
def swap_card(build_id: int, act: Act, *, reason: str) -> None:
    build = edit_build(build_id, act)
    setbacks.SWAP_CARD.check(build)
    _quarantine(build.item.card, build, reason, act)


@use_case
def quarantine_card(card_id: int, act: Act, *, reason: str) -> None:
    card = Card.objects.get(pk=card_id)
    build = records.builds().filter(item__card=card).first()
    if build:
        workshop_services.start_edit(build.item, None)
    _quarantine(card, build, reason, act)


def _quarantine(card: Card, build: Build | None, reason: str, act: Act) -> None:
    cards.record_removal(act, card, "found faulty and put in quarantine", reason)
    stock_services.quarantine(card, reason)
    if build and build.is_open:
        checks.void(build, Cause.FAULTY_CARD, "The card was found faulty.", act)
        moves.move_to_front([build])


@use_case
def correct_serial(card_id: int, act: Act, *, serial: str) -> None:
    card = Card.objects.get(pk=card_id)
    was = card.serial
    stock_services.correct_serial(card, serial)
    cards.record(act, card, card.item, f"had its serial corrected from {was}")


@use_case_without_replan
def change_card_cost(card_id: int, act: Act, *, cost: Decimal | None) -> None:
    """With no cost of its own, the card has its delivery's."""
    card = Card.objects.get(pk=card_id)
    was = card.cost
    stock_services.set_cost(card, cost)
    # The event is not linked to the card, because builders read a card's history.
    text = f"Cost of card {card} changed from {pounds(was)} to {pounds(card.cost)}."
    event_log.record(act, None, Event.Kind.PRICE, text)


@use_case
def forget_uuid(card_id: int, act: Act, *, reason: str) -> None:
    """For a serial that was tied to another board, by a ticket run on the wrong machine."""
    card = Card.objects.get(pk=card_id)
    rules.FORGET_UUID.check(card)
    cards.record(act, card, card.item, f"is no longer known as {card.uuid}", reason)
    stock_services.set_uuid(card, "")
    build = records.builds().open().filter(item__card=card).first()
    if build:
        checks.void(build, Cause.RETEST, "It was another machine that reported.", act)


@use_case
def strike_off_card(card_id: int, act: Act) -> None:
    card = Card.objects.get(pk=card_id)
    cards.record(act, card, card.item, "was entered by mistake, and is struck off")
    stock_services.delete_mistaken_card(card)
    promises.correct_unsent(act)


@use_case
def return_card(
    card_id: int,
    act: Act,
    *,
    supplier: str = "",
    rma_number: str = "",
    expected_date: date | None = None,
) -> None:
    """The supplier then owes for it. With a date, the plan counts on a replacement."""
    card = Card.objects.get(pk=card_id)
    stock_services.send_back(card)
    cards.record(act, card, None, "returned to its supplier")
    claim = return_services.open_claim(card, act.now)
    claims.change(claim, supplier or None, rma_number, expected_date, act)


@use_case
def restock_card(card_id: int, act: Act, *, reason: str) -> None:
    """It was repaired, or the fault lay elsewhere, or its machine is no longer wanted."""
    card = Card.objects.get(pk=card_id)
    stock_services.clear(card, act.now)
    if card.is_to_take_out:
        cards.record_removal(act, card, "taken out", reason)
        stock_services.release(card)
        return
    waiting = card_swaps.build_waiting_for_own(card)
    stock_services.restock(card)
    cards.record(act, card, None, "put back in stock", reason)
    for claim in card.claims.owed():
        claims.settle(claim, Claim.Outcome.REPAIRED, act)
    if waiting:
        _give_back(card, waiting, act)


def _give_back(card: Card, build: Build, act: Act) -> None:
    workshop_services.start_edit(build.item, None)
    event_log.record_all(cards.give_cards([(card, build)], act))
    # A repair that has not been started has its card in it all the same.
    stock_services.set_status(card, Card.Status.FITTED)
    moves.note_card_was_good(build)


@use_case
def take_out_card(card_id: int, act: Act) -> None:
    """Someone confirms that the card is out of a machine that was cancelled or taken back."""
    card = Card.objects.get(pk=card_id)
    rules.TAKE_OUT.check(card)
    cards.record_removal(act, card, "taken out")
    cards.put_aside(card, act)


@use_case
def pass_card_on(build_id: int, act: Act) -> None:
    """Gives a held build's card to the first build waiting. The held one keeps its place."""
    build = edit_build(build_id, act)
    setbacks.PASS_CARD_ON.check(build)
    card = build.item.card
    taker = Build.objects.open().unheld().filter(item__card=None).first()
    if taker is None:
        raise Refused("No other build is waiting for a card.")
    cards.record(act, card, build.item, f"passed on to {taker}")
    event_log.record_all(cards.give_cards([(card, taker)], act))


@use_case
def fit_card(build_id: int, act: Act, *, serial: str, used: bool = False) -> Build | None:
    """Records which card is really in the machine.

    Another build that had that card gets this one's, and is returned. `used` says that a card
    which a customer has had is meant.
    """
    build = edit_build(build_id, act)
    card, own = _scanned(serial), build.card
    holder = records.builds().filter(item__card=card).first()
    if why := card_swaps.refusal(build, card, holder, used=used):
        raise Refused(why)
    if card == own:
        cards.record(act, card, build.item, "was scanned, and is the one that was reserved")
        return None
    if own:
        if own.is_used and build.item.is_already_built:
            cards.record_removal(act, own, f"taken out, to make way for {card}")
        else:
            cards.record(act, own, build.item, f"was not the one used, and makes way for {card}")
        cards.put_aside(own, act)
    if holder:
        cards.record(act, card, holder.item, f"was used for {build} instead")
        workshop_services.start_edit(holder.item, None)
    pairs = [(card, build)]
    if own and holder and holder.is_open and own.status == Card.Status.FREE:
        pairs.append((own, holder))
    stock_services.release(card)
    event_log.record_all(cards.give_cards(pairs, act, restart=own is None))
    return holder


def _scanned(text: str) -> Card:
    serial = without_scanner_marks(text)
    if card := Card.objects.with_serials([serial]).first():
        return card
    if looks_like_product_barcode(serial):
        raise Invalid({"serial": f"{serial} is the product barcode. Scan the card's own sticker."})
    raise Invalid({"serial": f"No card has the serial {serial}. If it is new, use Goods in first."})


@use_case
def take_spare_card(build_id: int, act: Act) -> None:
    """For a build that has lost its card. It takes one from a build that has not started."""
    build = edit_build(build_id, act)
    if (other := card_swaps.build_with_spare_card(build)) is None:
        raise Refused(f"{build} needs no card, or no build behind it has one that is not fitted.")
    card = other.item.card
    cards.record(act, card, other.item, f"passed to {build}, which had lost its own")
    event_log.record_all(cards.give_cards([(card, build)], act))
