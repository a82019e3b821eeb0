"""The three cases in which a promise is made again. The replan that follows makes the new one."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, timedelta

from builds.models import Build
from builds.services import dates
from cobaltshop.selectors.queue import Queue
from cobaltshop.workflows.steps import notices
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
from notifications.models import Message
from notifications.services import outbox
from orders.models import Event
from orders.services import event_log
from workshop.acts import Act
from workshop.calendar import spoken

Kind = Message.Kind
MOVING_IN = timedelta(days=7)


@step
def follow_agreement(build_ids: Collection[int], act: Act) -> None:
    """After a change to a not-before date, the end of a hold, or what leaves together.

    A date that was agreed is no delay, so the promise follows it, either way. A machine that was
    late already keeps its promise, so that an agreement cannot hide that.
    """
    if not build_ids:
        return
    queue = Queue(locked_shop(), act.now)
    slots, moved = queue.plan(), []
    for build in (each for each in queue.builds if each.pk in build_ids):
        old, slot = build.promised_dispatch_date, slots[build.pk]
        new = queue.promise(queue.job(build), slot)
        if not (old and new) or build.is_late or queue.given_date(build) != old:
            continue
        must_wait = slot.waits_as_agreed and (slot.dispatch_date or old) > old
        if must_wait or (build.promise.agreed and new < old):
            moved.append(build)
    _withdraw(moved, "is replaced, to follow what was agreed", act, were_given=True)


@step
def correct_unsent(act: Act) -> None:
    """After a delivery or a count was corrected. A promise that nobody has heard is not made."""
    first_dates = Message.objects.filter(
        kind__in=[Kind.CONFIRMED, Kind.SCHEDULED], delay_notice=None
    )
    waiting = first_dates.filter(status=Message.Status.PENDING, attempts=0)
    if not (order_ids := set(waiting.values_list("order", flat=True))):
        return
    heard = Message.objects.filter(order__in=waiting.values("order"), kind__in=Message.WITH_DATES)
    told = {
        int(item_id)
        for given in heard.customer_may_know_of().values_list("dates", flat=True)
        for item_id, day in given.items()
        if day
    }
    queue = Queue(locked_shop(), act.now)
    unheard = {
        build.pk: build
        for build in queue.builds
        if build.item.order_id in order_ids
        and build.item_id not in told
        and build.promised_dispatch_date
    }
    jobs = [
        replace(job, promised=False) if job.id in unheard else job
        for job in map(queue.job, queue.builds)
    ]
    slots = queue.plan(jobs) if unheard else {}
    days = {job.id: queue.promise(job, slots[job.id]) for job in jobs if job.id in unheard}
    wrong = [build for pk, build in unheard.items() if days[pk] != build.promised_dispatch_date]
    _withdraw(wrong, "had not been sent, and is put right", act, were_given=False)
    # The new promise brings a message of its own.
    if promised_again := {build.item.order_id for build in wrong if days[build.pk]}:
        outbox.withdraw(waiting.filter(kind=Kind.SCHEDULED, order__in=promised_again))


@step
def follow_import(act: Act) -> None:
    """A shop moves in one sheet at a time, and a later one may take an earlier one's cards."""
    untold = Build.objects.open().filter(
        item__order__source="import",
        item__order__confirmed_at__gte=act.now - MOVING_IN,
        item__order__messages=None,
    )
    if not (ids := set(untold.exclude(promised_dispatch_date=None).values_list("pk", flat=True))):
        return
    queue = Queue(locked_shop(), act.now)
    slots = queue.plan()
    missed = [
        build
        for build in queue.builds
        if build.pk in ids
        and (slots[build.pk].dispatch_date or date.max) > (build.promised_dispatch_date or date.max)
    ]
    _withdraw(missed, "had not been sent, and is put right", act, were_given=False)
    current_changes().quiet_order_ids.update(build.item.order_id for build in missed)


def _withdraw(builds: Sequence[Build], why: str, act: Act, *, were_given: bool) -> None:
    if not builds:
        return
    event_log.record_all(
        event_log.entry(act, build.item, Event.Kind.PROMISED, f"{_promise_of(build)} {why}.")
        for build in builds
    )
    notices.withdraw_waiting_delays({build.item.order_id for build in builds}, act.now)
    outbox.forget_delay_notices(Message.objects.filter(delay_notice__build__in=builds))
    dates.withdraw_promises(builds, were_given=were_given)


def _promise_of(build: Build) -> str:
    return f"The promise of {spoken(build.promised_dispatch_date or date.min)}"
