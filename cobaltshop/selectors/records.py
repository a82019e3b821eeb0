"""Orders, machines and builds, each fetched together with its related rows."""

from collections.abc import Iterable
from typing import Any

from django.db.models import (
    Exists,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Window,
    prefetch_related_objects,
)
from django.db.models.functions import RowNumber
from django.utils.crypto import constant_time_compare

from builds.models import Build, MemoryCheck, StressTest
from builds.models.build import BuildQuerySet
from builds.stages import Stage
from notifications.models import Message
from orders.models import Order, OrderItem, Quote
from returns.models import Return
from workshop.prepared import Given, Prepared


def items() -> QuerySet[OrderItem]:
    return OrderItem.objects.select_related("machine", "sizing", "build", "card")


def orders() -> QuerySet[Order]:
    return Order.objects.prefetch_related(_machines())


_ORDER = Prepared(Order.objects.filter(pk=Given()))
_ORDER_BY_REFERENCE = Prepared(Order.objects.filter(reference=Given()))
_ITEMS = Prepared(items().filter(order=Given()))
_ITEMS_FOR_CUSTOMER = Prepared(
    items()
    .filter(order=Given())
    .only(
        *("order", "position", "cancelled_at", "extras", "work", "original"),
        *("machine__name", "sizing__workload", "card__id", "build"),
    )
)
_TESTS_OF_ORDER = Prepared(StressTest.objects.filter(build__item__order=Given()))
_TESTS_AT_THE_BENCHES = Prepared(StressTest.objects.filter(build__stage=Stage.STRESS_TEST))


def order(pk: int) -> Order:
    """One of `orders`."""
    record = _ORDER.get(pk)
    _ITEMS.prefetch([record], "items", pk)
    return record


def prefetch_machines(order: Order) -> None:
    """For the customer's pages, which need only a few fields besides each machine's build."""
    _ITEMS_FOR_CUSTOMER.prefetch([order], "items", order.pk)
    prefetch_tests(order)


def prefetch_tests(order: Order) -> None:
    _TESTS_OF_ORDER.prefetch(_started_builds(order), "tests", order.pk)


def prefetch_checks(order: Order) -> None:
    prefetch_related_objects(_started_builds(order), "tests", _memory_checks(""))


def _started_builds(order: Order) -> list[Build]:
    return [build for build in builds_of(order) if build.is_started]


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


def sold_items(order: Order) -> list[OrderItem]:
    """Every function here that gives an order's items leaves out repairs and replacements."""
    return [item for item in order.items.all() if not item.work]


def uncancelled_items(order: Order) -> list[OrderItem]:
    return [item for item in sold_items(order) if not item.cancelled_at]


def is_in_shop(item: OrderItem) -> bool:
    """Sold, and neither cancelled nor dispatched."""
    if item.work:
        return False
    build = build_of(item)
    return build.is_open if build else not item.cancelled_at


def items_in_shop(order: Order) -> list[OrderItem]:
    return [item for item in order.items.all() if is_in_shop(item)]


def latest_quote(order: Order) -> Quote | None:
    if not order.quoted_at:
        return None
    fetched = getattr(order, "latest_quotes", None)
    return next(iter(fetched or order.quotes.latest_revisions()), None)


def with_latest_quotes(found: QuerySet[Order]) -> QuerySet[Order]:
    latest = Quote.objects.latest_revisions()
    return found.prefetch_related(Prefetch("quotes", latest, to_attr="latest_quotes"))


def order_for_link(reference: str, secret: str) -> Order | None:
    """A wrong secret gives the same answer as a missing order."""
    order = next(iter(_ORDER_BY_REFERENCE(reference)), None)
    return order if order and constant_time_compare(order.secret, secret) else None


def front_of_each_stage(most: int) -> list[Build]:
    """The first few open builds in each stage, in queue order."""
    number = Window(RowNumber(), partition_by="stage", order_by=["-priority", "id"])
    front = Build.objects.open().annotate(number=number).filter(number__lte=most)
    return with_tests(builds_for_rows().filter(pk__in=front.values("pk")))


def builds_for_rows() -> BuildQuerySet:
    """The open builds, in queue order, with only what a row shows and its next button asks."""
    return _OPEN_BUILD_ROWS.all()


def all_builds_for_rows() -> BuildQuerySet:
    return _BUILD_ROWS.all()


# It is made once, because choosing the columns takes longer than reading a dozen rows.
_BUILD_ROWS = Build.objects.select_related("item__order", "item__card").only(
    *("stage", "reached", "revision", "specification", "priority", "hold_reason"),
    *("held_for_sizing", "unread_change", "owes_memory_check", "collectable_at"),
    *("estimated_dispatch_date", "promised_dispatch_date", "waiting_for", "wait_reason"),
    *("planned_test_at", "planned_bench", "dispatched_at", "shipped_card"),
    *("flags", "blocker", "risk", "is_past_sale", "carrier", "checked_as", "label_date"),
    *(f"item__{name}" for name in ("position", "version", "work", "extras", "workshop_note")),
    *("item__flags", "item__card__serial", "item__card__is_used", "item__card__status"),
    *(f"item__order__{name}" for name in ("reference", "version", "status", "name", "email")),
    *(f"item__order__{name}" for name in ("phone", "needed_by", "shipping_method")),
    "item__order__delivery_method",
)
_OPEN_BUILD_ROWS = _BUILD_ROWS.open()


def with_tests(builds: Iterable[Build]) -> list[Build]:
    """With the tests of those that may be on a bench."""
    listed = list(builds)
    _TESTS_AT_THE_BENCHES.prefetch([b for b in listed if b.stage == Stage.STRESS_TEST], "tests")
    return listed


def builds_of(order: Order) -> list[Build]:
    """Repairs and replacements are among them."""
    return [build for item in order.items.all() if (build := build_of(item))]


def builds_in_shop(order: Order) -> list[Build]:
    return [build for build in builds_of(order) if build.is_open]


def has_sent_any(order: Order) -> bool:
    return any(build.is_shipped for build in builds_of(order))


def is_past_sale(order: Order) -> bool:
    """Every machine that it sold was imported after it had left."""
    builds = [build_of(item) for item in sold_items(order)]
    return all(build and build.is_past_sale for build in builds)


def prefetch_subjects(message: Message) -> None:
    """Reads the message's order afresh with its machines, and points `item` at one of those."""
    if message.order_id:
        message.order = order(message.order_id)
        items = {item.pk: item for item in message.order.items.all()}
        message.item = items[message.item_id] if message.item_id else None


def addresses_with_link(order: Order) -> list[str]:
    """The email addresses and numbers that may have received the order's present tracking link."""
    sent = order.messages.may_have_arrived().filter(body__contains=order.secret)
    return sorted(set(sent.values_list("recipient", flat=True)))


def former_addresses_with_link(order: Order) -> list[str]:
    return [each for each in addresses_with_link(order) if each not in (order.email, order.phone)]


def without_returns(builds: QuerySet[Build]) -> QuerySet[Build]:
    """Any return shows that the journey ended, unless it was a courier's and was taken back."""
    mistakes = Q(kind__in=Return.UNDELIVERED, cancelled_at__isnull=False)
    return builds.exclude(Exists(Return.objects.filter(build=OuterRef("pk")).exclude(mistakes)))


def is_frozen(order: Order) -> bool:
    """Its customer was erased. Only a restore can leave such an order with anything to finish."""
    if not order.is_erased or order.is_open:
        return False
    return not Return.objects.open().filter(item__order=order).exists()
