"""Parses dates in a sheet. An ambiguous date is read day first unless `month_first` is set."""

import re
from datetime import date, datetime, time, timedelta

from workshop.calendar import LONDON
from workshop.sheets import cells

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=LONDON)
_TIME_OF_DAY = re.compile(
    r"(?:,? (?:at )?|t)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?\d\d)?$"
)
_FILLER_WORDS = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b")
_DAY_AND_MONTH = re.compile(r"(\d\d?) ?[/.-] ?(\d\d?) ?[/.-] ?(\d{4}|\d\d)\b")


def parse_datetime(cell: str, *, month_first: bool = False) -> datetime | None:
    """A date with no time is the start of that day in London."""
    if not (typed := " ".join(cells.parse_value(cell).lower().split())):
        return None
    at = _excel_serial(typed) or _parse_written_date(typed, month_first)
    if at is None:
        raise ValueError(_error_message(cell, month_first))
    if not 2000 <= at.year < 2100:
        raise ValueError(f"The year {at.year} cannot be right.")
    return at


def is_ambiguous(cell: str) -> bool | None:
    """Says whether the day and month could be swapped.

    Returns None if the date is not written like 01/02/2027, or its day and month are equal.
    """
    found = _DAY_AND_MONTH.match(cell)
    if found is None or int(found[1]) == int(found[2]):
        return None
    return max(int(found[1]), int(found[2])) <= 12


def has_month_first(cell: str) -> bool | None:
    """None unless it is written like 01/02/2027, and only one of the two can be a month."""
    found = _DAY_AND_MONTH.match(cell)
    if found is None or (int(found[1]) > 12) == (int(found[2]) > 12):
        return None
    return int(found[2]) > 12


def _excel_serial(typed: str) -> datetime | None:
    if not re.fullmatch(r"\d{5}([.,]\d+)?", typed):
        return None
    return _EXCEL_EPOCH + timedelta(seconds=round(float(typed.replace(",", ".")) * 86_400))


def _parse_written_date(typed: str, month_first: bool) -> datetime | None:
    clock = _TIME_OF_DAY.search(typed)
    try:
        day = _day(typed[: clock.start()] if clock else typed, month_first)
        at = _time(*clock.groups(default="")) if clock else time()
    except ValueError:
        return None
    return datetime.combine(day, at, at.tzinfo or LONDON)


def _day(typed: str, month_first: bool) -> date:
    typed = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", _FILLER_WORDS.sub(" ", typed))
    first, second, third = re.findall(r"[a-z]+|[^a-z ,./-]+", typed)
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first.isalpha() or (month_first and second.isdigit()):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    if len(year) not in (2, 4) or len(day) > 2:
        raise ValueError
    return date(int(year) + 2000 * (len(year) == 2), _month(month), int(day))


def _month(word: str) -> int:
    named = (n for n, name in enumerate(_MONTHS, 1) if len(word) > 2 and name.startswith(word))
    return next(named, 0) or int(word if len(word) <= 2 else 0)


def _time(hour: str, minute: str, second: str, am_pm: str, zone: str) -> time:
    hours = int(hour) % 12 + 12 * (am_pm == "pm") if am_pm else int(hour)
    offset = "Z" if zone.isalpha() else zone
    return time.fromisoformat(f"{hours:02}:{minute}:{second or '00'}{offset}")


def _error_message(cell: str, month_first: bool) -> str:
    if not _parse_written_date(cell.lower(), not month_first):
        return f"'{cell}' is not a date. Write it like 2027-01-31 or 31/01/2027."
    if month_first:
        return f"'{cell}' has its day first, but the dates were said to be month first."
    return (
        f"'{cell}' has its month first, so the sheet's other dates may too. "
        "Write them like 31/01/2027, or import with the month-first option."
    )
