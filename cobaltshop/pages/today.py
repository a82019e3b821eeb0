"""The Today page: what needs doing now."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from builds.models import Build
from builds.risks import PAST_CONSUMER_LIMIT
from builds.stages import AT_REST, Stage
from cobaltshop import disk
from cobaltshop.admin.site import site
from cobaltshop.selectors import attention, records
from notifications.models import Call, Message
from notifications.queries import call_lists
from notifications.timing import STUCK_AFTER
from orders.models import Order, Quote, Webhook
from returns.models import Return
from shipping.models import WriteBack
from stock.models import Card
from stock.queries import buying
from stock.queries.levels import stock_levels
from workshop.calendar import local_date, spoken
from workshop.declarations.panel import Shown
from workshop.models import SweepRun, Workshop
from workshop.queries import set_up


@site.page("", "index", None)
def today_page(request: HttpRequest) -> HttpResponse:
    shop, now = Workshop.objects.get(), timezone.now()
    day = local_date(now)
    cards, *parts = buying.advice(shop, levels := stock_levels(day), now)
    shown = {
        "shop": shop,
        "today": Today(shop, now),
        "levels": levels,
        "deliveries": [each for each in levels.deliveries if each.expected_date <= day],
        "to_buy": cards.cover.order_now,
        "running_out": [each for each in parts if each.cover.runs_out],
    }
    return site.show(request, "pages/today.html", f"Today, {spoken(day)}", **shown)


# Each list stops here, and its own page shows the rest.
MOST_SHOWN = 12

T = TypeVar("T")
M = TypeVar("M", bound=Model)


def _first(rows: Sequence[T]) -> Shown[T]:
    return Shown(rows[:MOST_SHOWN], max(len(rows) - MOST_SHOWN, 0))


def _first_of(found: QuerySet[M]) -> Shown[M]:
    """The rest are counted only if there may be any."""
    rows = list(found[:MOST_SHOWN])
    return Shown(rows, found.count() - MOST_SHOWN if len(rows) == MOST_SHOWN else 0)


class Today:
    """Each list is fetched only if the reader's role shows it."""

    def __init__(self, shop: Workshop, now: datetime) -> None:
        self.shop, self.now = shop, now

    @cached_property
    def builds(self) -> list[Build]:
        return records.open_builds()

    @cached_property
    def calls(self) -> Shown[list[Call]]:
        return Shown(*call_lists.most_urgent(MOST_SHOWN, self.now))

    @cached_property
    def _lists(self) -> dict[str, QuerySet[Any]]:
        return attention.lists_with_rows(local_date(self.now))

    def _list(
        self, name: str, ordering: str, *joined: str, defer: Sequence[str] = ()
    ) -> Shown[Any]:
        if (found := self._lists.get(name)) is None:
            return Shown([], 0)
        found = found.select_related(*joined) if joined else found
        return _first_of(found.defer(*defer).order_by(ordering))

    @cached_property
    def unconfirmed(self) -> Shown[Order]:
        return self._list("unconfirmed", "-id")

    @cached_property
    def accepted_quotes(self) -> Shown[Quote]:
        return self._list("accepted_quotes", "accepted_at", "order", defer=["pdf"])

    @cached_property
    def to_invoice(self) -> Shown[Order]:
        return self._list("to_invoice", "id")

    @cached_property
    def held_web_orders(self) -> Shown[Webhook]:
        return self._list("held_web_orders", "id", defer=["body"])

    @property
    def to_start(self) -> Shown[Build]:
        return _first(self._workable(Stage.QUEUED))

    @property
    def in_progress(self) -> Shown[Build]:
        stages = Stage.ASSEMBLY, Stage.MEMORY_CHECK, Stage.STRESS_TEST, Stage.FINAL_CHECK
        return _first([build for build in self._workable(*stages) if not build.running_test])

    @property
    def on_test(self) -> list[Build]:
        tests = [test for build in self.builds if (test := build.running_test)]
        return [test.build for test in sorted(tests, key=lambda test: test.started_at)]

    @property
    def parcels(self) -> list[Build]:
        unfinished = {
            build.item.order_id
            for build in self.builds
            if build.leaves_with_the_rest and build.stage != Stage.READY
        }
        return [
            build
            for build in self._workable(Stage.READY)
            if not build.order.is_collection
            and (build.item.work or build.item.order_id not in unfinished)
        ]

    @property
    def collections(self) -> list[Build]:
        return [build for build in self.builds if build.collectable_at]

    @cached_property
    def returns(self) -> Shown[Return]:
        return self._list("returns", "id", "item__order")

    @cached_property
    def write_backs(self) -> Shown[WriteBack]:
        return self._list("write_backs", "id", "shipment__order")

    def _workable(self, *stages: Stage) -> list[Build]:
        ready = (b for b in self.builds if b.stage in stages and b.card and not b.is_held)
        # A machine that is half built is finished, even if it is wanted later.
        early = AT_REST
        return [
            build
            for build in ready
            if not (build.stage in early and {"part", "date"} & set(build.waiting_for))
        ]

    @cached_property
    def _date_calls(self) -> list[tuple[int | None, str]]:
        risky = Call.objects.still_relevant().filter(reason=Call.Reason.DATE_AT_RISK)
        return list(risky.values_list("order", "cause"))

    @cached_property
    def orders_past_consumer_limit(self) -> set[int | None]:
        return {order for order, cause in self._date_calls if PAST_CONSUMER_LIMIT in cause}

    @cached_property
    def at_risk(self) -> list[Build]:
        orders = {order for order, _ in self._date_calls}
        return [
            build
            for build in self.builds
            if build.item.order_id in orders or not build.estimated_dispatch_date
        ]

    @cached_property
    def cards_to_deal_with(self) -> list[Card]:
        return list(self._list("cards_to_deal_with", "id", "item__order").rows)

    @cached_property
    def failed_messages(self) -> Shown[Message]:
        return self._list("failed_messages", "-id", "order", defer=["html"])

    @cached_property
    def sweeps_stopped(self) -> bool:
        return SweepRun.objects.stopped(self.now)

    @cached_property
    def room_on_disk(self) -> disk.Room:
        return disk.overall()

    @cached_property
    def stuck_since(self) -> datetime | None:
        wait = Message.objects.longest_wait(self.now)
        return self.now - wait if wait > STUCK_AFTER else None

    @cached_property
    def to_set_up(self) -> list[str]:
        return set_up.steps_left(self.shop, has_orders=bool(self.builds))
