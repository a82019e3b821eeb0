"""The table in a list page, with its filters and its links to other pages."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from operator import attrgetter, methodcaller
from typing import Any, Literal

from django.contrib.admin.utils import label_for_field
from django.contrib.admin.views.main import ORDER_VAR, PAGE_VAR
from django.db.models import Model
from django.utils.html import conditional_escape, format_html
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from cobaltshop.admin.links import page_of
from cobaltshop.templatetags.shop import day, moment


@dataclass(frozen=True)
class Heading:
    """`sort_url` is empty if the column cannot be sorted. `sorted` is a value for `aria-sort`."""

    text: str
    sort_url: str
    sorted: Literal["ascending", "descending", ""]


@dataclass(frozen=True)
class Table:
    headings: list[Heading]
    rows: list[SafeString]


def table(changelist: Any) -> Table:
    admin, columns = changelist.model_admin, changelist.list_display
    headings = [_heading(changelist, index) for index in range(len(columns))]
    starts = [format_html('<td data-label="{}">', heading.text) for heading in headings]
    readers = [_reader(column, admin) for column in columns]

    def row(record: Model) -> SafeString:
        cells = [_shown(read(record)) for read in readers]
        if changelist.list_display_links:
            cells[0] = format_html('<a href="{}">{}</a>', page_of(record), cells[0])
        return SafeString("".join(f"{a}{b}</td>" for a, b in zip(starts, cells, strict=True)))

    return Table(headings, [row(record) for record in changelist.result_list])


def filters(changelist: Any) -> list[tuple[str, str, list[Any]]]:
    """Each filter's title, what is chosen in it, and its choices."""
    choices = [(spec.title, list(spec.choices(changelist))) for spec in changelist.filter_specs]
    return [
        (title, next((str(c["display"]) for c in own[1:] if c["selected"]), ""), own)
        for title, own in choices
    ]


def pages(changelist: Any) -> list[tuple[int | str, str]]:
    """Each page's number and address. The present page, and a gap, have no address."""
    here = changelist.page_num
    numbers = changelist.paginator.get_elided_page_range(here) if changelist.multi_page else []
    return [
        (n, changelist.get_query_string({PAGE_VAR: n}) if isinstance(n, int) and n != here else "")
        for n in numbers
    ]


def _heading(changelist: Any, index: int) -> Heading:
    """A click sorts by that column alone, and a second click reverses it."""
    admin, column = changelist.model_admin, changelist.list_display[index]
    text = capfirst(str(label_for_field(column, admin.model, admin)))
    if changelist.get_ordering_field(column) is None:
        return Heading(text, "", "")
    chosen = changelist.params.get(ORDER_VAR)
    ascending, descending = str(index), f"-{index}"
    url = changelist.get_query_string({ORDER_VAR: descending if chosen == ascending else ascending})
    if chosen == ascending:
        return Heading(text, url, "ascending")
    return Heading(text, url, "descending" if chosen == descending else "")


def _reader(column: str | Callable[[Model], object], admin: Any) -> Callable[[Model], object]:
    """As in Django: a function, the admin's method of that name, or the record's attribute."""
    if callable(column):
        return column
    if hasattr(admin.model, display := f"get_{column}_display"):
        return methodcaller(display)
    return getattr(admin, column, attrgetter(column))


def _shown(value: object) -> SafeString:
    if isinstance(value, date):
        value = moment(value) if isinstance(value, datetime) else day(value)
    return conditional_escape("" if value is None else str(value))
