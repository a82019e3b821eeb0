"""Shipments, couriers' files, and what web shops have been told."""

from typing import Any

import django_filters as filters
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cobaltshop.api.idempotency import ShopView
from cobaltshop.api.views import Resource, act_of, read, workflow_route
from cobaltshop.workflows import courier_files, dispatching
from shipping import models, reports
from shipping.actions import WRITE_BACK
from shipping.queries import shipments
from shipping.queries.outgoing import Outgoing, labels_file, outgoing
from shipping.serializers import (
    LabelQuery,
    NewReport,
    PackedMachine,
    ReportLine,
    Shipment,
    TrackingNumbers,
    WriteBack,
)
from workshop.models import Role
from workshop.sheets.tables import ReadOptions, read_headings


class ShipmentFilter(filters.FilterSet):  # type: ignore[misc]
    order = filters.CharFilter("order__reference")


class Shipments(ListModelMixin, RetrieveModelMixin, Resource):
    reads = None
    queryset = shipments.shipments()
    serializer_class = Shipment
    filterset_class = ShipmentFilter
    post_tracking = workflow_route(
        "tracking",
        dispatching.replace_numbers,
        "Replaces all its tracking numbers, and tells the customer once.",
        TrackingNumbers,
        Role.BUILDER,
    )


class WriteBacks(ListModelMixin, RetrieveModelMixin, Resource):
    """Each is a shipment that a web shop is to be told about."""

    reads = writes = Role.SALES
    queryset = models.WriteBack.objects.select_related("shipment__order")
    serializer_class = WriteBack
    action_set = WRITE_BACK


def _asked(request: Request) -> tuple[dict[str, Any], list[Outgoing]]:
    query = LabelQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    asked = query.validated_data
    return asked, list(outgoing(asked["carrier"], timezone.localdate(), asked["service"]))


class Labels(APIView):
    reads = Role.BUILDER

    @extend_schema(parameters=[LabelQuery], responses=PackedMachine(many=True))
    def get(self, request: Request) -> Response:
        """The packed machines, and what would not fit on each one's label."""
        return Response(PackedMachine(_asked(request)[1], many=True).data)  # type: ignore[arg-type]


class LabelsFile(APIView):
    reads = Role.BUILDER

    @extend_schema(
        operation_id="labels_file",
        parameters=[LabelQuery],
        responses={(200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, request: Request) -> HttpResponse:
        """The courier's import, with labels not yet made. `X-Left-Out` counts those left out."""
        asked, parcels = _asked(request)
        able = [e for e in parcels if not e.stopped_by and (asked["again"] or not e.has_label)]
        chosen = [each for each in able if asked["with_problems"] or not each.has_problems]
        if request.method == "GET":
            ids = [each.build.pk for each in chosen]
            courier_files.record_labels(ids, act_of(request), carrier=asked["carrier"])
        response = labels_file(chosen, asked["carrier"], timezone.localdate())
        response["X-Left-Out"] = len(parcels) - len(chosen)
        return response


class CourierReports(ShopView):
    reads = writes = Role.BUILDER

    @extend_schema(request=NewReport, responses=ReportLine(many=True))
    def post(self, request: Request) -> Response:
        """Dispatches, and marks as delivered, what a courier's report says."""
        act, values = read(NewReport, request)
        data = values.pop("file")
        if "columns" not in values:
            remembered = models.CourierSettings.columns_for(values["carrier"])
            values["columns"] = reports.choose_columns(
                read_headings(data, ReadOptions()), remembered
            )
        lines = courier_files.import_report(data, act, **values)
        return Response(ReportLine(lines, many=True).data)  # type: ignore[arg-type]
