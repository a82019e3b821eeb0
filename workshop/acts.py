from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar


@dataclass(frozen=True)
class Act:
    """Who asks for a change and when. `version` is that of the record they were looking at."""

    THE_SHOP: ClassVar[str] = "the shop"

    by: str
    now: datetime
    version: int | None = None
    # A figure was typed by hand, so news that follows from it waits in case it was a slip.
    typed: bool = False

    @classmethod
    def of_the_shop(cls, now: datetime) -> "Act":
        """A change that follows from the rules or the clock, with no person behind it."""
        return cls(cls.THE_SHOP, now)
