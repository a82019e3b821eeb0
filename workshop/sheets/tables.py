"""Finding the table in a file: its sheet, its header, and which column is which."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar

from openpyxl.utils import get_column_letter

from workshop.decoding import Decoded, decode
from workshop.sheets import csv_reader, grids, xlsx_reader
from workshop.sheets.grids import BadFile, Grid, Line, Progress

T = TypeVar("T")

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_HEADING_NOTE = re.compile(r"\((optional|required|gbp|dd.mm.y+|y+.mm.dd)\)")
_DIVIDER = re.compile(
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|"
    r"oct(ober)?|nov(ember)?|dec(ember)?|q[1-4])( (20)?\d\d)?|20\d\d",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(grand |sub-?)?totals?\b[^a-z]*", re.IGNORECASE)


@dataclass(frozen=True)
class ReadOptions:
    """What the user must tell us about a file, because it cannot be detected."""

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
    """Describes the columns of one kind of sheet.

    `aliases` gives the headings accepted for each field, best first. A row can be the header only
    if it has a column for one of `key_fields`.
    """

    aliases: Mapping[str, str]
    key_fields: tuple[str, ...]
    # The sheet must have a column for at least one field in each group.
    required: tuple[tuple[str, ...], ...]
    # A file with no header is accepted as a one-column list if its entries match this.
    headerless_pattern: re.Pattern[str] | None = None

    def with_headings(self, chosen: Mapping[str, str]) -> Self:
        """Reads only these fields, each from the column with this heading."""
        aliases = {name: text.replace(",", " ") for name, text in chosen.items() if text}
        return replace(self, aliases=aliases)

    def also(self, fields: Mapping[str, str]) -> Self:
        """Accepts these further headings, each for its field."""
        aliases = dict(self.aliases)
        for heading, name in fields.items():
            if name in aliases and normalise(heading):
                aliases[name] += f",{normalise(heading)}"
        return replace(self, aliases=aliases)

    @cached_property
    def _ranks(self) -> dict[str, tuple[int, str]]:
        return {
            normalise(heading): (rank, name)
            for name, headings in self.aliases.items()
            for rank, heading in enumerate(headings.split(","))
        }

    def columns(self, header: Sequence[str]) -> dict[str, int]:
        known = ((self._ranks.get(normalise(text)), n) for n, text in enumerate(header))
        ranked = sorted(((found, n) for found, n in known if found), reverse=True)
        columns = {name: n for (_, name), n in ranked}
        return columns if columns.keys() & self.key_fields else {}

    def missing(self, columns: Mapping[str, int]) -> list[str]:
        absent = (group for group in self.required if not columns.keys() & group)
        return [" or ".join(self.aliases[n].split(",")[0] for n in group) for group in absent]


@dataclass(frozen=True, slots=True)
class Row:
    """`cells` has the fields that are not blank, and `headings` what the file calls each."""

    number: int
    cells: dict[str, str]
    headings: Mapping[str, str]


@dataclass
class ImportIssues:
    """Problems stop an import. Warnings say what was skipped, or what to check."""

    # What a CSV file was read as. A workbook has none.
    encoding: str = ""
    _problems: dict[tuple[int | None, str | None], Problem] = field(default_factory=dict)
    _warnings: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    @property
    def problems(self) -> list[Problem]:
        return sorted(self._problems.values(), key=lambda problem: problem.row or 0)

    @property
    def warnings(self) -> list[str]:
        return [f"{text}{_format_row_numbers(rows)}." for text, rows in self._warnings.items()]

    def add_problem(self, message: str, row: int | None = None, column: str | None = None) -> None:
        """Only a cell's first problem is kept, because the rest follow from it."""
        self._problems.setdefault((row, column), Problem(row, column, message))

    def add_cell_problem(self, row: Row, name: str, message: str) -> None:
        self.add_problem(message, row.number, row.headings.get(name, name.replace("_", " ")))

    def warn(self, text: str, *rows: int) -> None:
        self._warnings[text] += rows

    def read(self, row: Row, name: str, parse: Callable[[str], T]) -> T | None:
        """Returns None for a blank cell, or for an invalid one after recording the problem."""
        try:
            return parse(row.cells[name]) if name in row.cells else None
        except ValueError as error:
            self.add_cell_problem(row, name, str(error))
            return None


@dataclass(frozen=True)
class Sheet:
    """A header and the lines below it. Its name is empty for a CSV file."""

    name: str
    layout: Layout
    header_row: int
    headings: list[str]
    body: list[Line]

    def values(self, column: int) -> Iterator[str]:
        """Those that are not blank."""
        return filter(None, (cells[column] for _, cells in self.body if column < len(cells)))

    def rows(self, issues: ImportIssues, columns: Mapping[str, int] | None = None) -> list[Row]:
        """By default, the columns are those whose headings the layout knows."""
        columns = self.layout.columns(self.headings) if columns is None else columns
        _require_columns(self, columns)
        if not self.body:
            issues.warn("There are no rows below the header")
        _report_unread_cells(self, columns, issues)
        headings = {name: self.headings[n] for name, n in columns.items()}
        return [Row(n, _cells_by_field(cells, columns), headings) for n, cells in self.body]


@dataclass(frozen=True)
class _Header:
    grid: Grid
    layout: Layout
    line: Line

    @cached_property
    def columns(self) -> dict[str, int]:
        return self.layout.columns(self.line[1])

    def is_repeated_by(self, cells: Sequence[str]) -> bool:
        # Checking a single cell first rules out nearly every row, and is much cheaper.
        n = next((self.columns[name] for name in self.layout.key_fields if name in self.columns), 0)
        is_heading = self.layout.columns(cells[n : n + 1])
        return bool(is_heading) and self.layout.columns(cells) == self.columns


def normalise(text: str) -> str:
    """Removes case, spacing and punctuation, so that different spellings match.

    A plus sign stays, because a Cobalt+ is not a Cobalt.
    """
    folded = unicodedata.normalize("NFKC", text[:200]).casefold()
    return re.sub(r"[^\w+]|_", "", _HEADING_NOTE.sub("", folded))


def read_sheet(
    data: bytes,
    layouts: Sequence[Layout],
    read_options: ReadOptions,
    issues: ImportIssues,
    progress: Progress,
) -> Sheet:
    """Raises BadFile if the whole file is unusable. Problems in single rows go in `issues`."""

    def score(cells: Sequence[str]) -> int:
        return max(len(layout.columns(cells[: grids.MAX_COLUMNS])) for layout in layouts)

    sheets = _grids(data, score, read_options, issues, progress)
    header = _choose_sheet([grid for grid in sheets if grid.lines], layouts, read_options.sheet)
    if others := [grid.name for grid in sheets if grid.lines and grid is not header.grid]:
        issues.warn(f"Only the sheet {header.grid.name} was read, and not {', '.join(others)}")
    body = _body(header, issues)
    grids.check_row_limit(len(body), allowance=0)
    return Sheet(header.grid.name, header.layout, header.line[0], list(header.line[1]), body)


def read_headings(data: bytes, read_options: ReadOptions) -> list[str]:
    """For a file whose columns a person will name. The header is the first of the fullest rows."""

    def score(cells: Sequence[str]) -> int:
        return sum(bool(normalise(cell)) for cell in cells[: grids.MAX_COLUMNS])

    sheets = _grids(data, score, read_options, ImportIssues(), grids.ignore_progress)
    rows = [cells for grid in sheets for _, cells in grid.lines[: grids.HEADER_SEARCH_ROWS]]
    if not any(map(score, rows)):
        raise BadFile("The file is empty, or has no headings.")
    return [cell for cell in max(rows, key=score) if normalise(cell)]


def _grids(
    data: bytes,
    score: Callable[[Sequence[str]], int],
    read_options: ReadOptions,
    issues: ImportIssues,
    progress: Progress,
) -> list[Grid]:
    if len(data) > grids.MAX_FILE_BYTES:
        raise BadFile(f"The file is over {grids.MAX_FILE_BYTES // 10**6} MB. Import it in parts.")
    if data.startswith(_OLD_EXCEL):
        raise BadFile("This is an old XLS workbook, or has a password. Save it as plain XLSX.")
    if data.startswith(b"PK\x03\x04"):
        return xlsx_reader.read_grids(data, progress)
    text, issues.encoding = _decoded(data, read_options.encoding)
    if issues.encoding == "Windows-1252":
        issues.warn("Check its accents and symbols. If any is wrong, name the file's encoding")
    return [Grid("", csv_reader.read_lines(text, score))]


def _decoded(data: bytes, encoding: str) -> Decoded:
    try:
        return decode(data, encoding)
    except LookupError:
        raise BadFile(f"There is no encoding called '{encoding}'.") from None
    except UnicodeError:
        if encoding:
            raise BadFile(f"The file is damaged, or is not all in {encoding}.") from None
        raise BadFile(
            "This is not a CSV or XLSX file, or its encoding is unusual. Save it as CSV UTF-8."
        ) from None


def _choose_sheet(sheets: Sequence[Grid], layouts: Sequence[Layout], wanted: str) -> _Header:
    if not sheets:
        raise BadFile("The file is empty.")
    named = [g for g in sheets if not (wanted and g.name) or g.name.casefold() == wanted.casefold()]
    if not named:
        raise BadFile(f"There is no sheet '{wanted}'. Choose {_sheet_names(sheets)}.")
    headers = [header for grid in named if (header := _find_header(grid, layouts))]
    complete = [header for header in headers if not header.layout.missing(header.columns)]
    if len(complete) > 1:
        either = _sheet_names([header.grid for header in complete])
        raise BadFile(f"More than one sheet could be imported. Name the sheet: {either}.")
    if headers:
        return max(complete or headers, key=lambda header: len(header.columns))
    # Someone can still say which column is which, if the fullest row is a header.
    lines = [(grid, line) for grid in named for line in grid.lines[: grids.HEADER_SEARCH_ROWS]]
    grid, line = max(lines, key=lambda found: sum(map(bool, found[1][1])))
    return _Header(grid, layouts[0], line)


def _sheet_names(sheets: Sequence[Grid]) -> str:
    return " or ".join(f"'{grid.name}'" for grid in sheets)


def _find_header(grid: Grid, layouts: Sequence[Layout]) -> _Header | None:
    head = grid.lines[: grids.HEADER_SEARCH_ROWS]
    candidates = (_Header(grid, layout, line) for line in head for layout in layouts)
    # A title such as "Serials" can look like a heading, so the fuller row wins a tie.
    best = max(candidates, key=lambda h: (len(h.columns), sum(map(bool, h.line[1]))))
    if best.columns:
        return best
    entry = best.layout.headerless_pattern
    if entry and all(entry.fullmatch(cells[0]) and not any(cells[1:]) for _, cells in head):
        return _Header(grid, best.layout, (0, [best.layout.key_fields[0]]))
    return None


def _require_columns(sheet: Sheet, columns: Mapping[str, int]) -> None:
    if missing := "; ".join(sheet.layout.missing(columns)):
        if not columns.keys() & sheet.layout.key_fields:
            raise BadFile(f"No header row was found. It needs these columns: {missing}.")
        raise BadFile(f"The header, in row {sheet.header_row}, has no column for: {missing}.")
    squashed = [normalise(heading) for heading in sheet.headings]
    for n in columns.values():
        if squashed.count(squashed[n]) > 1:
            raise BadFile(f"Two columns are headed '{sheet.headings[n]}'. Rename or remove one.")


def _body(header: _Header, issues: ImportIssues) -> list[Line]:
    body = []
    for number, cells in header.grid.lines:
        if number < header.line[0]:
            issues.warn("Not read, being above the header", number)
        elif _TOTAL.fullmatch(words := " ".join(filter(None, cells))):
            issues.warn("Not read, being a total", number)
        elif len(header.line[1]) > 2 and _DIVIDER.fullmatch(words):
            issues.warn("Not read, being the name of a month or a year", number)
        elif not header.is_repeated_by(cells):
            body.append((number, cells))
    return body


def _report_unread_cells(sheet: Sheet, columns: Mapping[str, int], issues: ImportIssues) -> None:
    headings, unread = sheet.headings, set()
    for number, cells in sheet.body:
        # In a workbook an extra cell is a side note. In CSV it means that the cells have shifted.
        if any(cells[len(headings) :]) and not sheet.name:
            why = "It has more cells than the header. Put quotes round any that holds a separator."
            issues.add_problem(why, number)
        unread |= {n for n, cell in enumerate(cells) if cell}
    named = dict(enumerate(headings))
    unread -= set(columns.values())
    if names := [
        named.get(n) or f"{get_column_letter(n + 1)} (no heading)" for n in sorted(unread)
    ]:
        issues.warn(f"These columns were not read: {', '.join(names)}")


def _cells_by_field(cells: Sequence[str], columns: Mapping[str, int]) -> dict[str, str]:
    return {name: cells[n] for name, n in columns.items() if n < len(cells) and cells[n]}


def _format_row_numbers(rows: Sequence[int], most: int = 12) -> str:
    if not rows:
        return ""
    numbers = sorted(set(rows))
    more = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    return f": row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:most]))}{more}"
