"""Machines that have left, and what has happened to them since."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Q

from builds.models import Build
from builds.risks import TRANSIT_DAYS
from builds.stages import Stage
from cobaltshop.selectors import records
from orders.models import Order, OrderItem
from returns import rights
from returns.models import Return, ReturnQuerySet
from stock.models import Card
from workshop.calendar import local_date
from workshop.models import Workshop

# A delivery that is recorded later than this is someone tidying up, and its day says nothing.
LONGEST_JOURNEY = timedelta(days=14)


def returns() -> ReturnQuerySet:
    return Return.objects.select_related("item__order", "item__machine", "item__build", "work")


def of_order(order: Order) -> list[Return]:
    """Newest first. An order from which nothing has left costs no query."""
    if not records.has_sent_any(order):
        return []
    return list(returns().filter(item__order=order).order_by("-id"))


def may_explain_a_refund(order: Order) -> bool:
    """Staff may pay in the web shop before they record the decision here."""
    standing = (each for each in of_order(order) if not each.cancelled_at)
    return any(each.outcome in ("", Return.Outcome.REFUND) for each in standing)


def latest_for(item: OrderItem) -> Return | None:
    return returns().filter(item=item).order_by("id").last()


def latest_build(item: OrderItem) -> Build:
    """The build that the customer's machine last left as: the sale's, or a later return's."""
    own = records.builds().filter(Q(item=item) | Q(item__original=item))
    return own.exclude(dispatched_at=None).order_by("id").last() or item.build


def card_in_machine(return_: Return) -> Card | None:
    """After a change of mind, it is recorded against the repair that was stopped."""
    if return_.received_at is None:
        return None
    stopped = OrderItem.objects.filter(
        original=return_.item, cancelled_at__gte=return_.received_at
    ).exclude(work=OrderItem.Work.REPLACEMENT)
    holders = [return_.build.item_id, *stopped.values_list("pk", flat=True)]
    return Card.objects.filter(item__in=holders, status=Card.Status.FITTED).first()


def blaming(card: Card) -> Return | None:
    """The return that names this card, which is still in its machine, as the fault."""
    return_ = latest_for(card.item.as_sold) if card.item and card.is_used else None
    is_blamed = return_ and return_.cause == Return.Cause.CARD and return_.build.card == card
    return return_ if is_blamed else None


@dataclass(frozen=True)
class Deadlines:
    """Each is the last day. Only a consumer has days in which to cancel or to reject."""

    delivered: date
    is_delivery_assumed: bool
    warranty: date
    to_cancel: date | None
    to_reject: date | None
    # The days have yet to start or are stopped, so they will end later than this.
    may_cancel_later: bool = False
    may_reject_later: bool = False


def deadlines(item: OrderItem, shop: Workshop, today: date) -> Deadlines:
    """For a machine that was sold and has left."""
    order = records.order(item.order_id)
    came_back = [each for each in reversed(of_order(order)) if not each.cancelled_at]
    arrivals = {
        each.pk: _first_to_arrive(each, came_back) for each in records.uncancelled_items(order)
    }
    build = arrivals[item.pk]
    delivered, left = (
        _delivered(build, shop, today),
        local_date(build.dispatched_at) if build.dispatched_at else today,
    )
    months = max(item.build.warranty_months, item.effect("warranty_months") or 0)
    warranty = item.build.warranty_until or rights.warranty_end(left, months)
    is_assumed = not _is_delivery_known(build)
    if order.organisation:
        return Deadlines(delivered, is_assumed, warranty, None, None)
    to_cancel = rights.last_day_to_cancel(
        max(_delivered(b, shop, today) for b in arrivals.values())
    )
    repairs = [each for each in came_back if each.item_id == item.pk and _is_repair(each, today)]
    away = [(local_date(each.asked_at), _delivered(each.work, shop, today)) for each in repairs]
    to_reject = rights.last_day_to_reject(delivered, away)
    is_stopped = any(each.is_open and local_date(each.asked_at) <= to_reject for each in repairs)
    is_to_come = not all(each.is_shipped for each in arrivals.values())
    return Deadlines(delivered, is_assumed, warranty, to_cancel, to_reject, is_to_come, is_stopped)


def _first_to_arrive(item: OrderItem, oldest_first: Sequence[Return]) -> Build:
    """The customer's time starts with the machine that they get, and not with one that was lost."""
    build = item.build
    for each in oldest_first:
        if each.is_undelivered and each.build_id == build.pk and each.work:
            build = each.work
    return build


def _is_repair(return_: Return, today: date) -> bool:
    """One that is undecided may yet be a repair, once it has taken any time at all."""
    if return_.kind not in (Return.Kind.WARRANTY, Return.Kind.DAMAGED):
        return False
    return bool(return_.work) if return_.outcome else local_date(return_.asked_at) < today


def _is_delivery_known(build: Build) -> bool:
    if build.stage != Stage.DELIVERED or build.is_past_sale:
        return False
    return build.stage_began(build.stage) - build.stage_began(Stage.DISPATCHED) <= LONGEST_JOURNEY


def _delivered(build: Build | None, shop: Workshop, today: date) -> date:
    """Today, for one that has yet to leave."""
    if not (build and build.is_shipped):
        return today
    if _is_delivery_known(build):
        return local_date(build.stage_began(Stage.DELIVERED))
    left = local_date(build.stage_began(Stage.DISPATCHED))
    return shop.calendar.add_working_days(left, TRANSIT_DAYS)


def cause_of(came_back: Return) -> str:
    if came_back.outcome == Return.Outcome.NO_FAULT:
        return "No fault found"
    if came_back.kind == Return.Kind.WARRANTY:
        return came_back.get_cause_display() or "Fault not named"
    return "Arrived damaged" if came_back.kind == Return.Kind.DAMAGED else "No longer wanted"
