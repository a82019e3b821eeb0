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

from cobaltshop.api.views import Resource, read
from cobaltshop.workflows import courier_files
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
        """The file for the courier's import. `X-Left-Out` counts the machines left out."""
        asked, parcels = _asked(request)
        able = [each for each in parcels if not each.stopped_by]
        chosen = [each for each in able if asked["with_problems"] or not each.label.problems]
        response = labels_file(chosen, asked["carrier"], timezone.localdate())
        response["X-Left-Out"] = len(parcels) - len(chosen)
        return response


class CourierReports(APIView):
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
