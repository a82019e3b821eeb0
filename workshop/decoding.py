"""Turns the bytes of a file that someone has sent into text."""

import math
from typing import NamedTuple

from charset_normalizer import from_bytes

# Given every encoding to choose from, the library misreads about half of all short sheets.
_LIKELY = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_32": "UTF-32", "cp1252": "Windows-1252"}


class Decoded(NamedTuple):
    text: str
    # The name to show to whoever sent the file.
    encoding: str


def decode(data: bytes, encoding: str = "", *, allow_junk: bool = False) -> Decoded:
    """Raises UnicodeError if the bytes are not text, and LookupError for an unknown `encoding`.

    With `allow_junk`, any bytes will do, because each has a letter in Latin-1.
    """
    if encoding:
        return Decoded(data.decode(encoding), encoding)
    likely = [*_LIKELY, "latin_1"] if allow_junk else [*_LIKELY]
    matches = from_bytes(
        data,
        cp_isolation=likely,
        threshold=math.inf if allow_junk else 1.0,
        # A cell that happens to say "charset=" declares nothing about the file.
        preemptive_behaviour=False,
    )
    if not matches:
        raise UnicodeError("The bytes are not text in any likely encoding.")
    # Their own ranking would read valid UTF-8 as Windows-1252 if its only odd letter were a "€".
    match = min(matches, key=lambda each: likely.index(each.encoding))
    return Decoded(str(match), _LIKELY.get(match.encoding, match.encoding))
