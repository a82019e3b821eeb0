"""Labels that go to a courier, and the report that comes back."""

from collections.abc import Collection, Mapping, Sequence
from itertools import starmap

from builds.services import moves
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import shipments
from cobaltshop.workflows.steps.editing import edit_build, edit_order
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case
from notifications.models import Call
from notifications.queries import call_rules
from notifications.services import calls
from orders.models import Event
from orders.services import event_log
from shipping.models import CourierSettings
from shipping.queries.report_plan import Line, Plan
from shipping.reports import Entry, read_report
from shipping.services.shipments import remember
from shipping.statuses import plain
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date


@use_case
def record_labels(
    build_ids: Collection[int], act: Act, *, carrier: str, service_code: str | None = None
) -> None:
    if service_code is not None:
        remember(carrier, act.now, service_code=service_code)
    today = local_date(act.now)
    for build in records.builds().open().filter(pk__in=build_ids):
        moves.note_label(build, max(build.estimated_dispatch_date or today, today), act.now)
        event_log.record(act, build.item, Event.Kind.PARCEL, "Label downloaded.")


def import_report(
    data: bytes,
    act: Act,
    *,
    carrier: str,
    columns: Mapping[str, str],
    statuses: Mapping[str, str] | None = None,
    preview: bool = False,
) -> list[Line]:
    """A row that cannot be acted on stops no other. `statuses` says what its wordings mean."""
    entries, said = read_report(data, columns), (statuses or {}).items()
    answers = CourierSettings.statuses_for(carrier) | {plain(k): v for k, v in said if k.strip()}
    if preview:
        return Plan(entries, carrier, answers, act.now).lines
    return _apply(entries, carrier, columns, answers, act)


@use_case
def _apply(
    entries: Sequence[Entry],
    carrier: str,
    columns: Mapping[str, str],
    answers: Mapping[str, str],
    act: Act,
) -> list[Line]:
    remember(carrier, act.now, columns=dict(columns), statuses=answers)
    plan = Plan(entries, carrier, answers, act.now)
    for departure in plan.departures:
        edit_order(next(iter(departure.parcels)).item.order_id, act)
        for build in departure.parcels:
            workshop_services.start_edit(build.item, None)
        shipments.dispatch(departure.parcels, departure.other_boxes, act, departure.at)
    for build_id, at in plan.arrivals.items():
        shipments.deliver(edit_build(build_id, act), act, at)
    for needed in starmap(call_rules.for_parcel_gone_wrong, plan.gone_wrong):
        existing = Call.objects.filter(item=needed.item_id, reason=needed.reason)
        calls.reconcile(existing, [needed], locked_shop().calendar, act.now)
    return plan.lines
