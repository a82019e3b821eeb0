"""Moving a machine along its stages, and back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, date, datetime

from django.db.models import Max

from builds import stages
from builds.carriers import Parcel
from builds.delays import Cause
from builds.models import Build
from builds.rules import setbacks
from builds.specification import specification_of
from builds.stages import Move, Stage
from orders.models import Machine, OrderItem
from workshop.errors import Refused

_NO_LABEL = {"labelled_at": None, "label_key": "", "label_date": None}


def enqueue(items: Sequence[OrderItem], now: datetime, warranty_months: int) -> list[Build]:
    reached = {Stage.QUEUED: now.astimezone(UTC).isoformat()}
    return Build.objects.bulk_create(
        Build(
            item=item,
            stage=Stage.QUEUED,
            reached=reached,
            held_for_sizing=item.sizing.holds,
            specification=specification_of(item.machine),
            warranty_months=warranty_months,
        )
        for item in items
    )


def enqueue_work(item: OrderItem, sold: Build, now: datetime) -> Build:
    """A repair or a replacement is checked against what the customer bought."""
    [build] = enqueue([item], now, 0)
    _save(build, specification=asdict(sold.spec))
    return build


def as_part_built(build: Build, stage: Stage, parts: Counter[str], now: datetime) -> None:
    """For an import, which then calls `store_imported`. Its parts left the shelf before then."""
    so_far = stages.ROUTE[: stages.ROUTE.index(stage) + 1]
    build.stage, build.reached = stage, dict.fromkeys(so_far, now.astimezone(UTC).isoformat())
    build.owes_memory_check, build.parts_fitted = stage is Stage.STRESS_TEST, dict(parts)


def as_past_sale(build: Build, parcel: Parcel, left_at: datetime) -> None:
    """For an import, which then calls `store_imported`."""
    build.stage, build.dispatched_at = Stage.DELIVERED, left_at
    build.reached = dict.fromkeys(
        (Stage.QUEUED, *stages.SHIPPED), left_at.astimezone(UTC).isoformat()
    )
    build.carrier, build.tracking_number, build.carrier_name = parcel
    build.is_past_sale, build.held_for_sizing = True, False


def store_imported(builds: Sequence[Build]) -> None:
    fields = [
        *("stage", "reached", "owes_memory_check", "is_past_sale", "held_for_sizing"),
        *("parts_fitted", "dispatched_at", "shipped_card", *Parcel._fields),
    ]
    # An upsert, because bulk_update's CASE takes seconds to build for a year's sales.
    Build.objects.bulk_create(
        builds, 200, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )


def require(build: Build, move: Move) -> None:
    if why := build.refusal(move):
        raise Refused(why)


def require_open(build: Build) -> None:
    if not build.is_open:
        raise Refused(f"{build} is already {build.stage}.")


def advance(build: Build, move: Move, now: datetime) -> None:
    require(build, move)
    if why := build.refusal_for_lack_of_proof(move):
        raise Refused(why)
    _enter(build, move.target, now)


def dispatch(build: Build, parcel: Parcel, now: datetime) -> None:
    """`now` may be earlier than it was marked as packed, if that too was recorded late."""
    if now < build.stage_began(build.stage) and build.stage == Stage.READY:
        build.reached[Stage.READY] = now.astimezone(UTC).isoformat()
    advance(build, stages.DISPATCH, now)
    _save(build, **parcel._asdict(), dispatched_at=now, shipped_card=build.card, **_NO_LABEL)


def note_label(build: Build, day: date, now: datetime) -> None:
    _save(build, labelled_at=now, label_key=build.order.label_key, label_date=day)


def note_still_here(build: Build) -> None:
    _save(build, label_date=None)


def set_warranty_end(build: Build, day: date | None) -> None:
    _save(build, warranty_until=day)


def resume_at_final_check(build: Build, earlier: Build, now: datetime) -> None:
    """For a machine that nobody has opened since it passed."""
    so_far = stages.ROUTE[: stages.ROUTE.index(Stage.FINAL_CHECK) + 1]
    reached = dict.fromkeys(so_far, now.astimezone(UTC).isoformat())
    same = {"checked_as": earlier, "revision": earlier.revision}
    _save(build, stage=Stage.FINAL_CHECK, reached=reached, **same)


def set_collectable(build: Build, at: datetime | None) -> None:
    _save(build, collectable_at=at)


def correct_parcel(build: Build, parcel: Parcel) -> None:
    _save(build, **parcel._asdict())


def step_back(build: Build) -> None:
    earlier = build.stage_before
    if earlier is None:
        raise Refused(f"{build} has no step that can be undone.")
    if earlier == Stage.READY:
        _save(build, **Parcel()._asdict(), dispatched_at=None, shipped_card=None)
    _return_to(build, earlier)


def note_setback(build: Build, cause: Cause) -> None:
    """Whatever this does to the build's estimate will be put down to `cause`."""
    _save(build, delay_record=build.delays.after_setback(cause).as_dict())


def note_card_was_good(build: Build) -> None:
    _save(build, delay_record=build.delays.after_card_proved_good().as_dict())


def note_no_run_was_lost(build: Build) -> None:
    _save(build, delay_record=build.delays.after_no_run_was_lost().as_dict())


def respecify(build: Build) -> None:
    """For a build whose model has been switched."""
    _save(build, specification=specification_of(build.item.machine))


def respecify_unstarted(machine: Machine) -> int:
    unstarted = Build.objects.filter(stage=Stage.QUEUED, item__machine=machine, item__work="")
    return unstarted.update(specification=specification_of(machine))


def flag_change(build: Build, change: str) -> None:
    _save(build, unread_change=f"{build.unread_change}\n{change}".strip())


def clear_change(build: Build) -> None:
    setbacks.READ_CHANGE.check(build)
    _save(build, unread_change="")


def retest(build: Build) -> None:
    _return_to(build, Stage.STRESS_TEST)


def rework(build: Build, now: datetime) -> None:
    """A part has changed. A machine that was begun is assembled and checked again."""
    if build.is_started:
        _save(build, revision=build.revision + 1)
        restart_assembly(build, now)


def restart_assembly(build: Build, now: datetime) -> None:
    _return_to(build, Stage.ASSEMBLY)
    _enter(build, Stage.ASSEMBLY, now)


def cancel(build: Build, now: datetime) -> None:
    require_open(build)
    _save(
        build,
        hold_until=None,
        hold_reason="",
        held_for_sizing=False,
        unread_change="",
        estimated_dispatch_date=None,
        collectable_at=None,
        **_NO_LABEL,
    )
    _enter(build, Stage.CANCELLED, now)


def hold(build: Build, reason: str, until: date | None = None) -> None:
    setbacks.HOLD.check(build)
    _save(build, hold_reason=reason, hold_until=until)


def set_end_of_hold(build: Build, until: date | None) -> None:
    setbacks.CHANGE_END_OF_HOLD.check(build)
    _save(build, hold_until=until)


def end_holds(builds: Sequence[Build]) -> None:
    for build in builds:
        build.hold_reason, build.hold_until = "", None
    Build.objects.filter(pk__in=[b.pk for b in builds]).update(hold_reason="", hold_until=None)


def set_parts(build: Build, fitted: Counter[str], owed: Counter[str]) -> None:
    _save(build, parts_fitted=dict(+fitted), parts_owed=dict(+owed))


def release(build: Build) -> None:
    setbacks.RELEASE.check(build)
    _save(build, hold_reason="", hold_until=None)


def sync_sizing_hold(build: Build) -> None:
    _save(build, held_for_sizing=build.is_open and build.item.sizing.holds)


def move_to_front(builds: Sequence[Build]) -> None:
    front = Build.objects.open().aggregate(top=Max("priority", default=0))["top"] + 1
    for build in builds:
        _save(build, priority=front)


def _enter(build: Build, stage: Stage, now: datetime) -> None:
    reached = build.reached | {stage: now.astimezone(UTC).isoformat()}
    # The plan is about open builds only, so whatever it last said must not outlive the stage.
    no_plan = {"wait_reason": "", "planned_test_at": None, "planned_bench": None}
    unlisted = {"flags": [], "place": "", "blocker": "", "risk": ""}
    fields = {"owes_memory_check": False, "waiting_for": [], **no_plan, **unlisted}
    _save(build, stage=stage, reached=reached, **fields)


def _return_to(build: Build, stage: Stage) -> None:
    so_far = stages.ROUTE[: stages.ROUTE.index(stage) + 1]
    reached = {s: at for s, at in build.reached.items() if s in so_far}
    _save(build, stage=stage, reached=reached, owes_memory_check=False, label_date=None)


def _save(build: Build, **fields: object) -> None:
    for name, value in fields.items():
        setattr(build, name, value)
    build.save(update_fields=list(fields))
