"""The serial on a card's sticker, as a scanner or a person enters it."""

import re
from itertools import cycle

from workshop.text import without_scanner_marks

_SERIAL = re.compile(r"[\x21-\x7e]([\x20-\x7e]*[\x21-\x7e])?")
_SPOILT_BY_A_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
# A GTIN, or a GS1-128 barcode that holds only a GTIN.
_GTIN = re.compile(r"(?:\(?01\)?(?=\d{14}$))?(\d{8}|\d{12,14})")
_SOMETHING_ELSE = re.compile(
    r"https?://|www\.|[\w.-]+\.(com|net|org|uk)\b|CB-[0-9A-Z]{6}(/\d+)?$", re.IGNORECASE
)
LONGEST_SERIAL = 64


def looks_like_product_barcode(serial: str) -> bool:
    """The EAN or UPC on the box is the same for every card. It has a check digit."""
    if not (found := _GTIN.fullmatch(serial)):
        return False
    digits = reversed(found[1])
    return sum(int(digit) * weight for digit, weight in zip(digits, cycle((1, 3)))) % 10 == 0


def doubt_about(serial: str) -> str:
    """Why a person should look again before it is stored, or an empty string."""
    if _SOMETHING_ELSE.match(serial):
        return f"{serial} looks like a web address or an order's reference. Scan the serial number."
    if not looks_like_product_barcode(serial):
        return ""
    return (
        f"{serial} looks like the product barcode, which is the same on every box. "
        "Scan the serial number instead."
    )


def parse_serial(text: str) -> str:
    serial = without_scanner_marks(text)
    if not serial:
        raise ValueError("This is required.")
    if len(serial) > LONGEST_SERIAL or not _SERIAL.fullmatch(serial):
        raise ValueError(f"A serial is up to {LONGEST_SERIAL} plain letters, digits and signs.")
    if _SPOILT_BY_A_SPREADSHEET.fullmatch(serial):
        raise ValueError(
            f"'{serial}' is a serial that a spreadsheet has rounded into a number. "
            "Format the column as text and enter it again."
        )
    return serial
