"""Storing the plan's dates, and the dates that customers have been given."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime

from django.db.models import QuerySet

from builds.delays import Delays
from builds.models import Build, DelayNotice, LeadTime
from builds.planning import Slot
from builds.promise_record import PromiseRecord


def store_plan(
    builds: Sequence[Build],
    slots: Mapping[int, Slot],
    promises: Mapping[int, tuple[date, PromiseRecord]],
    delays: Mapping[int, Delays],
) -> None:
    """Writes only the rows and columns that changed: most replans change nothing."""
    changed: list[Build] = []
    columns: set[str] = set()
    for build in builds:
        planned = _planned(slots[build.pk])
        if build.pk in promises:
            day, record = promises[build.pk]
            planned |= {"promised_dispatch_date": day, "promise_record": record.as_dict()}
        planned["delay_record"] = delays[build.pk].as_dict()
        if news := {name: v for name, v in planned.items() if getattr(build, name) != v}:
            for name, value in news.items():
                setattr(build, name, value)
            changed.append(build)
            columns |= news.keys()
    if changed:
        _update(changed, sorted(columns))


def store_summaries(builds: Sequence[Build]) -> None:
    _update(builds, ["flags", "place", "blocker", "risk"])


def _update(builds: Sequence[Build], fields: list[str]) -> None:
    # An upsert, because bulk_update spends far longer building its CASE than running it.
    Build.objects.bulk_create(
        builds, 500, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )


def _planned(slot: Slot) -> dict[str, object]:
    return {
        "estimated_dispatch_date": slot.dispatch_date,
        "waiting_for": list(slot.waiting_for),
        "wait_reason": slot.reason,
        "planned_test_at": slot.test_at,
        "planned_bench": slot.bench,
    }


def withdraw_promises(builds: Sequence[Build], *, were_given: bool) -> None:
    """The next replan makes new ones. Messages must have let go of the builds' notices."""
    for build in builds:
        given = were_given or build.promise.replaces_one_given
        record = PromiseRecord(earlier=build.promise.earlier + 1, replaces_one_given=given)
        build.promise_record = record.as_dict()
        # The days lost were counted against the old promise, but any rework is still to be done.
        build.delay_record = Delays(rework=build.delays.rework).as_dict()
        build.promised_dispatch_date = None
    _update(builds, ["promise_record", "promised_dispatch_date", "delay_record"])
    delete_notices(DelayNotice.objects.filter(build__in=builds))


def store_lead_time(lead_time: LeadTime) -> None:
    fields = [field.name for field in LeadTime._meta.concrete_fields if not field.primary_key]
    LeadTime.objects.bulk_create(
        [lead_time], update_conflicts=True, unique_fields=["id"], update_fields=fields
    )


def create_notices(notices: Sequence[DelayNotice]) -> None:
    DelayNotice.objects.bulk_create(notices, batch_size=500)


def record_given(build: Build, given: date | None, now: datetime) -> None:
    """Notes that the customer now has this date, whichever message gave it to them."""
    notices = build.delay_notices.order_by("goes_at", "id")
    last = notices.filter(goes_at__lte=now).last()
    if given == (last.new_date if last else build.promised_dispatch_date):
        return
    # A waiting notice of the same date can no longer be taken back unnoticed.
    if not notices.filter(goes_at__gt=now, new_date=given).update(goes_at=now):
        build.delay_notices.create(new_date=given, goes_at=now)


def unsent_notices(order_ids: Collection[int], now: datetime) -> QuerySet[DelayNotice]:
    return DelayNotice.objects.filter(build__item__order__in=order_ids, goes_at__gt=now)


def delete_notices(notices: QuerySet[DelayNotice]) -> None:
    """Their messages must have let go of them. Django's `delete` makes a query for each hundred."""
    DelayNotice.objects.filter(pk__in=notices)._raw_delete(notices.db)
