"""What callers send to quote, price, invoice and talk about an order."""

from typing import Any

from rest_framework import serializers as s

from cobaltshop.api.fields import Body, Line, Optional, Strict, amount
from cobaltshop.api.request_serializers import Extras
from cobaltshop.selectors import sales
from orders import limits


def _line(limit: int, **kwargs: Any) -> Line:
    return Line(max_length=limit, required=False, allow_blank=True, **kwargs)


class Confirmation(Body):
    po_number = _line(limits.LONGEST_PO_NUMBER, help_text="Without it, the order keeps its own.")


class NewQuote(Body):
    valid_until = s.DateField(required=False, help_text="By default, in the shop's `quote_days`.")
    note = Optional(help_text="To the customer.")
    todays_prices = s.BooleanField(required=False, help_text="Otherwise the order keeps its own.")


class Loss(Body):
    reason = Optional()


class NewExtras(Body):
    extras = Extras(required=False)
    workshop_note = Optional(max_length=limits.LONGEST_WORKSHOP_NOTE)
    whole_order = s.BooleanField(required=False, help_text="Gives its other machines the same.")
    notify = s.BooleanField(required=False, help_text="Sends a confirmed order's buyer the total.")


class Terms(Body):
    discount = amount(required=False, max_value=100, help_text="A percentage.")
    carriage = amount(required=False, help_text="With VAT.")
    vat_rate = amount(required=False, max_value=100, help_text="A new rate keeps the net.")
    vat_reason = _line(limits.LONGEST_VAT_REASON, help_text="Needed unless it is the shop's rate.")


class Invoice(Body):
    invoice_number = _line(limits.LONGEST_INVOICE_NUMBER)
    invoice_corrected = s.BooleanField(required=False, help_text="It now matches the total.")
    paid = s.BooleanField(required=False, help_text="In full. False means that nothing is paid.")
    paid_amount = s.DecimalField(15, 2, min_value=0, required=False, help_text="Wins over `paid`.")
    on_account = s.BooleanField(required=False, help_text="It may leave before it is paid for.")


class Period(Strict):
    first_date = s.DateField()
    last_date = s.DateField()
    dated_by = s.ChoiceField(sales.DatedBy.values, required=False)
    only_not_invoiced = s.BooleanField(required=False)
    without_web_shops = s.BooleanField(required=False)
