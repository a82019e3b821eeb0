"""What customers are told as a machine leaves."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.labels import name_of
from cobaltshop.selectors.sample import sample_build
from notifications.content import Content, Link
from notifications.links import order_url
from notifications.message_kind import Draft, MessageKind
from notifications.models import Message
from orders.delivery import COLLECTION
from orders.messages import balance_to_give
from orders.models import Order
from shipping.queries import collection, shipments
from workshop.models import Workshop

Kind = Message.Kind


def shipment(
    kind: MessageKind, shop: Workshop, builds: Sequence[Build], other_boxes: Sequence[str] = ()
) -> Content:
    """For machines that left together, and for a correction to their parcels."""
    first, is_one = builds[0], len(builds) == 1
    numbers = {build.tracking_number: build.parcel_url for build in builds}
    links = [
        Link(f"Track {'the parcel' if len(numbers) == 1 else number} with {first.courier}", url)
        for number, url in numbers.items()
        if url
    ]
    for build in builds:
        label = "Your test certificate" if is_one else f"Certificate: {name_of(build.item)}"
        links.append(Link(label, order_url("certificate", first.order, build.item.position)))
    facts = {
        "builds": builds,
        "build": first,
        "what": name_of(first.item) if is_one else f"{len(builds)} machines",
        "numbers": list(dict.fromkeys([*numbers, *other_boxes])),
        "other_boxes": other_boxes,
        "delivered": all(map(_has_arrived, builds)),
    }
    content = kind.to_customer(shop, first.order, links, **facts)
    return replace(content, covers=[build.item_id for build in builds])


def _has_arrived(build: Build) -> bool:
    return build.stage == Stage.DELIVERED or build.returns.not_cancelled().exists()


def recalled(shop: Workshop, build: Build) -> Content:
    content = RECALLED.to_customer(shop, build.order, build=build)
    return replace(content, covers=[build.item_id] if build.collectable_at else [])


def ready(shop: Workshop, order: Order, told_before: Collection[int] = ()) -> Content:
    """`told_before` has the ids of the items that they last heard were ready."""
    builds = collection.ready_to_collect(order)
    here = records.builds_in_shop(order)
    must_pay = shop.require_payment and order.awaits_payment and order.is_open
    # A shop that records no payments must not seem to ask twice.
    is_owed = must_pay or (order.paid_amount and order.is_open and not order.on_account)
    facts = {
        "builds": builds,
        "no_longer": [b for b in here if b.item_id in told_before and b not in builds],
        "must_pay": must_pay,
        "balance": balance_to_give(order) if is_owed else None,
    }
    content = READY.to_customer(shop, order, (), **facts)
    return replace(content, covers=[build.item_id for build in builds])


def _about_a_shipment(name: Message.Kind, urgent_news: str = "") -> MessageKind:
    def write(draft: Draft) -> Content:
        boxes = draft.needs(draft.message.shipment).other_boxes
        return shipment(kind, draft.shop, shipments.builds_that_left(draft.message), boxes)

    sample = _sample_to_collect if name == Kind.COLLECTED else sample_build
    kind: MessageKind = MessageKind(
        name,
        template=f"shipping/messages/{name}.txt",
        write=write,
        is_needed=lambda draft: shipments.builds_that_left(draft.message),
        urgent_news=urgent_news,
        samples=lambda shop, now: [shipment(kind, shop, [sample(shop, now)])],
    )
    return kind


def _sample_to_collect(shop: Workshop, now: datetime) -> Build:
    build = sample_build(shop, now, days=0)
    build.collectable_at, build.dispatched_at, build.order.delivery_method = now, now, COLLECTION
    return build


def _is_still_here(draft: Draft) -> bool:
    build = draft.message.item and records.build_of(draft.item)
    return bool(build and build.is_open)


def _told_ready(draft: Draft) -> set[int]:
    return collection.last_told_ready(draft.message, draft.order)


def _is_readiness_news(draft: Draft) -> bool:
    return {b.item_id for b in collection.ready_to_collect(draft.order)} != _told_ready(draft)


DISPATCHED = _about_a_shipment(Kind.DISPATCHED, urgent_news="that a machine is on its way")
CORRECTED = _about_a_shipment(Kind.CORRECTED, urgent_news="the right tracking number")
COLLECTED = _about_a_shipment(Kind.COLLECTED)
RECALLED = MessageKind(
    Kind.RECALLED,
    template="shipping/messages/recalled.txt",
    write=lambda draft: recalled(draft.shop, draft.item.build),
    is_needed=_is_still_here,
    urgent_news="that a machine has not left after all",
    samples=lambda shop, now: [recalled(shop, sample_build(shop, now))],
)
READY = MessageKind(
    Kind.READY,
    template="shipping/messages/ready.txt",
    write=lambda draft: ready(draft.shop, draft.order, _told_ready(draft)),
    is_needed=_is_readiness_news,
    urgent_news="whether a machine is ready to collect",
    samples=lambda shop, now: [ready(shop, _sample_to_collect(shop, now).order)],
)
