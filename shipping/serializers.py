"""What the API takes and returns."""

from typing import Any

from rest_framework import serializers as s

from builds.carriers import CARRIERS, LONGEST_NAME, OTHER
from cobaltshop.api.fields import Base64, BlankAsNull, Body, Line, Optional, Strict, Text
from shipping import labels, models, reports
from shipping.queries import report_plan
from shipping.queries.outgoing import Outgoing
from shipping.statuses import ANSWERS, Meaning


class Courier(Body):
    carrier = s.ChoiceField(list(CARRIERS))
    carrier_name = Optional(max_length=LONGEST_NAME, help_text="Only with the carrier `other`.")
    unusual = s.BooleanField(required=False, help_text="Skips the format and check-digit tests.")


def _left_at() -> s.DateTimeField:
    return s.DateTimeField(required=False, help_text="When it really left, if that was earlier.")


class Parcel(Courier):
    tracking_number = Text(max_length=80)
    other_boxes = s.ListField(child=Text(max_length=80), required=False, max_length=50)


class Dispatch(Parcel):
    dispatched_at = _left_at()


class TrackingNumbers(Body):
    unusual = s.BooleanField(required=False, help_text="Skips the format and check-digit tests.")
    tracking_numbers = s.ListField(
        child=Text(max_length=80),
        min_length=1,
        max_length=100,
        help_text="One for them all, or one for each machine in turn and then any other boxes.",
    )


class Parcels(Courier, TrackingNumbers):
    dispatched_at = _left_at()


class Destination(s.Serializer[Any]):
    line1 = s.CharField()
    line2 = s.CharField()
    town = s.CharField()
    postcode = s.CharField()


class Collection(Body):
    collected_by = Line(max_length=120)
    along_with = s.ListField(
        child=s.IntegerField(), required=False, max_length=50, help_text="Other builds' ids."
    )


class Box(s.Serializer[models.Parcel]):
    build = s.IntegerField(source="build_id", allow_null=True, help_text="Null for other goods.")
    tracking_number = BlankAsNull(allow_null=True)


class Shipment(s.Serializer[models.Shipment]):
    id = s.IntegerField()
    order = s.CharField()
    carrier = BlankAsNull(allow_null=True, help_text="Null for a collection.")
    carrier_name = BlankAsNull(allow_null=True)
    collected_by = BlankAsNull(allow_null=True)
    address = Destination(help_text="As it was when it left. A collection's is blank.")
    parcels = Box(many=True, help_text="There are none if it was undone.")
    dispatched_at = s.DateTimeField()
    delivered_at = s.DateTimeField(allow_null=True)


class WriteBack(s.Serializer[models.WriteBack]):
    id = s.IntegerField()
    shipment = s.IntegerField(source="shipment_id")
    order = s.CharField(source="shipment.order")
    status = s.CharField(help_text=f"One of: {', '.join(models.WriteBack.Status.values)}.")
    reason = s.CharField(help_text="Why the last attempt failed.")
    attempts = s.IntegerField()


class LabelQuery(s.Serializer[Any]):
    carrier = s.ChoiceField(list(labels.LENGTHS))
    service = Line(max_length=100, default="", allow_blank=True, help_text="Its service code.")
    with_problems = s.BooleanField(default=False, help_text="Puts those in the file as well.")
    again = s.BooleanField(default=False, help_text="Also those that were downloaded before.")


class PackedMachine(s.Serializer[Outgoing]):
    build = s.IntegerField(source="build.pk")
    reference = s.CharField(source="build")
    stopped_by = s.CharField(help_text="If it cannot leave, it gets no label.")
    has_label = s.BooleanField(help_text="One was downloaded, and is still right.")
    problems = s.ListField(source="label.problems", child=s.CharField())


class ReportColumns(Strict):
    def get_fields(self) -> dict[str, Any]:
        return {name: Line(max_length=200, required=False) for name in reports.FIELDS}


class NewReport(Strict):
    carrier = s.ChoiceField([key for key in CARRIERS if key != OTHER])
    file = Base64(help_text="A CSV or XLSX file, in base64.")
    columns = ReportColumns(required=False, help_text="Headings. Else the last ones, or a guess.")
    statuses = s.DictField(
        child=s.ChoiceField([str(each) for each in ANSWERS]),
        required=False,
        help_text="What each wording means. The answers are remembered.",
    )
    preview = s.BooleanField(required=False, help_text="Nothing is saved.")


class ReportLine(s.Serializer[report_plan.Line]):
    row = s.IntegerField(source="entry.row")
    reference = s.CharField(source="entry.reference")
    tracking_number = s.CharField(source="entry.tracking_number")
    status = s.CharField(source="entry.status")
    meaning = s.CharField(help_text=f"One of: {', '.join(Meaning)}.")
    dispatched = s.BooleanField()
    delivered = s.BooleanField()
    problem = s.CharField()
    remark = s.CharField()
