"""Orders, machines and builds, each fetched with everything that hangs from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Prefetch, QuerySet, prefetch_related_objects

from builds.models import Build, MemoryCheck
from builds.models.build import BuildQuerySet
from notifications.models import Call
from orders.models import Order, OrderItem


def items() -> QuerySet[OrderItem]:
    return OrderItem.objects.select_related("machine", "sizing", "build", "card")


def orders() -> QuerySet[Order]:
    return Order.objects.prefetch_related(_machines())


def fetch_machines(order: Order) -> None:
    prefetch_related_objects([order], _machines(), "items__build__tests")


def fetch_checks(order: Order) -> None:
    prefetch_related_objects([order], "items__build__tests", _memory_checks("items__build__"))


def orders_with_checks() -> QuerySet[Order]:
    return orders().prefetch_related("items__build__tests", _memory_checks("items__build__"))


def builds() -> BuildQuerySet:
    return Build.objects.select_related(
        "item__order", "item__machine", "item__card", "item__sizing"
    )


def builds_with_checks() -> QuerySet[Build]:
    return builds().prefetch_related("tests", _memory_checks(""))


def _machines() -> "Prefetch[Any, Any, Any]":
    return Prefetch("items", items())


def _memory_checks(path: str) -> "Prefetch[Any, Any, Any]":
    return Prefetch(f"{path}memory_checks", MemoryCheck.objects.defer("dmidecode"))


def build_of(item: OrderItem) -> Build | None:
    return getattr(item, "build", None)


def live_items(order: Order) -> list[OrderItem]:
    return [item for item in order.items.all() if not item.cancelled_at]


def is_in_shop(item: OrderItem) -> bool:
    """Neither cancelled nor dispatched."""
    build = build_of(item)
    return build.is_open if build else not item.cancelled_at


def flags_of(item: OrderItem) -> Iterator[tuple[str, str]]:
    """What staff should notice about a machine, each with how bad it is."""
    build = build_of(item)
    if not is_in_shop(item):
        return
    for flag in item.sizing.flags:
        yield flag, "bad" if item.sizing.holds else "warn"
    if build and build.is_held:
        yield "On hold", "bad"
    if build and build.card is None:
        yield "No card", "warn"
    if build and build.is_late:
        yield "Late", "bad"


def may_declare(item: OrderItem) -> bool:
    """Whether the customer may still say for themselves what the machine is for."""
    build = build_of(item)
    return is_in_shop(item) and not item.sizing.workload and not (build and build.is_started)


def by_customer(calls: Iterable[Call]) -> list[list[Call]]:
    """One order's calls make one phone call."""
    groups = defaultdict(list)
    for call in calls:
        groups[call.order_id or -call.pk].append(call)
    return list(groups.values())


def status_of(order: Order) -> Order.Status:
    """What its machines make the order."""
    live = live_items(order)
    if not live:
        return Order.Status.CANCELLED
    if not any(map(is_in_shop, live)):
        return Order.Status.DISPATCHED
    return Order.Status.CONFIRMED if order.confirmed_at else Order.Status.RECEIVED


def name_of(item: OrderItem) -> str:
    """For a customer: "Cobalt Max", or "Cobalt Max (1 of 2)". Cancelled ones do not count."""
    live = live_items(item.order)
    if len(live) < 2 or item not in live:
        return item.machine.name
    return f"{item.machine.name} ({live.index(item) + 1} of {len(live)})"


def setback(build: Build) -> str:
    """What has happened to the machine itself, in a phrase for its customer."""
    runs = [test for test in build.tests.all() if test.revision == build.revision]
    if any(not (test.is_running or test.passed) for test in runs):
        return "its stress test had to start again, and it leaves only after 24 clean hours"
    if build.revision > 1:
        return "a part was changed, so the machine has to be built and checked again"
    return ""


def why_late(build: Build) -> str:
    """The plan knows only what a machine is queueing for, and not what set it back."""
    reasons = filter(None, [setback(build), build.wait_reason])
    return "; ".join(reasons) or "the work has taken longer than we planned"
