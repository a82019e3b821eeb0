"""Payments, credits, documents, the export for Xero and month end."""

from typing import Any

import django_filters as filters
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from billing import models, serializers
from billing.actions.invoices import DOCUMENT
from billing.actions.payments import CREDIT, PAYMENT
from billing.queries import xero
from billing.queries.documents import document_file
from billing.queries.month_end import Month, MonthEnd
from billing.queries.month_file import month_file
from billing.queries.sales import Period
from cobaltshop.api.idempotency import ShopView
from cobaltshop.api.views import Download, Resource, read
from cobaltshop.workflows import invoices
from workshop.models import Role


class OfOrder(filters.FilterSet):  # type: ignore[misc]
    order = filters.CharFilter("order__reference")


class _Rows(ListModelMixin, RetrieveModelMixin, Resource):
    reads = writes = Role.SALES
    filterset_class = OfOrder


class Payments(_Rows):
    """Money received and paid back. One that was voided is not listed."""

    queryset = models.Payment.objects.select_related("order")
    serializer_class = serializers.Payment
    action_set = PAYMENT

    def get_queryset(self) -> Any:
        rows: Any = super().get_queryset()
        return rows.not_voided() if self.action == "list" else rows


class Credits(_Rows):
    queryset = models.Credit.objects.select_related("order")
    serializer_class = serializers.Credit
    action_set = CREDIT


class Documents(_Rows):
    """Pro formas, invoices and credit notes that were issued here."""

    queryset = models.Document.objects.select_related("order").defer("pdf")
    serializer_class = serializers.Document
    action_set = DOCUMENT


class DocumentFile(Download):
    reads = Role.SALES

    @extend_schema(responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: str) -> HttpResponse:
        """As it was issued."""
        return document_file(models.Document.objects.get(pk=pk))


class SalesFile(Download):
    reads = Role.OWNER

    @extend_schema(parameters=[serializers.Period], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request) -> HttpResponse:
        """The sales and credit notes between two days, in the columns of Xero's invoice import."""
        period = Period(**self.asked(serializers.Period))
        return xero.as_download(invoices.export_sales(period), period)


class MarkInvoiced(ShopView):
    writes = Role.OWNER

    @extend_schema(request=serializers.Period, responses=serializers.Marked)
    def post(self, request: Request) -> Response:
        """Records the numbers that a downloaded `sales.csv` gave to these days' orders."""
        act, values = read(serializers.Period, request)
        return Response({"orders": invoices.mark_invoiced(act, period=Period(**values))})


class _AboutAMonth(Download):
    reads = Role.OWNER

    def accounts(self) -> MonthEnd:
        month = Month.parse(self.asked(serializers.MonthAsked)["month"])
        return MonthEnd(month, timezone.localdate())


class MonthEndFigures(_AboutAMonth):
    @extend_schema(parameters=[serializers.MonthAsked], responses=serializers.MonthEnd)
    def get(self, request: Request) -> Response:
        """A calendar month's accounts. Amounts include VAT, unless they say otherwise."""
        return Response(serializers.MonthEnd(self.accounts()).data)


class MonthEndFile(_AboutAMonth):
    @extend_schema(
        parameters=[serializers.MonthAsked],
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> HttpResponse:
        """The same as CSV files, with the month's invoices and credit notes."""
        return month_file(self.accounts())
