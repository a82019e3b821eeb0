"""One list on Today."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Shown(Generic[T]):
    """The start of a list, and how many more there are."""

    rows: Sequence[T]
    more: int
