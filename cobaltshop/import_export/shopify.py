"""Shopify's order export, rewritten as rows of an ordinary order sheet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from cobaltshop.import_export.catalogue import Catalogue
from orders.pricing import NOTHING, share_out
from orders.webshops.request_builder import billing_of
from orders.webshops.snapshots import Snapshot
from workshop.sheets.cells import parse_amount
from workshop.sheets.tables import ImportIssues, Layout, Row

SOURCE = "shopify"
_ADDRESS_HEADINGS = {
    "line1": "Address1",
    "line2": "Address2",
    "town": "City",
    "postcode": "Zip",
    "country": "Country",
}
_ADDRESS_KINDS = ("Shipping", "Billing")
# The headings that can give each of the order's fields, best first.
_ORDER = {
    "date": ["Created at"],
    "name": ["Shipping Name", "Billing Name"],
    "organisation": ["Shipping Company", "Billing Company"],
    "email": ["Email"],
    "shipping_method": ["Shipping Method"],
    "phone": ["Shipping Phone", "Phone", "Billing Phone"],
}
_MONEY = {
    "carriage": "Shipping",
    "vat": "Taxes",
    "refunded": "Refunded Amount",
    "owing": "Outstanding Balance",
}
_HEADINGS = [
    *("Name", "Id", "Currency", "Notes", "Note Attributes"),
    *("Financial Status", "Fulfillment Status", "Cancelled at"),
    *("Lineitem sku", "Lineitem name", "Lineitem fulfillment status"),
    *("Lineitem quantity", "Lineitem price", "Lineitem discount"),
    *("Subtotal", "Shipping", "Taxes", "Total", "Refunded Amount", "Outstanding Balance"),
    *(heading for headings in _ORDER.values() for heading in headings),
    *(
        f"{address_kind} {part}"
        for address_kind in _ADDRESS_KINDS
        for part in _ADDRESS_HEADINGS.values()
    ),
]

EXPORT = Layout(
    {heading: heading for heading in _HEADINGS},
    key_fields=("Lineitem quantity", "Lineitem name", "Lineitem sku"),
    required=(("Name",), ("Lineitem quantity",), ("Lineitem sku", "Lineitem name")),
)


def to_order_rows(rows: Sequence[Row], issues: ImportIssues) -> Iterator[Row]:
    catalogue, orders = Catalogue(), defaultdict(list)
    for row in rows:
        if "Name" in row.cells:
            orders[row.cells["Name"]].append(row)
        else:
            issues.add_cell_problem(row, "Name", "This is required: it says whose line this is.")
    for lines in orders.values():
        # Only one of an order's rows has its details, and sorting may have moved it.
        main_row = max(lines, key=lambda row: len(row.cells))
        if closed_status := _closed_status(main_row):
            issues.warn(f"Left out, as Shopify has {closed_status} it", *(r.number for r in lines))
        else:
            yield from _order(main_row, lines, catalogue, issues)


def _folded_cell(row: Row, heading: str) -> str:
    return row.cells.get(heading, "").casefold()


def _closed_status(main_row: Row) -> str:
    if _folded_cell(main_row, "Cancelled at") or _folded_cell(main_row, "Financial Status") in (
        "refunded",
        "voided",
    ):
        return "cancelled or refunded"
    return "fulfilled" if _folded_cell(main_row, "Fulfillment Status") == "fulfilled" else ""


def _order(
    main_row: Row, lines: Sequence[Row], catalogue: Catalogue, issues: ImportIssues
) -> Iterator[Row]:
    machines, others, goods = [], [], []
    amounts, money = _money(main_row, lines, issues)
    for line, amount in zip(lines, amounts, strict=True):
        if _folded_cell(line, "Lineitem fulfillment status") == "fulfilled":
            issues.warn("Left out, as Shopify has fulfilled it", line.number)
            # The VAT is for the whole order, so now it can show only that there was none.
            if Decimal(money.get("vat", 0)):
                del money["vat"]
        elif slug := _machine(line, catalogue, issues):
            machines.append(_item(line, "machine", slug, amount))
        else:
            name = line.cells.get("Lineitem name") or line.cells.get("Lineitem sku", "")
            goods.append(f"{line.cells.get('Lineitem quantity', '1')} x {name}")
            others.append(_item(line, "goods", name or "Other goods", amount))
            is_extra = _folded_cell(line, "Lineitem sku") in catalogue.extras
            advice = ", so add it to its machine as an extra" if is_extra else ""
            issues.warn(f"Not built, as '{name}' is not a machine{advice}", line.number)
    if machines:
        _check(main_row, issues)
        details = _details(main_row, goods)
        yield Row(details.number, details.cells | money, {**details.headings, **_MONEY})
        reference = {"reference": details.cells["reference"]}
        headings = {"reference": details.headings["reference"]}
        yield from (
            Row(r.number, r.cells | reference, {**r.headings, **headings})
            for r in [*machines, *others]
        )


def _machine(line: Row, catalogue: Catalogue, issues: ImportIssues) -> str | None:
    sku, name = line.cells.get("Lineitem sku", ""), line.cells.get("Lineitem name", "")
    try:
        return catalogue.slug_for_line(sku, name)
    except ValueError as error:
        issues.add_cell_problem(line, "Lineitem sku", str(error))
        return None


def _check(main_row: Row, issues: ImportIssues) -> None:
    if _folded_cell(main_row, "Currency") not in ("", "gbp"):
        issues.add_cell_problem(main_row, "Currency", "Prices must be in pounds (GBP).")
    if _folded_cell(main_row, "Financial Status") == "partially_refunded":
        issues.warn("Partly refunded, so check that every machine is still wanted", main_row.number)
    if "Id" not in main_row.cells:
        issues.warn("With no Id, a webhook will not know that it is here", main_row.number)


def _money(
    main_row: Row, lines: Sequence[Row], issues: ImportIssues
) -> tuple[Sequence[Decimal | None], dict[str, str]]:
    """What each line came to with its share of any discount and tax, and the order's own sums."""

    def read(row: Row, heading: str) -> Decimal:
        return issues.read(row, heading, parse_amount) or NOTHING

    listed = [
        read(line, "Lineitem price") * (read(line, "Lineitem quantity") or 1)
        - read(line, "Lineitem discount")
        for line in lines
    ]
    if not (total := read(main_row, "Total")):
        return [each if each > 0 else None for each in listed], {}
    goods, carriage, vat = (read(main_row, name) for name in ("Subtotal", "Shipping", "Taxes"))
    if vat and total == goods + carriage + vat:
        carriage += share_out(vat, [goods, carriage])[1]
    # A code for free delivery comes off the total, and not off this column.
    carriage = min(carriage, max(total - goods, NOTHING))
    money = {"carriage": str(carriage), "refunded": str(read(main_row, "Refunded Amount"))}
    if "Taxes" in main_row.cells:
        money["vat"] = str(vat)
    if _folded_cell(main_row, "Financial Status") == "partially_paid":
        money["owing"] = str(read(main_row, "Outstanding Balance") or total)
    return share_out(total - carriage, listed), money


def _item(line: Row, kind: str, name: str, amount: Decimal | None) -> Row:
    cells = {kind: name, "quantity": line.cells.get("Lineitem quantity", "1")}
    if amount is not None:
        cells["line_total"] = str(amount)
    headings = {"quantity": "Lineitem quantity", "line_total": "Lineitem price"}
    return Row(line.number, cells, headings | {kind: "Lineitem sku"})


def _details(main_row: Row, goods: Sequence[str]) -> Row:
    address_kind = next(
        (
            address_kind
            for address_kind in _ADDRESS_KINDS
            if f"{address_kind} Address1" in main_row.cells
        ),
        _ADDRESS_KINDS[0],
    )
    choices = _ORDER | {
        name: [f"{address_kind} {part}"] for name, part in _ADDRESS_HEADINGS.items()
    }
    choices["reference"] = ["Id", "Name"]
    headings = {n: next((h for h in hs if h in main_row.cells), hs[0]) for n, hs in choices.items()}
    cells = {name: main_row.cells[h] for name, h in headings.items() if h in main_row.cells}
    paid = _folded_cell(main_row, "Financial Status") in ("paid", "partially_refunded")
    cells |= {"status": "paid" if paid else "received", "notes": _notes(main_row, goods)}
    cells["other_goods"] = "\n".join(goods)
    cells |= _bill_to(main_row)
    return Row(
        main_row.number, cells, headings | {"notes": "Notes", "other_goods": "Lineitem name"}
    )


def _bill_to(main_row: Row) -> dict[str, str]:
    said = {n: main_row.cells.get(f"Billing {part}", "") for n, part in _ADDRESS_HEADINGS.items()}
    name = main_row.cells.get("Billing Company") or main_row.cells.get("Billing Name", "")
    del said["country"]
    readable, _ = billing_of(Snapshot(billing={"name": name, **said}))
    return {f"bill_{field}": value for field, value in readable.items() if value}


def _notes(main_row: Row, goods: Sequence[str]) -> str:
    notes = [main_row.cells.get("Notes"), main_row.cells.get("Note Attributes")]
    also = f"Also ordered, not built: {'; '.join(goods)}." if goods else ""
    return "\n".join(filter(None, [f"Shopify order {main_row.cells['Name']}.", *notes, also]))
