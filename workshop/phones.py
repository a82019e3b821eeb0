"""Parses and formats phone numbers."""

import re
from functools import lru_cache

import phonenumbers
from phonenumbers import PhoneNumberFormat

from workshop.text import as_pasted

# Ofcom keeps these for fiction, so the library calls them invalid. Tests and the demo use them.
_FICTIONAL_NUMBER = re.compile(r"\+44(7700900|1632960)\d{3}")
_UK_MOBILE = re.compile(r"\+447[1-57-9]\d{8}")
# The library would read stray letters as keypad digits, and so invent a number.
_TYPED = re.compile(r"[\d\s()+./\u2010-\u2015-]+(?:(?:;?ext[.=]?|x)\s*\d{1,6})?", re.IGNORECASE)


def parse_phone(text: str) -> str:
    """The number in E.164, with `;ext=N` if it has an extension."""
    text = re.sub(r"^(tel|callto):/*", "", as_pasted(text), flags=re.IGNORECASE)
    problem = ValueError(f"'{text}' is not a phone number. Write it like 07700 900123.")
    if not _TYPED.fullmatch(text):
        raise problem
    try:
        number = phonenumbers.parse(re.sub(r"^44(?=\d{10}$)", "+44", text), "GB")
    except phonenumbers.NumberParseException:
        raise problem from None
    e164 = phonenumbers.format_number(number, PhoneNumberFormat.E164)
    if not (phonenumbers.is_valid_number(number) or _FICTIONAL_NUMBER.fullmatch(e164)):
        raise problem
    return f"{e164};ext={number.extension}" if number.extension else e164


def is_uk_mobile(number: str) -> bool:
    return bool(_UK_MOBILE.fullmatch(number))


@lru_cache(maxsize=1024)
def format_phone(number: str) -> str:
    """Formats a stored number as a British reader expects it. An email address is left alone."""
    if "@" in number:
        return number
    try:
        return phonenumbers.format_out_of_country_calling_number(phonenumbers.parse(number), "GB")
    except phonenumbers.NumberParseException:
        # It is blank, or is the sender name or short code that a text came from.
        return number
