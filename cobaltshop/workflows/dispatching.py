"""Handing a machine to the courier, and telling the customer."""

from django.db import transaction

from builds import stages
from builds.carriers import parse_tracking_number
from builds.models import Build
from builds.services import moves
from cobaltshop.progress import letters
from cobaltshop.workflows import notices
from cobaltshop.workflows.opening import open_build
from cobaltshop.workflows.reviewing import review
from notifications.models import Call, Message
from notifications.services import outbox
from orders import services as orders
from stock import services as stock
from stock.models import Card
from workshop.acts import Act
from workshop.errors import Refused
from workshop.models import Workshop

Kind, Status = Message.Kind, Message.Status


@transaction.atomic
def dispatch(
    build_id: int, act: Act, *, carrier: str, tracking_number: str, unusual: bool = False
) -> None:
    number = parse_tracking_number(carrier, tracking_number, unusual=unusual)
    shop, build = open_build(build_id, act)
    moves.dispatch(build, carrier, number, act.now)
    if build.order.calls.open().filter(reason=Call.Reason.DELIVERY_ZONE).exists():
        raise Refused(
            f"Cannot dispatch: the address is not UK mainland, and {shop.adviser} "
            "has yet to resolve the delivery_zone call."
        )
    stock.mark(build.item.card, Card.Status.SHIPPED)
    orders.log(act, build.item, "stage", f"Dispatched with {_parcel(build)}.")
    notices.take_back_delay(build.order, act.now)
    _take_back_news(build)
    _tell(Kind.DISPATCHED, shop, build, act)
    review(shop, build.order, act.now)


@transaction.atomic
def correct_tracking(
    build_id: int, act: Act, *, carrier: str, tracking_number: str, unusual: bool = False
) -> None:
    number = parse_tracking_number(carrier, tracking_number, unusual=unusual)
    shop, build = open_build(build_id, act)
    was = _parcel(build)
    moves.correct_parcel(build, carrier, number)
    orders.log(act, build.item, "parcel", f"Parcel corrected from {was} to {_parcel(build)}.")
    _take_back_news(build)
    _tell(Kind.CORRECTED, shop, build, act)


@transaction.atomic
def mark_delivered(build_id: int, act: Act) -> None:
    _, build = open_build(build_id, act)
    moves.advance(build, stages.DELIVER, act.now)
    orders.log(act, build.item, "stage", "Delivered.")


def recall(shop: Workshop, build: Build, act: Act) -> None:
    """After a dispatch is undone. The customer is put right only if they may have heard of it."""
    stock.mark(build.item.card, Card.Status.FITTED)
    if _take_back_news(build):
        _tell(Kind.RECALLED, shop, build, act)


def _take_back_news(build: Build) -> bool:
    """Withdraws what was written about this parcel, and says whether any of it had gone."""
    news = build.order.messages.filter(cause__contains=f":parcel:{build.pk}:", overtaken=False)
    gone = news.filter(status__in=[Status.SENDING, Status.SENT, Status.DELIVERED]).exists()
    outbox.withdraw(build.order.messages.filter(pk__in=[message.pk for message in news]))
    return gone


def _tell(kind: Message.Kind, shop: Workshop, build: Build, act: Act) -> None:
    cause = f"parcel:{build.pk}:{build.item.version}"
    notices.tell_customer(shop, build.order, letters.parcel(kind, shop, build), cause, act.now)


def _parcel(build: Build) -> str:
    return f"{build.get_carrier_display()}, {build.tracking_number}"
