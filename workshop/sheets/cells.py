"""Single cells, as people type them and spreadsheets spoil them. Each reader raises ValueError."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import TypeVar

from workshop.sheets.tables import squash
from workshop.sheets.workbook import NOT_CALCULATED

T = TypeVar("T")

_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?|#{3,})")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_NOTHING = re.compile(r"[-\u2013\u2014]+|n/a", re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}(?!\d)")
_POUNDS = [
    re.compile(r"(\d+)(?:[.,](\d{1,2})0{3,}|[.,](\d{1,2}))?"),
    re.compile(r"([1-9]\d{0,2}(?:[, ]\d{3})+)(?:\.(\d{1,2}))?"),
    re.compile(r"([1-9]\d{0,2}(?:[. ]\d{3})+),(\d{1,2})"),
]


def text(cell: str) -> str:
    if cell == NOT_CALCULATED:
        raise ValueError("This formula has no saved result. Open the workbook and save it again.")
    if _ERROR.fullmatch(cell):
        raise ValueError(f"{cell} is a spreadsheet's error, and not a value.")
    return cell


def value(cell: str) -> str:
    """For a number or a keyword, where a dash means nothing and wide digits are just digits."""
    return "" if _NOTHING.fullmatch(cell) else unicodedata.normalize("NFKC", text(cell))


def code(cell: str) -> str:
    """For digits that name something, which a spreadsheet may have taken for a quantity."""
    if _ROUNDED.fullmatch(cell):
        raise ValueError(
            f"A spreadsheet has rounded this into the number {cell}, and its digits are lost. "
            "Format the column as text and enter it again."
        )
    found = re.fullmatch(r"'(\+?[\d ]+)|(\d{3,})\.0", text(cell))
    return found[1] or found[2] if found else cell


def measure(cell: str) -> str:
    """For a number that may have decimals."""
    if _THOUSANDS_OR_DECIMALS.match(typed := value(cell)):
        either = f"{typed.replace(',', '.')} or {typed.replace(',', '')}"
        raise ValueError(f"'{cell}' could mean {either}. Write it without the comma.")
    return typed


def count(cell: str, most: int) -> int:
    typed = value(cell).replace(",", ".")
    number = float(typed) if re.fullmatch(r"\d+(\.(?!\d{3}$)\d+)?([eE]\+?\d\d?)?", typed) else 0.0
    if not (1 <= number <= most and number.is_integer()):
        raise ValueError(f"Give a whole number from 1 to {most}, not '{cell}'.")
    return int(number)


def pounds(cell: str) -> str:
    typed = re.sub(r"^(£|GBP)|(£|GBP)$", "", value(cell), flags=re.IGNORECASE).strip()
    if re.fullmatch(r"\d\.\d+[eE]\+0?\d", typed):
        typed = f"{Decimal(typed).normalize():f}"
    for form in _POUNDS:
        if found := form.fullmatch(typed):
            whole, *pence = filter(None, found.groups())
            return ".".join([re.sub(r"\D", "", whole), *pence])
    if typed:
        raise ValueError(f"'{cell}' is not clearly a price in pounds. Write it like 4299.00.")
    return ""


def one_of(spellings: Mapping[T, str], advice: str) -> Callable[[str], T]:
    choices = {squash(word): key for key, words in spellings.items() for word in words.split(",")}

    def read(cell: str) -> T:
        if squash(text(cell)) not in choices:
            raise ValueError(f"'{cell}' is not understood. {advice}")
        return choices[squash(cell)]

    return read


flag = one_of({True: "yes, y, true, 1, x", False: "no, n, false, 0"}, "Write yes or no.")
