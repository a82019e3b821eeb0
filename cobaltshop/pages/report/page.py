"""The owner's report."""

from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from cobaltshop.admin.site import site
from cobaltshop.pages.report.promises import report
from cobaltshop.pages.report.sales import sales_report
from workshop.models import Role, Workshop

PERIODS = {"30": 30, "90": 90, "365": 365}


@site.page("report/", "report", Role.OWNER)
def report_page(request: HttpRequest) -> HttpResponse:
    days = PERIODS.get(request.GET.get("days", ""), 90)
    now = timezone.now()
    since = now - timedelta(days=days)
    charts = [*report(since, now, Workshop.current().calendar), *sales_report(since, now)]
    return site.show(
        request,
        "pages/report.html",
        "Report",
        charts=charts,
        days=days,
        periods=PERIODS.values(),
    )
