"""Writes rows as CSV or XLSX, making sure that typed text never becomes a formula."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from workshop.calendar import LONDON
from workshop.text import sanitise

Rows = Iterable[Sequence[object]]

# Text that already has leading apostrophes is escaped too, so reading always removes exactly one.
_LIKE_A_FORMULA = re.compile(r"\s*'*[=+\-@]|[\t\r]")


def write_csv(file: IO[bytes], header: Sequence[str], rows: Rows) -> None:
    write_safe_csv(file, header, ([as_safe_cell(value) for value in row] for row in rows))


def write_safe_csv(file: IO[bytes], header: Sequence[str], rows: Rows) -> None:
    """For rows whose values have all been through `as_safe_cell`."""
    # Without the byte-order mark, Excel takes UTF-8 for Windows-1252.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(header)
    writer.writerows(rows)


def write_xlsx(file: IO[bytes], header: Sequence[str], rows: Rows) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    for n in range(len(header)):
        sheet.column_dimensions[get_column_letter(n + 1)].width = 20
    sheet.append(header)
    for row in rows:
        sheet.append([_cell(sheet, _to_cell_value(value)) for value in row])
    book.save(file)


WRITERS: dict[str, Callable[[IO[bytes], Sequence[str], Rows], None]] = {
    "csv": write_csv,
    "xlsx": write_xlsx,
}


def _to_cell_value(value: object) -> object:
    match value:
        case bool():
            return "yes" if value else "no"
        case datetime():
            return value.astimezone(LONDON).replace(tzinfo=None, microsecond=0)
        case str():
            return sanitise(value) or None
        case _:
            return value


def as_safe_cell(value: object) -> object:
    value = _to_cell_value(value)
    return f"'{value}" if isinstance(value, str) and _LIKE_A_FORMULA.match(value) else value


def _cell(sheet: Any, value: object) -> object:
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, value)
    cell.data_type = "s"
    if _LIKE_A_FORMULA.match(value) or value.isdigit():
        # This keeps the cell as text even after someone edits it.
        cell.quotePrefix = True
    return cell
