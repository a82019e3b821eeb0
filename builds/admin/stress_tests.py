"""Everything that is known about one stress test."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from builds.models import Log, StressTest, Witness
from builds.queries.charts import charts
from cobaltshop.admin.site import site


@site.page("tests/<int:pk>/", "test", None)
def test_page(request: HttpRequest, pk: int) -> HttpResponse:
    test = get_object_or_404(StressTest, pk=pk)
    return site.show(
        request,
        "builds/test.html",
        str(test),
        check=test,
        build=test.build,
        charts=charts(test),
        witness=Witness.objects.filter(test=test).first(),
        tools=test.chunks.order_by("tool").values_list("tool", flat=True).distinct(),
        logs=test.logs.defer("text").order_by("id"),
    )


@site.page("tests/<int:pk>/output/<slug:tool>/", "test_output", None)
def tool_output(request: HttpRequest, pk: int, tool: str) -> HttpResponse:
    chunks = get_object_or_404(StressTest, pk=pk).chunks.filter(tool=tool).order_by("sequence")
    if not chunks:
        raise Http404
    return _plain("".join(chunk.text for chunk in chunks))


@site.page("logs/<int:pk>/", "log", None)
def added_log(request: HttpRequest, pk: int) -> HttpResponse:
    return _plain(get_object_or_404(Log, pk=pk).text)


def _plain(text: str) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain; charset=utf-8")
