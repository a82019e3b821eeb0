"""What every kind of file is read into, and how much of it will be read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from workshop.errors import Invalid

LARGEST_FILE = 20_000_000
LARGEST_UNPACKED = 60_000_000
MOST_ROWS = 20_000
MOST_COLUMNS = 200
MOST_CELLS = 1_000_000
# How far down the header may be.
HEAD_ROWS = 50

T = TypeVar("T")
# The row's number as a spreadsheet shows it, and its cells.
Line = tuple[int, list[str]]
# The step's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


class BadFile(Invalid):
    """The file as a whole cannot be read."""

    def __init__(self, why: str) -> None:
        super().__init__({"file": why})
        self.why = why


@dataclass(frozen=True)
class Grid:
    """One sheet's rows that are not blank. A CSV file's has no name."""

    name: str
    lines: list[Line]


def unwatched(step: str, done: int, total: int) -> None:
    """The progress of a job that nobody is watching."""


def counted(things: Iterable[T], total: int, step: str, progress: Progress) -> Iterator[T]:
    for done, thing in enumerate(things):
        if done % 250 == 0:
            progress(step, done, max(done, total))
        yield thing


def has_content(cells: Iterable[str]) -> bool:
    """A row that is only ruled off, with dashes and the like, is as good as blank."""
    return any(cell.strip(" \t\xa0-_=*`,;|") for cell in cells)


def require_few_rows(count: int, allowance: int = HEAD_ROWS) -> None:
    if count > MOST_ROWS + allowance:
        raise BadFile(f"The file has more than {MOST_ROWS:,} rows. Import it in parts.")


def too_wide(number: int) -> BadFile:
    return BadFile(f"Row {number} has more than {MOST_COLUMNS} columns. Remove those not needed.")
