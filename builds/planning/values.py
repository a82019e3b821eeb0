"""What the planner is told, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Literal

from builds.stages import Stage
from workshop.calendar import Calendar, local_date
from workshop.errors import Invalid


@dataclass(frozen=True)
class Capacity:
    """The workshop. `days_off` says how many builders are away on a day."""

    calendar: Calendar
    builders: int = 2
    benches: int = 3
    courier: time = time(16)
    assembly: timedelta = timedelta(hours=4)
    memory_check: timedelta = timedelta(hours=1)
    final_check: timedelta = timedelta(hours=1)
    days_off: Mapping[date, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        negative = [name for name in ("builders", "benches") if getattr(self, name) < 0]
        negative += [step.value for step, length in self.steps.items() if length < timedelta(0)]
        if negative:
            raise Invalid(dict.fromkeys(negative, "This cannot be negative."))

    @property
    def steps(self) -> dict[Stage, timedelta]:
        """The steps that take a builder's time, and how much."""
        return {
            Stage.ASSEMBLY: self.assembly,
            Stage.MEMORY_CHECK: self.memory_check,
            Stage.FINAL_CHECK: self.final_check,
        }

    def collection_date(self, packed_at: datetime) -> date:
        day = local_date(packed_at)
        if self.calendar.is_working_day(day) and packed_at <= self.calendar.at(day, self.courier):
            return day
        return self.calendar.add_working_days(day, 1)


@dataclass(frozen=True, slots=True)
class Job:
    """A machine still in the shop. `bench` and `test_started_at` describe a running test.

    Only a job that is already `promised` a date may count on an overdue delivery. `parts` are the
    SKUs and quantities of the counted parts that it has yet to be given. A hold with an end is
    planned round, and work goes on from the morning of `held_until`. Jobs in one `group` leave
    together. One that `keeps_card` never lends it. One that waits for its customer, or may have
    left already, was finished on its `finished_date`.
    """

    id: int
    stage: Stage
    stage_since: datetime
    confirmed_date: date
    has_card: bool
    held: bool = False
    bench: int | None = None
    test_started_at: datetime | None = None
    promised: bool = False
    parts: tuple[tuple[str, int], ...] = ()
    held_until: date | None = None
    earliest_dispatch: date | None = None
    group: int | None = None
    keeps_card: bool = False
    finished_date: date | None = None

    @property
    def is_stopped(self) -> bool:
        return self.held and not self.held_until


@dataclass(frozen=True, slots=True)
class Supply:
    """What is still to come in one supplier delivery."""

    due_date: date
    quantity: int


@dataclass(frozen=True, slots=True)
class Stock:
    """Of one counted part. Its name is shown to customers."""

    name: str
    on_hand: int
    supplies: Sequence[Supply] = ()


@dataclass(frozen=True, slots=True)
class Booking:
    """One unbroken stretch of work. A builder's never runs past closing time."""

    resource: Literal["builder", "bench"]
    number: int
    step: Stage
    starts_at: datetime
    ends_at: datetime


@dataclass(frozen=True, slots=True)
class Slot:
    """One job's place in the plan.

    A due date is set only while its card, or its last part, is on order. A hoped date is what that
    would be if overdue deliveries were counted on. `ready_date` is when it could leave, and is set
    only if it must then wait for the customer's day. In `waiting_for`, a card, a part and a date
    come in the order that they hold it up, the longest first. For a job that leaves with others,
    `group` has the slot that each of them would have alone.
    """

    dispatch_date: date | None = None
    waiting_for: tuple[str, ...] = ()
    reason: str = ""
    card_due_date: date | None = None
    assembly_at: datetime | None = None
    test_at: datetime | None = None
    bench: int | None = None
    bookings: tuple[Booking, ...] = ()
    part_due_date: date | None = None
    card_hoped_date: date | None = None
    part_hoped_date: date | None = None
    ready_date: date | None = None
    group: tuple["Slot", ...] = ()

    @property
    def waits_as_agreed(self) -> bool:
        return not {"date", "together"}.isdisjoint(self.waiting_for)
