"""The serial on a card's sticker, as a scanner or a person enters it."""

import re

_SERIAL = re.compile(r"[\x21-\x7e]([\x20-\x7e]*[\x21-\x7e])?")
_SPOILT_BY_A_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
LONGEST_SERIAL = 64


def parse_serial(text: str) -> str:
    serial = text.strip()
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
