"""A route's body, made from the fields of its action's form."""

from functools import cache
from typing import Any

from django import forms
from rest_framework import serializers as s

from cobaltshop.api.fields import Body, Optional, Text
from workshop.declarations.action_forms import ActionForm
from workshop.forms import TextArea


@cache
def body_of(form: type[ActionForm]) -> type[s.Serializer[Any]]:
    """It takes the form's name. Fields that a form adds for one record are left out."""
    if form.arguments is not ActionForm.arguments:
        raise TypeError(f"{form.__name__} makes its own arguments, so its route needs a body.")
    fields = {name: _field(field) for name, field in form.base_fields.items()}
    return type(form.__name__.removesuffix("Form"), (Body,), fields) if fields else Body


def _field(field: forms.Field) -> s.Field[Any, Any, Any, Any]:
    required = field.required
    match field:
        case TextArea():
            return Text(field.limit) if required else Optional(max_length=field.limit)
        case forms.MultipleChoiceField():
            return s.ListField(child=Text(100), required=required, max_length=100)
        case forms.ChoiceField(choices=list(choices)):
            values = [value for value, _ in choices if value]
            return s.ChoiceField(values, required=required, allow_blank=not required)
        case forms.DateField():
            return s.DateField(required=required, allow_null=not required)
        case forms.BooleanField():
            return s.BooleanField(required=required)
        case forms.DecimalField(max_digits=digits, decimal_places=int(places)):
            limits: dict[str, Any] = {"min_value": field.min_value, "max_value": field.max_value}
            return s.DecimalField(digits, places, required=required, **limits)
        case forms.IntegerField() if type(field) is forms.IntegerField:
            limits = {"min_value": field.min_value, "max_value": field.max_value}
            return s.IntegerField(required=required, **limits)
    raise TypeError(f"The API has no match for a {type(field).__name__}. Give the route a body.")
