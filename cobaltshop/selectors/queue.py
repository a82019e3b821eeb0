"""The whole build queue, read from the database and put in the planner's terms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, Self

from django.db.models import Count, Q

from builds.models import Build, DelayNotice, LeadTime, StressTest
from builds.planning import Capacity, Job, Slot, Stock, Supply, plan, promise
from builds.planning.kits import CARD, Kit, share_out
from builds.planning.margins import allowance
from builds.promise_record import PromiseRecord
from builds.risks import earliest_dispatch, transit_days
from builds.stages import BEING_WORKED_ON, OPEN, Stage
from cobaltshop.selectors import margins
from cobaltshop.selectors.parts import CountedParts
from notifications.models import Call
from orders.models import Machine, Order, OrderItem
from stock.models import Card, Delivery
from workshop.calendar import local_date
from workshop.models import Workshop
from workshop.prepared import Prepared

# Fetching the rest of each order, item and card would double the cost of a replan.
_FIELDS_NEEDED = [
    *(field.name for field in Build._meta.concrete_fields),
    *(
        f"item__order__{name}"
        for name in ("reference", "name", "organisation", "needed_by", "confirmed_at", "email")
    ),
    "item__order__paid_at",
    "item__order__on_account",
    "item__order__balance",
    "item__order__not_before",
    "item__order__delivery_method",
    "item__order__together",
    "item__order__promised_date",
    "item__order__queue_flags",
    "item__work",
    "item__position",
    "item__machine",
    "item__extras",
    "item__card__serial",
    "item__card__is_used",
    "item__card__status",
]
_BUILDS = Prepared(
    Build.objects.open().select_related("item__order", "item__card").only(*_FIELDS_NEEDED)
)
_FREE_CARDS, _DELIVERIES = Prepared(Card.objects.free()), Prepared(Delivery.objects.awaited())
_TESTS = Prepared(
    StressTest.objects.filter(build__stage__in=OPEN).only(
        "build",
        "result",
        "bench",
        "started_at",
        "ended_at",
        "once_failed_at",
        "revision",
        "started_by_mistake",
    )
)
_DELAY_NOTICES = Prepared(
    DelayNotice.objects.filter(build__stage__in=OPEN).order_by("goes_at", "id")
)
_CALLS_BEFORE_DISPATCH = Prepared(
    Call.objects.open().filter(reason__in=Call.BEFORE_DISPATCH).values_list("order", "reason")
)


@dataclass(frozen=True)
class Newcomer:
    """A machine that has not been confirmed. With no model, it needs no counted parts."""

    machine_id: int = 0
    extra_skus: Sequence[str] = ()
    held: bool = False
    not_before: date | None = None
    together: bool = False
    is_collection: bool = False

    @classmethod
    def like(cls, item: OrderItem) -> Self:
        order = item.order
        delivery = order.not_before, order.together, order.is_collection
        return cls(item.machine_id, item.extra_skus, item.sizing.holds, *delivery)


class Queue:
    """Reading it takes a fixed number of queries, however long the queue is."""

    def __init__(self, shop: Workshop, now: datetime) -> None:
        self.shop, self.now, self.today = shop, now, local_date(now)
        self.builds = _BUILDS()
        self.free_cards = _FREE_CARDS()
        self.deliveries = _DELIVERIES()
        self.parts, self.margins = CountedParts(), margins.in_force(shop)
        self.tests = _TESTS()
        self.running = {test.build_id: test for test in self.tests if test.is_running}

    @property
    def failures(self) -> Counter[int]:
        return Counter(t.build_id for t in self.tests if t.result == StressTest.Result.FAILED)

    def has_lost_a_run(self, build: Build) -> bool:
        """On the parts that it has now."""
        own = (
            test
            for test in self.tests
            if (test.build_id, test.revision) == (build.pk, build.revision)
        )
        return any(test.was_lost for test in own)

    @cached_property
    def failed_last(self) -> set[int]:
        """The ids of builds whose last run failed, whatever has been undone since."""
        real = (test for test in self.tests if test.failed_at or not test.started_by_mistake)
        last = {test.build_id: test for test in sorted(real, key=lambda test: test.pk)}
        return {pk for pk, test in last.items() if test.failed_at and not test.is_running}

    @cached_property
    def delay_notices(self) -> dict[int, list[DelayNotice]]:
        """By build id, oldest first."""
        notices = defaultdict(list)
        for notice in _DELAY_NOTICES():
            notices[notice.build_id].append(notice)
        return notices

    @cached_property
    def to_ring_first(self) -> dict[int | None, set[str]]:
        """By order id, the reasons of the open calls that its machines must wait for."""
        reasons: dict[int | None, set[str]] = defaultdict(set)
        for order_id, reason in _CALLS_BEFORE_DISPATCH():
            reasons[order_id].add(reason)
        return dict(reasons)

    def given_date(self, build: Build) -> date | None:
        """The last date that the customer was told, or is about to be."""
        notices = self.delay_notices[build.pk]
        return notices[-1].new_date if notices else build.promised_dispatch_date

    def unsent_notices(self, builds: Iterable[Build]) -> list[DelayNotice]:
        return [n for b in builds for n in self.delay_notices[b.pk] if n.goes_at > self.now]

    def replace_notices(self, old: Iterable[DelayNotice], new: Iterable[DelayNotice]) -> None:
        for notice in old:
            self.delay_notices[notice.build_id].remove(notice)
        for notice in new:
            self.delay_notices[notice.build_id].append(notice)

    @property
    def by_order(self) -> list[list[Build]]:
        groups = defaultdict(list)
        for build in self.builds:
            groups[build.item.order_id].append(build)
        return list(groups.values())

    @cached_property
    def capacity(self) -> Capacity:
        shop = self.shop
        return Capacity(
            calendar=shop.calendar,
            builders=shop.builders,
            benches=shop.benches,
            courier=shop.courier,
            assembly=timedelta(hours=shop.assembly_hours),
            memory_check=timedelta(hours=shop.memory_check_hours),
            final_check=timedelta(hours=shop.final_check_hours),
            days_off=shop.builders_away,
        )

    def job(self, build: Build) -> Job:
        test, card, order = self.running.get(build.pk), build.card, build.order
        must_wait = order.not_before and not (build.item.work or build.collectable_at)
        return Job(
            id=build.pk,
            stage=Stage(build.stage),
            stage_since=build.stage_began(build.stage),
            # A machine that was added to an order is counted from the day that it was added.
            confirmed_date=local_date(build.stage_began(Stage.QUEUED)),
            has_card=card is not None,
            held=build.is_held,
            bench=test.bench if test else None,
            test_started_at=test.started_at if test else None,
            promised=build.promised_dispatch_date is not None,
            parts=tuple(self.parts.still_needed(build).items()) if self.parts.by_sku else (),
            held_until=None if build.held_for_sizing else build.hold_until,
            earliest_dispatch=self.earliest_dispatch(order) if must_wait else None,
            group=order.pk if build.leaves_with_the_rest else None,
            keeps_card=bool(card and (card.is_used or card.status == Card.Status.FITTED)),
            finished_date=build.finished_date or build.may_have_left_on,
        )

    def earliest_dispatch(self, order: Order | Newcomer) -> date | None:
        transit = transit_days(is_collection=order.is_collection)
        return order.not_before and earliest_dispatch(order.not_before, self.shop.calendar, transit)

    def _stock(self) -> dict[str, Stock]:
        due = defaultdict(list)
        for delivery in self.deliveries:
            due[delivery.part_id].append(Supply(delivery.expected_date, delivery.outstanding))
        parts = self.parts.by_sku.items()
        return {
            CARD: Stock("", len(self.free_cards), due[None]),
            **{sku: Stock(part.name, part.on_hand, due[part.pk]) for sku, part in parts},
        }

    def kits(self) -> dict[int, Kit]:
        """Which card and parts each build is to have, by build id."""
        jobs = list(map(self.job, self.builds))
        return share_out(jobs, self._stock(), self.shop.calendar, self.today)

    def plan(
        self, jobs: Sequence[Job] | None = None, enquiries: Sequence[Job] = ()
    ) -> dict[int, Slot]:
        """By default, the jobs are the builds as they are."""
        jobs, parts = list(map(self.job, self.builds)) if jobs is None else jobs, self._stock()
        cards = parts.pop(CARD)
        more: dict[str, Any] = {"parts": parts, "enquiries": enquiries}
        return plan(jobs, self.capacity, cards.on_hand, cards.supplies, self.now, **more)

    def promise(self, job: Job, slot: Slot) -> date | None:
        return promise(job, slot, self.shop.calendar, self.today, self.margins)

    def first_promises(self, slots: Mapping[int, Slot]) -> dict[int, tuple[date, PromiseRecord]]:
        """For the builds that have no promise yet and can now be given one, by build id."""
        promises = {}
        for build in (each for each in self.builds if not each.promised_dispatch_date):
            slot = slots[build.pk]
            if (day := self.promise(self.job(build), slot)) and (estimate := slot.dispatch_date):
                given = allowance(slot, estimate, self.margins, self.shop.calendar)
                promises[build.pk] = (
                    day,
                    replace(
                        build.promise,
                        estimate=estimate,
                        basis=given.basis.value,
                        head_start=given.head_start,
                        agreed=slot.waits_as_agreed,
                    ),
                )
        return promises

    def lead_times(self, newcomers: Sequence[Newcomer] = (Newcomer(),)) -> list[LeadTime]:
        """The dates that these machines would get if they were all confirmed now."""
        jobs = [self._job_for(n, newcomer) for n, newcomer in enumerate(newcomers, 1)]
        slots = self.plan([*map(self.job, self.builds), *jobs])
        return [self._lead_time(job, slots[job.id]) for job in jobs]

    def plan_with_lead_time(self) -> tuple[dict[int, Slot], LeadTime]:
        """The builds' slots, and the dates that one more machine of each model would get."""
        models = Machine.objects.on_sale().values_list("slug", "pk") if self.parts.by_sku else []
        asked = {slug: self._job_for(pk, Newcomer(pk)) for slug, pk in models}
        jobs = list(asked.values()) or [self._job_for(1, Newcomer())]
        slots = self.plan(enquiries=jobs)
        leads = [self._lead_time(job, slots[job.id]) for job in jobs]
        slowest = max(leads, key=lambda lead: lead.promised_dispatch_date or date.max)
        slowest.by_machine = {
            slug: lead.as_dict() for slug, lead in zip(asked, leads, strict=False)
        }
        return slots, slowest

    def _job_for(self, number: int, newcomer: Newcomer) -> Job:
        """At the back of the queue, it moves no other's date. No build has a negative id."""
        return Job(
            id=-number,
            stage=Stage.QUEUED,
            stage_since=self.now,
            confirmed_date=self.today,
            has_card=False,
            held=newcomer.held,
            parts=tuple(self.parts.needs(newcomer.machine_id, newcomer.extra_skus).items()),
            earliest_dispatch=self.earliest_dispatch(newcomer),
            group=0 if newcomer.together else None,
        )

    def _lead_time(self, job: Job, slot: Slot) -> LeadTime:
        promised = self.promise(job, slot)
        return LeadTime(1, slot.dispatch_date, promised, slot.reason, planned_at=self.now)


def machines_ahead(builds: Sequence[Build]) -> dict[int, int]:
    """How many machines will be built before each of these unstarted ones, by item id.

    One that is earlier in the queue does not count if it is held, or will leave later.
    """

    def before(build: Build) -> Q:
        earlier = Q(priority__gt=build.priority) | Q(priority=build.priority, pk__lt=build.pk)
        day = build.estimated_dispatch_date
        no_later = Q(estimated_dispatch_date__lte=day) if day else Q()
        return Q(stage__in=BEING_WORKED_ON) | (earlier & no_later)

    counts = {f"n{b.item_id}": Count("pk", filter=before(b)) for b in builds if not b.is_held}
    if not counts:
        return {}
    others = Build.objects.unheld().filter(stage__in=(Stage.QUEUED, *BEING_WORKED_ON))
    return {int(key[1:]): n for key, n in others.aggregate(**counts).items()}
