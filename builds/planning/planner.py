"""The plan: each job in turn takes the earliest time that the jobs before it have left.

Nothing booked is ever moved, which is why a new order at the back cannot change another's date.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cache, cached_property

from builds.planning import reasons
from builds.planning.availability import Availability
from builds.planning.clock import GRID_MINUTES, WorkingClock, minutes
from builds.planning.kits import CARD, Kit, share_out
from builds.planning.supplies import HORIZON, IN_STOCK, NONE_DUE, Unit
from builds.planning.together import wait_for_the_last
from builds.planning.values import Booking, Capacity, Job, Slot, Stock, Supply
from builds.stages import BEING_WORKED_ON, TEST_LENGTH, Stage
from workshop.calendar import DAY, Calendar, local_date
from workshop.errors import Invalid

EARLIEST_DAY = 3
STEPS_LEFT = {
    Stage.QUEUED: BEING_WORKED_ON,
    **{step: BEING_WORKED_ON[n:] for n, step in enumerate(BEING_WORKED_ON)},
    Stage.READY: (),
}


def plan(
    jobs: Sequence[Job],
    capacity: Capacity,
    free_cards: int,
    supplies: Sequence[Supply],
    now: datetime,
    *,
    parts: Mapping[str, Stock] | None = None,
    enquiries: Sequence[Job] = (),
) -> dict[int, Slot]:
    """A slot for each job still in the shop, by id. `jobs` come in queue order.

    `supplies` are of cards. Each of `enquiries` gets the slot that it would have if it alone joined
    the back of the queue.
    """
    if now.tzinfo is None:
        raise Invalid({"now": "This needs a time zone."})
    jobs = [job for job in jobs if job.stage in STEPS_LEFT]
    stock = {**(parts or {}), CARD: Stock("", free_cards, supplies)}
    floor = Floor(capacity, now)
    kits = share_out(jobs, stock, capacity.calendar, floor.clock.today, enquiries)
    routes = [floor.admit(job, kits[job.id]) for job in jobs]
    for route in sorted(routes, key=Route.priority):
        floor.schedule(route)
    routes += [floor.try_out(job, kits[job.id]) for job in enquiries]
    slots = {route.job.id: floor.slot(route, stock) for route in routes}
    return slots | wait_for_the_last(jobs, slots)


@dataclass(slots=True)
class Route:
    """One job's way through the shop, filled in as its steps are booked."""

    job: Job
    card: Unit
    # The counted part that comes last, and its SKU.
    part: Unit
    sku: str
    kit: Kit
    steps: tuple[Stage, ...]
    ready: int
    bookings: list[Booking] = field(default_factory=list)
    test: Booking | None = None
    lacks: str = ""
    waits_now_for: str = ""
    # Its minutes, what it was for, and the minute at which it ends.
    longest_wait: tuple[int, str, int] = (0, "", 0)

    @property
    def is_stuck(self) -> bool:
        return self.job.is_stopped or NONE_DUE in (self.card, self.part)

    @property
    def begins_again(self) -> bool:
        """A new card or part means a new assembly, whatever stage the last one reached."""
        return not self.job.has_card or bool(self.job.parts)

    def priority(self) -> tuple[int, bool]:
        """The nearest to done go first, and of those the ones in a builder's hands already."""
        if self.job.stage == Stage.QUEUED:
            return len(BEING_WORKED_ON) + 1, False
        return len(self.steps), bool(self.test) or self.begins_again


class Floor:
    """The builders and benches, and what has been booked on them so far."""

    def __init__(self, capacity: Capacity, now: datetime) -> None:
        self.capacity = capacity
        self.calendar = capacity.calendar
        self.now = now
        self.clock = WorkingClock(capacity, now)
        self.lengths = {step: minutes(length) for step, length in capacity.steps.items()}
        self.builders = [Availability() for _ in range(capacity.builders)]
        self.benches = [Availability() for _ in range(capacity.benches)]
        self.earliest_date = cache(lambda day: self.calendar.add_working_days(day, EARLIEST_DAY))
        self.shut_date = self._next_shut_date()
        self.nobody_in = local_date(self.calendar.next_open(now)) in self.clock.unstaffed
        self._book_days_off()

    def admit(self, job: Job, kit: Kit) -> Route:
        route = Route(job, kit.card, *kit.last_part, kit, BEING_WORKED_ON, self.clock.start)
        if not route.begins_again:
            route.steps = STEPS_LEFT[job.stage]
        if job.has_card and job.bench and job.test_started_at:
            self._keep_bench(route, job.bench, job.test_started_at.astimezone(UTC))
        first_date = max(route.card.usable_date, route.part.usable_date, kit.start_date)
        if self.clock.today < first_date < date.max:
            route.ready = max(route.ready, self.clock.opening(first_date))
        return route

    def try_out(self, job: Job, kit: Kit) -> Route:
        """Plans a job, and leaves nothing booked for it."""
        diaries = self.builders, self.benches
        self.builders, self.benches = ([each.copy() for each in diary] for diary in diaries)
        self.schedule(route := self.admit(job, kit))
        self.builders, self.benches = diaries
        return route

    def schedule(self, route: Route) -> None:
        if route.is_stuck:
            return
        if route.steps and not self.builders:
            route.lacks = "builder"
        elif Stage.STRESS_TEST in route.steps and not self.benches:
            route.lacks = "bench"
        else:
            for step in route.steps:
                if step is Stage.STRESS_TEST:
                    self._book_bench(route)
                else:
                    self._book_builder(route, step)

    def slot(self, route: Route, stock: Mapping[str, Stock]) -> Slot:
        ready_date = self._ready_date(route)
        dispatch_date = ready_date and max(ready_date, self._allowed_date(route.job))
        waiting_for = self._waiting_for(route, ready_date != dispatch_date)
        first = route.bookings[0] if route.bookings else None
        return Slot(
            dispatch_date=dispatch_date,
            waiting_for=waiting_for,
            reason=self._reason(route, dispatch_date, waiting_for, stock[route.sku].name),
            card_due_date=route.card.due_date,
            assembly_at=first.starts_at if first and first.step is Stage.ASSEMBLY else None,
            test_at=route.test.starts_at if route.test else None,
            bench=route.test.number if route.test else None,
            bookings=tuple(route.bookings),
            part_due_date=route.part.due_date,
            card_hoped_date=route.kit.hoped_dates.get(CARD),
            part_hoped_date=route.kit.hoped_dates.get(route.sku),
            ready_date=None if ready_date == dispatch_date else ready_date,
        )

    def _next_shut_date(self) -> date:
        """The first day to come that would have been worked but for a closure or days off."""
        usual = Calendar()
        shut = self.calendar.closures | self.clock.unstaffed
        ahead = (day for day in shut if day >= self.clock.today and usual.is_working_day(day))
        return min(ahead, default=date.max)

    @cached_property
    def last_shut_date(self) -> date:
        """The last day of the closure that begins on `shut_date`."""
        reopens = self.clock.day(self.clock.opening(self.shut_date))
        return Calendar().add_working_days(reopens, -1)

    def _book_days_off(self) -> None:
        clock = self.clock
        for day, away in self.capacity.days_off.items():
            if away > 0 and clock.today <= day <= clock.today + HORIZON:
                for availability in self.builders[-away:]:
                    availability.book(clock.opening(day), clock.opening(day + DAY))

    def _keep_bench(self, route: Route, bench: int, started_at: datetime) -> None:
        """A running test keeps its bench until it has a result, however late, held or not."""
        ends_at = started_at + TEST_LENGTH
        route.ready = self.clock.minute(ends_at)
        if route.ready <= self.clock.start:
            route.ready = self.clock.start + GRID_MINUTES
        if ends_at <= self.now:
            ends_at = self.clock.instant(route.ready)
        if bench <= len(self.benches):
            self.benches[bench - 1].book(0, route.ready)
        route.steps = BEING_WORKED_ON if route.begins_again else STEPS_LEFT[Stage.FINAL_CHECK]
        route.test = Booking("bench", bench, Stage.STRESS_TEST, started_at, ends_at)
        route.bookings.append(route.test)

    def _book_bench(self, route: Route) -> None:
        offers = [
            each.find_continuous_span(route.ready, self.clock.test_end) for each in self.benches
        ]
        start, end = best = min(offers)
        index = offers.index(best)
        self.benches[index].book(start, end)
        starts_at = self.clock.instant(start)
        self._advance(route, "bench", start, end)
        ends_at = starts_at + TEST_LENGTH
        route.test = Booking("bench", index + 1, Stage.STRESS_TEST, starts_at, ends_at)
        route.bookings.append(route.test)

    def _book_builder(self, route: Route, step: Stage) -> None:
        """Give the step to whoever would finish first, fitting it around their other work."""
        job = route.job
        begun = job.stage == step and not (route.begins_again or job.held_until)
        length = self._minutes_left(job, step) if begun else self.lengths[step]
        if not length:
            return
        offers = [
            availability.find_free_spans(route.ready, length) for availability in self.builders
        ]
        ends = [spans[-1][1] for spans in offers]
        index = ends.index(min(ends))
        self._advance(route, "builder", offers[index][0][0], ends[index])
        for start, end in offers[index]:
            self.builders[index].book(start, end)
            for starts_at, ends_at in self.clock.daily_periods(start, end):
                route.bookings.append(Booking("builder", index + 1, step, starts_at, ends_at))

    def _minutes_left(self, job: Job, step: Stage) -> int:
        """A step under way is due to end on time; once it overruns, it is always nearly done."""
        due_at = self.calendar.add_working_time(job.stage_since, self.capacity.steps[step])
        return min(
            max(self.clock.minute(due_at) - self.clock.start, GRID_MINUTES), self.lengths[step]
        )

    def _advance(self, route: Route, resource: str, start: int, end: int) -> None:
        wait = start - route.ready
        if wait > route.longest_wait[0]:
            route.longest_wait = (wait, resource, start)
        if not route.bookings and (wait or self.nobody_in):
            route.waits_now_for = resource if wait else "builder"
        route.ready = end

    def _ready_date(self, route: Route) -> date | None:
        if route.is_stuck or route.lacks:
            return None
        if route.job.finished_date:
            return route.job.finished_date
        if not route.steps:
            resumes = self.calendar.at(
                route.job.held_until or self.clock.today, self.calendar.opens
            )
            return self.capacity.collection_date(max(self.now, resumes))
        packed_at = route.bookings[-1].ends_at if route.bookings else self.now
        collection_date = self.capacity.collection_date(packed_at)
        return max(collection_date, self.earliest_date(route.job.confirmed_date))

    def _allowed_date(self, job: Job) -> date:
        day = job.earliest_dispatch
        return self.calendar.add_working_days(day - DAY, 1) if day else date.min

    def _waiting_for(self, route: Route, must_wait_to_leave: bool) -> tuple[str, ...]:
        waits = {"gpu": route.card.usable_date, "part": route.part.usable_date}
        if must_wait_to_leave:
            waits["date"] = date.max
        elif route.kit.start_date > self.clock.today:
            waits["date"] = route.kit.start_date
        pending = (what for what, until in waits.items() if until != IN_STOCK.usable_date)
        longest_first = tuple(sorted(pending, key=waits.__getitem__, reverse=True))
        if route.job.held:
            return (*longest_first, "hold")
        resource = route.lacks or route.waits_now_for
        return longest_first or ((resource,) if resource else ())

    def _reason(
        self, route: Route, dispatch_date: date | None, waiting_for: Sequence[str], part: str
    ) -> str:
        job, longest = route.job, waiting_for[0] if waiting_for else ""
        if job.is_stopped:
            return reasons.HELD
        if route.is_stuck:
            return reasons.NO_CARD if longest == "gpu" else reasons.no_part(part)
        if not dispatch_date:
            return reasons.MISSING[route.lacks]
        if longest == "gpu" and route.card.due_date:
            return reasons.delivery(route.card.due_date, self.clock.today)
        if longest == "part" and route.part.due_date:
            return reasons.delivery(route.part.due_date, self.clock.today, part)
        if job.held_until:
            return reasons.held_until(job.held_until)
        if longest == "date":
            return reasons.not_before(self._allowed_date(job))
        if self.shut_date < dispatch_date:
            return reasons.shut(self.shut_date, self.last_shut_date)
        wait, resource, until = route.longest_wait
        if wait and dispatch_date > self.earliest_date(route.job.confirmed_date):
            return reasons.busy(resource, self.clock.day(until))
        return ""
