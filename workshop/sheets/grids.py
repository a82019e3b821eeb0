"""The grid of text cells that both CSV and XLSX are read into, and the limits on its size."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from workshop.errors import Invalid

MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 60_000_000
MAX_ROWS = 20_000
MAX_COLUMNS = 200
MAX_CELLS = 1_000_000
# The header must be within this many rows of the top.
HEADER_SEARCH_ROWS = 50

T = TypeVar("T")
# The row's number as a spreadsheet shows it, and its cells.
Line = tuple[int, Sequence[str]]
# The step's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


class BadFile(Invalid):
    """The file as a whole cannot be read."""

    def __init__(self, why: str) -> None:
        super().__init__({"file": why})
        self.why = why


@dataclass(frozen=True)
class Grid:
    """The rows of one sheet that are not blank. The name is empty for a CSV file."""

    name: str
    lines: list[Line]


class PackedCells(Sequence[str]):
    """A wide row as one string. A string for each cell takes ten times the memory."""

    __slots__ = ("_bounds", "_text")

    def __init__(self, cells: Sequence[str]) -> None:
        self._text = "".join(cells)
        self._bounds = array("I", accumulate(map(len, cells), initial=0))

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __iter__(self) -> Iterator[str]:
        return (self._text[start:end] for start, end in pairwise(self._bounds))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(n := range(len(self))[index], range):
            return [self[each] for each in n]
        return self._text[self._bounds[n] : self._bounds[n + 1]]


def ignore_progress(step: str, done: int, total: int) -> None:
    """The default progress callback, which does nothing."""


def with_progress(items: Iterable[T], total: int, step: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        if done % 250 == 0:
            progress(step, done, max(done, total))
        yield item


def has_content(cells: Iterable[str]) -> bool:
    """A row that holds only dashes or similar dividers counts as blank."""
    return any(cell.strip(" \t\xa0-_=*`,;|") for cell in cells)


def check_row_limit(count: int, allowance: int = HEADER_SEARCH_ROWS) -> None:
    if count > MAX_ROWS + allowance:
        raise BadFile(f"The file has more than {MAX_ROWS:,} rows. Import it in parts.")


def too_many_columns(number: int) -> BadFile:
    return BadFile(f"Row {number} has more than {MAX_COLUMNS} columns. Remove those not needed.")
