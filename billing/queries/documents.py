"""What the next pro forma, invoice or credit note for an order would say."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, timedelta
from decimal import Decimal

from django.db.models import Max
from django.http import Http404, HttpResponse

from billing import rules
from billing.models import Document
from billing.sums import Entry, entries_of, total_of
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import balance_of, documents_of, is_in_doubt
from cobaltshop.selectors.bills import bill_of
from orders.drafts import BillTo
from orders.models import Order
from orders.papers import Paper, PaperRow, refusal_to_print
from orders.pricing import NOTHING, Totals
from orders.totals import ROUNDING
from workshop.calendar import local_date, written
from workshop.downloads import attachment
from workshop.errors import Invalid, Refused
from workshop.models import Workshop
from workshop.money import percent, pounds

Kind = Document.Kind
_PREFIXES: dict[str, str] = {Kind.PRO_FORMA: "PF-", Kind.CREDIT_NOTE: "CN-"}
_TITLES: dict[str, str] = {
    Kind.PRO_FORMA: "Pro forma",
    Kind.INVOICE: "VAT invoice",
    Kind.CREDIT_NOTE: "Credit note",
}
_DIFFERENCE = "The difference between what the order now comes to and what was invoiced before."
NUMBERS_IN_DOUBT = (
    "The shop has been restored from a backup, so the owner must first say which invoice and "
    "credit note numbers were used after it. That is on their Today page."
)


def refusal(order: Order, kind: str, shop: Workshop) -> str:
    """Why this kind of document cannot be issued now, or an empty string."""
    if why := rules.refusal_to_issue(order) or refusal_to_print(order.bill_to.lines):
        return why
    if order.confirmed_at and records.is_past_sale(order):
        return f"{order} was imported as a past sale, so it is in your accounts already."
    if is_in_doubt(order):
        return f"{order} needs attention under Inbox > Web shop orders first."
    if bill_of(order).has_mixed_rates:
        return f"{order} has more than one rate of VAT. Invoice it in the web shop, or in Xero."
    if kind == Kind.PRO_FORMA:
        return ""
    if shop.numbers_in_doubt_since:
        return NUMBERS_IN_DOUBT
    if not shop.company_address or (order.vat_included and not shop.vat_number):
        return "A VAT invoice needs the shop's address and VAT number. They are under Settings."
    if not order.bill_to.postcode:
        return "A VAT invoice needs the buyer's address. Edit the order, and give it a Bill to."
    return ""


def standing(documents: Sequence[Document]) -> dict[Decimal, Totals]:
    """By rate of VAT, the invoices less the credit notes."""
    by_rate: dict[Decimal, Totals] = defaultdict(Totals)
    for each in documents:
        by_rate[each.vat_rate] += each.totals * each.sign
    return by_rate


def draft(order: Order, kind: str, amount: Decimal | None, shop: Workshop, today: date) -> Document:
    """For all that is not yet invoiced, or for a deposit of `amount`. It is not saved."""
    earlier = [each for each in documents_of(order) if each.vat_rate == order.vat_rate]
    bill, balance = bill_of(order), balance_of(order)
    entries = list(entries_of(bill))
    if balance.worth and balance.credited:
        entries.append(Entry.of("Less credits", balance.worth - total_of(entries)))
    for each in earlier:
        words = (
            f"{'Less' if each.sign > 0 else 'Plus'} {each.get_kind_display().lower()} {each.number}"
        )
        entries.append(Entry.of(words, each.totals * -each.sign))
    rest = total_of(entries)
    if amount is not None and amount > rest.gross:
        raise Invalid({"amount": f"Only {pounds(rest.gross)} is not yet invoiced."})
    if is_deposit := amount is not None and amount < rest.gross:
        part = rest.part(amount or NOTHING)
        entries = [
            Entry(f"Deposit on order {order}", part.net, part.vat, detail=order.machines or "")
        ]
    document = _numbered(order, kind, entries, order.vat_rate, shop, today)
    document.buyer, document.is_deposit = asdict(order.bill_to), is_deposit
    if kind == Kind.INVOICE:
        document.supply_date = _time_of_supply(document, earlier)
    return document


def draft_credit_note(
    order: Order, rate: Decimal, totals: Totals, reason: str, shop: Workshop, today: date
) -> Document:
    """It goes to whoever was last invoiced, whatever has been edited or erased since."""
    invoices = [each for each in documents_of(order) if each.sign > 0 and each.vat_rate == rate]
    against = ", ".join(f"{each.number} of {written(each.date)}" for each in invoices[-10:])
    entry = Entry(reason, totals.net, totals.vat, detail=f"Against invoice {against}")
    document = _numbered(order, Kind.CREDIT_NOTE, [entry], rate, shop, today)
    document.buyer = invoices[-1].buyer
    return document


def goods_gone(order: Order) -> str:
    """What the order's last whole invoice listed, and the order has fewer of now."""
    whole = [each for each in documents_of(order) if each.sign > 0 and not each.is_deposit]
    counts: Counter[str] = Counter()
    for entry in map(Entry.from_dict, whole[-1].lines if whole else []):
        if entry.net > 0 and not entry.description.startswith("Plus "):
            counts[entry.description.partition(" (after ")[0]] += entry.quantity
    for line in bill_of(order).lines:
        counts[line.name] -= line.quantity
    return ", ".join(f"{count} x {name}" for name, count in (+counts).items())


def last_number(kind: str, shop: Workshop) -> int:
    here = Document.objects.filter(kind=kind).aggregate(last=Max("sequence", default=0))["last"]
    return int(max(here, shop.numbers_used.get(kind, 0)))


def _numbered(
    order: Order, kind: str, entries: Sequence[Entry], rate: Decimal, shop: Workshop, today: date
) -> Document:
    """The number is the next only while the lock is held."""
    if shop.numbers_in_doubt_since and kind != Kind.PRO_FORMA:
        raise Refused(NUMBERS_IN_DOUBT)
    last = last_number(kind, shop)
    first = shop.first_invoice_number if kind == Kind.INVOICE else 1
    sequence, totals = last + 1 if last else first, total_of(entries)
    return Document(
        order=order,
        kind=kind,
        sequence=sequence,
        number=f"{_PREFIXES.get(kind, shop.invoice_prefix)}{sequence:04}",
        date=today,
        supply_date=today,
        lines=[entry.as_dict() for entry in entries],
        vat_rate=rate,
        net=totals.net,
        vat=totals.vat,
    )


def _time_of_supply(invoice: Document, earlier: Sequence[Document]) -> date:
    """The earliest of the invoice itself, the money for it arriving, and its goods leaving."""
    order, days = invoice.order, [invoice.date]
    unpaid = invoice.gross + sum(each.sign * each.gross for each in earlier)
    is_first_in_full = all(each.is_deposit for each in earlier if each.sign > 0)
    for payment in order.payments.not_voided().order_by("date", "id"):
        unpaid -= payment.amount
        # A further invoice is for a change, which no earlier payment can have been for.
        if unpaid <= 0 and (is_first_in_full or payment.date >= earlier[-1].date):
            days.append(payment.date)
    left = [
        b.dispatched_at for b in records.builds_of(order) if not b.item.work and b.dispatched_at
    ]
    if left and is_first_in_full and not (invoice.is_deposit or records.items_in_shop(order)):
        days.append(local_date(max(left)))
    return min(days)


def to_pay_on(document: Document) -> Decimal:
    """Payments settle the order's earlier invoices first."""
    order = document.order
    before = (each for each in documents_of(order) if not document.pk or each.pk < document.pk)
    owed = sum((each.sign * each.gross for each in before), document.gross)
    return min(max(owed - (order.paid_amount or NOTHING), NOTHING), document.gross)


def paper(document: Document, shop: Workshop) -> Paper:
    order, rate, kind = document.order, percent(document.vat_rate), document.kind
    to_pay = NOTHING if kind == Kind.CREDIT_NOTE else to_pay_on(document)
    due = document.date + timedelta(days=shop.payment_days)
    is_asked_first = shop.require_payment and order.is_open and not order.on_account
    sooner = ", and before it leaves" if is_asked_first else ""
    facts = {
        f"{document.get_kind_display()} number": document.number,
        "Date of issue": written(document.date),
        "Time of supply": "" if kind == Kind.PRO_FORMA else written(document.supply_date),
        "Pay by": f"{written(due)}{sooner}" if to_pay and kind == Kind.INVOICE else "",
        "Our order": order.reference,
        "Your reference": order.po_number,
    }
    entries = list(map(Entry.from_dict, document.lines))
    shows_rounding = pounds(document.net * document.vat_rate / 100) != pounds(document.vat)
    sections = {
        "This is not a VAT invoice": [
            "You cannot reclaim VAT with it. A VAT invoice follows." * (kind == Kind.PRO_FORMA)
        ],
        "VAT": [
            order.vat_reason
            and document.vat_rate == order.vat_rate
            and f"At {rate}: {order.vat_reason}",
            ROUNDING * shows_rounding,
        ],
        "What this is for": [
            _DIFFERENCE * any(e.description.startswith("Less invoice") for e in entries)
        ],
        "Payment": [] if kind == Kind.CREDIT_NOTE else _how_to_pay(document, to_pay, shop),
    }
    return Paper(
        title=_TITLES[kind] if shop.vat_number else document.get_kind_display(),
        number=document.number,
        shop=shop,
        facts=list(facts.items()),
        parties=[("Bill to", BillTo(**document.buyer).lines)],
        columns=("Qty", "VAT", "Net each", "Net amount"),
        rows=[
            PaperRow(
                e.description, e.detail, (str(e.quantity), rate, pounds(e.net_each), pounds(e.net))
            )
            for e in entries
        ],
        totals=[
            ("Net total", pounds(document.net)),
            (f"VAT at {rate}", pounds(document.vat)),
            ("Total", pounds(document.gross)),
        ],
        sections=[(heading, [t or "" for t in texts]) for heading, texts in sections.items()],
    )


def _how_to_pay(document: Document, to_pay: Decimal, shop: Workshop) -> list[str]:
    if not to_pay:
        return ["Paid, with thanks."]
    paid = document.gross - to_pay
    return [
        f"{pounds(paid)} of this has been paid. " * bool(paid)
        + f"Please pay {pounds(to_pay)}, and give the reference {document.order}.",
        shop.bank_details,
        document.order.payment_link and f"Or pay online: {document.order.payment_link}",
    ]


def document_file(document: Document) -> HttpResponse:
    if document.erased_at:
        raise Http404("It was erased with the customer's personal data.")
    return attachment(bytes(document.pdf), "application/pdf", document.file_name)
