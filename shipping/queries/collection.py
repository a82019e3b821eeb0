"""When a customer may come for a machine."""

from collections.abc import Iterator, Sequence

from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.queue import Queue
from notifications.models import Call, Message
from orders.models import Order

Alert, Kind, Status = Message.Alert, Message.Kind, Message.Status


def collectable(builds: Sequence[Build], queue: Queue) -> Iterator[Build]:
    """`builds` are those of one order that are in the shop."""
    order = builds[0].order
    if not order.is_collection:
        return
    is_time = (queue.earliest_dispatch(order) or queue.today) <= queue.today
    is_complete = all(_is_packed(build) for build in builds if build.leaves_with_the_rest)
    for build in filter(_is_packed, builds):
        maybe_cancelled = Call.Reason.CANCELLATION in queue.to_ring_first.get(order.pk, ())
        if not maybe_cancelled and (build.item.work or (is_time and is_complete)):
            yield build


def _is_packed(build: Build) -> bool:
    is_stopped = build.is_held or build.unread_change or build.parts_owed
    return build.stage == Stage.READY and not is_stopped


def ready_to_collect(order: Order) -> list[Build]:
    return [build for build in records.builds_in_shop(order) if build.collectable_at]


def last_told_ready(message: Message, order: Order) -> set[int]:
    """The ids of the items in the shop that its recipient thinks are waiting for them."""
    theirs = order.messages.filter(kind__in=[Kind.READY, Kind.RECALLED]).exclude(pk=message.pk)
    if message.recipient:
        theirs = theirs.filter(recipient=message.recipient)
    # One that is being sent again was not heard.
    heard = theirs.filter(repeats=None).customer_may_know_of()
    told = []
    # Newest first. A recall speaks of one machine, and news of readiness speaks of them all.
    for kind, covers in heard.values_list("kind", "covers"):
        told += covers
        if kind == Kind.READY:
            break
    return {build.item_id for build in records.builds_in_shop(order) if build.item_id in told}
