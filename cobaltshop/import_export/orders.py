"""Reads a sheet of orders."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain, islice

from builds.stages import Stage
from cobaltshop.import_export import addresses, shopify
from cobaltshop.import_export.catalogue import Catalogue, without_count
from cobaltshop.import_export.columns import (
    NEEDED_FOR_A_PAST_SALE,
    ORDERS,
    PAPERWORK,
    PRICES,
    UNPRICED_ORDERS,
)
from cobaltshop.import_export.options import ImportOptions
from cobaltshop.import_export.order_rows import MAX_MACHINES, OrderRows, SheetOrder
from cobaltshop.import_export.progress import (
    FINISHED,
    RECEIVED,
    STATUSES,
    ProgressReader,
    RowStatus,
    doubt_crosses,
)
from orders.drafts import Arrival
from orders.models import OrderItem
from workshop.calendar import local_date
from workshop.sheets import cells, dates
from workshop.sheets.answers import key
from workshop.sheets.grids import Progress, with_progress
from workshop.sheets.questions import Questions, Vocabulary
from workshop.sheets.tables import ImportIssues, ReadOptions, Row, Sheet, read_sheet
from workshop.text import clean_line

SOURCE = "import"
# The start of the id that is given to an order with no reference.
UNNUMBERED = "row-"
_DELIVERY = re.compile(r"(delivery|shipping|postage|p ?& ?p)( cost| fee| price)?", re.IGNORECASE)
_SUM = re.compile(r"£? ?\d{1,3}(\.\d\d?)?|free|-", re.IGNORECASE)


def read_orders(
    data: bytes, options: ImportOptions, questions: Questions, now: datetime, progress: Progress
) -> list[SheetOrder]:
    """Raises BadFile as soon as the sheet is seen to have too many machines."""
    issues, layouts = (
        questions.issues,
        [ORDERS.layout.also(questions.answers.columns), shopify.EXPORT],
    )
    sheet = read_sheet(data, layouts, options.read_options, issues, progress)
    if sheet.layout is shopify.EXPORT:
        rows, source = list(shopify.to_order_rows(sheet.rows(issues), issues)), shopify.SOURCE
    else:
        rows, source = _rows(sheet, questions, history=options.history), SOURCE
    _warn_of_ambiguous_dates(rows, options.read_options, issues)
    groups = _group_by_reference(rows, issues)
    checked = with_progress(groups, len(groups), "Checking", progress)
    entries = _with_external_ids(_entries(checked, source, options, questions, now))
    doubt_crosses(questions)
    return entries


def _rows(sheet: Sheet, questions: Questions, *, history: bool) -> list[Row]:
    """The town and the postcode need no column of their own if the addresses hold them."""
    is_priced = sheet.layout.columns(sheet.headings).keys() & PRICES
    columns = questions.columns(sheet, ORDERS if is_priced else UNPRICED_ORDERS, _guesses(sheet))
    if "external_id" in sheet.headings and "total" in columns:
        # The shop's own export gives each machine's gross, and that is without carriage.
        columns["line_total"] = columns.pop("total")
        columns.pop("net_total", None)
    lines = (islice(sheet.values(columns[n]), 50) for n in ("line1", "line2") if n in columns)
    blank = dict.fromkeys(("line2", "town", "postcode"))
    found = [addresses.completed({"line1": text, **blank}) for text in chain(*lines)]
    needed = [(name,) for name in ("town", "postcode") if not any(each[name] for each in found)]
    required = NEEDED_FOR_A_PAST_SALE if history else (*sheet.layout.required, *needed)
    layout = replace(sheet.layout, required=required)
    return replace(sheet, layout=layout).rows(questions.issues, columns)


def _guesses(sheet: Sheet) -> dict[str, int]:
    """Finds a column by what its cells hold, if no heading names it."""
    known, catalogue, guesses = ORDERS.layout.columns(sheet.headings), Catalogue(), {}
    headed = [n for n, heading in enumerate(sheet.headings) if heading]
    if "machine" not in known:
        # Model is a known heading, but for what will run on the machine.
        guesses["machine"] = _best(sheet, headed, catalogue.vocabulary)
    if "status" not in known:
        unread = [n for n in headed if n not in (*known.values(), *guesses.values())]
        unread = [n for n in unread if not re.search(PAPERWORK, sheet.headings[n], re.IGNORECASE)]
        guesses["status"] = _best(sheet, unread, STATUSES)
    for n in headed if "carriage" not in known else []:
        is_sums = all(_SUM.fullmatch(cell) for cell in islice(sheet.values(n), 50))
        if _DELIVERY.fullmatch(sheet.headings[n]) and is_sums and any(sheet.values(n)):
            guesses["carriage"] = n
    return {name: n for name, n in guesses.items() if n is not None}


def _best(sheet: Sheet, columns: Sequence[int], vocabulary: Vocabulary) -> int | None:
    """The column with the most words that are understood, of those in which half are."""
    counts = {}
    for n in columns:
        words = [without_count(word)[0] for word in islice(sheet.values(n), 50)]
        count = sum(bool(key(word) in vocabulary.known or vocabulary.guess(word)) for word in words)
        if count and 2 * count >= len(words):
            counts[n] = count
    return max(counts, key=counts.__getitem__, default=None)


def _entries(
    groups: Iterable[tuple[str, list[Row]]],
    source: str,
    options: ImportOptions,
    questions: Questions,
    now: datetime,
) -> Iterator[SheetOrder]:
    # The limit is on new machines, and the sheet may also list those that are already here.
    most = MAX_MACHINES + OrderItem.objects.count()

    def reader(asking: Questions) -> OrderRows:
        progress = ProgressReader(asking, now, month_first=options.read_options.month_first)
        return OrderRows(progress, source, most, options)

    # Nobody need mend a row that is left out.
    main, unheard = reader(questions), reader(Questions(questions.answers, ImportIssues()))
    left_out = (Stage.CANCELLED,) if options.history else FINISHED
    for reference, rows in groups:
        statuses = list(main.progress.statuses(rows))
        for each in statuses:
            if each.status in left_out:
                questions.issues.warn(f"Left out, as already {each.status}", each.row.number)
        if wanted := [each for each in statuses if each.status not in left_out]:
            yield from filter(None, [main.entry(reference, statuses, wanted)])
            continue
        as_if_open = [RowStatus(row, RECEIVED) for row in rows]
        if entry := unheard.entry(reference, as_if_open, as_if_open):
            yield replace(entry, left_out_as=statuses[0].status)


def _warn_of_ambiguous_dates(
    rows: Sequence[Row], read_options: ReadOptions, issues: ImportIssues
) -> None:
    written = (row.cells.get(name, "") for row in rows for name in ("date", "needed_by", "shipped"))
    if not read_options.month_first and set(map(dates.is_ambiguous, written)) - {None} == {True}:
        issues.warn("Dates were read day first, so that 01/02 is 1 February")


def _group_by_reference(rows: Iterable[Row], issues: ImportIssues) -> list[tuple[str, list[Row]]]:
    groups: dict[object, list[Row]] = defaultdict(list)
    references: dict[object, str] = {}
    for row in rows:
        reference = issues.read(row, "reference", _reference) or ""
        key = reference.casefold() or row.number
        groups[key].append(row)
        references.setdefault(key, reference)
    return [(references[key], group) for key, group in groups.items()]


def _reference(cell: str) -> str:
    return clean_line(cells.parse_identifier(cells.parse_value(cell)), 200)


def _with_external_ids(entries: Iterable[SheetOrder]) -> list[SheetOrder]:
    """Gives an id to each order that has no reference.

    The id is a hash of its content, followed by a count that tells identical orders apart.
    """
    seen: Counter[str] = Counter()
    identified = []
    # An open order comes first, so that it keeps its id when an identical one has finished.
    for entry in sorted(entries, key=lambda entry: bool(entry.left_out_as) or entry.is_past):
        if not entry.arrival.external_id:
            seen[content_hash := _content_hash(entry.arrival)] += 1
            own_id = f"{UNNUMBERED}{content_hash}-{seen[content_hash]}"
            entry = replace(entry, arrival=replace(entry.arrival, external_id=own_id))
        identified.append(entry)
    return sorted(identified, key=lambda entry: entry.row)


def _content_hash(arrival: Arrival) -> str:
    """Leaves out what people keep editing in a sheet: the notes, the prices and the status."""
    draft, day = arrival.draft, arrival.placed_at and local_date(arrival.placed_at)
    who = [draft.customer.email or draft.customer.phone, draft.customer.name.casefold()]
    what = [(item.machine, item.workload or {}) for item in draft.items]
    facts = [who, what, draft.address.postcode, draft.po_number, draft.needed_by, day]
    return hashlib.sha256(json.dumps(facts, default=str, sort_keys=True).encode()).hexdigest()[:20]
