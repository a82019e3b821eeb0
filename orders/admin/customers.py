"""Customers, those whose records may be wrong, and a file of one's personal data."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from cobaltshop.admin.record_lists import ReadOnlyAdmin
from cobaltshop.admin.site import act_of, site
from cobaltshop.selectors import search
from cobaltshop.workflows import privacy
from notifications.models import Call
from notifications.queries import conversations
from orders.models import Customer
from orders.queries.doubtful_customers import doubts
from workshop.models import Role
from workshop.phones import format_phone


@admin.register(Customer, site=site)
class CustomerAdmin(ReadOnlyAdmin):
    role = Role.SALES
    list_display = ["name", "organisation", "email", "number"]
    search_fields = ["name"]
    above_list = "orders/partials/above_customers.html"

    def get_search_results(
        self, request: HttpRequest, found: QuerySet[Customer], typed: str
    ) -> tuple[QuerySet[Customer], bool]:
        return (found.filter(orders__in=search.order_ids(typed)), True) if typed else (found, False)

    @admin.display(description="Phone", ordering="phone")
    def number(self, customer: Customer) -> str:
        return format_phone(customer.phone)

    def page_context(self, request: HttpRequest, customer: Customer) -> dict[str, Any]:
        orders = list(customer.orders.order_by("-id"))
        asked = Call.objects.unanswered().filter(order__customer=customer).first()
        latest = max(orders, key=lambda order: order.is_open, default=None)
        return {
            "orders": orders,
            "thread": conversations.of_customer(customer),
            "asked": asked,
            "writing_about": asked.order if asked else latest,
        }


@site.page("customers-to-check/", "doubtful_customers", Role.SALES)
def doubtful_customers(request: HttpRequest) -> HttpResponse:
    return site.show(
        request, "orders/doubtful_customers.html", "Customers to check", doubts=doubts()
    )


@site.page("customer-data/<int:pk>/", "customer_data", Role.OWNER)
def customer_data(request: HttpRequest, pk: int) -> HttpResponse:
    data = privacy.export_customer(get_object_or_404(Customer, pk=pk).pk, act_of(request))
    return _download(data, f"customer-{pk}")


@site.page("enquirer-data/<int:pk>/", "enquirer_data", Role.OWNER)
def enquirer_data(request: HttpRequest, pk: int) -> HttpResponse:
    call = get_object_or_404(Call, pk=pk, order=None)
    return _download(privacy.export_enquirer(call.pk, act_of(request)), f"enquirer-{pk}")


def _download(data: dict[str, Any], name: str) -> HttpResponse:
    return JsonResponse(
        data,
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": f'attachment; filename="{name}.json"'},
    )
