"""What stops a machine from leaving the shop."""

from collections.abc import Collection, Sequence
from datetime import date

from builds import stages
from builds.models import Build
from builds.risks import earliest_dispatch
from cobaltshop.selectors import records
from notifications.models import Call
from orders.models import Order
from workshop.calendar import spoken
from workshop.errors import Refused
from workshop.models import Workshop

_WHY_RING_FIRST: dict[str, str] = {
    Call.Reason.DELIVERY_ZONE: "the address is not UK mainland",
    Call.Reason.CANCELLATION: "the web shop has cancelled or refunded this order",
}


OUTDATED_LABEL = "Its label was made before the name or the address changed."


def require_may_go(builds: Sequence[Build], today: date, *, by_courier: bool) -> None:
    """For machines of one order that are to leave together."""
    if by_courier and builds[0].order.is_collection:
        raise Refused("This order is for collection. Record who took it, or change its delivery.")
    if not (by_courier or builds[0].order.is_collection):
        raise Refused("This order is for a courier. Sales can change it to a collection.")
    for build in builds:
        if why := refusal(build, today, [each.pk for each in builds]):
            raise Refused(f"{build}: {why}" if len(builds) > 1 else why)


def refusal(build: Build, today: date, leaving: Collection[int] = ()) -> str:
    """Why the machine cannot leave, or an empty string if it can.

    It must be packed, have its card and not be on hold. The calls listed above must have been
    made. Its memory check and stress test must have passed on the parts that are fitted now. If
    the owner requires it, the order must be paid for. It must not arrive sooner than was asked,
    nor leave behind a machine that it is to go with. `leaving` has the ids of those going too.
    """
    why = (
        build.refusal(stages.DISPATCH)
        or _call_to_make_first(build)
        or build.refusal_for_lack_of_proof(stages.DISPATCH)
    )
    if why or build.item.work:
        return why
    return _payment_first(build) or _too_soon(build, today) or _left_behind(build, leaving)


def _too_soon(build: Build, today: date) -> str:
    """Someone who comes for a machine early has made their own choice."""
    if not (not_before := build.order.not_before) or build.order.is_collection:
        return ""
    if today >= (allowed := earliest_dispatch(not_before, Workshop.current().calendar)):
        return ""
    return (
        f"Cannot dispatch until {spoken(allowed)}: it must not arrive before {spoken(not_before)}. "
        "Sales can change that on the order."
    )


def _left_behind(build: Build, leaving: Collection[int]) -> str:
    if not build.order.together or build.collectable_at:
        return ""
    here = Build.objects.open().filter(item__order=build.order, item__work="")
    if others := ", ".join(map(str, here.exclude(pk__in=[build.pk, *leaving]))):
        return (
            f"Cannot dispatch without {others}: the order's machines leave together. "
            "Sales can change that on the order."
        )
    return ""


def ready_builds(order: Order) -> list[Build]:
    """Those that are packed and not on hold. The gate may still stop them."""
    packed = (b for b in records.builds_in_shop(order) if b.stage == stages.Stage.READY)
    return [build for build in packed if not build.is_held]


def _payment_first(build: Build) -> str:
    if build.order.awaits_payment and Workshop.objects.filter(require_payment=True).exists():
        verb = "hand it over" if build.order.is_collection else "dispatch"
        return f"Cannot {verb}: the order has not been paid for. Sales can record the payment."
    return ""


def _call_to_make_first(build: Build) -> str:
    if call := build.order.calls.open().filter(reason__in=Call.BEFORE_DISPATCH).first():
        why = _WHY_RING_FIRST[call.reason]
        return f"Cannot dispatch: {why}, and the {call.reason} call has yet to be made."
    return ""
