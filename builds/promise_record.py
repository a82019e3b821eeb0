"""What a build's promise was made from, which the shop learns its margins from."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Self


@dataclass(frozen=True)
class PromiseRecord:
    """Nothing is learned from one that has no estimate."""

    estimate: date | None = None
    basis: str = ""
    head_start: float = 0
    # Its date was set by a day that the customer asked for, or by the end of a hold.
    agreed: bool = False
    # How many promises the build had before this one.
    earlier: int = 0
    replaces_one_given: bool = False

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"estimate": self.estimate and self.estimate.isoformat()}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        estimate = stored.get("estimate")
        return cls(**{**stored, "estimate": estimate and date.fromisoformat(estimate)})
