"""Quotes."""

import django_filters as filters
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request

from cobaltshop.api.views import Download, Resource
from orders.models import Quote
from orders.models.quotes import QuoteQuerySet
from orders.queries.quote_document import quote_file
from orders.serializers import responses
from orders.serializers.requests import Revision
from workshop.models import Role


class QuoteFilter(filters.FilterSet):  # type: ignore[misc]
    order = filters.CharFilter("order__reference")
    state = filters.ChoiceFilter(choices=Quote.State.choices, method="in_state")

    def in_state(self, found: QuoteQuerySet, name: str, value: str) -> QuoteQuerySet:
        return found.in_state(value, timezone.localdate())


class Quotes(ListModelMixin, Resource):
    """Every revision that was sent."""

    reads = Role.SALES
    queryset = Quote.objects.select_related("order").defer("pdf")
    serializer_class = responses.Quote
    filterset_class = QuoteFilter


class QuoteFile(Download):
    reads = Role.SALES

    @extend_schema(parameters=[Revision], responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    def get(self, request: Request, reference: str) -> HttpResponse:
        """The quote as it was sent: the latest revision, or the one that is asked for."""
        which = self.asked(Revision) or {"replaced_at": None}
        return quote_file(Quote.objects.get(order__reference=reference, **which))
