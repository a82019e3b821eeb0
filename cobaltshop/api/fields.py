"""The parts that every app's serializers are made from."""

from base64 import b64decode
from collections.abc import Callable, Mapping
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s
from rest_framework.fields import SkipField

from orders.limits import LONGEST_NOTE
from workshop import text
from workshop.emails import parse_email
from workshop.errors import Invalid


class Text(s.CharField):
    def __init__(self, max_length: int = LONGEST_NOTE, **kwargs: Any) -> None:
        super().__init__(max_length=max_length, **kwargs)

    def to_internal_value(self, data: Any) -> str:
        try:
            return text.clean_multiline(data, self.max_length or LONGEST_NOTE)
        except ValueError as error:
            raise s.ValidationError(str(error)) from None


class Optional(Text):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, allow_blank=True, **kwargs)


class Line(s.CharField):
    def to_internal_value(self, data: Any) -> str:
        try:
            return text.clean_line(data, self.max_length or LONGEST_NOTE)
        except ValueError as error:
            raise s.ValidationError(str(error)) from None


def amount(**kwargs: Any) -> s.DecimalField:
    return s.DecimalField(9, 2, min_value=0, **kwargs)


def parsed(shape: type[s.Serializer[Any]], parse: Callable[[Any], object], **kwargs: Any) -> Any:
    @extend_schema_field(shape)
    class Parsed(s.Field[Any, Any, Any, Any]):
        def to_internal_value(self, data: Any) -> object:
            try:
                return parse(data)
            except Invalid as error:
                raise Invalid(error.under(str(self.field_name))) from None
            except ValueError as error:
                raise s.ValidationError(str(error)) from None

    return Parsed(**kwargs)


class Strict(s.Serializer[Any]):
    """A misspelt field is an error, so that nothing sent is silently lost."""

    def to_internal_value(self, data: Any) -> Any:
        given = data if isinstance(data, Mapping) else ()
        if unknown := [name for name in given if name not in self.fields]:
            raise Invalid(dict.fromkeys(unknown, "There is no such field."))
        return super().to_internal_value(data)


class Body(Strict):
    version = s.IntegerField(
        required=False, help_text="The record's `version` when you read it. A stale one gets 409."
    )


def stored(shape: type[s.Serializer[Any]], source: str) -> Any:
    """JSON that the database already holds in this shape."""
    return extend_schema_field(shape)(type("Stored", (s.JSONField,), {}))(source=source)


class BlankAsNull(s.CharField):
    def to_representation(self, value: str) -> Any:
        return value or None


@extend_schema_field({"type": "string", "pattern": r"^\d\d:\d\d(:\d\d)?$", "example": "17:30:00"})
class ClockTime(s.TimeField):
    """London's clock. The schema's own `time` format would demand an offset."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(format="%H:%M:%S", **kwargs)


class PastedEmail(s.EmailField):
    def to_internal_value(self, data: Any) -> str:
        try:
            return parse_email(data)
        except ValueError as error:
            raise s.ValidationError(str(error)) from None


class SellersOnly(s.DecimalField):
    """An amount that is left out of replies to builders."""

    def __init__(self, max_digits: int = 9, help_text: str = "Before VAT.") -> None:
        super().__init__(max_digits, 2, required=False, allow_null=True, help_text=help_text)

    def get_attribute(self, instance: Any) -> Any:
        if not self.context["request"].user.sells:
            raise SkipField
        return super().get_attribute(instance)


class Base64(s.CharField):
    def run_validation(self, data: Any = s.empty) -> Any:
        """Other validators would read every character of a large file, one at a time."""
        is_empty, text = self.validate_empty_values(data)
        try:
            return text if is_empty else b64decode("".join(text.split()), validate=True)
        except (ValueError, AttributeError):
            raise s.ValidationError("This is not base64.") from None
