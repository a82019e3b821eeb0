"""Parsers for single cells, which allow for the ways that spreadsheets alter what was typed.

Each raises ValueError for a cell that it cannot read.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import TypeVar

from workshop.sheets.tables import normalise
from workshop.sheets.xlsx_reader import NOT_CALCULATED

T = TypeVar("T")

_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?|#{3,})")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_BLANK = re.compile(r"[-\u2013\u2014]+|n/a", re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}(?!\d)")
_WITH_VAT = re.compile(r" ?\(?(inc|incl|including|with)\.? ?vat\)?$", re.IGNORECASE)
_WITHOUT_VAT = re.compile(r" ?\(?(ex|exc|excl|excluding|plus|\+)\.? ?vat\)?$", re.IGNORECASE)
_MOST_DIGITS = 7
_POUNDS = [
    re.compile(r"(\d+)(?:[.,](\d{1,2})0{3,}|[.,](\d{1,2}))?"),
    re.compile(r"([1-9]\d{0,2}(?:[, ]\d{3})+)(?:\.(\d{1,2}))?"),
    re.compile(r"([1-9]\d{0,2}(?:[. ]\d{3})+),(\d{1,2})"),
]


def parse_text(cell: str) -> str:
    if cell == NOT_CALCULATED:
        raise ValueError("This formula has no saved result. Open the workbook and save it again.")
    if _ERROR.fullmatch(cell):
        raise ValueError(f"{cell} is a spreadsheet's error, and not a value.")
    return cell


def parse_value(cell: str) -> str:
    """Reads a number or a keyword. A dash counts as blank, and full-width digits become ASCII."""
    return "" if _BLANK.fullmatch(cell) else unicodedata.normalize("NFKC", parse_text(cell))


def parse_identifier(cell: str) -> str:
    """Reads digits such as a serial, which a spreadsheet may have treated as a quantity."""
    if _ROUNDED.fullmatch(cell):
        raise ValueError(
            f"A spreadsheet has rounded this into the number {cell}, and its digits are lost. "
            "Format the column as text and enter it again."
        )
    found = re.fullmatch(r"'(\+?[\d ]+)|(\d{3,})\.0", parse_text(cell))
    return found[1] or found[2] if found else cell


def parse_decimal(cell: str) -> str:
    """Reads a number that may have decimals, refusing a comma that could mean two things."""
    if _THOUSANDS_OR_DECIMALS.match(typed := parse_value(cell)):
        either = f"{typed.replace(',', '.')} or {typed.replace(',', '')}"
        raise ValueError(f"'{cell}' could mean {either}. Write it without the comma.")
    return typed


def parse_count(cell: str, most: int) -> int:
    typed = parse_value(cell).replace(",", ".")
    number = float(typed) if re.fullmatch(r"\d+(\.(?!\d{3}$)\d+)?([eE]\+?\d\d?)?", typed) else 0.0
    if not (1 <= number <= most and number.is_integer()):
        raise ValueError(f"Give a whole number from 1 to {most}, not '{cell}'.")
    return int(number)


def parse_line(cell: str) -> str:
    """A cell that was wrapped by hand is still one line."""
    return " ".join(parse_text(cell).split())


def says_vat_is_included(cell: str) -> bool | None:
    """None if the cell does not say."""
    return False if _WITHOUT_VAT.search(cell) else True if _WITH_VAT.search(cell) else None


def parse_amount(cell: str) -> Decimal | None:
    """The figure as it stands, whatever the cell says about VAT."""
    amount = parse_pounds(_WITHOUT_VAT.sub("", cell))
    return Decimal(amount) if amount else None


def parse_pounds(cell: str) -> str:
    typed = _WITH_VAT.sub("", parse_value(cell)).removesuffix(" each")
    typed = re.sub(r"^(£|GBP)|(£|GBP)$", "", typed, flags=re.IGNORECASE).strip()
    if re.fullmatch(r"\d\.\d+[eE]\+0?\d", typed):
        typed = f"{Decimal(typed).normalize():f}"
    for form in _POUNDS:
        if found := form.fullmatch(typed):
            whole, *pence = filter(None, found.groups())
            if len(pounds := re.sub(r"\D", "", whole)) <= _MOST_DIGITS:
                return ".".join([pounds, *pence])
    if typed:
        raise ValueError(f"'{cell}' is not clearly a price in pounds. Write it like 4299.00.")
    return ""


def one_of(spellings: Mapping[T, str], advice: str) -> Callable[[str], T]:
    choices = {
        normalise(word): key for key, words in spellings.items() for word in words.split(",")
    }

    def read(cell: str) -> T:
        if normalise(parse_text(cell)) not in choices:
            raise ValueError(f"'{cell}' is not understood. {advice}")
        return choices[normalise(cell)]

    return read


parse_bool = one_of({True: "yes, y, true, 1, x", False: "no, n, false, 0"}, "Write yes or no.")
