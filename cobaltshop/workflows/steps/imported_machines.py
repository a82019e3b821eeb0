"""Machines that a sheet says are part-built or have left, and the cards that are in them."""

from collections.abc import Sequence

from builds.models import Build
from builds.services import moves
from builds.stages import Stage
from cobaltshop.import_export.progress import SheetMachine
from cobaltshop.selectors.parts import CountedParts
from cobaltshop.workflows.steps import cards
from cobaltshop.workflows.steps.locking import step
from orders.models import Event
from orders.services import event_log
from stock import services as stock_services
from stock.models import Card
from workshop.acts import Act


@step
def bring_in(machines: Sequence[tuple[Build, SheetMachine]], act: Act) -> None:
    """The builds have just been queued."""
    moved = [(build, machine) for build, machine in machines if machine.stage is not Stage.QUEUED]
    parts = CountedParts()
    for build, machine in moved:
        if machine.left_at and machine.parcel:
            moves.as_past_sale(build, machine.parcel, machine.left_at)
        else:
            moves.as_part_built(build, machine.stage, parts.for_item(build.item), act.now)
    moves.store_imported([build for build, _ in moved])
    for build in (build for build, machine in machines if machine.is_held):
        moves.hold(build, "It was on hold in the sheet that was imported.")
    event_log.record_all(
        event_log.entry(act, build.item, Event.Kind.STAGE, _how_it_came(build))
        for build, _ in moved
    )
    put_in_cards([(machine.serial, build) for build, machine in machines if machine.serial], act)


def _how_it_came(build: Build) -> str:
    stage = Stage(build.stage).label.lower()
    return "Imported as a past sale." if build.is_past_sale else f"Imported at the stage {stage}."


@step
def put_in_cards(pairs: Sequence[tuple[str, Build]], act: Act) -> None:
    """Each card is new or on the shelf. Whatever was reserved gives way to what is really so."""
    if not pairs:
        return
    serials, builds = zip(*pairs, strict=True)
    known = Card.objects.select_related("item__order")
    by_serial = {card.serial.upper(): card for card in known.with_serials(serials)}
    reserved = {*by_serial.values(), *known.filter(item__in=[build.item_id for build in builds])}
    why = "is no longer reserved for this machine"
    events = [cards.event(act, card, card.item, why) for card in reserved if card.item]
    stock_services.unreserve(list(reserved))
    new = stock_services.receive([s for s in serials if s.upper() not in by_serial], None, act.now)
    by_serial |= {card.serial.upper(): card for card in new}
    fitted = [(by_serial[serial.upper()], build) for serial, build in pairs]
    for status in (Card.Status.RESERVED, Card.Status.FITTED, Card.Status.SHIPPED):
        own = [(card, build.item) for card, build in fitted if _status_in(build) == status]
        stock_services.reserve(own, status)
    for card, build in fitted:
        build.shipped_card = card if build.is_past_sale else None
        events.append(cards.event(act, card, build.item, "is recorded as this machine's"))
    moves.store_imported([build for build in builds if build.is_past_sale])
    event_log.record_all(events)


def _status_in(build: Build) -> Card.Status:
    if build.is_past_sale:
        return Card.Status.SHIPPED
    return Card.Status.FITTED if build.is_started else Card.Status.RESERVED
