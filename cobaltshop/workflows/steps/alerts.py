"""Putting alerts for the adviser and the builders in the outbox."""

from collections.abc import Sequence
from datetime import datetime

from builds.messages import bench
from builds.models import Build, StressTest
from cobaltshop.registry.messages import kind_of
from cobaltshop.selectors import records
from cobaltshop.workflows.steps.locking import locked_shop, step
from notifications import messages as notification_messages
from notifications.models import Call, Message
from notifications.services import outbox
from orders.models import Order


@step
def alert_adviser(call: Call, now: datetime, occasion: str = "") -> None:
    shop = locked_shop()
    about = Message(
        kind=Message.Kind.CALL,
        cause=f"call:{call.pk}:{occasion}".rstrip(":"),
        order=call.order,
        call=call,
    )
    outbox.post(
        about,
        notification_messages.urgent_call(shop, call),
        kind_of(about).addresses(about, shop),
        now,
    )


@step
def report_sizing_holds(among: Sequence[Order], now: datetime) -> None:
    """A held build costs the customer days, so its call does not wait for the morning email."""
    builds = (records.build_of(item) for order in among for item in order.items.all())
    held = [build.item_id for build in builds if build and build.held_for_sizing]
    waiting = Call.objects.open().filter(reason=Call.Reason.SIZING, item__in=held)
    # All of an order's held machines are dealt with in one phone call, so it gets one alert.
    by_order = {call.order_id: call for call in waiting.select_related("order")}
    for call in by_order.values():
        sizing_alerts = Message.objects.filter(order=call.order, call__reason=Call.Reason.SIZING)
        if not (
            call.was_just_made(now) or sizing_alerts.filter(created_at__gte=call.raised_at).exists()
        ):
            alert_adviser(call, now)


@step
def alert_builders(
    build: Build, alert: Message.Alert, test: StressTest | None, now: datetime
) -> None:
    """Each alert is sent only once."""
    shop, cause = locked_shop(), f"bench:{_occasion(build, alert, test)}"
    if not Message.objects.filter(cause=cause).exists():
        about = Message(kind=Message.Kind.BENCH, cause=cause, order=build.order)
        about.item, about.test, about.alert = build.item, test, alert
        to = kind_of(about).addresses(about, shop)
        outbox.post(about, bench.bench(shop, build, alert, test), to, now)


def _occasion(build: Build, alert: Message.Alert, test: StressTest | None) -> str:
    if test is None:
        return f"{alert}:{build.pk}:{len(build.tests.all())}"
    if alert == Message.Alert.SILENT:
        # A machine may fall silent more than once in a run.
        return f"{alert}:{test.pk}:{test.samples.count()}"
    return f"{test.result if alert == Message.Alert.RESULT else alert}:{test.pk}"
