"""Why each call to a customer is raised, and what the adviser should say on it.

`for_order` and `for_queue` work calls out from the present facts, so those calls close by
themselves when the facts change. The other public functions are about single events.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta

from builds.models import Build
from builds.risks import Dates, Risk, date_risks, transit_days
from builds.stages import PASSED, Stage
from cobaltshop.selectors.queue import Queue
from notifications import channels
from notifications.models import Call, Message
from notifications.needed_calls import WITHIN_AN_HOUR, WITHIN_FOUR_HOURS, NeededCall
from orders.models import Order, OrderItem, Quote, Webhook
from returns.models import Return
from sizing.assessment import Assessment
from sizing.workload import Workload
from workshop.calendar import local_date, spoken
from workshop.models import Workshop

Reason = Call.Reason
ABOUT_AN_ORDER = (Reason.SIZING, Reason.DELIVERY_ZONE, Reason.PAYMENT)
ABOUT_A_QUOTE = (Reason.QUOTE, Reason.QUOTE_ACCEPTED)
ABOUT_A_PARCEL = (Reason.PARCEL_OVERDUE, Reason.PARCEL_WRONG)
ABOUT_THE_QUEUE = (
    Reason.STOCK,
    Reason.DATE_AT_RISK,
    Reason.TEST_FAILED,
    Reason.UNCOLLECTED,
    Reason.MAY_HAVE_LEFT,
)
FAILURES_BEFORE_A_CALL = 2
SCRIPT_FOR_A_TEXT = "They sent the shop a text."
SCRIPT_FOR_AN_EMAIL = "They sent the shop an email."
SCRIPT_FOR_FILES = "They sent files from their order's page."
SCRIPT_FOR_A_QUESTION = "They asked a question on their order's page."


def for_order(
    order: Order, items_in_shop: Sequence[OrderItem], shop: Workshop
) -> Iterator[NeededCall]:
    asks_for_workload = (
        shop.call_web_orders_without_workload or order.source not in Webhook.Source.values
    )
    alike = defaultdict(list)
    for item in items_in_shop:
        if item.sizing.needs_call and (item.sizing.workload or asks_for_workload):
            alike[item.sizing.question].append(item)
    yield from (_sizing(items[0], len(items), shop) for items in alike.values())
    if shop.require_payment and order.confirmed_at and order.awaits_payment:
        yield from _payment(order, items_in_shop)
    has_ended = order.status in Order.NO_SALE
    if not (has_ended or order.is_collection or order.zone.is_mainland):
        script = (
            f"The address is outside our free mainland delivery: {order.zone.label}. Agree the "
            "carriage and the time it takes, or another address. Dispatch waits for this call."
        )
        yield NeededCall(Reason.DELIVERY_ZONE, order.pk, frozenset([order.zone]), script)


def _payment(order: Order, items_in_shop: Sequence[OrderItem]) -> Iterator[NeededCall]:
    """The stress test leaves them a day in which to pay without losing any time."""
    if any(Stage.STRESS_TEST in item.build.reached for item in items_in_shop):
        script = (
            "A machine is nearly ready, and cannot leave until the order is paid for. Ask for "
            "payment and record it, or put the order on account."
        )
        yield NeededCall(Reason.PAYMENT, order.pk, frozenset(["unpaid"]), script)


def _sizing(item: OrderItem, count: int, shop: Workshop) -> NeededCall:
    sizing, cause = item.sizing, frozenset([item.sizing.question])
    if sizing.workload:
        advice = _sizing_script(sizing.declared, sizing.assessed.after_ordering())
        script = f"Ordered: {item.machine}. {advice}"
        within = WITHIN_AN_HOUR if sizing.holds else WITHIN_FOUR_HOURS
    else:
        script = f"Ask what the {item.machine} is for: the model's size, and whether they train it."
        # The customer has a working day in which to tell us without a call.
        within = _working_day(shop)
    if count > 1:
        script = f"What is agreed goes for all {count} of these machines.\n{script}"
    return NeededCall(Reason.SIZING, item.order_id, cause, script, item.pk, within)


def _working_day(shop: Workshop) -> timedelta:
    return datetime.combine(date.min, shop.closes) - datetime.combine(date.min, shop.opens)


def _sizing_script(workload: Workload, assessment: Assessment) -> str:
    lines = [f"Workload: {workload.describe()}."]
    if assessment.runs_on_neither:
        which = "neither machine" if len(assessment.fit) == 2 else "none of our machines"
        lines.append(f"By the estimate it runs on {which}, so switching alone will not help.")
    lines += [reason.text for reason in assessment.reasons]
    lines += [f"Option: {option.with_speed}" for option in assessment.alternatives[:3]]
    lines += [*assessment.speed_figures, " ".join(assessment.speed_notes)]
    return "\n".join(filter(None, lines))


def for_queue(queue: Queue) -> Iterator[NeededCall]:
    for builds in queue.by_order:
        yield from _stock(builds)
        here = [build for build in builds if not (build.collectable_at or build.may_have_left_on)]
        yield from _dates(here, queue)
        yield from _may_have_left(builds, queue.today)
        yield from _uncollected(builds, queue)
    failures = queue.failures
    for build in queue.builds:
        proven = build.stage in PASSED
        if failures[build.pk] >= FAILURES_BEFORE_A_CALL and not proven:
            yield _failed(build, failures[build.pk])


def _stock(builds: Sequence[Build]) -> Iterator[NeededCall]:
    undated = [
        b for b in builds if not (b.estimated_dispatch_date or (b.is_held and not b.hold_until))
    ]
    undated = [build for build in undated if build.waits_longest_for != "together"]
    no_part = [build for build in undated if build.waits_longest_for == "part"]
    no_card = [build for build in undated if not build.card and build not in no_part]
    lines = sorted({f"{_machines([b]).capitalize()} is {b.wait_reason}." for b in no_part})
    if no_card:
        lines.insert(0, f"No RTX 5090 is on the shelf or due for {_machines(no_card)}.")
    if lines:
        advice = "Ask when their project starts. They can keep their place or cancel."
        script = " ".join([*lines, "So we can give no date.", advice])
        cause = frozenset(key for key, any_ in [("no-card", no_card), ("no-part", no_part)] if any_)
        yield NeededCall(Reason.STOCK, builds[0].item.order_id, cause, script)


def _dates(builds: Sequence[Build], queue: Queue) -> Iterator[NeededCall]:
    risks = [(build, risk) for build in builds for risk in _risks_of(build, queue)]
    if risks:
        lines = [f"Machine {build.item.position}: {risk.text}" for build, risk in risks]
        lines += sorted({f"Why: {build.wait_reason}." for build, _ in risks if build.wait_reason})
        script = "\n".join([*lines, "They can wait or cancel; the owner can move an order up."])
        cause = frozenset(risk.key for _, risk in risks)
        yield NeededCall(Reason.DATE_AT_RISK, builds[0].item.order_id, cause, script)


def _risks_of(build: Build, queue: Queue) -> Iterator[Risk]:
    order, is_sold = build.order, not build.item.work
    dates = Dates(
        estimate=build.estimated_dispatch_date,
        promised=build.promised_dispatch_date,
        given=queue.given_date(build),
        needed_by=order.needed_by if is_sold else None,
        confirmed=local_date(order.confirmed_at or queue.now),
        # The 30 days apply only if no other time was agreed.
        consumer=is_sold and not (order.organisation or order.not_before or build.promise.agreed),
        transit_days=transit_days(is_collection=order.is_collection),
    )
    return date_risks(dates, queue.shop.calendar, queue.today)


def _may_have_left(builds: Sequence[Build], today: date) -> Iterator[NeededCall]:
    for build in builds:
        if build.may_have_left(today) and (build.date_to_give or today) < today:
            script = (
                f"Machine {build.item.position} has a label, and no dispatch on record. Ask the "
                "workshop whether it left. The customer gets no apology until someone says no."
            )
            cause, order_id = frozenset([str(build.label_date)]), build.item.order_id
            yield NeededCall(Reason.MAY_HAVE_LEFT, order_id, cause, script, build.item_id)


def _uncollected(builds: Sequence[Build], queue: Queue) -> Iterator[NeededCall]:
    days, calendar = queue.shop.parcel_days, queue.shop.calendar
    waiting = [
        build
        for build in builds
        if build.finished_date
        and 0 < days <= calendar.working_days_between(build.finished_date, queue.today)
    ]
    if waiting:
        script = (
            f"They have not come for {_machines(waiting)}, after {days} working days or more. "
            "Ask when they will, or change the order to a delivery."
        )
        cause = frozenset(str(build.pk) for build in waiting)
        yield NeededCall(Reason.UNCOLLECTED, builds[0].item.order_id, cause, script)


def for_overdue_parcels(overdue: Iterable[Build]) -> Iterator[NeededCall]:
    for build in overdue:
        script = (
            f"Machine {build.item.position} left on {spoken(build.finished_date or date.min)} with "
            f"{build.courier}, {build.tracking_number}, and nobody has said that it arrived. Check "
            "its tracking. Then say here whether it was delivered, is lost or came back."
        )
        cause = frozenset([build.tracking_number])
        yield NeededCall(Reason.PARCEL_OVERDUE, build.item.order_id, cause, script, build.item_id)


def for_parcel_gone_wrong(build: Build, status: str, cause: frozenset[str]) -> NeededCall:
    """`cause` has the tracking number if it may be coming back, and "ended" once it has stopped.

    It is "found" for a parcel that was given up as lost.
    """
    advice = "Take it up with them. Then say here whether it is lost, came back or was delivered."
    if "ended" in cause:
        advice = (
            "It had gone wrong before that, so it may be back in the shop. Say here who has it."
        )
    if "found" in cause:
        advice = (
            "It is recorded as lost. Ask whether they have it. If so, open the lost parcel from "
            "the order, and press It is on its way after all."
        )
    script = f"{build.courier} says of {build.tracking_number}: {status}. {advice}"
    return NeededCall(Reason.PARCEL_WRONG, build.item.order_id, cause, script, build.item_id)


def for_requested_return(asked: Return) -> NeededCall:
    script = (
        "They have asked on their page to send a machine back. Find out whether it needs to come, "
        "and how it will get here. Then book the return or cancel it, on the order."
    )
    return NeededCall(
        Reason.RETURN, asked.item.order_id, frozenset(), script, within=WITHIN_AN_HOUR
    )


def _failed(build: Build, failures: int) -> NeededCall:
    script = (
        f"Machine {build.item.position} has failed its stress test {failures} times. "
        "Tell them that it will not leave until it passes, and what is being replaced."
    )
    cause = frozenset([f"failed:{failures}"])
    return NeededCall(Reason.TEST_FAILED, build.item.order_id, cause, script, build.item_id)


def _machines(builds: Iterable[Build]) -> str:
    """A repair has a position too, but the order does not show it as one of its machines."""
    items = [build.item for build in builds]
    positions = sorted(item.position for item in items if not item.work)
    sold = f"machine{'s' * (len(positions) > 1)} {', '.join(map(str, positions))}"
    work = sorted({f"the {item.work}" for item in items if item.work})
    return " and ".join([sold] * bool(positions) + work)


def for_missed_message(attempts: Sequence[Message], news: str) -> NeededCall | None:
    """`attempts` are all the emails and texts that tried to carry this urgent news."""
    if not all(m.went_nowhere and not m.overtaken for m in attempts):
        return None
    # A shop with no providers reads its messages in the admin, and needs no call about each.
    if all(message.reason in channels.NO_PROVIDER.values() for message in attempts):
        return None
    first = attempts[0]
    if not first.order_id:
        return None
    script = (
        f"No message telling them {news} got through. "
        "Give them the news, check their email and mobile, then send it again."
    )
    return NeededCall(
        Reason.UNREACHABLE, first.order_id, frozenset(), script, within=WITHIN_AN_HOUR
    )


def for_webshop_cancellation(started: Sequence[OrderItem], what_happened: str) -> NeededCall:
    """A web shop may cancel a machine by itself only until work on it begins."""
    script = (
        f"{what_happened}, but work has begun on {', '.join(map(str, started))}. Check that they "
        "meant it, then cancel it here. Work carries on, but dispatch waits for this call."
    )
    return NeededCall(
        Reason.CANCELLATION, started[0].order_id, frozenset(), script, within=WITHIN_AN_HOUR
    )


def for_webshop_refund(order: Order, what_happened: str) -> NeededCall:
    script = (
        f"{what_happened}, which does not say what for. If a machine is no longer wanted, cancel "
        "it here. If they keep them all, give a credit. Dispatch waits for this call."
    )
    return NeededCall(Reason.CANCELLATION, order.pk, frozenset(), script, within=WITHIN_AN_HOUR)


def script_for_chasing(quote: Quote) -> str:
    return (
        f"Quote {quote} was sent on {spoken(local_date(quote.sent_at))}, with a last day of "
        f"{spoken(quote.valid_until)}. Ask whether it reached the right person, and when they "
        "expect to order. No card is set aside until they do."
    )


def for_accepted_quote(quote: Quote) -> NeededCall:
    script = (
        f"They have accepted quote {quote} on their page. Nothing is queued or promised until you "
        "press Accept quote on the order."
    )
    return NeededCall(
        Reason.QUOTE_ACCEPTED, quote.order_id, frozenset(), script, within=WITHIN_AN_HOUR
    )


def script_for_enquiry(workload: Workload, assessment: Assessment) -> str:
    script = "They asked for a call from the sizing page."
    return f"{script}\n{_sizing_script(workload, assessment)}" if workload.declared else script


def script_for_late_workload(item: OrderItem, workload: Workload, assessment: Assessment) -> str:
    """The customer said what a machine is for when it was too late to change it by themselves."""
    return (
        f"They told us what machine {item.position} ({item.machine}) is for, after work on it "
        "began or ended. Nothing has been changed or held.\n"
        f"{_sizing_script(workload, assessment.after_ordering())}"
    )
