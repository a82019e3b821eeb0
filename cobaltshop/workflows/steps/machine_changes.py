"""Changes to one machine of an order: its model, its workload and its price."""

from dataclasses import replace
from decimal import Decimal

from builds.delays import Cause
from builds.services import checks, moves
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import notices, parts
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
from notifications.models import Message
from orders import services as order_services
from orders.models import Event, Machine, OrderItem
from orders.services import event_log
from sizing import services as sizing_services
from sizing.assessor import Assessor
from sizing.choices import Offload
from sizing.workload import Workload
from workshop.acts import Act
from workshop.errors import Invalid, Refused
from workshop.money import pounds


@step
def change_workload(item: OrderItem, workload: Workload, act: Act) -> None:
    _require_in_shop(item)
    declared = item.sizing.declared
    # A form shows a workload that names no offload as having none, which is no change.
    if workload not in (declared, replace(declared, offload=declared.offload or Offload.NONE)):
        _assess_again(item, workload, act)


@step
def assess_by_todays_rules(item: OrderItem, act: Act) -> None:
    _require_in_shop(item)
    _assess_again(item, item.sizing.declared, act)


@step
def switch_model(
    item: OrderItem, slug: str, reason: str, price: Decimal | None, act: Act, *, tell: bool = True
) -> None:
    """The cases differ, so a machine that was started is built again. It keeps its card."""
    _require_in_shop(item)
    old, new = item.machine, _chosen(slug, instead_of=item.machine)
    if new is None:
        why = f"Choose a machine other than the {old} that was ordered, from those on sale."
        raise Invalid({"machine": why})
    old_price = item.price
    with parts.following_change(item, "The model was switched.", act):
        order_services.switch_item(item, new, price)
    event_log.record(act, item, Event.Kind.SWITCHED, f"Switched from {old} to {new}.")
    if item.price != old_price:
        _record_price(item, old_price, act)
    if reason:
        event_log.record(act, item, Event.Kind.NOTE, "Why it was switched:", reason)
    if build := records.build_of(item):
        moves.respecify(build)
        checks.void(build, Cause.MODEL_SWITCHED, "The model was switched.", act)
        if build.is_started:
            moves.flag_change(build, f"Model switched from {old} to {new}.")
    if build and tell:
        # This message gives the dates, so a first date needs no other.
        current_changes().quiet_order_ids.add(item.order_id)
        about = Message(kind=Message.Kind.SWITCHED, cause=f"{item.pk}:{item.version}", item=item)
        notices.tell_after_replan(item.order_id, about, act.now)
    _assess_again(item, item.sizing.declared, act)


@step
def agree_sizing(item: OrderItem, note: str, act: Act) -> None:
    sizing_services.agree(item.sizing, note, act.now)
    _sync_hold(item)


@step
def change_price(item: OrderItem, price: Decimal | None, act: Act) -> None:
    require_sold(item)
    if price is None and (
        item.order.invoice_number or item.order.paid_amount or item.order.credited
    ):
        raise Invalid({"price": "The order has an invoice or a payment, so it needs a price."})
    old_price = item.price
    order_services.set_price(item, price)
    _record_price(item, old_price, act)


def _record_price(item: OrderItem, old_price: Decimal | None, act: Act) -> None:
    text = f"Price changed from {pounds(old_price)} to {pounds(item.price)}."
    event_log.record(act, item, Event.Kind.PRICE, text)


def _chosen(slug: str, instead_of: Machine) -> Machine | None:
    """If there is only one other machine to switch to, it need not be named."""
    on_sale = Machine.objects.on_sale().exclude(pk=instead_of.pk)
    others = [m for m in on_sale if slug in ("", m.slug)]
    return others[0] if len(others) == 1 else None


def _assess_again(item: OrderItem, workload: Workload, act: Act) -> None:
    sizing_services.assess_again(item, workload, Assessor(locked_shop()), act.now)
    _sync_hold(item)
    verdict = f"Assessed again: {'; '.join(item.sizing.flags) or 'the machine suits the workload'}."
    event_log.record(act, item, Event.Kind.ASSESSED, verdict, workload.describe())


def _sync_hold(item: OrderItem) -> None:
    if build := records.build_of(item):
        moves.sync_sizing_hold(build)


@step
def require_sold(item: OrderItem) -> None:
    if item.work:
        raise Refused(f"{item} is a {item.work}. Change the decision on its return instead.")


def _require_in_shop(item: OrderItem) -> None:
    require_sold(item)
    if not records.is_in_shop(item):
        raise Refused(f"{item} has been dispatched or cancelled.")
