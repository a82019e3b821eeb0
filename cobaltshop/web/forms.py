from orders.references import parse_reference
from workshop.emails import parse_email
from workshop.forms import ParsedField, ShopForm
from workshop.phones import parse_phone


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
