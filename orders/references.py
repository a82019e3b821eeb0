"""An order's reference, which people read out, and its secret, which only links carry."""

import re
import secrets

from workshop.text import without_invisibles

# There are no vowels, and no characters that are easily mistaken for others.
_LETTERS = "34679CDFGHJKMNPRTWX"
_TYPED = re.compile(r"(?:CB)?([A-Z0-9]{6})(?:[/QRS]\d+)?")
_SUFFIXED = re.compile(r"([A-Z0-9]{2,6})-*(?:[/QRS]\d+|-[QRS])")
_SHORTEST_PART = 3


def new_reference() -> str:
    return "CB-" + "".join(secrets.choice(_LETTERS) for _ in range(6))


def parse_reference(text: str) -> str:
    """Also reads a machine's label, such as CB-7K3M9X/2, and a quote's or a return's number."""
    if found := _TYPED.fullmatch(re.sub(r"[\s-]", "", without_invisibles(text)).upper()):
        return f"CB-{found[1]}"
    raise ValueError("An order reference looks like CB-7K3M9X.")


def parts_of_reference(text: str) -> set[str]:
    """What a reference would contain if this is part of it, or of a number that is made from it."""
    typed = re.sub(r"\s+", "-", without_invisibles(text).strip()).upper()
    rest = re.sub("^C?B-*", "", typed)
    parts = {rest.replace("-", "")}
    # R is also one of a reference's letters, so both readings are kept.
    if suffixed := _SUFFIXED.fullmatch(rest):
        parts.add(suffixed[1])
    parts = {part for part in parts if re.fullmatch(f"[{_LETTERS}]{{2,6}}", part)}
    if rest != typed:
        return {f"CB-{part}" for part in parts}
    return {part for part in parts if len(part) >= _SHORTEST_PART}


def new_secret() -> str:
    # It has only letters and digits, so that a phone can tell where the link ends.
    return secrets.token_hex(12)
