"""Turns one order's rows into an API request body, which is validated like any other order."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from builds.stages import STARTED_NOT_PASSED, Stage
from cobaltshop.import_export import addresses, shopify
from cobaltshop.import_export.catalogue import COUNT, NOT_A_MACHINE, Catalogue, without_count
from cobaltshop.import_export.columns import ORDERS
from cobaltshop.import_export.options import ImportOptions
from cobaltshop.import_export.paid import read_paid
from cobaltshop.import_export.prices import PriceReader, SheetLine
from cobaltshop.import_export.progress import (
    BLANK,
    CONFIRMED,
    PAID,
    RECEIVED,
    ProgressReader,
    RowStatus,
    SheetMachine,
)
from cobaltshop.selectors.order_reader import order_reader
from orders.delivery import COLLECTION, COURIER
from orders.drafts import Arrival, ItemDraft
from orders.limits import MOST_IN_A_LINE, MOST_MACHINES
from orders.pricing import NOTHING
from sizing.workload import FIELDS, parse_workload, without_foreign_values
from workshop.calendar import written
from workshop.errors import Invalid
from workshop.models import Workshop
from workshop.sheets import cells, dates
from workshop.sheets.grids import BadFile
from workshop.sheets.questions import NOTES, Questions
from workshop.sheets.tables import ImportIssues, Row, normalise

# The next replan may close a call for every machine in one query, and SQLite allows only 32,766
# parameters.
MAX_MACHINES = 30_000
TOO_MANY_MACHINES = f"That is over {MAX_MACHINES:,} machines. Import it in parts."
_CUSTOMER = ("name", "email", "phone", "organisation")
_DETAILS = ("needed_by", "po_number", "shipping_method", "other_goods", "advised")
_ADDRESS = ("line1", "line2", "town", "postcode")
# The API's name for each.
_DELIVERY = {
    "not_before": "not_before",
    "together": "together",
    "delivery_contact": "contact_name",
    "delivery_phone": "contact_phone",
    "delivery_instructions": "instructions",
}
_country = cells.one_of(
    {
        "GB": "gb, gbr, uk, united kingdom, great britain, england, scotland, wales, "
        "northern ireland, im, isle of man, je, jersey, gg, guernsey"
    },
    "The address must be in the UK.",
)


@dataclass(frozen=True, slots=True)
class SheetOrder:
    """One order of a sheet, and the row on which it starts."""

    row: int
    arrival: Arrival
    confirmed: bool
    paid: bool = False
    # One for each of the draft's items.
    machines: Sequence[SheetMachine] = ()
    total: Decimal | None = None
    # Only if it is not the total.
    paid_amount: Decimal | None = None
    # What a web shop paid back afterwards.
    refunded: Decimal | None = None
    # It is finished, and is read only to be compared with what is stored. This says how it ended.
    left_out_as: str = ""

    @property
    def is_past(self) -> bool:
        return all(machine.stage is Stage.DELIVERED for machine in self.machines)

    @property
    def is_under_way(self) -> bool:
        return any(m.serial or m.is_held or m.stage is not Stage.QUEUED for m in self.machines)

    @property
    def items(self) -> list[tuple[ItemDraft, SheetMachine]]:
        return list(zip(self.arrival.draft.items, self.machines, strict=True))


class OrderRows:
    def __init__(
        self, progress: ProgressReader, source: str, most_machines: int, options: ImportOptions
    ) -> None:
        self.progress, self.questions, self.issues = progress, progress.questions, progress.issues
        self.source, self.room, self.options = source, most_machines, options
        self.catalogue, self.vat_rate = Catalogue(), Workshop.current().vat_rate
        self.read_open = order_reader(retired_too=True)
        self.read_past = order_reader(retired_too=True, needs_contact=False)
        self.parse_datetime = partial(dates.parse_datetime, month_first=progress.month_first)
        self.order_parsers: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys(["name", "first_name", "last_name", "organisation"], cells.parse_line),
            **dict.fromkeys(_ADDRESS, cells.parse_text),
            **{f"bill_{name}": cells.parse_line for name in ("name", *_ADDRESS)},
            "refunded": cells.parse_amount,
            **dict.fromkeys(["phone", "mobile", "delivery_phone"], _phone),
            **dict.fromkeys(
                ["confirmed", "advised", "for_collection", "together"], cells.parse_bool
            ),
            "email": lambda cell: cells.parse_value(cell).removeprefix("mailto:"),
            "country": _country,
            "date": self.date_ordered,
            **dict.fromkeys(["needed_by", "not_before"], self.day),
            "po_number": lambda cell: cells.parse_identifier(cells.parse_line(cell)),
            **dict.fromkeys(["shipping_method", "delivery_contact"], cells.parse_line),
            **dict.fromkeys(["other_goods", "delivery_instructions"], cells.parse_text),
        }
        self.workload = dict.fromkeys(FIELDS, cells.parse_value)
        self.workload |= {"model": cells.parse_line, "params_b": cells.parse_decimal}

    def date_ordered(self, cell: str) -> datetime | None:
        at = self.parse_datetime(cell)
        # A day's grace allows for a sheet that was written in another time zone.
        if at and at > self.progress.now + timedelta(days=1):
            raise ValueError(
                f"An order cannot be dated {written(at.date())}, which is still to come."
            )
        return at

    def day(self, cell: str) -> date | None:
        at = self.parse_datetime(cell)
        return at.date() if at else None

    def entry(
        self, reference: str, statuses: Sequence[RowStatus], wanted: Sequence[RowStatus]
    ) -> SheetOrder | None:
        """Only the `wanted` rows give machines. Returns None if it has none, or cannot be read."""
        rows, kept = [each.row for each in statuses], {each.row.number: each for each in wanted}
        notes = [note for row in rows for note in self.take_notes(row)]
        sold = [each.row for each in statuses if each.status != Stage.CANCELLED]
        # A Shopify export has one row for the order's details, which is not a line of it.
        goods = [
            self.line(row, is_left_out=row.number not in kept)
            for row in sold
            if row.headings.keys() & {"machine", "goods"}
        ]
        if not (built := [line for line in goods if not (line.name or line.is_left_out)]):
            return None
        lines = [next(each for each in wanted if each.row is line.row) for line in built]
        values, source_rows = self.order_fields(rows)
        self.room -= sum(line.count for line in built)
        if self.room < 0:
            raise BadFile(TOO_MANY_MACHINES)
        is_exact = self.source == shopify.SOURCE
        charges = PriceReader(self.questions, sold, goods, self.vat_rate, exact=is_exact).read()
        item_rows, items, machines = list[Row](), list[dict[str, Any]](), []
        for line, status in zip(built, lines, strict=True):
            item_rows += [line.row] * line.count
            items += self.items(line)
            machines += self.progress.machines(status, line.count, values.get("date"))
        is_past = all(each.status == Stage.DISPATCHED for each in lines)
        gone, total = [line for line in goods if line.is_left_out], charges.total_with(built)
        payment, paid_amount = read_paid(self.progress, sold, gone, total)
        if payment == "part":
            notes += [_quoted(row, n) for row in rows for n in ("paid", "owing") if n in row.cells]
        if not is_past:
            notes += [
                _quoted(e.row, "tracking_number") for e in lines if "tracking_number" in e.row.cells
            ]
        if is_past or self.options.advised:
            values["advised"] = True
        body = self.request_body(values, notes, is_past=is_past) | {"items": items}
        try:
            draft = (self.read_past if is_past else self.read_open)(body)
        except Invalid as error:
            self.report_errors(error, defaultdict(lambda: rows[0], source_rows), item_rows, values)
            return None
        confirmed, paid = self.standing(wanted, payment, is_ticked=values.get("confirmed"))
        if not confirmed and any(machine.serial for machine in machines):
            self.issues.warn("Its card is not recorded, as it is not confirmed", rows[0].number)
        at = values.get("date") or min(filter(None, (m.left_at for m in machines)), default=None)
        arrival = Arrival(
            draft, self.source, reference, draft.digest(), at, charges=charges.order_fields
        )
        # Today's list price is not what an old machine was sold for.
        total = None if is_past and any(line.amount is None for line in built) else total
        money = total, paid_amount, values.get("refunded")
        return SheetOrder(rows[0].number, arrival, confirmed, paid, machines, *money)

    def standing(
        self, wanted: Sequence[RowStatus], payment: str | None, *, is_ticked: bool | None
    ) -> tuple[bool, bool]:
        """Whether the order is confirmed, and whether it is paid."""
        statuses = {each.status for each in wanted}
        here = [each for each in wanted if each.status != Stage.DISPATCHED]
        if RECEIVED in statuses and any(each.status != RECEIVED for each in here):
            why = "An order is confirmed whole, or not at all."
            self.issues.add_cell_problem(here[-1].row, "status", why)
        is_unpaid = payment not in (None, "yes")
        is_sure = (
            self.options.confirm
            or is_ticked
            or statuses & {CONFIRMED, Stage.DISPATCHED, *STARTED_NOT_PASSED}
        )
        if payment == "yes" or (PAID in statuses and payment in (None, BLANK)):
            return bool(is_sure) or is_ticked is None or RECEIVED not in statuses, True
        confirmed = bool(is_sure) or not (is_unpaid or RECEIVED in statuses)
        if is_unpaid and here and (confirmed or RECEIVED not in statuses or payment == "part"):
            result = "but confirmed all the same" if confirmed else "so it is not confirmed"
            self.issues.warn(f"Not paid in full, {result}", here[0].row.number)
        elif is_unpaid and not here:
            why = "It has left, and is not paid in full. Record its invoice to see it under Money"
            self.issues.warn(why, wanted[0].row.number)
        return confirmed, False

    def take_notes(self, row: Row) -> Iterator[str]:
        """Words that cannot be read as their column's value are taken out of the row."""
        for name in list(row.cells):
            if name == NOTES:
                yield self.issues.read(row, name, _note) or ""
            elif name.startswith(NOTES):
                yield _quoted(row, name)
            elif self.is_free_text(name, row.cells[name]):
                yield _quoted(row, name)
                why = f"The words under {row.headings[name]} cannot be read, and go in the notes"
                self.issues.warn(why, row.number)
                del row.cells[name]

    def is_free_text(self, name: str, cell: str) -> bool:
        if name in ("total", "net_total", "vat", "carriage", "discount"):
            return not any(map(str.isdigit, cell)) and cell[0].isalpha()
        if name not in ("needed_by", "not_before", "task") or cell.startswith("#"):
            return False
        try:
            parse_workload({name: cells.parse_value(cell)}) if name == "task" else self.day(cell)
        except (Invalid, ValueError):
            return any(map(str.isalpha, cell))
        return False

    def line(self, row: Row, *, is_left_out: bool) -> SheetLine:
        """Nobody need mend a row that is left out."""
        questions = (
            Questions(self.questions.answers, ImportIssues()) if is_left_out else self.questions
        )
        count = self.quantity(row, questions.issues)
        slug = questions.meaning(row, "machine", self.catalogue.vocabulary)
        if slug == NOT_A_MACHINE or "goods" in row.cells:
            name = " ".join(row.cells["machine" if slug else "goods"].split())
            if slug and not is_left_out:
                self.issues.warn("Not built, as it is not a machine", row.number)
            return SheetLine(row, count, name, is_left_out=is_left_out)
        machine, skus = self.catalogue.machines.get(slug or ""), _skus(row, questions.issues)
        extras = sum(filter(None, map(self.catalogue.extra_price, skus)), NOTHING)
        return SheetLine(row, count, "", machine.price if machine else None, extras, is_left_out)

    def slug(self, row: Row) -> str | None:
        return self.questions.meaning(row, "machine", self.catalogue.vocabulary)

    def order_fields(self, rows: Sequence[Row]) -> tuple[dict[str, Any], dict[str, Row]]:
        """Returns the order's values, and the row that gave each.

        Later rows may repeat a value or leave it blank.
        """
        values: dict[str, Any] = {}
        source_rows: dict[str, Row] = {}
        for row in rows:
            for name in filter(self.order_parsers.__contains__, row.cells):
                if (value := self.issues.read(row, name, self.order_parsers[name])) in (None, ""):
                    continue
                first = source_rows.setdefault(name, row)
                values.setdefault(name, value)
                if first is not row and normalise(str(values[name])) != normalise(str(value)):
                    why = f"Row {first.number} has the same reference, but '{first.cells[name]}'."
                    self.issues.add_cell_problem(row, name, why)
        return values, source_rows

    def quantity(self, row: Row, issues: ImportIssues) -> int:
        """Takes any count out of the machine's cell, as in "2 x Cobalt"."""
        most = MOST_IN_A_LINE if "goods" in row.cells else MOST_MACHINES
        count = issues.read(row, "quantity", partial(cells.parse_count, most=most))
        if "machine" not in row.cells or self.catalogue.slug(row.cells["machine"]):
            return count or 1
        name, named = without_count(row.cells["machine"])
        if COUNT.search(name):
            issues.add_cell_problem(row, "machine", "Put each model on a row of its own.")
        elif named and count not in (None, named):
            why = f"This is {named} machines, but {row.headings['quantity']} says {count}."
            issues.add_cell_problem(row, "machine", why)
        elif named:
            row.cells["machine"], row.cells["quantity"] = name, str(named)
        return named or count or 1

    def request_body(
        self, values: Mapping[str, Any], notes: list[str], *, is_past: bool
    ) -> dict[str, Any]:
        customer = {name: values.get(name) for name in _CUSTOMER}
        parts = filter(None, [values.get("first_name"), values.get("last_name")])
        customer["name"] = values.get("name") or " ".join(parts)
        if mobile := values.get("mobile"):
            # Texts need the mobile, and an order has room for one number.
            notes = [*notes, f"Other phone: {customer['phone']}" if customer["phone"] else ""]
            customer["phone"] = mobile
        address = addresses.completed({name: values.get(name) for name in _ADDRESS})
        # Only a collection may have no address, and an old sale's is often not to hand.
        is_collection = values.get("for_collection") or (is_past and not any(address.values()))
        delivery = {theirs: values.get(ours) for ours, theirs in _DELIVERY.items()}
        return {
            "customer": customer,
            "address": address,
            "billing": {name: values.get(f"bill_{name}") for name in ("name", *_ADDRESS)},
            "notes": "\n".join(dict.fromkeys(filter(None, notes))),
            "delivery": delivery | {"method": COLLECTION if is_collection else COURIER},
            **{name: values.get(name) for name in _DETAILS},
        }

    def items(self, line: SheetLine) -> Iterator[dict[str, Any]]:
        row, read = line.row, partial(self.issues.read, line.row)
        job = {
            name: read(name, parse) for name, parse in self.workload.items() if name in row.cells
        }
        item = {
            "machine": self.slug(row),
            "workload": without_foreign_values(job),
            "extras": _skus(row, self.issues),
            "workshop_note": read("workshop_note", _note),
        }
        return (item | {"price": None if p is None else str(p)} for p in line.unit_prices)

    def report_errors(
        self,
        error: Invalid,
        source_rows: Mapping[str, Row],
        item_rows: Sequence[Row],
        values: Mapping[str, Any],
    ) -> None:
        """Turns the request's paths, such as items.1.workload.task, back into cells."""
        ours = {theirs: name for name, theirs in _DELIVERY.items()}
        for path, why in error.errors.items():
            match path.split("."):
                case ["items"]:
                    why = f"An order has at most {MOST_MACHINES} machines."
                    self.issues.add_cell_problem(item_rows[-1], "quantity", why)
                case ["items", position, "extras"]:
                    self.issues.add_cell_problem(item_rows[int(position)], "extra_skus", why)
                case ["items", position, *_, name]:
                    self.issues.add_cell_problem(item_rows[int(position)], name, why)
                case [*_, "phone"] if "mobile" in values:
                    self.issues.add_cell_problem(source_rows["mobile"], "mobile", why)
                case ["address", "town"] if "line1" in values and "town" not in values:
                    why = "There is no town. Put it at the end of the address, after a comma."
                    row = source_rows["line1"]
                    self.issues.add_cell_problem(
                        row, "town" if "town" in row.headings else "line1", why
                    )
                case [*_, name]:
                    row = source_rows[name := ours.get(name, name)]
                    heading = row.headings.get(name) or ORDERS.labels.get(name, name)
                    self.issues.add_problem(why, row.number, heading)


def _skus(row: Row, issues: ImportIssues) -> list[str]:
    return (issues.read(row, "extra_skus", cells.parse_value) or "").replace(",", " ").split()


def _phone(cell: str) -> str:
    return cells.parse_identifier(cells.parse_value(cell))


def _quoted(row: Row, name: str) -> str:
    return f"{row.headings[name].rstrip('?:')}: {row.cells[name]}"


def _note(cell: str) -> str:
    """A note may say anything at all, even #N/A."""
    return cell if cell.startswith("#") and " " not in cell else cells.parse_text(cell)
