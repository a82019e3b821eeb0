"""How far a row of a sheet has got, and whether it has been paid for."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from builds.carriers import CARRIERS, LONGEST_NAME, OTHER, Parcel, normalise_tracking_number
from builds.stages import STARTED_NOT_PASSED, Stage
from stock.serials import parse_serial
from workshop.calendar import local_date
from workshop.sheets import cells, dates
from workshop.sheets.questions import Questions, Vocabulary
from workshop.sheets.tables import Row, normalise
from workshop.text import clean_line

RECEIVED, CONFIRMED, PAID, HELD = "received", "confirmed", "paid", "held"
BLANK = "blank"
FINISHED = (Stage.DISPATCHED, Stage.CANCELLED)
_TICKS = ("\u2713", "\u2714", "\u2611")
_YES, _NO = f"yes, y, true, 1, {', '.join(_TICKS)}", "no, n, false, 0, not yet, \u2717, \u2718"


def _by_pattern(patterns: dict[str, str]) -> Callable[[str], str | None]:
    """The first that matches the whole of the words gives their meaning."""

    def guess(word: str) -> str | None:
        plain = " ".join(re.findall(r"[\w/]+", word[:200].casefold()))
        return next((m for m, pattern in patterns.items() if re.fullmatch(pattern, plain)), None)

    return guess


_WAITING = "(awaiting|waiting( for| on)?|needs?)"
_GONE = "(shipped|d[ie]spatched|delivered|collected|sent|gone)( (on|by|via|with) .*| [\\d/ ]+)?"
STATUSES = Vocabulary(
    {
        RECEIVED: "Not confirmed, unless it is paid",
        Stage.QUEUED: "In the queue, unless it is unpaid",
        CONFIRMED: "In the queue, paid or not",
        PAID: "Paid, and in the queue",
        HELD: "In the queue and on hold, unless it is unpaid",
        Stage.ASSEMBLY: "Being assembled",
        Stage.MEMORY_CHECK: "Assembled, and not yet on test",
        Stage.STRESS_TEST: "On test, tested or packed",
        Stage.DISPATCHED: "It has left",
        Stage.CANCELLED: "Cancelled",
    },
    {
        RECEIVED: "received, new, open, pending, unpaid, awaiting payment, unconfirmed, quote, "
        "quoted",
        Stage.QUEUED: "queued, processing",
        CONFIRMED: "confirmed",
        PAID: "paid",
        Stage.ASSEMBLY: "assembly",
        Stage.MEMORY_CHECK: "memory check",
        Stage.STRESS_TEST: "stress test, final check",
        Stage.DISPATCHED: "dispatched, despatched, shipped, sent, delivered, collected, fulfilled, "
        "complete, completed, done",
        Stage.CANCELLED: "cancelled, canceled, refunded, void, lost",
    },
    _by_pattern(
        {
            RECEIVED: f"enquiry|quote sent|{_WAITING} (payment|deposit|po|confirmation)",
            HELD: "(on )?hold|held|paused",
            Stage.QUEUED: f"ordered|back ?order(ed)?|in (the )?queue|(ready )?to build|"
            "not started|"
            f"{_WAITING} (an? )?(gpu|card|5090|stock|part|case|ram|memory|build)s?",
            Stage.ASSEMBLY: "building|in build|being built|assembling|(half|part) built|"
            "in progress|started|wip",
            Stage.MEMORY_CHECK: f"built|assembled|memtest|{_WAITING} test(ing)?",
            Stage.STRESS_TEST: "((on|in|under) )?((stress|soak) )?test(ing|ed)?|on soak|"
            "burn(ing)? ?in|qc|"
            f"packed|boxed|ready( (to|for) (ship|d[ie]spatch|collect|go|send)\\w*)?|"
            f"{_WAITING} (courier|collection|d[ie]spatch)",
            Stage.DISPATCHED: _GONE,
        }
    ),
)
PAYMENTS = Vocabulary(
    {"yes": "Paid in full", "part": "Partly paid", "no": "Not paid", "refunded": "Refunded"},
    {
        "yes": f"{_YES}, paid, paid in full",
        "no": f"{_NO}, unpaid, not paid",
        "refunded": "refunded",
    },
    _by_pattern(
        {
            "part": r"(\d+ )?(deposit|part(ly|ial|ially)?|half)( only| paid| \d+)?",
            "no": f"invoiced|pending|due|overdue|owing|on account|{_WAITING} payment",
            "yes": r"x|full|bacs|cash|card|bank transfer|paid (on )?[\d/ ]+",
        }
    ),
)
YES_OR_NO = Vocabulary(
    {"yes": "Yes", "no": "No"},
    {"yes": _YES, "no": _NO},
    _by_pattern(
        {
            "yes": f"{_GONE}|x|done|fulfilled|completed?|sold|used",
            "no": f"pending|unfulfilled|not \\w+|tb[acd]|{_WAITING}( .*)?",
        }
    ),
)


@dataclass(frozen=True, slots=True)
class SheetMachine:
    """Where one machine stands. One that is delivered is a past sale."""

    row: int
    stage: Stage = Stage.QUEUED
    serial: str = ""
    left_at: datetime | None = None
    parcel: Parcel | None = None
    is_held: bool = False


@dataclass(frozen=True, slots=True)
class RowStatus:
    row: Row
    status: str
    left_at: datetime | None = None


def parse_card_serial(cell: str) -> str:
    serial = parse_serial(cells.parse_identifier(cells.parse_value(cell)))
    if not any(map(str.isalnum, serial)):
        raise ValueError(f"'{serial}' is not a serial.")
    return serial


def doubt_crosses(questions: Questions) -> None:
    """An x usually means yes, but not in a column that has ticks as well."""
    ticked = {each.about for each in questions.about_words if each.text.startswith(_TICKS)}
    for each in questions.about_words:
        if each.is_guess and each.about in ticked and each.text.casefold() == "x":
            questions.doubt(each, "It has both ticks and crosses. What does x mean?")


class ProgressReader:
    def __init__(self, questions: Questions, now: datetime, *, month_first: bool) -> None:
        self.questions, self.issues = questions, questions.issues
        self.now, self.month_first = now, month_first

    def statuses(self, rows: Sequence[Row]) -> Iterator[RowStatus]:
        """For the rows of one order. A row with no status takes that of the row before."""
        said, is_cancelled = None, False
        for row in rows:
            said = self.questions.meaning(row, "status", STATUSES) or said
            follows = is_cancelled and not row.cells.keys() & {"status", "cancelled", "paid"}
            yield (found := self._status(row, Stage.CANCELLED if follows else said))
            is_cancelled = found.status == Stage.CANCELLED

    def _status(self, row: Row, said: str | None) -> RowStatus:
        if self._refund(row) is None:
            is_cancelled = self.has_happened(row, "cancelled")
        else:
            is_cancelled = said is None and self.payment_in(row) == "no"
        if is_cancelled or self.payment_in(row) == "refunded":
            return RowStatus(row, Stage.CANCELLED)
        shipped = [name for name in ("shipped", "delivered") if self.has_happened(row, name)]
        if shipped and said != Stage.CANCELLED:
            if said not in (None, Stage.DISPATCHED):
                why = (
                    f"{row.headings[shipped[0]]} says that it has left, though its status does not"
                )
                self.issues.warn(why, row.number)
            days = filter(None, (self._date_in(row, name) for name in shipped))
            return RowStatus(row, Stage.DISPATCHED, next(days, None))
        if said not in FINISHED and self._tracking_number(row):
            if said is None and "shipped" not in row.cells:
                self.issues.warn("Taken to have left, as it has a tracking number", row.number)
                return RowStatus(row, Stage.DISPATCHED)
            self.issues.warn("Taken to be still here, though it has a tracking number", row.number)
        return RowStatus(row, said or RECEIVED)

    def has_happened(self, row: Row, name: str) -> bool:
        """For a column that holds yes, no or a date."""
        if (at := self._date_in(row, name)) is None:
            return self.questions.meaning(row, name, YES_OR_NO) == "yes"
        if is_to_come := local_date(at) > local_date(self.now):
            why = f"The date under {row.headings[name]} is still to come, so it counts as no"
            self.issues.warn(why, row.number)
        return not is_to_come

    def _date_in(self, row: Row, name: str) -> datetime | None:
        if name in row.cells:
            with suppress(ValueError):
                return dates.parse_datetime(row.cells[name], month_first=self.month_first)
        return None

    def _refund(self, row: Row) -> Decimal | None:
        """A sum that was refunded, beside a sum that was paid, comes off it."""
        sums = [row.cells.get(name, "") for name in ("paid", "cancelled")]
        with suppress(ValueError):
            if all(re.search(r"\d.*\d", each) for each in sums):
                _, refunded = map(cells.parse_pounds, sums)
                return Decimal(refunded)
        return None

    def payment_in(self, row: Row) -> str | Decimal | None:
        """One of `PAYMENTS`, or an amount."""
        # A lone 1 or 0 is a yes or a no.
        if re.search(r"\d.*\d", row.cells.get("paid", "")):
            with suppress(ValueError):
                paid = Decimal(cells.parse_pounds(row.cells["paid"]))
                return max(paid - (self._refund(row) or 0), Decimal()) or "no"
        if self._date_in(row, "paid"):
            return "yes" if self.has_happened(row, "paid") else "no"
        return self.questions.meaning(row, "paid", PAYMENTS)

    def machines(self, of: RowStatus, count: int, placed_at: datetime | None) -> list[SheetMachine]:
        row = of.row
        serials = self.issues.read(row, "serial", _serials) or []
        if any(re.fullmatch(r"\d{1,5}", serial) for serial in serials):
            self.issues.warn("Its serial is too short to be a card's, and is not read", row.number)
            serials = []
        if len(serials) > count:
            self.issues.add_cell_problem(row, "serial", "There are more serials than machines.")
        serials = [*serials, *[""] * count][:count]
        if of.status == Stage.DISPATCHED:
            left_at, parcel = self._left_at(of, placed_at), self._parcel(row)
            return [SheetMachine(row.number, Stage.DELIVERED, s, left_at, parcel) for s in serials]
        stage = Stage(of.status) if of.status in STARTED_NOT_PASSED else Stage.QUEUED
        if stage in STARTED_NOT_PASSED and not all(serials):
            why = (
                "A machine that is being built comes in as not started, if it has no card's serial"
            )
            self.issues.warn(why, row.number)
        if stage is Stage.STRESS_TEST and any(serials):
            why = "No check is on record, so it needs its memory check and a full 24-hour test"
            self.issues.warn(why, row.number)
        is_held = of.status == HELD
        return [
            SheetMachine(row.number, stage if s else Stage.QUEUED, s, is_held=is_held)
            for s in serials
        ]

    def _left_at(self, of: RowStatus, placed_at: datetime | None) -> datetime | None:
        if not of.left_at and placed_at:
            why = "With no date of dispatch, its warranty runs from the date of the order"
            self.issues.warn(why, of.row.number)
        elif not of.left_at:
            why = "A past sale needs a date, for its warranty."
            self.issues.add_cell_problem(of.row, "date", why)
        elif placed_at and of.left_at.date() < placed_at.date():
            self.issues.warn("It left before it was ordered, so check both dates", of.row.number)
        return (at := of.left_at or placed_at) and min(at, self.now)

    def _tracking_number(self, row: Row) -> str:
        """Words such as "TBC" are no number."""
        number = normalise_tracking_number(row.cells.get("tracking_number", ""))
        return number if re.fullmatch(r"(?=.*\d)[A-Z0-9+.]{4,40}", number) else ""

    def _parcel(self, row: Row) -> Parcel:
        name = self.issues.read(row, "carrier", _courier) or ""
        listed = (
            k for k, label in CARRIERS.items() if normalise(name) in map(normalise, (k, label))
        )
        carrier, number = next(listed, OTHER), self._tracking_number(row)
        return Parcel(carrier, number if number.isalnum() else "", name if carrier == OTHER else "")


def _courier(cell: str) -> str:
    return clean_line(cells.parse_value(cell), LONGEST_NAME)


def _serials(cell: str) -> list[str]:
    parts = re.split(r"[,;\n]| / | & | and ", cells.parse_value(cell))
    # A builder writes "TBC" or "none" where a machine has no card yet.
    return [parse_card_serial(part.strip()) for part in parts if any(map(str.isdigit, part))]
