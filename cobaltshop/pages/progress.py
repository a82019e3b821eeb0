"""An order as its customer sees it: only what they may know, in words that they would use."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from builds.models import Build, StressTest
from builds.queries import dates_told, delay_reasons
from builds.queries.charts import Chart, charts
from builds.stages import AT_REST, Stage
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import is_in_doubt
from cobaltshop.selectors.queue import machines_ahead
from notifications.models import Call, Message
from notifications.queries import ringing
from orders.models import Order, OrderItem
from orders.queries import order_status
from returns.models import Return
from sizing.workload import Workload
from workshop.calendar import local_date, spoken
from workshop.models import Workshop

_STEPS = {
    Stage.QUEUED: "Order confirmed",
    Stage.ASSEMBLY: "Assembly",
    Stage.MEMORY_CHECK: "Memory check",
    Stage.STRESS_TEST: "24-hour stress test",
    Stage.FINAL_CHECK: "Final check",
    Stage.READY: "Packed",
    Stage.DISPATCHED: "Dispatched",
    Stage.DELIVERED: "Delivered",
}
_HEADLINES = {
    Stage.QUEUED: "In the build queue",
    Stage.ASSEMBLY: "Being built",
    Stage.MEMORY_CHECK: "Having its memory checked",
    Stage.STRESS_TEST: "Waiting to start its stress test",
    Stage.FINAL_CHECK: "Passed its test, and having its final check",
    Stage.READY: "Packed and waiting for the courier",
}
_REPAIR_HEADLINES = {Stage.QUEUED: "In the workshop's queue", Stage.ASSEMBLY: "Being worked on"}


@dataclass(frozen=True)
class Step:
    label: str
    at: datetime | None
    state: str


@dataclass(frozen=True)
class MachineProgress:
    item: OrderItem
    build: Build | None
    ahead: int
    now: datetime
    awaits_payment: bool
    # Every return of the machine that was sold, newest first, less any that were cancelled.
    returns: Sequence[Return] = ()
    has_gone_wrong: bool = False  # by the courier's report

    @property
    def has_come_back(self) -> bool:
        """This journey of the machine is over, or soon will be."""
        return any(self.build and each.build_id == self.build.pk for each in self.returns)

    @property
    def is_with_customer(self) -> bool:
        return bool(self.build and self.build.is_shipped) and not self.has_come_back

    @cached_property
    def test(self) -> StressTest | None:
        """The latest run, unless a change of parts has made it history."""
        test = self.build.latest_test if self.build else None
        return test if test and self.build and test.revision == self.build.revision else None

    @property
    def headline(self) -> str:
        build, test = self.build, self.test
        if self.item.cancelled_at:
            return "Cancelled"
        if build is None:
            return "Received, and waiting to be confirmed"
        if build.is_shipped:
            return self._headline_after_leaving(build)
        if build.collectable_at and not self.waits_for_payment:
            return "Ready to collect"
        if build.is_held:
            return "On hold until we have spoken" if build.held_for_sizing else "On hold"
        if build.waits_longest_for == "part":
            return "Waiting for a part"
        if build.waits_longest_for == "date" and build.stage in AT_REST:
            return (
                "Packed, and waiting for your date"
                if build.is_started
                else "Booked in for your date"
            )
        if build.waits_longest_for == "together" and build.stage == Stage.READY:
            return "Packed, and waiting for the rest of your order"
        if build.card is None:
            has_had_one = build.is_started or self.item.is_already_built
            return f"Waiting for {'a replacement' if has_had_one else 'its'} graphics card"
        if self.waits_for_payment:
            return "Packed, and waiting for payment"
        if self.may_have_left:
            return "Packed, and booked with the courier"
        if test and test.is_running:
            return "Running its stress test"
        if build.stage == Stage.READY and self.item.order.is_collection:
            return "Packed"
        headlines = _HEADLINES | _REPAIR_HEADLINES if self.item.is_already_built else _HEADLINES
        return headlines[Stage(build.stage)]

    def _headline_after_leaving(self, build: Build) -> str:
        for each in (r for r in self.returns if r.build_id == build.pk and r.is_undelivered):
            return "Lost by the courier" if each.kind == each.Kind.LOST else "Came back undelivered"
        if any(each.build_id == build.pk and each.received_at for each in self.returns):
            return "Returned to us"
        if build.was_collected:
            return "Collected"
        if build.stage == Stage.DELIVERED:
            return "Delivered"
        if self.has_gone_wrong:
            return "There is a problem with the delivery, and we are looking into it"
        return "Dispatched" if self.has_come_back else "On its way to you"

    @property
    def may_have_left(self) -> bool:
        return bool(self.build and self.build.may_have_left(local_date(self.now)))

    @property
    def waits_for_payment(self) -> bool:
        is_packed = bool(self.build and self.build.stage == Stage.READY)
        return self.awaits_payment and is_packed and not self.item.work

    @property
    def expected_date(self) -> date | None:
        """An estimate that has passed is out of date, which happens if the sweeps have stopped."""
        estimate = self.build.estimated_dispatch_date if self.build else None
        return estimate if estimate and estimate >= local_date(self.now) else None

    @property
    def apology(self) -> str:
        build = self.build
        if build is None or self.item.cancelled_at or not build.promised_dispatch_date:
            return ""
        promised = build.promised_dispatch_date
        if self.may_have_left and not build.is_late:
            return ""
        if finished := build.finished_date:
            what = "was ready" if build.collectable_at else "left"
            sorry = f"We are sorry that it {what} later than we promised." * (finished > promised)
        elif (self.expected_date or local_date(self.now)) > promised:
            sorry = (
                "We are sorry: it is running late, and will leave after the date that we promised."
            )
        elif not build.estimated_dispatch_date and dates_told.is_delayed(build):
            sorry = "We are sorry: it may be late, as we cannot give a date for it at present."
        else:
            return ""
        why = sorry and delay_reasons.why_late(build)
        return f"{sorry} The reason: {why}." if why else sorry

    @property
    def note(self) -> str:
        build, test = self.build, self.test
        if build is None or not build.is_open or build.held_for_sizing:
            return ""
        if build.hold_until:
            return f"It is on hold until {spoken(build.hold_until)}, and keeps its place."
        if build.is_held:
            return "We have had to pause the work. It keeps its place in the queue."
        if test and test.was_lost:
            what = "found a fault" if test.result == test.Result.FAILED else "was not completed"
            return f"Its last stress test {what}, so it will run the full 24 hours again."
        if test and test.silent:
            told = ", and our builders have been told" * _builders_were_told(test)
            return f"The machine's readings have stopped reaching us{told}."
        # The apology gives the reason already.
        reason = "" if self.apology else delay_reasons.why_waiting(build)
        return f"{reason[0].upper()}{reason[1:]}." if reason else ""

    @property
    def hours_done(self) -> int | None:
        running = self.test and self.test.is_running
        return self.test.hours_done(self.now) if self.test and running else None

    @property
    def shown_test(self) -> StressTest | None:
        """The run that is under way or that passed. One that went wrong is only mentioned."""
        test = self.test
        return test if test and (test.is_running or test.passed) else None

    @property
    def charts(self) -> list[Chart]:
        return charts(self.shown_test)

    @property
    def dispatched_date(self) -> date | None:
        at = self.build.dispatched_at if self.build else None
        return local_date(at) if at else None

    @property
    def workload(self) -> Workload:
        return Workload.from_dict(self.item.sizing.workload)

    @property
    def may_change_workload(self) -> bool:
        return order_status.may_change_workload(self.item)

    @property
    def is_in_shop(self) -> bool:
        return records.is_in_shop(self.item)

    @property
    def steps(self) -> list[Step]:
        build = self.build
        if build is None or self.item.cancelled_at:
            return []
        labels = _STEPS | ({Stage.QUEUED: "Booked in"} if self.item.work else {})
        if build.is_past_sale:
            return [Step("Dispatched", None, "done")]
        if self.item.is_already_built:
            labels[Stage.ASSEMBLY] = "Work on the machine"
        if build.was_collected or (build.is_open and self.item.order.is_collection):
            del labels[Stage.DISPATCHED]
            labels[Stage.DELIVERED] = "Collected"
        return [
            Step(label, _began(build, stage), _state(build, stage))
            for stage, label in labels.items()
        ]


def _builders_were_told(test: StressTest) -> bool:
    """An alert about an earlier silence was marked as overtaken when the readings came back."""
    alerts = test.messages.filter(alert=Message.Alert.SILENT, overtaken=False)
    return any(alert.was_accepted for alert in alerts.only("status", "test"))


def _began(build: Build, stage: Stage) -> datetime | None:
    """An import gives every stage so far its own time, which is not when any of them began."""
    at, queued_at = build.reached.get(stage), build.reached[Stage.QUEUED]
    is_from_import = at == queued_at == build.reached.get(Stage.ASSEMBLY)
    return build.stage_began(stage) if at and not is_from_import else None


def _state(build: Build, stage: Stage) -> str:
    if build.owes_memory_check and stage in (Stage.MEMORY_CHECK, Stage.STRESS_TEST):
        return "now" if stage is Stage.MEMORY_CHECK else "todo"
    if stage == build.stage and stage is not Stage.DELIVERED:
        return "now"
    return "done" if stage in build.reached else "todo"


def machines(
    order: Order, came_back: Sequence[Return], shop: Workshop, now: datetime
) -> list[MachineProgress]:
    """The latest repair or replacement comes first, and then the machines as they were sold."""
    work = [item for item in order.items.all() if item.work and not item.cancelled_at]
    builds = {item: records.build_of(item) for item in [*work[::-1], *records.sold_items(order)]}
    if order.quoted_at:
        # A machine that was dropped from the quote was never ordered.
        builds = {item: build for item, build in builds.items() if build}
    unpaid = shop.require_payment and order.awaits_payment
    ahead = machines_ahead([b for b in builds.values() if b and b.stage == Stage.QUEUED])
    wrong = _gone_wrong([item for item, b in builds.items() if b and b.stage == Stage.DISPATCHED])
    return [
        MachineProgress(
            item,
            build,
            ahead.get(item.pk, 0),
            now,
            unpaid,
            _of(item, came_back),
            bool(build and build.tracking_number in wrong),
        )
        for item, build in builds.items()
    ]


def _gone_wrong(on_the_way: Sequence[OrderItem]) -> set[str]:
    """The numbers of the parcels that a courier has reported trouble with."""
    if not on_the_way:
        return set()
    about = Call.objects.open().filter(reason=Call.Reason.PARCEL_WRONG, item__in=on_the_way)
    return set(about.values_list("item__build__tracking_number", flat=True))


def has_total_to_show(order: Order, came_back: Sequence[Return]) -> bool:
    """It is shown only where the shop's records hold all of the order's money."""
    is_refund_unknown = any(each.refunded_at and each.refund_amount is None for each in came_back)
    is_elsewhere = is_in_doubt(order) or records.is_past_sale(order) or is_refund_unknown
    # A shop that records no payments must not seem to dun a customer who paid long ago.
    is_recorded = order.is_open or order.paid_amount is not None or order.invoice_number
    has_sums = order.worth is not None and (order.worth or order.paid_amount)
    return bool(is_recorded and has_sums and not is_elsewhere)


def returns_to_show(came_back: Sequence[Return]) -> list[Return]:
    """Each machine's latest, unless the machine has gone back and so has a section of its own."""
    latest = {each.item_id: each for each in reversed(came_back)}
    shown = (each for each in latest.values() if not (each.is_undelivered and each.cancelled_at))
    return [each for each in shown if each.status != Return.Status.SENT_BACK]


def _of(item: OrderItem, came_back: Sequence[Return]) -> list[Return]:
    sold_id = item.original_id or item.pk
    return [each for each in came_back if each.item_id == sold_id and not each.cancelled_at]


@dataclass(frozen=True)
class Calls:
    reasons_to_ring: list[str]
    we_will_ring: bool


def calls(order: Order, machines: Sequence[MachineProgress]) -> Calls:
    reasons = ringing.open_call_reasons(order)
    if not (order.is_open or records.builds_in_shop(order)):
        return Calls([], we_will_ring=Call.Reason.ENQUIRY in reasons)
    builds = [machine.build for machine in machines if machine.build]
    paused = any(build.hold_reason and not build.hold_until for build in builds)
    to_ring = ringing.reasons_to_ring(reasons) + ["to hear why your build is on hold"] * paused
    return Calls(to_ring, we_will_ring=Call.Reason.ENQUIRY in reasons)
