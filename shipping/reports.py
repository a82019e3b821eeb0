"""A courier's report of the parcels that it has taken and delivered."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from workshop.sheets import cells, dates, grids
from workshop.sheets.grids import BadFile
from workshop.sheets.tables import ImportIssues, Layout, ReadOptions, Row, read_sheet

MOST_ROWS = 2000
FIELDS = {
    "reference": "Our reference",
    "tracking_number": "Tracking number",
    "status": "Status",
    "delivered": "Date delivered",
}
NEEDED = ("reference", "tracking_number")
_LAYOUT = Layout(
    {
        "reference": "reference, channel reference, order reference, customer reference, "
        "customer ref, customer ref 1, reference 1, senders reference, your reference, ref",
        "tracking_number": "tracking number, parcel number, parcel no, consignment number, "
        "consignment no, consignment, tracking",
        "status": "tracking status, delivery status, parcel status, status",
        "delivered": "date delivered, delivered date, delivered on, delivered at",
    },
    key_fields=NEEDED,
    required=tuple((name,) for name in NEEDED),
)
_DELIVERED = re.compile(r"(parcel |item |successfully )?(delivered|signed for)\b")
# These begin as a delivery does, but the customer does not have the parcel.
_ELSEWHERE = re.compile(r"depot|sender|shop|office|locker|pick ?up|return|back|partial")
_GONE_WRONG = re.compile(r"(back|return\w*) to (the )?sender|\blost\b|damaged|refused")
_NOT_SENT = re.compile(r"cancel|void|deleted")


class Progress(Enum):
    NOT_SENT = auto()
    ON_ITS_WAY = auto()
    DELIVERED = auto()
    GONE_WRONG = auto()


@dataclass(frozen=True)
class Entry:
    """One row. If it has a `problem`, nothing else in it is acted on."""

    row: int
    reference: str
    tracking_number: str
    progress: Progress
    delivered_at: datetime | None = None
    problem: str = ""
    status: str = ""


def choose_columns(headings: Sequence[str], remembered: Mapping[str, str]) -> dict[str, str]:
    """The heading for each field: as last time if the file still has them all, or else a guess."""
    if remembered and all(text in headings for text in remembered.values() if text):
        return dict(remembered)
    return {name: headings[n] for name, n in _LAYOUT.columns(headings).items()}


def progress_of(status: str) -> Progress:
    status = status.casefold().strip()
    if _NOT_SENT.search(status):
        return Progress.NOT_SENT
    if _GONE_WRONG.search(status):
        return Progress.GONE_WRONG
    is_delivered = _DELIVERED.match(status) and not _ELSEWHERE.search(status)
    return Progress.DELIVERED if is_delivered else Progress.ON_ITS_WAY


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
    return [_entry(row, shifted.get(row.number, "")) for row in rows]


def _entry(row: Row, problem: str) -> Entry:
    # A no-break space would hide a status's words, and PostgreSQL cannot look for a NUL.
    reference, number, status = (
        " ".join(row.cells.get(name, "").replace("\0", "").split()) for name in (*NEEDED, "status")
    )
    delivered_at = None
    try:
        number = cells.parse_identifier(cells.parse_value(number))
        delivered_at = dates.parse_datetime(row.cells.get("delivered", ""))
    except ValueError as error:
        problem = problem or str(error)
    # Beside a status, a date may be only the day on which it is expected.
    progress = Progress.DELIVERED if delivered_at and not status else progress_of(status)
    return Entry(
        row.number, reference[:60], number[:80], progress, delivered_at, problem, status[:80]
    )
