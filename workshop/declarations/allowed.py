"""A precondition that a use case and its button share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from workshop.errors import Refused

R = TypeVar("R")


@dataclass(frozen=True)
class Allowed(Generic[R]):
    """The use case calls `check`, and the button asks the same object whether to show."""

    when: Callable[[R], object]
    # Why not. In a string, the record replaces {0}.
    otherwise: str | Callable[[R], str]

    def __call__(self, record: R) -> bool:
        return bool(self.when(record))

    def check(self, record: R) -> None:
        if not self.when(record):
            why = self.otherwise
            raise Refused(why(record) if callable(why) else why.format(record))
