"""What the API takes and returns."""

from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from cobaltshop.api.fields import BlankAsNull, Body, Line, SellersOnly, amount
from returns import models, queries
from workshop.models import Workshop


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
    refund_amount = SellersOnly(15, "What is to be paid back, if that is known.")
    asked_at = s.DateTimeField()
    received_at = s.DateTimeField(allow_null=True)

    @extend_schema_field(Deadlines)
    def get_deadlines(self, return_: models.Return) -> Any:
        return Deadlines(
            queries.deadlines(return_.item, Workshop.current(), timezone.localdate())
        ).data


class Claim(s.Serializer[models.Claim]):
    id = s.IntegerField()
    version = s.IntegerField()
    gpu_serial = s.CharField(source="card")
    supplier = s.CharField()
    rma_number = s.CharField()
    sent_at = s.DateTimeField()
    delivery = s.IntegerField(source="delivery_id", allow_null=True, help_text="Its replacement's.")
    status = s.CharField(help_text=f"`owed`, or one of: {', '.join(models.Claim.Outcome.values)}.")


class SupplierClaim(Body):
    supplier = Line(max_length=100, required=False)
    rma_number = Line(max_length=60, required=False, allow_blank=True)
    expected_date = s.DateField(
        required=False, allow_null=True, help_text="Of a replacement, which is then planned."
    )


class CourierClaim(s.Serializer[models.CourierClaim]):
    id = s.IntegerField()
    version = s.IntegerField()
    build = s.IntegerField(source="loss.build_id")
    value = s.DecimalField(15, 2, allow_null=True)
    reference = s.CharField(help_text="The courier's.")
    deadline = s.DateField()
    outcome = BlankAsNull(allow_null=True, help_text="Null until it is settled.")
    amount_paid = s.DecimalField(15, 2, allow_null=True)


class CourierClaimChange(Body):
    deadline = s.DateField()
    value = amount(required=False, allow_null=True)
    reference = Line(max_length=60, required=False, allow_blank=True)


class Receipt(Body):
    serial = s.CharField(required=False, help_text="For a past sale whose card is not on record.")


class Settlement(Body):
    outcome = s.ChoiceField(models.Claim.Outcome.values)
