"""Machines that come back, and what suppliers owe."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from cobaltshop.admin.actions.returns import CLAIM, RETURN
from cobaltshop.api.fields import BlankAsNull
from cobaltshop.api.request_serializers import SupplierClaim
from cobaltshop.api.views import Resource, read
from cobaltshop.selectors import returns as selectors
from cobaltshop.workflows import claims
from returns import models
from workshop.models import Role, Workshop


class Deadlines(s.Serializer[Any]):
    delivered = s.DateField()
    is_delivery_assumed = s.BooleanField()
    to_cancel = s.DateField(allow_null=True, help_text="The last of a consumer's 14 days.")
    to_reject = s.DateField(allow_null=True, help_text="The last of a consumer's 30 days.")


class Return(s.Serializer[models.Return]):
    id = s.IntegerField()
    version = s.IntegerField()
    reference = s.CharField()
    order = s.CharField()
    build = s.IntegerField(source="build_id", help_text="The build that the machine last left as.")
    kind = s.CharField()
    reason = s.CharField()
    status = s.CharField(help_text=f"One of: {', '.join(models.Return.Status.values)}.")
    in_warranty = s.BooleanField(help_text="On the day that it was asked for.")
    warranty_until = s.DateField()
    deadlines = s.SerializerMethodField()
    outcome = BlankAsNull(allow_null=True)
    cause = BlankAsNull(allow_null=True)
    work = s.IntegerField(source="work_id", allow_null=True, help_text="The id of a build.")
    asked_at = s.DateTimeField()
    received_at = s.DateTimeField(allow_null=True)

    @extend_schema_field(Deadlines)
    def get_deadlines(self, found: models.Return) -> Any:
        return Deadlines(selectors.deadlines(found.item, Workshop.objects.get())).data


class ReturnFilter(filters.FilterSet):  # type: ignore[misc]
    order = filters.CharFilter("item__order__reference")


class Returns(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = None, Role.SALES
    queryset = selectors.returns()
    serializer_class = Return
    action_set = RETURN
    filterset_class = ReturnFilter


class Claim(s.Serializer[models.Claim]):
    id = s.IntegerField()
    version = s.IntegerField()
    gpu_serial = s.CharField(source="card")
    supplier = s.CharField()
    rma_number = s.CharField()
    sent_at = s.DateTimeField()
    delivery = s.IntegerField(source="delivery_id", allow_null=True, help_text="Its replacement's.")
    status = s.CharField(help_text=f"`owed`, or one of: {', '.join(models.Claim.Outcome.values)}.")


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
