"""What a courier's report would change. Working it out writes nothing, so it needs no lock."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from builds.carriers import Parcel, identity, parse_parcel, share_numbers
from builds.models import Build
from builds.stages import Stage
from cobaltshop.selectors import records
from notifications.models import Call
from orders.models import Order
from orders.references import parse_reference
from returns.models import Return
from shipping.queries import dispatch_gate, shipments
from shipping.reports import Entry
from shipping.statuses import Meaning, is_only_missing, meaning_of
from workshop.calendar import local_date
from workshop.errors import Invalid, Refused
from workshop.text import sanitise


@dataclass
class Line:
    """A row of the report, and what comes of it."""

    entry: Entry
    meaning: Meaning
    parcel: Parcel | None = None
    dispatched: bool = False
    delivered: bool = False
    raised_call: bool = False
    problem: str = ""
    remark: str = ""

    @property
    def did_something(self) -> bool:
        return self.dispatched or self.delivered or self.raised_call

    @property
    def number(self) -> str:
        return self.parcel.tracking_number if self.parcel else ""


@dataclass(frozen=True)
class Departure:
    parcels: Mapping[Build, Parcel]
    other_boxes: Sequence[str]
    at: datetime | None


class Plan:
    def __init__(
        self, entries: Sequence[Entry], carrier: str, answers: Mapping[str, str], now: datetime
    ) -> None:
        self.today = local_date(now)
        self.lines = [self._read(entry, carrier, answers) for entry in entries]
        self.departures: list[Departure] = []
        # When each build arrived, by its id.
        self.arrivals: dict[int, datetime | None] = {}
        # A build of each parcel that has gone wrong, the courier's words and the call's cause.
        self.gone_wrong: list[tuple[Build, str, frozenset[str]]] = []
        new = self._new_by_order()
        orders = records.orders_with_checks().prefetch_related("shipments")
        found = orders.in_bulk(new, field_name="reference")
        for reference, own in new.items():
            try:
                self._dispatch(reference, found.get(reference), own)
            except (Invalid, Refused) as error:
                for line in own:
                    line.problem = _in_words(error)
        self._follow_parcels()

    def _read(self, entry: Entry, carrier: str, answers: Mapping[str, str]) -> Line:
        # Beside a status, a date may be only the day on which it is expected.
        is_dated = entry.delivered_at and not entry.status
        line = Line(entry, Meaning.DELIVERED if is_dated else meaning_of(entry.status, answers))
        delivered_at = entry.delivered_at if line.meaning is Meaning.DELIVERED else None
        if entry.problem:
            line.problem = entry.problem
        elif line.meaning is Meaning.NOT_COLLECTED:
            line.remark = "The courier does not have it."
        elif not entry.tracking_number:
            line.remark = "It has no tracking number."
        elif any(at and local_date(at) > self.today for at in (delivered_at, entry.dispatched_at)):
            line.problem = "Its date is in the future."
        else:
            try:
                line.parcel = parse_parcel(carrier, entry.tracking_number, "", unusual=False)
            except Invalid as error:
                line.problem = f"{_in_words(error)} Use Dispatch, on its build."
        return line

    def _new_by_order(self) -> dict[str, list[Line]]:
        """The lines whose parcels are not yet recorded, by order reference."""
        parcels = [(line, line.parcel) for line in self.lines if line.parcel]
        known = shipments.recorded_parcels([parcel.tracking_number for _, parcel in parcels])
        claims, meanings, by_order = defaultdict(set), defaultdict(set), defaultdict(list)
        for line, _ in parcels:
            claims[identity(line.number)].add(_order_reference(line.entry))
            meanings[identity(line.number)].add(line.meaning)
        for line, parcel in parcels:
            number, reference = identity(line.number), _order_reference(line.entry)
            if recorded := known.get(number):
                line.parcel = parcel._replace(tracking_number=recorded.tracking_number)
            if not (recorded or reference):
                line.remark = "It is not for one of the shop's machines."
            elif recorded and reference not in ("", holder := recorded.shipment.order.reference):
                line.problem = f"That number is already on {holder}."
            elif Meaning.UNKNOWN in meanings[number] and Meaning.PROBLEM not in meanings[number]:
                line.problem = "The shop does not know one of its statuses. Say what that means."
            elif recorded:
                line.remark = "It is already recorded."
            elif Meaning.PROBLEM in meanings[number]:
                line.problem = "Something has gone wrong with it. Take it up with the courier."
            elif others := sorted(claims[number] - {"", reference}):
                line.problem = f"The report has that number for {', '.join(others)} too."
            else:
                by_order[reference].append(line)
        return by_order

    def _dispatch(self, reference: str, order: Order | None, lines: Sequence[Line]) -> None:
        if order is None or order.is_erased:
            raise Refused(f"There is no order {reference}.")
        former = {identity(n) for each in order.shipments.all() for n in each.former_numbers}
        named = defaultdict(list)
        for line in lines:
            if identity(line.number) in former:
                line.problem = "That number was undone or corrected. If it is right, use Dispatch."
            else:
                named[line.entry.reference.partition("/")[2].strip()].append(line)
        if "" in named:
            parcels, boxes = _for_whole_order(order, named)
        else:
            parcels, boxes = _for_named_machines(order, named), []
        if not parcels:
            return
        dispatch_gate.require_may_go(list(parcels), self.today, by_courier=True)
        if any(build.has_outdated_label for build in parcels):
            raise Refused(f"{dispatch_gate.OUTDATED_LABEL} Check where it went, and use Dispatch.")
        sent = [line for line in lines if not line.problem]
        days = [line.entry.dispatched_at for line in sent]
        days += [line.entry.delivered_at for line in sent if line.meaning is Meaning.DELIVERED]
        self.departures.append(Departure(parcels, boxes, min(filter(None, days), default=None)))
        for line in sent:
            line.dispatched = True

    def _follow_parcels(self) -> None:
        """All of a parcel's rows are read together, because a report may have them in any order."""
        rows, builds = defaultdict(list), defaultdict(list)
        for line in self.lines:
            if line.meaning in (Meaning.DELIVERED, Meaning.PROBLEM) and not line.problem:
                rows[line.number].append(line)
        left = records.without_returns(records.builds()).filter(
            stage=Stage.DISPATCHED, tracking_number__in=rows, item__order__customer__erased_at=None
        )
        for build in left.order_by("id"):
            builds[build.tracking_number].append(build)
        for departure in self.departures:
            for build, parcel in departure.parcels.items():
                builds[parcel.tracking_number].append(build)
        lost = records.builds().filter(
            returns__kind=Return.Kind.LOST, returns__cancelled_at=None, tracking_number__in=rows
        )
        about = Call.objects.still_relevant().filter(reason=Call.Reason.PARCEL_WRONG)
        known = dict(about.values_list("item", "cause"))
        for number in sorted(rows.keys() & builds.keys()):
            causes = {key for b in builds[number] for key in known.get(b.item_id, "").split()}
            self._follow(rows[number], builds[number], frozenset(causes))
        for build in lost.filter(item__order__customer__erased_at=None).order_by("id"):
            self._follow_lost(rows[build.tracking_number], build, known.get(build.item_id, ""))

    def _follow_lost(self, lines: Sequence[Line], build: Build, known: str) -> None:
        """The customer may now have the machine, as well as its refund or its replacement."""
        if line := next((each for each in lines if each.meaning is Meaning.DELIVERED), None):
            line.remark = "It is recorded as lost, but the courier says that it was delivered."
            if "found" not in known.split():
                status = sanitise(line.entry.status) or "Delivered"
                self.gone_wrong.append((build, status, frozenset(["found"])))
                line.raised_call = True

    def _follow(
        self, lines: Sequence[Line], builds: Sequence[Build], known: frozenset[str]
    ) -> None:
        problems = [line for line in lines if line.meaning is Meaning.PROBLEM]
        delivered = [line for line in lines if line.meaning is Meaning.DELIVERED]
        number = lines[0].number
        went_back = number in known or not all(is_only_missing(p.entry.status) for p in problems)
        if delivered and not went_back:
            at = min(filter(None, (line.entry.delivered_at for line in delivered)), default=None)
            self.arrivals |= dict.fromkeys((build.pk for build in builds), at)
            left_at = builds[0].dispatched_at or builds[0].stage_began(Stage.FINAL_CHECK)
            is_too_early = at and local_date(at) < local_date(left_at)
            for line in delivered:
                line.delivered = True
                line.remark = "That is before its dispatch, whose date is used." * bool(
                    is_too_early
                )
            return
        last = (delivered or problems)[-1]
        cause = known | {number if went_back else "missing", *(["ended"] if delivered else [])}
        if cause != known:
            status = sanitise(last.entry.status) or "Delivered"
            self.gone_wrong.append((builds[0], status, cause))
            last.raised_call = True
        for line in problems:
            line.remark = "Something has gone wrong with it, so sales have a call to make."
        for line in delivered:
            line.remark = "It had gone wrong, so it may have reached the shop. Its call asks."


def _in_words(error: Invalid | Refused) -> str:
    return " ".join(error.errors.values()) if isinstance(error, Invalid) else str(error)


def _order_reference(entry: Entry) -> str:
    """A parcel with a quote's or a return's number, such as one coming back, is no dispatch."""
    typed = entry.reference.partition("/")[0].strip().upper()
    with suppress(ValueError):
        if typed.endswith((reference := parse_reference(entry.reference)).removeprefix("CB-")):
            return reference
    return ""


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
