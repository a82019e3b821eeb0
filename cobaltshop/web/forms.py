from django import forms

from orders.limits import LONGEST_PO_NUMBER
from orders.references import parse_reference
from workshop.emails import parse_email
from workshop.forms import ParsedField, ShopForm
from workshop.phones import parse_phone
from workshop.text import clean_line


class AcceptForm(ShopForm):
    # The page draws this itself, so that it is always the revision that the page shows.
    revision = forms.IntegerField(min_value=1, widget=forms.HiddenInput)
    po_number = ParsedField(
        lambda typed: clean_line(typed, LONGEST_PO_NUMBER),
        label="Purchase order number, if you have one",
        required=False,
    )


def _email_or_phone(typed: str) -> str:
    if typed.upper().startswith("CB") and "@" not in typed:
        raise ValueError("Put the reference in the box below, and your email or mobile here.")
    return parse_email(typed) if "@" in typed else parse_phone(typed)


class FindOrderForm(ShopForm):
    contact = ParsedField(
        _email_or_phone,
        label="The email address or mobile number on the order",
        max_length=254,
    )
    reference = ParsedField(
        parse_reference, label="Order reference (optional)", required=False, max_length=20
    )
