"""Imports a sheet of orders, which is read and assessed before the lock is taken."""

from collections.abc import Sequence
from itertools import groupby

from billing.models import Payment
from builds.models import Build
from cobaltshop.import_export import matching
from cobaltshop.import_export.matching import (
    BATCH_SIZE,
    Matches,
    batches,
    stored_cards,
)
from cobaltshop.import_export.options import ImportOptions as ImportOptions
from cobaltshop.import_export.order_rows import MAX_MACHINES, TOO_MANY_MACHINES, SheetOrder
from cobaltshop.import_export.orders import read_orders
from cobaltshop.import_export.results import ImportResult
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import (
    imported_machines,
    new_orders,
    payments,
    promises,
    summaries,
    webshop_money,
)
from cobaltshop.workflows.steps.locking import current_changes, locked_shop
from cobaltshop.workflows.use_case import use_case
from orders import services as order_services
from orders.pricing import NOTHING
from sizing.assessor import Assessor
from sizing.workload import parse_workload
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.models import Workshop
from workshop.sheets.grids import BadFile, Progress, ignore_progress, with_progress
from workshop.sheets.tables import ImportIssues

# Each email is written under the lock. More than this is also probably a mistake.
MAX_NOTIFIED = 500


def import_orders(
    data: bytes, act: Act, options: ImportOptions, progress: Progress = ignore_progress
) -> ImportResult:
    result = ImportResult("order", options)
    try:
        read = read_orders(data, options, result.questions, act.now, progress)
        result.entries = [entry for entry in read if not entry.left_out_as]
        matches = _find_new_orders(read, result)
    except BadFile as error:
        result.issues.add_problem(error.why)
        return result
    matching.remark_on_differences(matches.known, result.questions)
    if result.may_store:
        _store_orders(read, result, _assess_in_advance(matches.new, progress), act, progress)
    return result


def _find_new_orders(read: Sequence[SheetOrder], result: ImportResult) -> Matches:
    """Notes which orders are new, and puts them in the order in which they were taken."""
    matches = matching.match(read, result.questions)
    result.new = new = matches.new
    if all(entry.arrival.placed_at for entry in new):
        new.sort(key=lambda entry: entry.arrival.placed_at or 0)
    result.known, result.past = len(result.entries) - len(new), sum(e.is_past for e in new)
    result.confirmed = sum(entry.confirmed for entry in new) - result.past
    if sum(len(entry.machines) for entry in new) > MAX_MACHINES:
        result.issues.add_problem(TOO_MANY_MACHINES)
    elif result.options.notify and result.confirmed > MAX_NOTIFIED:
        result.issues.add_problem(f"One import tells at most {MAX_NOTIFIED} customers.")
    _check_serials(new, result.issues)
    return matches


def _check_serials(new: Sequence[SheetOrder], issues: ImportIssues) -> None:
    rows: dict[str, int] = {}
    for machine in (m for entry in new if entry.confirmed for m in entry.machines if m.serial):
        if first := rows.get(machine.serial.upper()):
            issues.add_problem(f"Card {machine.serial} is also in row {first}.", machine.row)
        rows.setdefault(machine.serial.upper(), machine.row)
    for card in stored_cards(list(rows)):
        if not card.is_on_shelf:
            why = f"Card {card} is already here, and is {card.get_status_display().lower()}."
            issues.add_problem(why, rows[card.serial.upper()])
        elif card.item:
            why = f"Card {card} is taken from {card.item}, which may then be later"
            issues.warn(why, rows[card.serial.upper()])


def _assess_in_advance(entries: Sequence[SheetOrder], progress: Progress) -> Assessor:
    assessor = Assessor(Workshop.current())
    for entry in with_progress(entries, len(entries), "Sizing", progress):
        for item in entry.arrival.draft.items:
            assessor(parse_workload(item.workload), item.machine)
    return assessor


@use_case
def _store_orders(
    read: Sequence[SheetOrder],
    result: ImportResult,
    prepared: Assessor,
    act: Act,
    progress: Progress,
) -> None:
    # The settings may have changed, or the same file been imported, while this one was read.
    current = Assessor(locked_shop())
    assessor = prepared if prepared.agrees_with(current) else current
    matches = _find_new_orders(read, result)
    if not result.may_store:
        return
    workshop_services.remember_answers(result.noun, result.answers_to_remember)
    order_services.set_external_ids(matches.new_ids)
    past_first, done = sorted(matches.new, key=lambda entry: not entry.is_past), 0
    for _, alike in groupby(past_first, lambda entry: entry.is_past):
        for batch in batches(list(alike), BATCH_SIZE):
            progress("Storing", done, len(past_first))
            _store_batch(batch, assessor, act, notify=result.options.notify)
            done += len(batch)
    if any(entry.is_under_way for entry in matches.new):
        promises.follow_import(act)
    progress("Planning the queue", 0, 0)


def _store_batch(
    batch: Sequence[SheetOrder], assessor: Assessor, act: Act, *, notify: bool
) -> None:
    """Either all are past sales, or none is."""
    is_past = batch[0].is_past
    placed = new_orders.place([entry.arrival for entry in batch], act, assessor, is_past=is_past)
    entries = {order.pk: entry for order, entry in zip(placed, batch, strict=True)}
    if confirmed := [pk for pk, entry in entries.items() if entry.confirmed]:
        new_orders.confirm(confirmed, act, notify=notify and not is_past)
    if under_way := [pk for pk in confirmed if entries[pk].is_under_way]:
        builds = Build.objects.filter(item__order__in=under_way).select_related("item__order")
        rows = [(b, *entries[b.item.order_id].items[b.item.position - 1]) for b in builds]
        imported_machines.bring_in([(build, machine) for build, _, machine in rows], act)
        # Today's list price is not what an old machine was sold for.
        order_services.forget_prices(
            [b.item_id for b, item, _ in rows if b.is_past_sale and item.price is None]
        )
    paid = {pk: e.paid_amount for pk, e in entries.items() if e.paid or e.paid_amount}
    is_web = placed[0].is_from_web_shop
    payments.from_a_sheet(
        paid, Payment.Method.WEB_SHOP if is_web else Payment.Method.OTHER, act.now
    )
    for pk in (pk for pk in paid if entries[pk].refunded):
        order, amount = records.order(pk), entries[pk].refunded or NOTHING
        webshop_money.refund(order, amount, local_date(order.placed_at), act)
        current_changes().edited_order_ids.add(pk)
        current_changes().untold_order_ids.add(pk)
    if is_past:
        order_services.close_past_sales(confirmed)
        summaries.store_afresh(confirmed)
    else:
        current_changes().edited_order_ids.update(under_way)
