"""Finding the table in a file: its sheet, its header, and which column is which."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from openpyxl.utils import get_column_letter

from workshop.sheets import delimited, grids, workbook
from workshop.sheets.grids import BadFile, Grid, Line, Progress

T = TypeVar("T")

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ASIDE = re.compile(r"\((optional|required|gbp|dd.mm.y+|y+.mm.dd)\)")
_TOTAL = re.compile(r"(grand |sub-?)?totals?\b[^a-z]*", re.IGNORECASE)


@dataclass(frozen=True)
class Hints:
    """What a person may have to say about a file, because the file itself does not."""

    sheet: str = ""
    encoding: str = ""
    month_first: bool = False


@dataclass(frozen=True)
class Problem:
    row: int | None
    column: str | None
    message: str

    def __str__(self) -> str:
        place = [f"Row {self.row}" if self.row else "", self.column and f"column {self.column}"]
        return ": ".join(filter(None, [", ".join(filter(None, place)), self.message]))


@dataclass(frozen=True)
class Layout:
    """`spellings` gives each field's headings, best first. One of `signs` marks a header."""

    spellings: Mapping[str, str]
    signs: tuple[str, ...]
    # One field from each group.
    required: tuple[tuple[str, ...], ...]
    # For a file that is only a list, with no header at all.
    bare_list: re.Pattern[str] | None = None

    @cached_property
    def _ranks(self) -> dict[str, tuple[int, str]]:
        return {
            squash(heading): (rank, name)
            for name, headings in self.spellings.items()
            for rank, heading in enumerate(headings.split(","))
        }

    def columns(self, header: Sequence[str]) -> dict[str, int]:
        known = ((self._ranks.get(squash(text)), n) for n, text in enumerate(header))
        ranked = sorted(((found, n) for found, n in known if found), reverse=True)
        columns = {name: n for (_, name), n in ranked}
        return columns if columns.keys() & self.signs else {}

    def missing(self, header: Sequence[str]) -> list[str]:
        columns = self.columns(header).keys()
        absent = (group for group in self.required if not columns & group)
        return [" or ".join(self.spellings[n].split(",")[0] for n in group) for group in absent]


@dataclass(frozen=True, slots=True)
class Row:
    """`cells` has the fields that are not blank, and `headings` what the file calls each."""

    number: int
    cells: dict[str, str]
    headings: Mapping[str, str]


@dataclass
class Findings:
    """Problems stop an import. Remarks say what was passed over, or what to check."""

    _problems: dict[tuple[int | None, str | None], Problem] = field(default_factory=dict)
    _remarks: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    @property
    def problems(self) -> list[Problem]:
        return sorted(self._problems.values(), key=lambda problem: problem.row or 0)

    @property
    def remarks(self) -> list[str]:
        return [f"{text}{_listed(rows)}." for text, rows in self._remarks.items()]

    def refuse(self, message: str, row: int | None = None, column: str | None = None) -> None:
        """Only a cell's first fault is kept, because the rest follow from it."""
        self._problems.setdefault((row, column), Problem(row, column, message))

    def fault(self, row: Row, name: str, message: str) -> None:
        self.refuse(message, row.number, row.headings.get(name, name))

    def remark(self, text: str, *rows: int) -> None:
        self._remarks[text] += rows

    def read(self, row: Row, name: str, parse: Callable[[str], T]) -> T | None:
        """None for a cell that is blank or at fault."""
        try:
            return parse(row.cells[name]) if name in row.cells else None
        except ValueError as error:
            self.fault(row, name, str(error))
            return None


@dataclass(frozen=True)
class Table:
    layout: Layout
    rows: list[Row]


@dataclass(frozen=True)
class _Header:
    grid: Grid
    layout: Layout
    line: Line

    @cached_property
    def columns(self) -> dict[str, int]:
        return self.layout.columns(self.line[1])

    def is_repeated_by(self, cells: Sequence[str]) -> bool:
        # One cell settles it for nearly every row, at a fraction of the cost.
        n = next(self.columns[sign] for sign in self.layout.signs if sign in self.columns)
        is_heading = self.layout.columns(cells[n : n + 1])
        return bool(is_heading) and self.layout.columns(cells) == self.columns


def squash(text: str) -> str:
    """For matching words whatever their case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text[:200]).casefold()
    return re.sub(r"[\W_]", "", _ASIDE.sub("", folded))


def read_table(
    data: bytes, layouts: Sequence[Layout], hints: Hints, findings: Findings, progress: Progress
) -> Table:
    """Raises BadFile, unless the faults are in single rows."""
    sheets = _grids(data, layouts, hints, findings, progress)
    header = _choose([grid for grid in sheets if grid.lines], layouts, hints.sheet)
    if others := [grid.name for grid in sheets if grid.lines and grid is not header.grid]:
        findings.remark(f"Only the sheet {header.grid.name} was read, and not {', '.join(others)}")
    _require_columns(header)
    body = _body(header, findings)
    grids.require_few_rows(len(body), allowance=0)
    if not body:
        findings.remark("There are no rows below the header")
    _account_for_the_rest(header, body, findings)
    headings = {name: header.line[1][n] for name, n in header.columns.items()}
    rows = [Row(number, _named(cells, header.columns), headings) for number, cells in body]
    return Table(header.layout, rows)


def _grids(
    data: bytes, layouts: Sequence[Layout], hints: Hints, findings: Findings, progress: Progress
) -> list[Grid]:
    if len(data) > grids.LARGEST_FILE:
        raise BadFile(f"The file is over {grids.LARGEST_FILE // 10**6} MB. Import it in parts.")
    if data.startswith(_OLD_EXCEL):
        raise BadFile("This is an old XLS workbook, or has a password. Save it as plain XLSX.")
    if data.startswith(b"PK\x03\x04"):
        return workbook.read_grids(data, progress)

    def score(cells: Sequence[str]) -> int:
        return max(len(layout.columns(cells[: grids.MOST_COLUMNS])) for layout in layouts)

    text = delimited.decode(data, hints.encoding, findings.remark)
    return [Grid("", delimited.read_lines(text, score))]


def _choose(sheets: Sequence[Grid], layouts: Sequence[Layout], wanted: str) -> _Header:
    if not sheets:
        raise BadFile("The file is empty.")
    named = [g for g in sheets if not (wanted and g.name) or g.name.casefold() == wanted.casefold()]
    if not named:
        raise BadFile(f"There is no sheet '{wanted}'. Choose {_either(sheets)}.")
    headers = [header for grid in named if (header := _header(grid, layouts))]
    whole = [header for header in headers if not header.layout.missing(header.line[1])]
    if len(whole) > 1:
        either = _either([header.grid for header in whole])
        raise BadFile(f"More than one sheet could be imported. Name the sheet: {either}.")
    if not headers:
        needed = "; ".join(layouts[0].missing([]))
        raise BadFile(f"No header row was found. It needs these columns: {needed}.")
    return max(whole or headers, key=lambda header: len(header.columns))


def _either(sheets: Sequence[Grid]) -> str:
    return " or ".join(f"'{grid.name}'" for grid in sheets)


def _header(grid: Grid, layouts: Sequence[Layout]) -> _Header | None:
    head = grid.lines[: grids.HEAD_ROWS]
    candidates = (_Header(grid, layout, line) for line in head for layout in layouts)
    # A title can be a heading too, as "Serials" is, but it stands alone in its row.
    best = max(candidates, key=lambda h: (len(h.columns), sum(map(bool, h.line[1]))))
    if best.columns:
        return best
    entry = best.layout.bare_list
    if entry and all(entry.fullmatch(cells[0]) and not any(cells[1:]) for _, cells in head):
        return _Header(grid, best.layout, (0, [best.layout.signs[0]]))
    return None


def _require_columns(header: _Header) -> None:
    number, headings = header.line
    if missing := header.layout.missing(headings):
        raise BadFile(f"The header, in row {number}, has no column for: {'; '.join(missing)}.")
    squashed = [squash(heading) for heading in headings]
    for n in header.columns.values():
        if squashed.count(squashed[n]) > 1:
            raise BadFile(f"Two columns are headed '{headings[n]}'. Rename or remove one.")


def _body(header: _Header, findings: Findings) -> list[Line]:
    body = []
    for number, cells in header.grid.lines:
        if number < header.line[0]:
            findings.remark("Not read, being above the header", number)
        elif _TOTAL.fullmatch(" ".join(filter(None, cells))):
            findings.remark("Not read, being a total", number)
        elif not header.is_repeated_by(cells):
            body.append((number, cells))
    return body


def _account_for_the_rest(header: _Header, body: Sequence[Line], findings: Findings) -> None:
    headings, unread = header.line[1], set()
    for number, cells in body:
        # In a workbook it is a jotting in the margin. In CSV the row's cells have shifted.
        if any(cells[len(headings) :]) and not header.grid.name:
            why = "It has more cells than the header. Put quotes round any that holds a separator."
            findings.refuse(why, number)
        unread |= {n for n, cell in enumerate(cells) if cell}
    named = dict(enumerate(headings))
    unread -= set(header.columns.values())
    if names := [
        named.get(n) or f"{get_column_letter(n + 1)} (no heading)" for n in sorted(unread)
    ]:
        findings.remark(f"These columns were not read: {', '.join(names)}")


def _named(cells: Sequence[str], columns: Mapping[str, int]) -> dict[str, str]:
    return {name: cells[n] for name, n in columns.items() if n < len(cells) and cells[n]}


def _listed(rows: Sequence[int], most: int = 12) -> str:
    if not rows:
        return ""
    numbers = sorted(set(rows))
    more = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    return f": row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:most]))}{more}"
