"""How well the shop has kept its promises."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import cache
from statistics import median

from builds.models import StressTest
from builds.queries import track_record
from builds.queries.track_record import Dispatched
from builds.stages import OPEN
from cobaltshop.pages.report.chart import Chart, share
from returns.models import Return
from returns.queries import cause_of
from sizing.models import Sizing
from workshop.calendar import Calendar, local_date

HOUR = timedelta(hours=1)
LONGEST_SHOWN = 10


def report(since: datetime, now: datetime, calendar: Calendar) -> list[Chart]:
    builds = track_record.dispatched(since)
    overdue = track_record.broke_promise_without_leaving(since, local_date(now))
    return [
        _promises(builds, overdue, calendar),
        _lead_times(builds, calendar),
        _stages(builds),
        _first_tests(since),
        _mismatches(since),
        _returns(since, len(builds)),
    ]


def _promises(builds: Sequence[Dispatched], overdue: Sequence[str], calendar: Calendar) -> Chart:
    values = Counter(dict.fromkeys(["Early", "On the day", "1 day late", "2 or more late"], 0))
    values.update(
        _timeliness(build.promised_date, build.finished_date, calendar)
        for build in builds
        if build.promised_date
    )
    values.update(
        "Overdue, still here" if stage in OPEN else "Cancelled when overdue" for stage in overdue
    )
    kept, total = values["Early"] + values["On the day"], values.total()
    about = (
        f"{kept} of {total} machines left by the date first promised. "
        "A machine counts once it has left, or once that date has passed."
    )
    return Chart("Promises kept", share(kept, total), about, dict(values))


def _timeliness(promised: date, left: date, calendar: Calendar) -> str:
    if left <= promised:
        return "On the day" if left == promised else "Early"
    # The Saturday after a Friday promise is no working days later, but it is late.
    return "2 or more late" if calendar.working_days_between(promised, left) > 1 else "1 day late"


def _lead_times(builds: Sequence[Dispatched], calendar: Calendar) -> Chart:
    # Many machines share both their days, and counting between two is slow.
    days_between = cache(calendar.working_days_between)
    days = [days_between(local_date(build.began[0]), build.finished_date) for build in builds]
    counts = Counter(min(n, LONGEST_SHOWN) for n in days)
    values = {f"Day {n}{' or later' * (n == LONGEST_SHOWN)}": counts[n] for n in sorted(counts)}
    figure = f"{median(days):g} day{'' if median(days) == 1 else 's'}" if days else "No data"
    return Chart("Confirmation to dispatch", figure, "The median, in working days.", values)


def _stages(builds: Sequence[Dispatched]) -> Chart:
    values = {
        stage.label: round(median((b.began[n + 1] - b.began[n]) / HOUR for b in builds), 1)
        for n, stage in enumerate(OPEN)
        if builds
    }
    longest = max(values, key=values.__getitem__, default="No data")
    about = "takes longest. Bars are median clock hours, nights and weekends included."
    return Chart("Time in each stage", longest, about if values else "", values)


def _first_tests(since: datetime) -> Chart:
    tests = StressTest.objects.filter(
        build__dispatched_at__gte=since, build__item__work="", started_by_mistake=False
    ).order_by("-id")
    # Later rows overwrite earlier ones, so newest first leaves each build's first run.
    results = Counter(dict(tests.values_list("build", "result")).values())
    values = {result.label: results[result] for result in StressTest.Result}
    about = "of dispatched machines passed their first stress test."
    figure = share(results[StressTest.Result.PASSED], results.total())
    return Chart("First-time pass rate", figure, about if results else "", values)


def _returns(since: datetime, dispatched: int) -> Chart:
    came_back = Return.objects.from_customers().not_cancelled().filter(received_at__gte=since)
    causes = Counter(map(cause_of, came_back.only("kind", "outcome", "cause").iterator(500)))
    about = (
        f"Machines that came back: {causes.total()}. Machines sold that left: {dispatched}. "
        "One that came back may have left before this period."
    )
    return Chart("Returns", share(causes.total(), dispatched), about, dict(causes.most_common()))


def _mismatches(since: datetime) -> Chart:
    ends = Counter(_ending(*found) for found in track_record.mismatched(since))
    about = "Machines ordered for a job that needed another model, or would not run on them."
    return Chart("Mismatches caught", str(ends.total()), about, dict(ends.most_common()))


def _ending(sizing: Sizing, switched: bool) -> str:
    if sizing.is_mismatched and not sizing.agreed_at:
        return "Cancelled" if sizing.item.cancelled_at else "Not settled yet"
    if switched:
        return "Switched machine"
    return "Kept, advised" if sizing.is_mismatched else "Workload changed"
