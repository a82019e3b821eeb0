"""Whether a dead disk would cost the shop more than an hour."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from django.conf import settings

from workshop.connections import Connections
from workshop.models import SecondPlace


class Safety(NamedTuple):
    state: Literal["not_set_up", "ok", "old"]
    good_at: datetime | None = None
    problem: str = ""

    @property
    def is_red(self) -> bool:
        return self.state != "ok" or bool(self.problem and not self.good_at)


def second_copy(given: Connections, now: datetime) -> Safety:
    if not (address := given["BACKUP_TO"]):
        return Safety("not_set_up")
    if not (place := SecondPlace.objects.filter(place=address).defer("unwanted").first()):
        return Safety("ok")
    return Safety("old" if place.is_old(now) else "ok", place.good_at, place.problem)


def last_daily() -> datetime | None:
    newest = max(settings.BACKUP_DIR.glob("????-??-??.backup"), default=None)
    return datetime.fromtimestamp(newest.stat().st_mtime, UTC) if newest else None
