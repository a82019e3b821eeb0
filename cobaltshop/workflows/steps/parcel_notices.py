"""Telling a customer that machines have left, or that one has not left after all."""

from datetime import datetime

from django.db.models import Q

from builds.models import Build
from builds.queries import dates_told, delay_notices
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import notices
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
from notifications.models import Message
from notifications.models.messages import MessageQuerySet
from notifications.services import outbox
from shipping.models import Shipment, shipment_of

Channel, Kind, Status = Message.Channel, Message.Kind, Message.Status


@step
def announce(kind: Message.Kind, shipment: Shipment, build: Build, now: datetime) -> None:
    """The new message replaces any earlier one about these machines that has not gone yet."""
    items = shipment.parcels.values("build__item")
    earlier = Q(shipment=shipment) | Q(kind=Kind.RECALLED, item__in=items)
    outbox.withdraw(build.order.messages.filter(earlier, kind__in=Message.ABOUT_A_PARCEL))
    notices.tell_customer(_about(kind, build, shipment, str(build.item.version)), now)


@step
def announce_to_new_address(build: Build, now: datetime) -> bool:
    """Repeats the dispatch news if it went to an address that has been replaced."""
    order, shipment = build.order, shipment_of(build)
    news = _heard_about(build).filter(overtaken=False)
    if went_astray := news.exclude(recipient__in=[order.email, order.phone]).exists():
        to = {Channel.EMAIL: order.email} if order.email else {Channel.SMS: order.phone}
        about = _about(Kind.DISPATCHED, build, shipment, f"contact:{order.version}")
        # The same cause for each of its machines means that a shipment is announced once.
        about.cause = f"{shipment}:contact:{order.version}" if shipment else about.cause
        notices.tell_customer(about, now, to=to)
    return went_astray


@step
def announce_undone_dispatch(build: Build, shipment: Shipment | None, now: datetime) -> None:
    """The customer is told only if they may have heard that it left."""
    last_heard = _heard_about(build).order_by("id").last()
    is_over = Q(kind=Kind.RECALLED, item=build.item)
    if shipment and not shipment.builds:
        is_over |= Q(shipment=shipment)
    outbox.withdraw(build.order.messages.filter(is_over, kind__in=Message.ABOUT_A_PARCEL))
    if last_heard and last_heard.kind != Kind.RECALLED:
        notices.tell_customer(_about(Kind.RECALLED, build, None, str(build.item.version)), now)
    current_changes().after_replan.append(lambda queue: _resend_withdrawn_news(build, now))


def _resend_withdrawn_news(build: Build, now: datetime) -> None:
    """A confirmation or a date may have been withdrawn, because the machine seemed to have left."""
    order, shop = records.order(build.item.order_id), locked_shop()
    about = Message(cause=f"undone:{build.pk}:{build.item.version}", order=order)
    about.recipient = order.email or order.phone
    confirmations = order.messages.filter(kind=Kind.CONFIRMED)
    were_withdrawn = not confirmations.exclude(status=Status.WITHDRAWN).exists()
    if order.is_open and confirmations.exists() and were_withdrawn:
        about.kind = Kind.CONFIRMED
    elif dates_told.has_missed_news(about, order):
        about.kind = Kind.SCHEDULED
    else:
        return
    notices.tell_customer(about, now, goes_at=delay_notices.send_at(shop, order, now))


def _about(kind: Message.Kind, build: Build, shipment: Shipment | None, occasion: str) -> Message:
    cause = f"parcel:{build.pk}:{occasion}"
    return Message(kind=kind, cause=cause, order=build.order, item=build.item, shipment=shipment)


def _heard_about(build: Build) -> MessageQuerySet:
    sent = build.order.messages.filter(kind__in=Message.ABOUT_A_PARCEL).may_have_arrived()
    named_it = [pk for pk, covers in sent.values_list("pk", "covers") if build.item_id in covers]
    return sent.filter(Q(pk__in=named_it) | Q(kind=Kind.RECALLED, item=build.item))
