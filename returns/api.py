"""Machines that come back, and what suppliers owe."""

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from cobaltshop.api.views import Resource, read
from cobaltshop.workflows import claims
from returns import models, queries
from returns.actions.claims import CLAIM
from returns.actions.returns import RETURN
from returns.actions.undelivered import COURIER_CLAIM
from returns.serializers import Claim, CourierClaim, Return, SupplierClaim
from workshop.models import Role


class ReturnFilter(filters.FilterSet):  # type: ignore[misc]
    order = filters.CharFilter("item__order__reference")
    kind = filters.ChoiceFilter(choices=models.Return.Kind.choices)


class Returns(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.SALES
    queryset = queries.returns()
    serializer_class = Return
    action_set = RETURN
    filterset_class = ReturnFilter

    def get_queryset(self) -> QuerySet[models.Return]:
        """An undelivered parcel is handled in the same way, but is listed only by its kind."""
        found = queries.returns()
        is_hidden = self.action == "list" and "kind" not in self.request.query_params
        return found.from_customers() if is_hidden else found


class CourierClaims(ListModelMixin, RetrieveModelMixin, Resource):
    """Each is for a machine that a courier lost."""

    reads = writes = Role.SALES
    queryset = models.CourierClaim.objects.select_related("loss__build")
    serializer_class = CourierClaim
    action_set = COURIER_CLAIM


class ClaimFilter(filters.FilterSet):  # type: ignore[misc]
    owed = filters.BooleanFilter(method="still_owed")

    def still_owed(
        self, found: models.ClaimQuerySet, name: str, value: bool
    ) -> QuerySet[models.Claim]:
        return found.owed() if value else found.exclude(pk__in=found.owed())


class Claims(ListModelMixin, RetrieveModelMixin, Resource):
    """Each is a card that went back to its supplier."""

    reads = writes = None
    queryset = models.Claim.objects.select_related("card", "delivery")
    serializer_class = Claim
    action_set = CLAIM
    filterset_class = ClaimFilter

    @extend_schema(request=SupplierClaim)
    def partial_update(self, request: Request, pk: str) -> Response:
        act, values = read(SupplierClaim, request)
        claims.change_claim(int(pk), act, **values)
        return self.reply(int(pk))
