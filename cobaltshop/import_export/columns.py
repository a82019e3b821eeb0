"""The columns of an order sheet, and the headings that are accepted for each."""

from dataclasses import replace

from sizing.workload import FIELDS
from workshop.sheets.questions import Columns
from workshop.sheets.tables import Layout

# What is sent or done under such a heading is not the machine.
PAPERWORK = "invoice|quote|e-?mail|reminder|confirmation|receipt"
SHIPPED = (
    "shipped, date shipped, shipped date, shipped on, shipped at, ship date, dispatched, "
    "date dispatched, dispatched on, dispatched at, dispatch date, despatched, date despatched, "
    "despatched on, despatch date, sent, date sent, sent on, sent out, fulfilled, completed, "
    "complete, date completed, done, finished, shipping status, delivery status, fulfilment status"
)


def with_vat(headings: str) -> str:
    return _qualified(
        headings, "inc vat, incl vat, including vat, with vat, inclusive of vat, gross"
    )


def without_vat(headings: str) -> str:
    ways = "ex vat, exc vat, excl vat, excluding vat, before vat, without vat, net of vat, net"
    return _qualified(headings, ways)


def _qualified(headings: str, ways: str) -> str:
    return ",".join(f"{h} {w},{w} {h}" for h in headings.split(",") for w in ways.split(","))


_PRICE = "price, unit price, price each, agreed price, sale price, selling price"
_TOTAL = "total, order total, grand total, total price, order value, invoice total"
_CARRIAGE = "carriage, delivery charge, shipping charge"
_ALIASES = {
    "reference": "reference, order reference, order ref, ref, order number, order no, order id, "
    "our ref, order, job number, job no",
    "date": "date, order date, date ordered, ordered, ordered on, placed, placed at, created, "
    "created at",
    "status": "status, order status, stage, build status, build stage, progress",
    "confirmed": "confirmed",
    "paid": "paid, paid in full, payment status, payment, payment received, date paid, paid date, "
    "paid on, paid at, amount paid, invoice paid",
    "owing": "balance, balance due, owing, owed, outstanding, amount due, to pay",
    "shipped": SHIPPED,
    "delivered": "delivered, date delivered, delivered on, collected, date collected, collected on",
    "cancelled": "cancelled, canceled, date cancelled, refunded",
    "carrier": "courier, carrier, shipped with, shipped via",
    "tracking_number": "tracking number, tracking no, tracking, tracking ref, consignment number, "
    "consignment no, consignment, parcel number",
    "serial": "gpu serial, gpu serial number, card serial, card serial number, gpu s/n, serial, "
    "serial number, serial no, s/n",
    "name": "name, customer name, contact name, full name, customer, contact, buyer, client, "
    "client name, recipient",
    "first_name": "first name, forename, given name",
    "last_name": "last name, surname, family name",
    "email": "email, email address, customer email, contact email",
    "phone": "phone, phone number, phone no, telephone, telephone number, tel, tel no, "
    "contact number, customer phone, contact phone, landline",
    "mobile": "mobile, mobile number, mobile no, mobile phone",
    "organisation": "organisation, organization, company, company name, business, institution, org",
    "line1": "address1, address line 1, line 1, addr1, street address, street, address, "
    "delivery address, shipping address 1, shipping address",
    "line2": "address2, address line 2, line 2, addr2, shipping address 2",
    "town": "town, city, town/city, city/town, town or city, post town, shipping city",
    "postcode": "postcode, postal code, zip, zip code, delivery postcode, shipping postcode, "
    "shipping zip",
    "country": "country, country code, shipping country",
    "machine": "machine, machine type, workstation, product, product name, sku, item, system",
    "quantity": "quantity, qty, units, machines, number of machines",
    "price": f"{with_vat(_PRICE)}, {_PRICE}, price gbp",
    "net_price": without_vat(_PRICE),
    "total": f"{with_vat(f'{_TOTAL}, amount, value, ')}, {_TOTAL}",
    "net_total": without_vat(f"{_TOTAL}, line total, amount, value, "),
    "line_total": f"line total, {with_vat('line total')}",
    "vat": "vat, vat amount, vat charged, vat 20%, vat at 20%, total vat, tax",
    "carriage": f"{_CARRIAGE}, {with_vat(_CARRIAGE)}",
    "discount": "discount, discount amount",
    **{name: name for name in FIELDS},
    "model": "model, model name, llm, ai model",
    "params_b": "params_b, params, parameters, parameters b, params bn, params billions, "
    "parameters billions, model size, model size b, size b",
    "task": "task, use, use case, workload",
    "optimizer": "optimizer, optimiser",
    "offload": "offload, offloading, cpu offload",
    "seq_len": "seq_len, sequence length, context length, context",
    "batch_size": "batch_size, batch",
    "grad_checkpointing": "grad_checkpointing, gradient checkpointing, checkpointing",
    "advised": "advised",
    "needed_by": "needed_by, needed by date, need by, required by, date required, date needed, "
    "deadline, due date, due, project start, project start date",
    "not_before": "not_before",
    "po_number": "po_number, po, po no, purchase order, purchase order number, purchase order no",
    "shipping_method": "shipping_method, delivery method",
    **{name: name for name in ("extra_skus", "workshop_note", "other_goods")},
    **{name: name for name in ("for_collection", "together", "delivery_contact", "delivery_phone")},
    "delivery_instructions": "delivery_instructions",
    "notes": "notes, note, order notes, comments, comment, remarks",
}

NEEDED_FOR_A_PAST_SALE: tuple[tuple[str, ...], ...] = (("name", "last_name"), ("machine",))
_LAYOUT = Layout(
    _ALIASES,
    key_fields=("machine", "postcode", "email"),
    required=(*NEEDED_FOR_A_PAST_SALE, ("email", "phone", "mobile"), ("line1",)),
)
_LABELS = {
    "reference": "Your order number",
    "date": "Date ordered",
    "confirmed": "Confirmed: yes or no",
    "paid": "Paid: yes, no, a date or an amount",
    "owing": "Amount still to pay",
    "shipped": "Shipped: yes, no or a date",
    "delivered": "Delivered: yes, no or a date",
    "cancelled": "Cancelled: yes, no or a date",
    "carrier": "Courier",
    "serial": "Card's serial",
    "name": "Customer's name",
    "line1": "Address",
    "line2": "Address, second line",
    "price": "Price of each machine, with VAT",
    "net_price": "Price of each machine, before VAT",
    "total": "Total, with VAT",
    "net_total": "Total, before VAT",
    "line_total": "Price of all the row's machines, with VAT",
    "vat": "VAT, in pounds",
    "carriage": "Charge for delivery",
    "model": "AI model that they will run",
    "params_b": "AI model's size, in billions",
    "task": "What it is for",
    "seq_len": "Context length",
    "advised": "Advised on sizing: yes or no",
    "po_number": "Purchase order",
    "extra_skus": "SKUs of extras",
    "notes": "Add to the notes",
}
ORDERS = Columns(
    _LAYOUT,
    {name: _LABELS.get(name, name.replace("_", " ").capitalize()) for name in _ALIASES},
    {
        rf"^(?!.*(({PAPERWORK})s? sent|method|terms)).*((shipping|delivery) date|"
        r"shipped|d[ie]spatch|\bsent\b|delivered|collected|fulfil|complete|\bdone\b|finished|"
        r"\bbuilt\b|\bclosed\b|\bgone\b|cancel|refund|paid|payment|\bow(ed|ing|es)\b|balance|"
        r"outstanding|deposit|status|\bstage\b|progress|tracking)": (
            "It may show that work is finished or unpaid."
        )
    },
)
PRICES = ("price", "net_price", "total", "net_total", "line_total")
# For a sheet in which no price has been found, so that the catalogue's is not used in silence.
UNPRICED_ORDERS = replace(
    ORDERS,
    important={
        **ORDERS.important,
        r"price|total|amount|value|cost|charge|sold for|£|\b(net|gross|gbp)\b": (
            "It may be what the customer was charged."
        ),
    },
)
