"""A sheet of card serials."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from cobaltshop.import_export.columns import SHIPPED, with_vat, without_vat
from cobaltshop.import_export.progress import ProgressReader, doubt_crosses, parse_card_serial
from orders.pricing import Terms
from stock.serials import looks_like_product_barcode
from workshop.models import Workshop
from workshop.money import pounds
from workshop.sheets import cells
from workshop.sheets.grids import Progress
from workshop.sheets.questions import Columns, Questions, Vocabulary
from workshop.sheets.tables import (
    ImportIssues,
    Layout,
    ReadOptions,
    Row,
    Sheet,
    normalise,
    read_sheet,
)
from workshop.text import clean_line

_COST = "cost, unit cost, cost each, cost price, purchase price, price paid, price"
CARDS = Columns(
    Layout(
        {
            "serial": "serial, serials, serial number, serial numbers, serial no, s/n, gpu serial, "
            "gpu serial number, card serial, card serial number",
            "status": "status",
            "order": "used in order, used in, used for, used on, fitted in, fitted to, "
            "installed in, allocated to, sold to, customer order, customer",
            "shipped": f"{SHIPPED}, sold, date sold, used, fitted",
            "faulty": "faulty, dead, doa, returned",
            "supplier": "supplier, bought from, purchased from, vendor, seller, sold by, from",
            "cost": _COST,
            "net_cost": without_vat(f"{_COST}, "),
            "gross_cost": with_vat(f"{_COST}, "),
        },
        key_fields=("serial",),
        required=(("serial",),),
        headerless_pattern=re.compile(r"[^\s,;|\d]*\d[^\s,;|]*"),
    ),
    {
        "serial": "Serial",
        "status": "Status",
        "order": "The order that it was used in",
        "shipped": "Gone: yes, no or a date",
        "faulty": "Faulty: yes, no or a date",
        "supplier": "Supplier",
        "cost": "Cost",
        "net_cost": "Cost, before VAT",
        "gross_cost": "Cost, with VAT",
    },
    {
        r"\b(used|sold(?! by)|shipped|d[ie]spatched|gone|fitted|installed|built|allocated|"
        r"faulty|rma|status)\b": "It may show that a card is not on the shelf."
    },
)
_STATUSES = Vocabulary(
    {
        "free": "On the shelf",
        "reserved": "On the shelf, for an order",
        "used": "In a machine",
        "elsewhere": "Faulty, returned or not here yet",
    },
    {
        "free": "free, in stock, stock, available, new, received, spare, on the shelf",
        "reserved": "reserved, allocated",
        "used": "fitted, shipped, dispatched, despatched, sold, used",
        "elsewhere": "quarantined, faulty, returned, returned to supplier, rma, on order, ordered",
    },
)
_GONE = re.compile(r"\b(doa|dead|faulty|sent back|returned|sold(?! by)|shipped)\b", re.I)
NOT_ON_SHELF = "Left out, as not on the shelf"
_NO_ORDER = {"", "no", "n", "none", "notyet", "spare", "stock", "instock", "free", "unused"}


@dataclass(frozen=True, slots=True)
class SheetCard:
    row: int
    serial: str
    is_on_shelf: bool
    # The sheet's own number for the order that it is in, or is kept for.
    order: str = ""
    has_left: bool = False
    # Before VAT.
    cost: Decimal | None = None
    supplier: str = ""

    def __str__(self) -> str:
        cost = "" if self.cost is None else f"{pounds(self.cost)} before VAT"
        return " · ".join(filter(None, [self.serial, cost, self.supplier]))


def read_cards(
    data: bytes, read_options: ReadOptions, questions: Questions, now: datetime, progress: Progress
) -> list[SheetCard]:
    issues, layout = questions.issues, CARDS.layout.also(questions.answers.columns)
    sheet = read_sheet(data, [layout], read_options, issues, progress)
    reader = ProgressReader(questions, now, month_first=read_options.month_first)
    found, vat_rate = dict[str, SheetCard](), Workshop.current().vat_rate
    columns = questions.columns(sheet, CARDS, _guesses(sheet))
    doubtful = _rows_noted_as_gone(sheet, set(columns.values()))
    for row in sheet.rows(issues, columns):
        card = _card(row, reader, vat_rate)
        if card and card.is_on_shelf and row.number in doubtful:
            why = "Left out, as a note suggests that it is faulty or gone. If not, use Goods in"
            issues.warn(why, row.number)
        elif card:
            first = found.setdefault(card.serial.upper(), card)
            if first is not card and (first.is_on_shelf or card.is_on_shelf):
                issues.add_cell_problem(row, "serial", f"{card.serial} is also in row {first.row}.")
    doubt_crosses(questions)
    serials = {card.row: card.serial for card in found.values() if card.is_on_shelf}
    _warn_of_lost_zeros(serials, issues)
    if barcodes := [row for row, serial in serials.items() if looks_like_product_barcode(serial)]:
        issues.warn("Looks like the product barcode on the box, so check it", *barcodes)
    return list(found.values())


def _guesses(sheet: Sheet) -> dict[str, int]:
    """A bare order number may be the supplier's. If so, every card has one."""
    if "order" in CARDS.layout.columns(sheet.headings):
        return {}
    for n, heading in enumerate(sheet.headings):
        is_order = re.fullmatch("(order|job)(no|number|ref)?", normalise(heading))
        if is_order and 0 < len(list(sheet.values(n))) < len(sheet.body):
            return {"order": n}
    return {}


def _rows_noted_as_gone(sheet: Sheet, read: set[int]) -> set[int]:
    return {
        number
        for number, texts in sheet.body
        if any(_GONE.search(text) for n, text in enumerate(texts) if n not in read)
    }


def _card(row: Row, reader: ProgressReader, vat_rate: Decimal) -> SheetCard | None:
    issues, status = reader.issues, reader.questions.meaning(row, "status", _STATUSES)
    order = issues.read(row, "order", _order) or ""
    has_left = reader.has_happened(row, "shipped")
    if status == "elsewhere" or reader.has_happened(row, "faulty"):
        order, is_on_shelf = "", False
    else:
        is_on_shelf = not (has_left or status == "used" or (order and status != "reserved"))
    # Nobody need mend the serial of a card that has gone.
    heard = issues if is_on_shelf else ImportIssues()
    if (serial := heard.read(row, "serial", parse_card_serial)) is None:
        heard.add_cell_problem(row, "serial", "This is required.")
        if not is_on_shelf:
            issues.warn(NOT_ON_SHELF, row.number)
        return None
    cost = _cost(row, reader.questions, heard, vat_rate)
    supplier = heard.read(row, "supplier", lambda cell: clean_line(cells.parse_line(cell), 100))
    return SheetCard(row.number, serial, is_on_shelf, order, has_left, cost, supplier or "")


def _cost(row: Row, questions: Questions, heard: ImportIssues, rate: Decimal) -> Decimal | None:
    for name, has_vat in {"net_cost": False, "gross_cost": True, "cost": None}.items():
        if (amount := heard.read(row, name, cells.parse_amount)) is None:
            continue
        said = cells.says_vat_is_included(row.cells[name])
        if said is None and has_vat is None:
            choices = {"net": "It is before VAT", "gross": "It includes VAT"}
            doubt = "does not say whether it includes VAT"
            said = questions.reading(row, name, doubt, choices, "net") == "gross"
        return Terms(rate, rate).net(amount) if (has_vat if said is None else said) else amount
    return None


def _order(cell: str) -> str:
    text = cells.parse_identifier(cells.parse_value(cell))
    return "" if normalise(text) in _NO_ORDER else text


def _warn_of_lost_zeros(serials: Mapping[int, str], issues: ImportIssues) -> None:
    numeric = {row: len(serial) for row, serial in serials.items() if serial.isdigit()}
    lengths = Counter(numeric.values())
    if short := [row for row, length in numeric.items() if length > 6 and lengths[length + 1]]:
        issues.warn("A digit shorter than others, so check for a lost leading zero", *short)
