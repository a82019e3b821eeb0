"""One figure of the report."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Chart:
    """A headline figure, and the bars behind it."""

    title: str
    figure: str
    about: str
    values: Mapping[str, float]
    in_pounds: bool = False

    @property
    def bars(self) -> list[tuple[str, float, float]]:
        most = max(self.values.values(), default=0) or 1
        return [(label, value, 100 * value / most) for label, value in self.values.items()]


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "No data"
