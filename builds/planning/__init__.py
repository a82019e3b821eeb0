"""The plan, the promise and the slip, from plain values. See docs/reference/dates.md."""

from builds.planning.planner import plan
from builds.planning.promises import Notice, promise, recovery_notice, slip_notice
from builds.planning.values import Booking, Capacity, Job, Slot, Stock, Supply

__all__ = [
    "Booking",
    "Capacity",
    "Job",
    "Notice",
    "Slot",
    "Stock",
    "Supply",
    "plan",
    "promise",
    "recovery_notice",
    "slip_notice",
]
