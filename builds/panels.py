"""The machines that are late, and those to work on. Each replan stores which list each is in."""

from django.db.models import Case, When

from builds.models import Build
from builds.stages import OPEN, Stage
from cobaltshop.selectors import records
from workshop.declarations.panel import EVERYONE, NOW, Day, Panel, Rows, Section, Shown
from workshop.models import Role
from workshop.prepared import Prepared

# The machine that is nearest to leaving is worked on first.
_FURTHEST_FIRST = Case(*(When(stage=stage, then=-n) for n, stage in enumerate(OPEN)))


_TO_DO = (
    records.builds_for_rows()
    .filter(place=Build.Place.TO_DO)
    .order_by(_FURTHEST_FIRST, "-priority", "id")
)
_JOBS = Rows(_TO_DO)
_CAN_GO_ON = Prepared(_TO_DO.exclude(stage=Stage.STRESS_TEST, planned_test_at__gt=NOW)[:1])
_PACKING_CAN_GO_ON = (Build.Blocker.UNPACKED, Build.Blocker.CALL, Build.Blocker.PAYMENT)
_TO_PACK = Prepared(
    records.builds_for_rows().filter(blocker__in=_PACKING_CAN_GO_ON, stage=Stage.FINAL_CHECK)[:1]
)
_ON_TEST = Prepared(records.builds_for_rows().filter(place=Build.Place.ON_TEST))


def _jobs(day: Day) -> Shown[Build]:
    shown = _JOBS(day)
    return Shown(records.with_tests(shown.rows), shown.more)


def _on_test() -> list[Build]:
    """The benches bound this list, so all of it is shown."""
    builds = records.with_tests(_ON_TEST())
    return sorted(
        builds,
        key=lambda build: (
            build.running_test.started_at
            if build.running_test
            else build.stage_began(Stage.STRESS_TEST)
        ),
    )


def _next_job(day: Day) -> Shown[Build]:
    """A test that has run its time holds a bench, so it comes before anything that needs one."""
    ended = [b for b in _on_test() if b.running_test and b.running_test.ends_at <= day.now]
    return Shown(ended[:1] or _TO_PACK() or records.with_tests(_CAN_GO_ON(day)))


NEXT_JOB = Panel(
    Section.NEXT_JOB, query=_next_job, template="builds/panels/builds.html", roles=[Role.BUILDER]
)
AT_RISK = Panel(
    Section.AT_RISK,
    query=Rows(records.builds_for_rows().filter(risk__gt="")),
    template="builds/panels/at_risk.html",
    roles=EVERYONE,
    see_all="builds_build_changelist",
)
JOBS = Panel(
    Section.WORKSHOP,
    "To do",
    query=_jobs,
    template="builds/panels/builds.html",
    roles=EVERYONE,
    see_all="board",
)
ON_TEST = Panel(
    Section.WORKSHOP,
    "On the test benches",
    query=lambda day: Shown(_on_test()),
    template="builds/panels/builds.html",
    roles=EVERYONE,
)
