"""What the API takes and returns."""

from django.db.models import EmailField, TimeField
from rest_framework import serializers as s

from cobaltshop.api.fields import Body, ClockTime, PastedEmail
from workshop import models as workshop


class Workshop(Body, s.ModelSerializer[workshop.Workshop]):
    serializer_field_mapping = s.ModelSerializer.serializer_field_mapping | {
        TimeField: ClockTime,
        EmailField: PastedEmail,
    }

    class Meta:
        model = workshop.Workshop
        exclude = [
            "id",
            "sizing_chosen",
            "learned_margins",
            "sealed",
            "numbers_in_doubt_since",
            "numbers_used",
        ]
