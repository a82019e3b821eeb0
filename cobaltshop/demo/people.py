"""The sample shop's buyers. Every surname, organisation and place says that it is made up."""

from typing import NamedTuple

_FIRST_NAMES = (
    *("Priya", "Tom", "Mei", "Owen", "Amara", "Gareth", "Sofia", "Idris", "Hannah", "Marek"),
    *("Leila", "Callum", "Ngozi"),
)
_SURNAMES = ("Sample", "Example", "Specimen", "Placeholder", "Madeup", "Fictive", "Mockford")
_ORGANISATIONS = (
    *("University of Sampleton", "", "Example Genomics Ltd", "Placeholder Robotics", ""),
    *("Mockford College", "Specimen Pictures Ltd", "", "Madeup Analytics"),
)
_STREETS = ("Example Street", "Sample Lane", "Specimen Way", "Placeholder Road")


class Buyer(NamedTuple):
    name: str
    email: str
    phone: str
    organisation: str


def buyer(number: int) -> Buyer:
    """The lists' lengths share no factor, so no name comes twice."""
    first, last = (names[number % len(names)] for names in (_FIRST_NAMES, _SURNAMES))
    organisation = _ORGANISATIONS[number % len(_ORGANISATIONS)]
    email = f"{first}.{last}@example.com".lower()
    return Buyer(f"{first} {last}", email, f"07700 900{100 + number}", organisation)


def street(number: int) -> str:
    return f"{number} {_STREETS[number % len(_STREETS)]}"
