"""What Today shows of the shop itself."""

from datetime import timedelta

from workshop.connections import Connections
from workshop.declarations.panel import EVERYONE, MOST_SHOWN, Day, Panel, Section, Shown
from workshop.models import Role, TimeOff
from workshop.queries import backups, set_up

# Time off is listed from this long before it starts.
NOTICE = timedelta(days=14)


def _who_is_in(day: Day) -> Shown[dict[str, object]]:
    shop, today = day.shop, day.today
    soon: list[TimeOff] = [
        off for off in shop.time_off if off.last_date >= today and off.first_date <= today + NOTICE
    ]
    present = {
        "is_open": shop.calendar.is_working_day(today),
        "builders_in": max(shop.builders - shop.builders_away[today], 0),
        "time_off": soon[::-1][:MOST_SHOWN],
    }
    return Shown([present])


def _last_backup(day: Day) -> Shown[backups.Safety]:
    """Trouble is shown at the top of the page instead."""
    safety = backups.second_copy(Connections(day.shop), day.now)
    return Shown([safety] if safety.good_at and not safety.is_red else [])


SET_UP = Panel(
    Section.SET_UP,
    query=lambda day: Shown(set_up.steps_left(day.shop)),
    template="workshop/panels/set_up.html",
    roles=[Role.OWNER],
)
WHO_IS_IN = Panel(
    Section.WORKSHOP, query=_who_is_in, template="workshop/panels/who_is_in.html", roles=EVERYONE
)
LAST_BACKUP = Panel(
    Section.SUPPLIES,
    "Backups",
    query=_last_backup,
    template="workshop/panels/last_backup.html",
    roles=[Role.OWNER],
)
