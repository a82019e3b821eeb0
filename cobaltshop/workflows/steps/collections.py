"""Telling customers when they can come for their machines."""

from datetime import datetime

from builds.models import Build
from builds.services import moves
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.queue import Queue
from cobaltshop.workflows.steps import notices
from cobaltshop.workflows.steps.locking import step
from notifications.models import Message
from notifications.services import outbox
from orders.models import Order
from shipping.queries import collection


@step
def update(queue: Queue) -> set[int]:
    """Notes which machines can be collected. Returns the ids of the orders where that changed."""
    can_be = {build for builds in queue.by_order for build in collection.collectable(builds, queue)}
    changed = [build for build in queue.builds if (build in can_be) != bool(build.collectable_at)]
    for build in changed:
        moves.set_collectable(build, _first_ready(build, queue.now) if build in can_be else None)
    return {build.item.order_id for build in changed}


def _first_ready(build: Build, now: datetime) -> datetime:
    """A hold on a machine that was waiting for its customer does not make it late."""
    sent = Message.objects.filter(order=build.item.order_id, kind=Message.Kind.READY)
    since_packed = sent.filter(created_at__gte=build.stage_began(Stage.READY))
    rows = since_packed.values_list("created_at", "covers")
    return min((at for at, covers in rows if build.item_id in covers), default=now)


@step
def announce(order_id: int, now: datetime) -> None:
    order = records.order(order_id)
    earlier = order.messages.filter(kind=Message.Kind.READY)
    about = Message(kind=Message.Kind.READY, cause=f"{order.pk}:{earlier.count()}", order=order)
    outbox.withdraw(earlier.filter(status=Message.Status.PENDING))
    if collection.ready_to_collect(order) or _may_be_on_their_way(order):
        notices.tell_customer(about, now)


def _may_be_on_their_way(order: Order) -> bool:
    return bool(collection.last_told_ready(Message(), order))
