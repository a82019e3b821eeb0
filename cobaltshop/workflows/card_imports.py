"""Imports a sheet of cards, which is read before the lock is taken."""

from collections import defaultdict
from collections.abc import Sequence

from builds.models import Build
from builds.stages import Stage
from cobaltshop.import_export.cards import NOT_ON_SHELF, SheetCard, read_cards
from cobaltshop.import_export.matching import (
    batches,
    stored_cards,
)
from cobaltshop.import_export.options import ImportOptions
from cobaltshop.import_export.orders import SOURCE
from cobaltshop.import_export.results import ImportResult, pluralise
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import cards, imported_machines
from cobaltshop.workflows.steps.locking import current_changes
from cobaltshop.workflows.use_case import use_case
from stock import services as stock_services
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.sheets.grids import BadFile, Progress, ignore_progress
from workshop.sheets.tables import normalise


def import_cards(
    data: bytes, act: Act, options: ImportOptions, progress: Progress = ignore_progress
) -> ImportResult:
    result = ImportResult("card", options)
    try:
        read = read_cards(data, options.read_options, result.questions, act.now, progress)
    except BadFile as error:
        result.issues.add_problem(error.why)
        return result
    _find_new_cards(read, result)
    if result.may_store:
        progress("Storing", 0, 0)
        _store_cards(read, result, act)
    return result


def _find_new_cards(
    read: Sequence[SheetCard], result: ImportResult
) -> tuple[list[str], list[tuple[str, Build]]]:
    """Returns those for the shelf, and those that are for a machine which is here."""
    stored = {card.serial.upper(): card for card in stored_cards([c.serial for c in read])}
    builds = _builds_without_own_cards({normalise(card.order) for card in read} - {""})
    shelf, in_machines, result.known = [], [], 0
    for card in read:
        theirs = builds.get(normalise(card.order), [])
        if known := stored.get(card.serial.upper()):
            result.known += 1
            if known.is_on_shelf and not (card.is_on_shelf or (card.order and known.item_id)):
                result.issues.warn("On the shelf here, though the sheet says not", card.row)
        elif build := next((b for b in theirs if b.is_past_sale or not card.has_left), None):
            theirs.remove(build)
            in_machines.append((card.serial, build))
            result.issues.warn("Recorded as its order's card", card.row)
        elif card.is_on_shelf:
            shelf.append(card.serial)
        else:
            result.issues.warn(NOT_ON_SHELF, card.row)
            if card.order:
                why = "Not recorded, as its order is no past sale or unstarted build here"
                result.issues.warn(why, card.row)
    new = {*shelf, *(serial for serial, _ in in_machines)}
    result.new = [card for card in read if card.serial in new]
    return shelf, in_machines


def _builds_without_own_cards(numbers: set[str]) -> dict[str, list[Build]]:
    """By the number that their order had in its sheet. Past sales come first."""
    imported = records.builds().filter(item__order__source=SOURCE, item__work="")
    lacking = imported.filter(stage=Stage.QUEUED) | imported.filter(
        is_past_sale=True, shipped_card=None
    )
    by_number = defaultdict(list)
    for build in lacking.order_by("-is_past_sale", "id") if numbers else []:
        if (number := normalise(build.order.external_id)) in numbers:
            by_number[number].append(build)
    return by_number


@use_case
def _store_cards(read: Sequence[SheetCard], result: ImportResult, act: Act) -> None:
    workshop_services.remember_answers(result.noun, result.answers_to_remember)
    undated, (shelf, in_machines) = _undated_orders(), _find_new_cards(read, result)
    for pairs in batches(in_machines):
        imported_machines.put_in_cards(pairs, act)
    for batch in batches(shelf):
        cards.receive(batch, None, act)
    bought = {card.serial: card for card in read if card.cost is not None or card.supplier}
    new = [serial for serial in [*shelf, *dict(in_machines)] if serial in bought]
    stock_services.record_purchases(
        [
            (card, bought[card.serial].cost, bought[card.serial].supplier)
            for card in stored_cards(new)
        ]
    )
    if not result.options.notify:
        current_changes().quiet_order_ids |= undated
        current_changes().after_replan.append(
            lambda queue: _warn_of_unannounced_dates(undated, result)
        )


def _warn_of_unannounced_dates(were_undated: set[int], result: ImportResult) -> None:
    if newly_dated := were_undated - _undated_orders():
        result.aftermath = (
            f"{pluralise(len(newly_dated), 'order')} got a first date. Nobody was told."
        )
        result.issues.warn(result.aftermath.removesuffix("."))


def _undated_orders() -> set[int]:
    undated = Build.objects.open().filter(promised_dispatch_date=None)
    return set(undated.values_list("item__order_id", flat=True))
