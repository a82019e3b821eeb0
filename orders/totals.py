"""The figures below a bill's lines, which pages, emails and PDFs all show alike."""

from orders.pricing import Bill
from workshop.money import percent, pounds

ROUNDING = (
    "VAT and any discount are rounded to the penny on each unit, so they can differ by a few pence "
    "from the same percentage of the total."
)


def summary(bill: Bill) -> list[tuple[str, str]]:
    """Each label and its amount, ending with the total. It is empty if a price is missing."""
    totals, terms = bill.totals, bill.terms
    if totals is None:
        return []
    rows = []
    if terms.discount or bill.net_carriage:
        rows.append(("Subtotal", pounds(bill.net_goods)))
    if terms.discount:
        rows.append((f"Discount at {percent(terms.discount)}", f"-{pounds(bill.net_discount)}"))
    if bill.net_carriage:
        rows.append(("Carriage", pounds(bill.net_carriage)))
    return [
        *rows,
        ("Net total", pounds(totals.net)),
        (f"VAT at {percent(terms.vat_rate)}", pounds(totals.vat)),
        ("Total", pounds(totals.gross)),
    ]
