"""Acting on a courier's report, and remembering how each courier's files are laid out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from builds.carriers import Parcel, identity, parse_parcel, share_numbers
from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records
from cobaltshop.workflows.steps import shipments
from cobaltshop.workflows.steps.editing import edit_build, edit_order
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from notifications.queries import call_rules
from notifications.services import calls
from orders.models import Order
from orders.references import parse_reference
from shipping.queries import dispatch_gate
from shipping.queries import shipments as shipment_queries
from shipping.reports import Entry, Progress, read_report
from shipping.services.shipments import remember
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.errors import Invalid, Refused
from workshop.text import sanitise


@dataclass
class Line:
    """A row of the report, and what came of it."""

    entry: Entry
    parcel: Parcel | None = None
    dispatched: bool = False
    delivered: bool = False
    raised_call: bool = False
    problem: str = ""
    remark: str = ""

    @property
    def did_something(self) -> bool:
        return self.dispatched or self.delivered or self.raised_call


@use_case_without_replan
def remember_service(act: Act, *, carrier: str, service_code: str) -> None:
    remember(carrier, act.now, service_code=service_code)


def import_report(
    data: bytes, act: Act, *, carrier: str, columns: Mapping[str, str], preview: bool = False
) -> list[Line]:
    """A row that cannot be acted on stops no other. A preview does the same, and undoes it."""
    lines = [_read(entry, carrier, act.now) for entry in read_report(data, columns)]
    with transaction.atomic():
        _apply(lines, carrier, columns, act)
        transaction.set_rollback(preview)
    return lines


def _read(entry: Entry, carrier: str, now: datetime) -> Line:
    if entry.problem:
        return Line(entry, problem=entry.problem)
    if entry.progress is Progress.NOT_SENT:
        return Line(entry, remark="The courier did not take it.")
    if not entry.tracking_number:
        return Line(entry, remark="It has no tracking number.")
    if entry.progress is Progress.DELIVERED and local_date(entry.delivered_at or now) > local_date(
        now
    ):
        return Line(entry, problem="Its date of delivery is in the future.")
    try:
        return Line(entry, parse_parcel(carrier, entry.tracking_number, "", unusual=False))
    except Invalid as error:
        return Line(entry, problem=f"{_in_words(error)} Use Dispatch, on its build.")


@use_case
def _apply(lines: Sequence[Line], carrier: str, columns: Mapping[str, str], act: Act) -> None:
    remember(carrier, act.now, columns=dict(columns))
    for reference, own in _new_by_order(lines).items():
        try:
            with transaction.atomic():
                _dispatch(reference, own, act)
        except (Invalid, Refused) as error:
            for line in own:
                line.problem = _in_words(error)
    for line in lines:
        if line.parcel and not line.problem and line.entry.progress is Progress.DELIVERED:
            _deliver(line, line.parcel, act)
        elif line.parcel and not line.problem and line.entry.progress is Progress.GONE_WRONG:
            _raise_call(line, line.parcel, act)


def _in_words(error: Invalid | Refused) -> str:
    return " ".join(error.errors.values()) if isinstance(error, Invalid) else str(error)


def _new_by_order(lines: Sequence[Line]) -> dict[str, list[Line]]:
    """The lines whose parcels are not yet recorded, by order reference."""
    parcels = [(line, line.parcel) for line in lines if line.parcel]
    known = shipment_queries.recorded_parcels([parcel.tracking_number for _, parcel in parcels])
    claims = defaultdict(set)
    for line, parcel in parcels:
        claims[identity(parcel.tracking_number)].add(_order_reference(line.entry))
    by_order = defaultdict(list)
    for line, parcel in parcels:
        number, reference = identity(parcel.tracking_number), _order_reference(line.entry)
        if recorded := known.get(number):
            line.parcel = parcel._replace(tracking_number=recorded.tracking_number)
            if reference in ("", holder := recorded.shipment.order.reference):
                line.remark = "It is already recorded."
            else:
                line.problem = f"That number is already on {holder}."
        elif not reference:
            line.remark = "It is not for one of the shop's machines."
        elif line.entry.progress is Progress.GONE_WRONG:
            line.problem = "Something has gone wrong with it. Take it up with the courier."
        elif others := sorted(claims[number] - {"", reference}):
            line.problem = f"The report has that number for {', '.join(others)} too."
        else:
            by_order[reference].append(line)
    return by_order


def _order_reference(entry: Entry) -> str:
    """A parcel with a quote's or a return's number, such as one coming back, is no dispatch."""
    typed = entry.reference.partition("/")[0].strip().upper()
    with suppress(ValueError):
        if typed.endswith((reference := parse_reference(entry.reference)).removeprefix("CB-")):
            return reference
    return ""


def _dispatch(reference: str, lines: Sequence[Line], act: Act) -> None:
    if not (order_id := Order.objects.filter(reference=reference).values_list("pk", flat=True)):
        raise Refused(f"There is no order {reference}.")
    order = edit_order(order_id[0], act)
    former = {identity(n) for each in order.shipments.all() for n in each.former_numbers}
    named = defaultdict(list)
    for line in lines:
        if line.parcel and identity(line.parcel.tracking_number) in former:
            line.problem = "That number was undone or corrected. If it is right, enter it by hand."
        else:
            named[line.entry.reference.partition("/")[2].strip()].append(line)
    if "" in named:
        parcels, boxes = _for_whole_order(order, named)
    else:
        parcels, boxes = _for_named_machines(order, named), []
    for build in parcels:
        workshop_services.start_edit(build.item, None)
    if parcels:
        shipments.dispatch(parcels, boxes, act)
    for line in lines:
        line.dispatched = not line.problem


def _parcels(lines: Sequence[Line]) -> list[Parcel]:
    """A report may have a row for each time that a parcel was scanned."""
    return list(dict.fromkeys(line.parcel for line in lines if line.parcel))


def _for_whole_order(
    order: Order, named: Mapping[str, Sequence[Line]]
) -> tuple[dict[Build, Parcel], list[str]]:
    if len(named) > 1:
        raise Refused("Only some of this order's rows say which machine. Dispatch it by hand.")
    if not (builds := dispatch_gate.ready_builds(order)):
        raise Refused(f"No machine on {order} is ready to leave.")
    own, boxes = share_numbers(_parcels(named[""]), len(builds))
    return dict(zip(builds, own, strict=True)), boxes


def _for_named_machines(order: Order, named: Mapping[str, Sequence[Line]]) -> dict[Build, Parcel]:
    builds = {str(item.position): getattr(item, "build", None) for item in order.items.all()}
    parcels = {}
    for position, lines in named.items():
        build, (parcel, *others) = builds.get(position), _parcels(lines)
        if build is None:
            problem = f"{order} has no such machine in the workshop."
        elif build.is_shipped:
            problem = "It has already left, and not with this number. Correct that on its page."
        elif others:
            problem = "The report has more than one number for it. Dispatch it by hand."
        else:
            parcels[build], problem = parcel, ""
        for line in lines:
            line.problem = problem
    return parcels


def _on_its_way(parcel: Parcel) -> list[Build]:
    left = records.builds().filter(stage=Stage.DISPATCHED, tracking_number=parcel.tracking_number)
    return list(left.filter(item__order__customer__erased_at=None))


def _raise_call(line: Line, parcel: Parcel, act: Act) -> None:
    """Each later report repeats the news, and raises no more calls for it."""
    for build in _on_its_way(parcel)[:1]:
        needed = call_rules.for_parcel_gone_wrong(build, sanitise(line.entry.status))
        existing = build.item.calls.filter(reason=needed.reason)
        line.raised_call = not existing.still_relevant().exists()
        calls.reconcile(existing, [needed], locked_shop().calendar, act.now)
        line.remark = "Something has gone wrong with it, so sales have a call to make."


def _deliver(line: Line, parcel: Parcel, act: Act) -> None:
    for left in _on_its_way(parcel):
        build, at = edit_build(left.pk, act), line.entry.delivered_at
        is_too_early = at and local_date(at) < local_date(build.stage_began(Stage.DISPATCHED))
        shipments.deliver(build, act, at)
        line.delivered = True
        line.remark = "That is before its dispatch, whose date is used." if is_too_early else ""
