"""Shipments, couriers' files, and what web shops have been told."""

from base64 import b64decode
from typing import Any

import django_filters as filters
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from builds.carriers import CARRIERS, OTHER
from cobaltshop.admin.actions.shipping import WRITE_BACK
from cobaltshop.api.fields import BlankAsNull, Line, Strict
from cobaltshop.api.views import Resource, read
from cobaltshop.downloads import labels_file
from cobaltshop.import_export.labels import Outgoing, outgoing
from cobaltshop.selectors import shipments
from cobaltshop.workflows import courier_files
from shipping import labels, models, reports
from workshop.models import Role
from workshop.sheets.tables import ReadOptions, read_headings


class Box(s.Serializer[models.Parcel]):
    build = s.IntegerField(source="build_id", allow_null=True, help_text="Null for other goods.")
    tracking_number = BlankAsNull(allow_null=True)


class Shipment(s.Serializer[models.Shipment]):
    id = s.IntegerField()
    order = s.CharField()
    carrier = BlankAsNull(allow_null=True, help_text="Null for a collection.")
    carrier_name = BlankAsNull(allow_null=True)
    collected_by = BlankAsNull(allow_null=True)
    parcels = Box(many=True, help_text="There are none if it was undone.")
    dispatched_at = s.DateTimeField()
    delivered_at = s.DateTimeField(allow_null=True)


class ShipmentFilter(filters.FilterSet):  # type: ignore[misc]
    order = filters.CharFilter("order__reference")


class Shipments(ListModelMixin, RetrieveModelMixin, Resource):
    reads = None
    queryset = shipments.shipments()
    serializer_class = Shipment
    filterset_class = ShipmentFilter


class WriteBack(s.Serializer[models.WriteBack]):
    id = s.IntegerField()
    shipment = s.IntegerField(source="shipment_id")
    order = s.CharField(source="shipment.order")
    status = s.CharField(help_text=f"One of: {', '.join(models.WriteBack.Status.values)}.")
    reason = s.CharField(help_text="Why the last attempt failed.")
    attempts = s.IntegerField()


class WriteBacks(ListModelMixin, RetrieveModelMixin, Resource):
    """Each is a shipment that a web shop is to be told about."""

    reads = writes = Role.SALES
    queryset = models.WriteBack.objects.select_related("shipment__order")
    serializer_class = WriteBack
    action_set = WRITE_BACK


class LabelQuery(s.Serializer[Any]):
    carrier = s.ChoiceField(list(labels.LENGTHS))
    service = Line(max_length=100, default="", allow_blank=True, help_text="Its service code.")
    with_problems = s.BooleanField(default=False, help_text="Puts those in the file as well.")


class PackedMachine(s.Serializer[Outgoing]):
    build = s.IntegerField(source="build.pk")
    reference = s.CharField(source="build")
    stopped_by = s.CharField(help_text="If it cannot leave, it gets no label.")
    problems = s.ListField(source="label.problems", child=s.CharField())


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


class ReportColumns(Strict):
    def get_fields(self) -> dict[str, Any]:
        return {name: Line(max_length=200, required=False) for name in reports.FIELDS}


class NewReport(Strict):
    carrier = s.ChoiceField([key for key in CARRIERS if key != OTHER])
    file = s.CharField(help_text="A CSV or XLSX file, in base64.")
    columns = ReportColumns(required=False, help_text="Headings. Else the last ones, or a guess.")
    preview = s.BooleanField(required=False, help_text="Nothing is saved.")

    def validate_file(self, text: str) -> bytes:
        try:
            return b64decode("".join(text.split()), validate=True)
        except ValueError:
            raise s.ValidationError("This is not base64.") from None


class ReportLine(s.Serializer[courier_files.Line]):
    row = s.IntegerField(source="entry.row")
    reference = s.CharField(source="entry.reference")
    tracking_number = s.CharField(source="entry.tracking_number")
    dispatched = s.BooleanField()
    delivered = s.BooleanField()
    problem = s.CharField()
    remark = s.CharField()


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
