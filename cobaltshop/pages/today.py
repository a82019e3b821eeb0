"""The Today page: what needs doing now. Each app declares its own panels."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from cobaltshop import disk
from cobaltshop.admin import links
from cobaltshop.admin.site import site, staff
from cobaltshop.registry.panels import PANELS
from notifications.queries.conversations import mailbox_problem
from notifications.queries.unsent import longest_wait
from notifications.timing import STUCK_AFTER
from workshop.calendar import spoken
from workshop.connections import Connections
from workshop.declarations.panel import Day, Panel, Rows, Section, Shown
from workshop.models import SweepRun, Workshop
from workshop.prepared import Prepared
from workshop.queries import backups

# On a wide screen these stand to the right of the others.
_SECOND_COLUMN = (Section.WORKSHOP, Section.SUPPLIES)


class Filled(NamedTuple):
    panel: Panel
    shown: Shown[Any]

    @property
    def see_all(self) -> str:
        name, mark, query = self.panel.see_all.partition("?")
        return name and f"{links.page(name)}{mark}{query}"


@site.page("", "index", None)
def today_page(request: HttpRequest) -> HttpResponse:
    day, user = Day(Workshop.current(), timezone.now()), staff(request)
    given = Connections(day.shop)
    filled = list(_with_rows(user.role, day))
    sections = {s: own for s in Section if (own := [f for f in filled if f.panel.section is s])}
    columns = [
        [(s.value, own) for s, own in sections.items() if (s in _SECOND_COLUMN) == is_second]
        for is_second in (False, True)
    ]
    wait = longest_wait(day.now) if user.sells else None
    shown = {
        "shop": day.shop,
        "today": day.today,
        "columns": [column for column in columns if column],
        "mailbox": mailbox_problem(given) if user.sells else None,
        "copy": backups.second_copy(given, day.now) if user.owns else None,
        "settings_are_unreadable": user.owns and given.is_unreadable,
        "room_on_disk": disk.overall(),
        "sweeps_stopped": SweepRun.objects.stopped(day.now),
        "stuck_since": day.now - wait if wait and wait > STUCK_AFTER else None,
    }
    return site.show(request, "pages/today.html", f"Today, {spoken(day.today)}", **shown)


def _with_rows(role: str, day: Day) -> Iterator[Filled]:
    has_rows = _which_have_rows(role).get(day)
    for n, panel in enumerate(PANELS):
        if (
            role in panel.roles
            and has_rows.get(f"has_{n}", True)
            and (shown := panel.query(day)).rows
        ):
            yield Filled(panel, shown)


@cache
def _which_have_rows(role: str) -> Prepared[Any]:
    """Most lists are empty on most days, so one query first asks which are not."""
    probes = {
        f"has_{n}": panel.query.exist
        for n, panel in enumerate(PANELS)
        if role in panel.roles and isinstance(panel.query, Rows)
    }
    return Prepared(Workshop.objects.values(**probes))
