"""Reading the fields of a request, and gathering every fault in them."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, TypeVar

from workshop.errors import Invalid
from workshop.text import clean_line

T = TypeVar("T")
Parser = Callable[[Any], Any]


def as_it_is(value: object) -> object:
    return value


def read_fields(
    data: object, parsers: Mapping[str, Parser], required: tuple[str, ...]
) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        raise ValueError(f"Must be an object with {', '.join(required or parsers)}.")
    # A misspelt field would otherwise be lost without a word.
    errors = {str(name): "There is no such field." for name in data if name not in parsers}
    values = {}
    for name, parse in parsers.items():
        value = data.get(name)
        if value is not None and not (isinstance(value, str) and not value.strip()):
            values[name] = attempt(parse, value, name, errors)
        elif name in required:
            errors[name] = "This is required."
    if errors:
        raise Invalid(errors)
    return values


def attempt(
    parse: Callable[[Any], T], value: object, name: str, errors: dict[str, str]
) -> T | None:
    try:
        return parse(value)
    except Invalid as error:
        errors |= error.under(name)
    except ValueError as error:
        errors[name] = str(error)
    return None


def parse_day(value: object) -> date:
    try:
        day = value if isinstance(value, date) else date.fromisoformat(clean_line(value, 10))
    except ValueError:
        raise ValueError("Give a date like 2027-02-01.") from None
    if not 2000 <= day.year < 2100:
        raise ValueError(f"The year {day.year} cannot be right.")
    return day


def parse_flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("Must be true or false.")
    return value
