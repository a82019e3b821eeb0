"""The Board's columns."""

from django.db.models import Count

from builds.models import Build
from builds.stages import OPEN, Stage
from cobaltshop.selectors import records
from workshop.declarations.panel import Shown

MOST_IN_A_COLUMN = 25


def board() -> list[tuple[Stage, int, Shown[Build]]]:
    """Each stage, with how many machines are in it and the front of its column."""
    front = records.front_of_each_stage(MOST_IN_A_COLUMN)
    counts = dict(Build.objects.open().order_by().values_list("stage").annotate(Count("pk")))
    columns: list[tuple[Stage, int, Shown[Build]]] = []
    for stage in OPEN:
        shown, count = [build for build in front if build.stage == stage], counts.get(stage, 0)
        columns.append((stage, count, Shown(shown, max(count - len(shown), 0))))
    return columns
