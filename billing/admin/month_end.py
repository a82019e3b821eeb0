"""The owner's page for a calendar month."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from billing.queries.month_end import Month, MonthEnd
from billing.queries.month_file import month_file
from cobaltshop.admin.site import site
from returns.models import Return
from workshop.errors import Invalid
from workshop.models import Role

MOST_LISTED = 50


@site.page("invoicing/month-end/", "month_end", Role.OWNER)
def month_end(request: HttpRequest) -> HttpResponse:
    today = timezone.localdate()
    try:
        month = Month.parse(request.GET.get("month") or f"{today:%Y-%m}")
    except Invalid as error:
        messages.error(request, error.errors["month"])
        return redirect(request.path)
    accounts = MonthEnd(month, today)
    if "download" in request.GET:
        return month_file(accounts)
    shown = {
        "accounts": accounts,
        "first": f":{MOST_LISTED}",
        "most_listed": MOST_LISTED,
        "unknown_refunds": Return.objects.refunded_with_no_amount().count(),
    }
    return site.show(request, "billing/month_end.html", f"{month.first_date:%B %Y}", **shown)
