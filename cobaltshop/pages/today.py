"""The Today page: what needs doing now. Each app declares its own panels."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from cobaltshop import disk
from cobaltshop.admin import links
from cobaltshop.admin.site import site, staff
from cobaltshop.registry.panels import PANELS
from notifications.models import Message
from notifications.timing import STUCK_AFTER
from workshop.calendar import spoken
from workshop.declarations.panel import Day, Panel, Section, Shown, first_of
from workshop.models import SweepRun, Workshop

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
    day, user = Day(Workshop.objects.get(), timezone.now()), staff(request)
    filled = list(_with_rows([panel for panel in PANELS if user.role in panel.roles], day))
    sections = {s: own for s in Section if (own := [f for f in filled if f.panel.section is s])}
    columns = [
        [(s.value, own) for s, own in sections.items() if (s in _SECOND_COLUMN) == is_second]
        for is_second in (False, True)
    ]
    longest_wait = Message.objects.longest_wait(day.now) if user.sells else None
    shown = {
        "shop": day.shop,
        "today": day.today,
        "columns": [column for column in columns if column],
        "room_on_disk": disk.overall(),
        "sweeps_stopped": SweepRun.objects.stopped(day.now),
        "stuck_since": day.now - longest_wait
        if longest_wait and longest_wait > STUCK_AFTER
        else None,
    }
    return site.show(request, "pages/today.html", f"Today, {spoken(day.today)}", **shown)


def _with_rows(panels: Sequence[Panel], day: Day) -> Iterator[Filled]:
    """Most lists are empty on most days, so one query first asks which are not."""
    answers = [panel.query(day) for panel in panels]
    probes = {f"has_{n}": Exists(a) for n, a in enumerate(answers) if isinstance(a, QuerySet)}
    has_rows: Any = Workshop.objects.values(**probes).get()
    for n, (panel, answer) in enumerate(zip(panels, answers, strict=True)):
        if isinstance(answer, QuerySet):
            answer = first_of(answer) if has_rows[f"has_{n}"] else Shown([])
        if answer.rows:
            yield Filled(panel, answer)
