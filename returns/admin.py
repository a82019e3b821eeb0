"""The list of returns, and a return's own page."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from builds.stages import SHIPPED
from cobaltshop.admin.record_lists import ReadOnlyAdmin
from cobaltshop.admin.site import site, staff
from cobaltshop.selectors import records, search
from cobaltshop.selectors.bills import bill_for
from cobaltshop.templatetags.shop import short_day
from orders.models import Event
from returns import queries
from returns.models import CourierClaim, Return
from workshop.calendar import local_date
from workshop.models import Workshop

MOST_FOUND = 20


@admin.register(Return, site=site)
class ReturnAdmin(ReadOnlyAdmin):
    role = None
    list_display = ["reference", "customer", "machine", "kind", "stage", "asked"]
    above_list = "returns/partials/above_returns.html"
    row_buttons = ("main",)
    search_fields = ["reference"]
    search_help_text = "Serial, reference or name"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Return]:
        return queries.returns()

    def get_search_results(
        self, request: HttpRequest, found: QuerySet[Return], typed: str
    ) -> tuple[QuerySet[Return], bool]:
        wanted = found.filter(item__order__in=_orders(request))
        return wanted if typed else found.exclude(kind__in=Return.UNDELIVERED), False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        sold = records.builds().filter(stage__in=SHIPPED, item__work="").order_by("-id")
        left = sold.filter(item__order__in=_orders(request)).prefetch_related("returns")[
            :MOST_FOUND
        ]
        return super().changelist_view(request, {"machines": left})

    @admin.display(ordering="item__order__name")
    def customer(self, return_: Return) -> str:
        return return_.order.name

    @admin.display(ordering="item__machine__name")
    def machine(self, return_: Return) -> str:
        return return_.item.build.spec.name

    @admin.display(description="Status")
    def stage(self, return_: Return) -> str:
        return return_.status_label

    @admin.display(ordering="asked_at")
    def asked(self, return_: Return) -> str:
        return short_day(local_date(return_.asked_at))

    def page_context(self, request: HttpRequest, return_: Return) -> dict[str, Any]:
        events = return_.item.events.filter(kind=Event.Kind.RETURN, at__gte=return_.asked_at)
        return {
            "title": f"{return_} · {return_.order.name}",
            "deadlines": queries.deadlines(return_.item, Workshop.current(), timezone.localdate()),
            "paid": bill_for([return_.item], return_.order).totals,
            "card": queries.card_in_machine(return_),
            "claims": CourierClaim.objects.filter(loss=return_),
            "events": events.order_by("-id"),
        }


def _orders(request: HttpRequest) -> list[int]:
    return search.order_ids(request.GET.get("q", ""), by_contact=staff(request).sells)
