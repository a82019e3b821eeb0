"""The two public questions, and the shop's settings."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer
from rest_framework.views import APIView

from builds.models import PassMarks
from cobaltshop.api import response_serializers
from cobaltshop.api.views import Public, read
from cobaltshop.presenters.margins import margin_rows, supplier_rows
from cobaltshop.selectors.lead_time import current_lead_time
from cobaltshop.workflows import shop
from orders.models import Machine
from workshop import limits
from workshop.errors import Invalid
from workshop.models import Role, Workshop


class Availability(Public):
    limit = limits.LEAD_TIMES_PER_VISITOR

    @extend_schema(
        parameters=[OpenApiParameter("machine", description="A model's slug.")],
        responses=response_serializers.RangeAvailability,
    )
    def get(self, request: Request) -> Response:
        """The dates for one machine confirmed now. It reserves nothing. Any page may read it."""
        lead_time = current_lead_time(timezone.now())
        as_json = response_serializers.Availability().to_representation
        if (asked := request.query_params.get("machine")) is not None:
            return Response(as_json(lead_time.for_machine(_slug(asked))))
        slugs = Machine.objects.on_sale().values_list("slug", flat=True)
        machines = {slug: as_json(lead_time.for_machine(slug)) for slug in slugs}
        return Response(as_json(lead_time) | {"machines": machines})

    @property
    def default_response_headers(self) -> dict[str, str]:
        return {**super().default_response_headers, "Access-Control-Allow-Origin": "*"}


def _slug(asked: str) -> str:
    try:
        return Machine.objects.slug_reader()(asked)
    except ValueError as error:
        raise Invalid({"machine": str(error)}) from None


class MarginInForce(s.Serializer[Any]):
    basis = s.CharField(help_text="`in_shop`, `card_on_order` or `part_on_order`.")
    days = s.IntegerField()
    source = s.CharField(help_text="`starting`, `learned` or `by_hand`.")  # type: ignore[assignment]
    why = s.CharField()


class SupplierRecord(s.Serializer[Any]):
    supplier = s.CharField()
    deliveries = s.IntegerField()
    late = s.IntegerField()
    mean_days_late = s.FloatField(help_text="Of those that were late.")
    most_days_late = s.IntegerField()


class TrackRecord(s.Serializer[Any]):
    margins = MarginInForce(many=True)
    suppliers = SupplierRecord(many=True)


class Margins(APIView):
    reads = Role.OWNER

    @extend_schema(responses=TrackRecord)
    def get(self, request: Request) -> Response:
        """The margins in force and each supplier's lateness. `workshop/` can fix the margins."""
        settings = Workshop.objects.get()
        suppliers = supplier_rows(settings, timezone.localdate())
        return Response(
            TrackRecord({"margins": margin_rows(settings), "suppliers": suppliers}).data
        )


class Settings(APIView):
    reads, writes = None, Role.OWNER
    serializer_class: type[ModelSerializer[Any]] = response_serializers.Workshop
    current: Callable[[], Model] = staticmethod(Workshop.objects.get)
    change: Callable[..., None] = staticmethod(shop.change_settings)

    def get(self, request: Request) -> Response:
        return Response(self.serializer_class(self.current()).data)

    def patch(self, request: Request) -> Response:
        """Changes the settings that are named."""
        act, changes = read(self.serializer_class, request, partial=True)
        self.change(act, changes=changes)
        return self.get(request)


class Thresholds(Settings):
    serializer_class = response_serializers.PassMarks
    current = staticmethod(PassMarks.current)
    change = staticmethod(shop.change_pass_marks)
