"""Rows for a courier's import, each of which becomes a label.

DPD's lengths are from an old guide to its import templates, and Royal Mail's from Click & Drop's
help pages. Neither file has been tried in the courier's own site.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from textwrap import wrap

from workshop.sheets.writing import as_safe_cell


@dataclass(frozen=True)
class Label:
    reference: str
    name: str
    company: str
    line1: str
    line2: str
    town: str
    postcode: str
    phone: str
    email: str
    weight: str
    service: str
    instructions: str


HEADINGS = {
    "reference": "Reference",
    "name": "Name",
    "company": "Company",
    "line1": "Address line 1",
    "line2": "Address line 2",
    "town": "Town",
    "postcode": "Postcode",
    "phone": "Phone",
    "email": "Email",
    "weight": "Weight (kg)",
    "service": "Service code",
    "instructions": "Instructions",
}
# The longest value that each courier takes, in the order of the headings.
LENGTHS = {
    carrier: dict(zip(HEADINGS, lengths, strict=True))
    for carrier, lengths in {
        "dpd": (25, 25, 35, 35, 35, 35, 8, 15, 50, 5, 4, 50),
        "royal-mail": (40, 200, 100, 100, 100, 100, 20, 25, 100, 11, 100, 100),
    }.items()
}
# Part of one of these would reach someone else, or buy another service.
_NEVER_CUT = ("phone", "email", "service")


@dataclass(frozen=True)
class Fitted:
    """`problems` says, in whole sentences, everything that `row` has lost or lacks."""

    row: list[str]
    problems: list[str]

    @property
    def digest(self) -> str:
        """Stands for the problems that someone has seen."""
        return hashlib.sha256(repr(self.problems).encode()).hexdigest()[:16]


def fit(label: Label, carrier: str) -> Fitted:
    lengths = LENGTHS[carrier]
    values = {name: " ".join(text.split()) for name, text in asdict(label).items()}
    values |= _address_lines(values, lengths["line1"])
    values = {name: str(as_safe_cell(text) or "") for name, text in values.items()}
    problems = [] if label.weight else ["It has no weight. The owner can enter one under Settings."]
    for name, text in values.items():
        if len(text) > (most := lengths[name]):
            values[name] = "" if name in _NEVER_CUT else text[:most].rstrip()
            result = f"cut to “{values[name]}”" if values[name] else "left out"
            problems.append(f"{HEADINGS[name]} is over {most} characters, and would be {result}.")
    return Fitted(list(values.values()), problems)


def _address_lines(values: Mapping[str, str], most: int) -> dict[str, str]:
    """An address that is too long for one line often fits when it is broken somewhere else."""
    lines = values["line1"], values["line2"]
    if max(map(len, lines)) <= most:
        return {}
    whole = ", ".join(filter(None, lines))
    wrapped = wrap(whole, most, break_long_words=False, break_on_hyphens=False)
    return dict(zip(("line1", "line2"), wrapped, strict=True)) if len(wrapped) == 2 else {}
