"""Matches a name in a search even if it is typed with a title, or without its accents."""

import re
import unicodedata
from collections import defaultdict

from orders.people import TITLES

_APOSTROPHES = "'\u2019"
_APOSTROPHE = f"[{_APOSTROPHES}]"


def _unaccented(character: str) -> str:
    return "'" if character in _APOSTROPHES else unicodedata.normalize("NFD", character)[0].lower()


def _accented_forms() -> dict[str, str]:
    """Maps each unaccented letter to its accented forms in Latin-1, and the two that Welsh adds."""
    forms: dict[str, str] = defaultdict(str)
    for character in [*map(chr, range(0xE0, 0x100)), "ŵ", "ŷ", "\u2019"]:
        forms[_unaccented(character)] += character
    return dict(forms)


_ACCENTED_FORMS = _accented_forms()


def words_of_name(typed: str) -> list[str]:
    """A title is left out, as few orders have one, unless there is nothing else to go by."""
    words = re.findall(r"[^\s.,]+", typed)
    untitled = [word for word in words if word.casefold() not in TITLES]
    return untitled if any(len(word) > 1 for word in untitled) else typed.split()


def accent_insensitive_pattern(word: str) -> str:
    """Returns a regular expression to match case-insensitively. The typed text is escaped."""
    first, *rest = [_any_form_of(c) for c in word if c not in _APOSTROPHES] or [re.escape(word)]
    if any(c in _APOSTROPHES for c in word[2:]):
        return f"{_APOSTROPHE}?".join([first, *rest])
    # Most apostrophes follow one letter, as in O'Brien. Allowing them everywhere would keep the
    # database from using its index.
    return f"{first}{_APOSTROPHE}?{''.join(rest)}"


def _any_form_of(character: str) -> str:
    plain = _unaccented(character)
    return (
        f"[{plain}{_ACCENTED_FORMS[plain]}]" if plain in _ACCENTED_FORMS else re.escape(character)
    )
