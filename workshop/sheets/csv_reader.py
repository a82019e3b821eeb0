"""Reads CSV files, detecting their separator."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice

from workshop.sheets.grids import (
    HEADER_SEARCH_ROWS,
    MAX_COLUMNS,
    BadFile,
    Line,
    PackedCells,
    check_row_limit,
    has_content,
    too_many_columns,
)

SEPARATORS = ",;\t|"
_WIDE = 30
# StringIO would split lines too, but it copies the text at four bytes a letter.
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_ESCAPED_FORMULA = re.compile(r"'+[=+\-@]")


def read_lines(text: str, score: Callable[[Sequence[str]], int]) -> list[Line]:
    """The separator is the one that gives the best header, by `score`."""
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if hint := _EXCEL_SEPARATOR_LINE.match(text):
        text = text[hint.end() :]
    head = text[:100_000]
    separator = max(
        SEPARATORS, key=lambda each: max(map(score, _first_rows(head, each)), default=0)
    )
    lines: list[Line] = []
    for number, cells in _records(text, separator):
        if any(cell.strip() for cell in cells[MAX_COLUMNS:]):
            raise too_many_columns(number)
        if has_content(cells):
            texts = [_unescape(cell.strip()) for cell in cells[:MAX_COLUMNS]]
            lines.append((number, PackedCells(texts) if len(texts) > _WIDE else texts))
            check_row_limit(len(lines))
    return lines


def _first_rows(text: str, separator: str) -> Iterator[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return islice(filter(any, rows), HEADER_SEARCH_ROWS)


def _records(text: str, separator: str) -> Iterator[Line]:
    # Parsing is strict, because a stray quotation mark would otherwise swallow the rows below it.
    source = (line[0] for line in _LINE.finditer(text))
    rows = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    numbers = count(1)
    try:
        yield from (line for line in zip(numbers, rows, strict=False) if any(line[1]))
    except csv.Error:
        raise BadFile(
            f"Row {next(numbers) - 1} has a quotation mark that is out of place or never closed, "
            "or a cell that is far too long."
        ) from None


def _unescape(cell: str) -> str:
    """Removes the escaping that stops a spreadsheet from treating text as a formula or number."""
    if _ESCAPED_FORMULA.match(cell):
        return cell[1:]
    return found[1] if (found := _TEXT_FORMULA.fullmatch(cell)) else cell
