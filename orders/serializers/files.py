"""Photos and files, in and out."""

from typing import Any

from rest_framework import serializers as s

from cobaltshop.api.fields import Base64, Body
from orders import models
from workshop import uploads

# Base64 takes four characters for three bytes, and may be broken into lines.
BODY_LIMIT = 29_500_000


class NewFile(Body):
    name = s.CharField(max_length=1000)
    file = Base64(help_text=f"In base64. Up to {uploads.MOST_MB} MB.")
    for_customer = s.BooleanField(required=False, help_text="Shows it on their page.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        try:
            upload = uploads.prepare(attrs.pop("name"), attrs.pop("file"))
        except ValueError as error:
            raise s.ValidationError({"file": str(error)}) from None
        return attrs | {"uploads": [upload]}


class File(s.Serializer[models.File]):
    id = s.IntegerField()
    order = s.CharField(allow_null=True)
    item = s.IntegerField(source="item_id", allow_null=True)
    name = s.CharField()
    content_type = s.CharField()
    size = s.IntegerField(help_text="In bytes.")
    for_customer = s.BooleanField()
    added_at = s.DateTimeField()
