"""Keeping dates and margins up to date, and previewing what a change would do to them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date, datetime

from django.db import transaction

from builds.models import Build
from builds.planning.margins import Basis, learn
from cobaltshop.selectors import margins, records
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case, use_case_without_replan
from workshop import services as workshop_services
from workshop.calendar import local_date
from workshop.models import Workshop
from workshop.prepared import Prepared

_DATES = Prepared(
    Build.objects.open().values_list("pk", "estimated_dispatch_date", "promised_dispatch_date")
)


@use_case
def refresh_dates(now: datetime) -> None:
    """Changes nothing itself. Dates move as time passes, and every use case ends in a replan."""


@dataclass(frozen=True)
class Slip:
    build: Build
    was: date
    was_promised: date | None

    @property
    def breaks_promise(self) -> bool:
        """A hold with no end takes its date away, but breaks nothing yet."""
        build = self.build
        if not self.was_promised or (build.is_held and not build.estimated_dispatch_date):
            return False
        return (build.estimated_dispatch_date or date.max) > self.was_promised


@use_case_without_replan
def who_would_slip(
    change: Callable[[], object],
    now: datetime,
    *,
    keep_if: Callable[[list[Slip]], bool] = lambda slips: False,
    is_likely: bool = True,
) -> list[Slip]:
    """Makes the change for real, sees whose dates got worse, and by default rolls it all back."""
    # Most changes delay nobody, and are spared a replan beforehand.
    if not is_likely:
        with transaction.atomic():
            if not (slips := _slips_from(change)) and keep_if(slips):
                return slips
            transaction.set_rollback(True)
    # Some of those dates may have slipped only because time has passed.
    refresh_dates(now)
    with transaction.atomic():
        transaction.set_rollback(not keep_if(slips := _slips_from(change)))
    return slips


def _slips_from(change: Callable[[], object]) -> list[Slip]:
    before = {pk: (estimate, promised) for pk, estimate, promised in _DATES() if estimate}
    change()
    later = [
        pk
        for pk, estimate, _ in _DATES()
        if pk in before and (estimate or date.max) > before[pk][0]
    ]
    slipped = records.builds().in_bulk(later)
    return [Slip(slipped[pk], *before[pk]) for pk in later]


def learn_margins(now: datetime) -> None:
    """Once a day. It changes no promise that has been made."""
    if Workshop.current().learned_margins.get("date") != local_date(now).isoformat():
        _learn_margins(now)


@use_case
def _learn_margins(now: datetime) -> None:
    shop, today = locked_shop(), local_date(now)
    lateness = margins.lateness(shop, today)
    by_basis = {basis: [each.days for each in lateness if each.basis is basis] for basis in Basis}
    learned = learn(margins.errors(shop, now), by_basis)
    stored = {basis.value: asdict(margin) for basis, margin in learned.items()}
    workshop_services.store_learned_margins(shop, {**stored, "date": today.isoformat()})
