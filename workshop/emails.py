"""Email addresses as people type and paste them."""

import re

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from workshop.text import as_pasted, clean_line

_ADDRESS = re.compile(r"[^\s<>,;:()\[\"]+@[^\s<>,;:()\]\"?]+")
# A mail program's "Name <address>", or a link's "mailto:address?subject=...".
_WRAPPED = re.compile(r"[^<>]*[<(\[](?:mailto:)?([^<>()\[\]]+)[>)\]]|mailto:([^?]+)(?:\?.*)?")
MAX_LENGTH = 254


def parse_email(value: object) -> str:
    typed = clean_line(
        as_pasted(value) if isinstance(value, str) else value, 2 * MAX_LENGTH
    ).lower()
    if len(set(map(as_pasted, _ADDRESS.findall(typed)))) > 1:
        raise ValueError("This has more than one email address. Give only one.")
    wrapped = _WRAPPED.fullmatch(typed)
    email = as_pasted(wrapped[1] or wrapped[2]) if wrapped else typed
    try:
        validate_email(email)
    except ValidationError:
        raise ValueError(f"'{typed}' is not an email address.") from None
    if len(email) > MAX_LENGTH:
        raise ValueError(f"Use at most {MAX_LENGTH} characters; this has {len(email)}.")
    return email
