"""How long the stock of one thing will last, and how many to order."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

WORKING_WEEK = 5


@dataclass(frozen=True)
class Cover:
    """`needed` is for confirmed machines that have yet to take theirs from `on_hand`.

    `due` has each delivery that is not overdue, as working days from now and a quantity.
    """

    on_hand: int
    needed: int
    weekly_use: float
    lead_days: int
    due: Sequence[tuple[int, int]] = ()

    @property
    def total_due(self) -> int:
        return sum(quantity for _, quantity in self.due)

    @property
    def weeks(self) -> float | None:
        """How long what is here and due will last, after the confirmed machines have had theirs."""
        spare = max(self.on_hand + self.total_due - self.needed, 0)
        return spare / self.weekly_use if self.weekly_use else None

    @property
    def order_now(self) -> int:
        """Enough to last until an order placed a week from now would come."""
        return self._short_within(self.lead_days + WORKING_WEEK)

    @property
    def for_sold(self) -> int:
        """How many the machines that are already sold need, beyond all that is here or due."""
        return max(self.needed - self.on_hand - self.total_due, 0)

    @property
    def for_forecast(self) -> int:
        """The rest of `order_now`, which is for sales that are only expected."""
        return max(self.order_now - self.for_sold, 0)

    @property
    def runs_out(self) -> bool:
        """Before an order placed today would come."""
        return self._short_within(self.lead_days) > 0

    def _short_within(self, days: int) -> int:
        coming = sum(quantity for due_in, quantity in self.due if due_in <= days)
        # Part of a machine is never sold, so a slow seller is not reordered for a fraction.
        expected = ceil(self.weekly_use * days / WORKING_WEEK - 0.5)
        return max(self.needed + expected - self.on_hand - coming, 0)
