"""A courier's report of the parcels that it has taken and delivered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from workshop.sheets import cells, dates, grids
from workshop.sheets.grids import BadFile
from workshop.sheets.tables import ImportIssues, Layout, ReadOptions, Row, read_sheet

MOST_ROWS = 2000
FIELDS = {
    "reference": "Our reference",
    "tracking_number": "Tracking number",
    "status": "Status",
    "dispatched": "Date dispatched",
    "delivered": "Date delivered",
}
NEEDED = ("reference", "tracking_number")
_DATES = ("dispatched", "delivered")
_LAYOUT = Layout(
    {
        "reference": "reference, channel reference, order reference, customer reference, "
        "customer ref, customer ref 1, reference 1, senders reference, your reference, ref",
        "tracking_number": "tracking number, parcel number, parcel no, consignment number, "
        "consignment no, consignment, tracking",
        "status": "tracking status, delivery status, parcel status, status",
        "dispatched": "date dispatched, date despatched, dispatch date, despatch date, "
        "collection date, date collected, ship date, shipped date, shipment date, date shipped",
        "delivered": "date delivered, delivered date, delivered on, delivered at",
    },
    key_fields=NEEDED,
    required=tuple((name,) for name in NEEDED),
)


@dataclass(frozen=True)
class Entry:
    """One row. If it has a `problem`, nothing else in it is acted on."""

    row: int
    reference: str
    tracking_number: str
    status: str = ""
    dispatched_at: datetime | None = None
    delivered_at: datetime | None = None
    problem: str = ""


def choose_columns(headings: Sequence[str], remembered: Mapping[str, str]) -> dict[str, str]:
    """The heading for each field: as last time if the file still has them all, or else a guess."""
    guessed = {name: headings[n] for name, n in _LAYOUT.columns(headings).items()}
    if remembered and all(text in headings for text in remembered.values() if text):
        # Nobody was asked about this column before the shop could read it.
        sent = guessed.get("dispatched", "")
        return ({} if sent in ("", *remembered.values()) else {"dispatched": sent}) | dict(
            remembered
        )
    return guessed


def read_report(data: bytes, columns: Mapping[str, str]) -> list[Entry]:
    """Raises BadFile if it cannot be read with these columns."""
    if missing := [FIELDS[name].lower() for name in NEEDED if not columns.get(name)]:
        raise BadFile(f"Say which column has: {', '.join(missing)}.")
    if len({*filter(None, columns.values())}) < sum(map(bool, columns.values())):
        raise BadFile("The same column is chosen twice.")
    issues, layout = ImportIssues(), _LAYOUT.with_headings(columns)
    rows = read_sheet(data, [layout], ReadOptions(), issues, grids.ignore_progress).rows(issues)
    if len(rows) > MOST_ROWS:
        raise BadFile(f"The report has more than {MOST_ROWS:,} rows. Ask for a shorter period.")
    shifted = {problem.row: problem.message for problem in issues.problems}
    month_first = _is_month_first([row.cells.get(name, "") for row in rows for name in _DATES])
    return [_entry(row, shifted.get(row.number, ""), month_first=month_first) for row in rows]


def _is_month_first(typed: Sequence[str]) -> bool:
    """One date that can be read in only one way decides for the whole file."""
    examples = {dates.has_month_first(text): text for text in typed}
    if True in examples and False in examples:
        raise BadFile(
            f"Its dates are written both ways round: {examples[False]}, {examples[True]}."
        )
    return True in examples


def _entry(row: Row, problem: str, *, month_first: bool) -> Entry:
    # A no-break space would hide a status's words, and PostgreSQL cannot look for a NUL.
    reference, number, status = (
        " ".join(row.cells.get(name, "").replace("\0", "").split()) for name in (*NEEDED, "status")
    )
    days: list[datetime | None] = []
    try:
        number = cells.parse_identifier(cells.parse_value(number))
        days = [dates.parse_datetime(row.cells.get(n, ""), month_first=month_first) for n in _DATES]
    except ValueError as error:
        problem = problem or str(error)
    left_at, delivered_at = days or (None, None)
    return Entry(
        row.number, reference[:60], number[:80], status[:200], left_at, delivered_at, problem
    )
