"""The Board and the Timeline."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from builds.admin.builds import BuildAdmin
from builds.queries import board as board_queries
from builds.queries.timeline import timeline
from cobaltshop.admin.site import site
from cobaltshop.selectors.queue import Queue
from workshop.models import Workshop


@site.page("board/", "board", None)
def board(request: HttpRequest) -> HttpResponse:
    shown = {
        "columns": board_queries.board(),
        "soonest_first": BuildAdmin.list_display.index("expected"),
    }
    return site.show(request, "builds/board.html", "Board", **shown)


@site.page("timeline/", "timeline", None)
def timeline_page(request: HttpRequest) -> HttpResponse:
    plan = timeline(Queue(Workshop.current(), timezone.now()))
    return site.show(request, "builds/timeline.html", "The next two weeks", timeline=plan)
