"""Cleans typed text so that it is safe to store, print and put in a header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

# Control characters, lone surrogates, Unicode line breaks and marks that reverse reading order.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]"
)
# Marks that cannot be seen, which come along when text is copied from a phone or a web page. The
# joiners U+200C and U+200D are not among them, because some languages need those.
_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202d\u2060\u2066-\u2069\ufeff]")
_WRAPPING = " \t\r\n.,;'\"`\u2018\u2019\u201c\u201d\u00ab\u00bb"


def without_invisibles(text: str) -> str:
    return _INVISIBLE.sub("", text)


def as_pasted(text: str) -> str:
    """For an address or a number, which has no use for any unseen mark or for quotes round it."""
    seen = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFKC", seen).strip(_WRAPPING)


def clean_multiline(value: object, limit: int) -> str:
    if not isinstance(value, str):
        raise ValueError("Must be text.")
    text = without_invisibles(value).replace("\r\n", "\n").replace("\r", "\n").strip()
    if len(text) > limit:
        raise ValueError(f"Use at most {limit:,} characters; this has {len(text):,}.")
    if found := _UNSAFE.search(text):
        raise ValueError(f"Remove the control character U+{ord(found[0]):04X}.")
    return unicodedata.normalize("NFC", text)


def clean_line(value: object, limit: int) -> str:
    text = clean_multiline(value, limit)
    if "\n" in text:
        raise ValueError("Must be on one line.")
    return " ".join(text.split())


def sanitise(text: str) -> str:
    """Replaces unsafe characters in text that cannot be refused, such as a provider's reply."""
    return _UNSAFE.sub(" ", without_invisibles(text))


def without_scanner_marks(text: str) -> str:
    # Some scanners put the control characters STX and ETX around what they read.
    read = without_invisibles(text).strip().strip("\x02\x03").strip()
    # An AIM identifier such as "]C1" may come first, to say what kind of barcode it was.
    read = re.sub(r"^\][A-Za-z][0-9A-Za-z]", "", read)
    # Code 39 starts and stops with an asterisk, and some scanners send them.
    return re.sub(r"^\*(.+)\*$", r"\1", read).strip()


def counted(names: Iterable[str]) -> list[str]:
    """Each name once, as in "2 x Second SSD" if it came more than once."""
    return [f"{n} x {name}" if n > 1 else name for name, n in Counter(names).items()]
