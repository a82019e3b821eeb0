"""Giving cards to builds, and recording what happens to a card."""

from collections.abc import Sequence

from builds.models import Build
from builds.rules import card_swaps
from builds.services import moves
from cobaltshop.workflows.steps.locking import step
from orders.models import Event, OrderItem
from orders.services import event_log
from returns import queries as return_queries
from returns.models import Return
from stock import services as stock_services
from stock.models import Card, Delivery
from workshop.acts import Act


@step
def receive(serials: Sequence[str], delivery: Delivery | None, act: Act) -> list[Card]:
    received = stock_services.receive(serials, delivery, act.now)
    source = f" from {delivery.supplier}" if delivery else ""
    event_log.record_all(event(act, card, None, f"received{source}") for card in received)
    return received


@step
def give_cards(
    pairs: Sequence[tuple[Card, Build]], act: Act, *, restart: bool = True
) -> list[Event]:
    """Returns the events for the caller to record, so that a replan stores them all at once."""
    stock_services.reserve([(card, build.item) for card, build in pairs])
    for card, build in pairs:
        # A replacement goes straight into the machine that is waiting for it.
        if build.is_started:
            stock_services.set_status(card, Card.Status.FITTED)
            if restart:
                moves.restart_assembly(build, act.now)
    return [event(act, card, build.item, "given") for card, build in pairs]


@step
def take_from_waiting(builds: Sequence[Build], act: Act) -> tuple[list[Card], list[Event]]:
    """For builds that cannot start yet. Returns their cards, and the events to record."""
    if not builds:
        return [], []
    why = "passed on, as this build cannot start yet and another card is due in time"
    events = [event(act, build.item.card, build.item, why) for build in builds]
    taken = [build.item.card for build in builds]
    stock_services.unreserve(taken)
    for card in taken:
        card.item = None
    return list(Card.objects.filter(pk__in=[card.pk for card in taken]).order_by("id")), events


@step
def move_to_front(builds: Sequence[Build], act: Act) -> None:
    """For machines of one order. They take unfitted cards from held builds, then from the back."""
    moves.move_to_front(builds)
    order, short = builds[0].order, sum(build.card is None for build in builds)
    short -= Card.objects.free().count()
    for other in Build.objects.exclude(item__order=order).with_spare_cards()[: max(short, 0)]:
        card = other.item.card
        stock_services.release(card)
        record(act, card, other.item, f"passed to {order}, which was moved up")


@step
def put_aside(card: Card, act: Act) -> None:
    """For a card that has come out of its machine. It goes on the shelf unless it may be faulty."""
    if return_ := return_queries.blaming(card):
        quarantine_as_cause_of(return_, card, act)
    elif card_swaps.is_under_suspicion(card):
        doubt = (
            "It was in a stress test that failed. If it was not the fault, put it back in stock."
        )
        stock_services.quarantine(card, doubt)
        record(act, card, None, "put in quarantine", doubt)
    else:
        stock_services.release(card)


@step
def quarantine_as_cause_of(return_: Return, card: Card, act: Act) -> None:
    fault = f"It was the fault in return {return_}."
    stock_services.quarantine(card, fault)
    record(act, card, None, "put in quarantine", fault)


@step
def record(act: Act, card: Card, item: OrderItem | None, what: str, detail: str = "") -> None:
    event_log.record_all([event(act, card, item, what, detail)])


@step
def record_removal(act: Act, card: Card, what: str, detail: str = "") -> None:
    """Call it while the card is still in its machine. Search finds the machine by this event."""
    entry = event(act, card, card.item, what, detail)
    if card.status == Card.Status.FITTED:
        entry.kind = Event.Kind.CARD_REMOVED
    event_log.record_all([entry])


@step
def event(act: Act, card: Card, item: OrderItem | None, what: str, detail: str = "") -> Event:
    """An unsaved event for the card's history, and for the machine's too if there is one."""
    entry = event_log.entry(act, item, Event.Kind.CARD, f"Card {card} {what}.", detail)
    entry.card_id = card.pk
    return entry
