"""What a sheet says has been paid for one order."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from cobaltshop.import_export.prices import SheetLine, expected, once_or_each
from cobaltshop.import_export.progress import BLANK, ProgressReader
from orders.pricing import NOTHING
from workshop.sheets import cells
from workshop.sheets.questions import Vocabulary
from workshop.sheets.tables import Row

_OWING = Vocabulary(
    {"nothing": "Nothing is owed", "something": "Something is owed"},
    {
        "nothing": "no, n, false, nil, none, nothing, zero, paid, paid in full, settled, cleared",
        "something": "yes, y, true, due, owing, unpaid, overdue",
    },
)


class Paid(NamedTuple):
    # One of `PAYMENTS`, or BLANK, or None if the sheet has no column for it.
    word: str | None
    # If the sheet gives a figure, and it is not simply the total.
    amount: Decimal | None = None


def read_paid(
    reader: ProgressReader, rows: Sequence[Row], gone: Sequence[SheetLine], total: Decimal | None
) -> Paid:
    """`total` is for what is imported. The `gone` lines have left, and take their money along."""
    said = [(row, each) for row in rows if (each := reader.payment_in(row)) is not None]
    amounts = [(row, each) for row, each in said if isinstance(each, Decimal)]
    words = {each for _, each in said if isinstance(each, str)}
    owed = [(row, each) for row in rows if (each := _owing(reader, row)) is not None]
    debts = [(row, each) for row, each in owed if isinstance(each, Decimal)]
    whole = (total or NOTHING) + (expected(gone) or NOTHING)

    def add_up(
        name: str, own: list[tuple[Row, Decimal]], other: list[tuple[Row, Decimal]]
    ) -> Decimal:
        others = {sum((each for _, each in other), NOTHING), *(each for _, each in other[:1])}
        is_exact = any(whole - n * each in others for _, each in own[:1] for n in (1, len(own)))
        return once_or_each(
            reader.questions, name, own, lambda x: whole - x in others if is_exact else x <= whole
        )

    paid, owing = add_up("paid", amounts, debts), add_up("owing", debts, amounts)
    if owed and len(debts) == len(owed) and not owing and not (total and paid > total):
        if "no" in words:
            why = f"Nothing is owed, but {said[0][0].headings['paid']} says that it is not paid."
            reader.issues.add_cell_problem(owed[0][0], "owing", why)
        return Paid("yes")
    beside = sum((each for row, each in amounts if any(row is ln.row for ln in gone)), NOTHING)
    paid -= min(expected(gone) or beside, max(beside, paid - (total or paid)))
    if not amounts and owing and total:
        paid = max(total - owing, NOTHING)
    elif amounts and owing and total and paid + owing != total:
        why = "What is paid and what is owed do not add up to its total, so check it"
        reader.issues.warn(why, rows[0].number)
    if total and paid >= total:
        if paid > total:
            reader.issues.warn("More was paid than it comes to, so check it", rows[0].number)
        return Paid("yes", paid if paid > total else None)
    if paid or owed or len(words) > 1:
        return Paid("part", paid or None)
    return Paid(words.pop() if words else BLANK if "paid" in rows[0].headings else None)


def _owing(reader: ProgressReader, row: Row) -> Decimal | str | None:
    if re.search(r"\d", row.cells.get("owing", "")):
        return reader.issues.read(row, "owing", cells.parse_amount)
    meaning = reader.questions.meaning(row, "owing", _OWING)
    return NOTHING if meaning == "nothing" else meaning
