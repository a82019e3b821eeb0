"""All that an accountant asks for about a month, as one zip file."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from django.http import HttpResponse

from billing.models import Document
from billing.queries.month_end import MonthEnd, Standing
from workshop.downloads import attachment
from workshop.money import percent
from workshop.sheets.writing import write_csv

Table = Iterator[Sequence[object]]


def month_file(accounts: MonthEnd) -> HttpResponse:
    tables = {
        "summary": _summary(accounts),
        "invoices-and-credit-notes": _documents(accounts),
        "payments": _payments(accounts),
        "debts": _standings(accounts.debts, "Age"),
        "deposits-held": _standings(accounts.deposits, "Held as"),
        "margins": _margins(accounts),
    }
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, rows in tables.items():
            with archive.open(f"{name}.csv", "w") as member:
                write_csv(member, list(map(str, next(rows))), rows)
        ids = {each.pk for each in (*accounts.documents, *accounts.supplied) if not each.erased_at}
        for pk in sorted(ids):
            document = Document.objects.get(pk=pk)
            archive.writestr(f"pdf/{document.file_name}", bytes(document.pdf))
    return attachment(file.getvalue(), "application/zip", f"month-end-{accounts.month}.zip")


def _summary(accounts: MonthEnd) -> Table:
    yield f"{accounts.month.first_date:%B %Y}, to {accounts.as_of:%d/%m/%Y}", "GBP"
    for name in ("invoiced", "credited", "received", "refunded"):
        yield f"{name.capitalize()}, with VAT", getattr(accounts, name)
    for row in accounts.by_method:
        yield from (
            (f"{way.capitalize()}: {row['label']}", row[way]) for way in ("received", "refunded")
        )
    for rated in accounts.vat_by_rate:
        yield f"Net sales at {percent(rated['rate'])}, by time of supply", rated["net"]
        yield f"VAT at {percent(rated['rate'])}, by time of supply", rated["vat"]
    yield from ((f"Owed: {row['age']}", row["amount"]) for row in accounts.debts_by_age)
    yield "Deposits held, and refunds to pay", accounts.deposits_held
    yield "Margin on machines whose costs are known, before VAT", accounts.margin.amount


def _documents(accounts: MonthEnd) -> Table:
    """One that was issued in another month is listed if its VAT belongs to this one."""
    yield (
        "Date",
        "Time of supply",
        "Kind",
        "Number",
        "Order",
        "Customer",
        "VAT rate",
        "Net",
        "VAT",
        "Total",
    )
    for each in sorted({*accounts.documents, *accounts.supplied}, key=lambda each: each.pk):
        totals = each.totals * each.sign
        what = each.get_kind_display(), each.number, str(each.order), each.buyer.get("name")
        yield (
            each.date,
            each.supply_date,
            *what,
            each.vat_rate,
            totals.net,
            totals.vat,
            totals.gross,
        )
    for order in accounts.invoiced_elsewhere:
        what = "Invoiced elsewhere", order.invoice_number, str(order), order.bill_to.name
        yield order.invoiced_date, None, *what, order.vat_rate, None, None, order.invoiced_total
    for credit in accounts.credited_elsewhere:
        what = "Credit with no credit note here", "", str(credit.order), credit.order.bill_to.name
        yield credit.date, None, *what, credit.order.vat_rate, None, None, -credit.amount


def _payments(accounts: MonthEnd) -> Table:
    yield "Date", "Order", "Customer", "Method", "Reference", "Amount"
    for each in accounts.payments:
        order = each.order
        yield (
            each.date,
            str(order),
            order.bill_to.name,
            each.get_method_display(),
            each.reference,
            each.amount,
        )


def _standings(rows: Sequence[Standing], label: str) -> Table:
    yield "Order", "Customer", "Latest invoice", label, "Amount"
    for order, amount, words, invoice in rows:
        yield str(order), order.bill_to.name, invoice, words, amount


def _margins(accounts: MonthEnd) -> Table:
    yield (
        "Left",
        "Machine",
        "Model",
        "Credited",
        "Net sale",
        "Card",
        "Model and extras",
        "Margin",
        "Came back",
    )
    for row in accounts.margins:
        money = row.credited, row.margin.sale, row.card_cost, row.parts_cost, row.margin.amount
        yield row.left_date, str(row.item), row.item.build.spec.name, *money, row.came_back
