"""What the API takes and returns."""

import re
from typing import Any

from rest_framework import serializers as s

from cobaltshop.api.fields import Base64, BlankAsNull, Body, Optional, PastedEmail, Strict, Text
from notifications import models
from notifications import models as notifications
from notifications.mail_kinds import MailKind
from orders.serializers.requests import agreed_price


class Outcome(Body):
    outcome = s.ChoiceField(models.Call.Outcome.values)
    note = Optional()
    machine = s.SlugField(required=False, help_text="With `switch`.")
    price = agreed_price()

    def validate_outcome(self, value: str) -> models.Call.Outcome:
        return models.Call.Outcome(value)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["outcome"] == models.Call.Outcome.SWITCH and "machine" not in attrs:
            raise s.ValidationError({"machine": "Say which machine they are switching to."})
        return attrs


class NewMessage(Body):
    text = Text()
    channel = s.ChoiceField(models.Message.Channel.values, required=False)
    cc = PastedEmail(required=False, help_text="Someone to copy in.")
    answers_question = s.BooleanField(required=False, help_text="Closes the order's enquiry call.")


class Call(s.Serializer[notifications.Call]):
    id = s.IntegerField()
    version = s.IntegerField()
    order = s.CharField(allow_null=True)
    item = s.IntegerField(source="item_id", allow_null=True)
    reason = s.ChoiceField(notifications.Call.Reason.values)
    status = s.ChoiceField(["open", "closed"])
    due_at = s.DateTimeField()
    name = s.CharField(source="who")
    phone = s.CharField(source="number")
    email = s.CharField(source="email_address")
    script = s.CharField(help_text="What to say.")
    said = s.CharField(help_text="What an enquirer wrote.")
    outcome = BlankAsNull(allow_null=True)
    note = s.CharField()


class Message(s.Serializer[notifications.Message]):
    id = s.IntegerField()
    order = s.CharField(allow_null=True)
    kind = s.ChoiceField(notifications.Message.Kind.values)
    channel = s.ChoiceField(notifications.Message.Channel.values)
    status = s.ChoiceField(notifications.Message.Status.values)
    reason = s.CharField(help_text="Why it failed, waits or was not sent.")
    recipient = s.CharField()
    subject = s.CharField()
    body = s.CharField()
    attempts = s.IntegerField()
    created_at = s.DateTimeField()
    sent_at = s.DateTimeField(allow_null=True)


class RawEmail(Strict):
    file = Base64(help_text="One whole email, in base64.")

    def validate_file(self, raw: bytes) -> bytes:
        if not re.match(rb"From |[!-9;-~]+:", raw):
            raise s.ValidationError("This is not an email. It must begin with its headers.")
        return raw


class Received(s.Serializer[notifications.Reply]):
    kind = s.ChoiceField([kind.value for kind in MailKind])
    order = s.CharField(allow_null=True)
