"""What staff can do about a message that did not arrive, and the owner's test."""

from functools import partial
from typing import Any

from cobaltshop.admin.links import page, page_of
from cobaltshop.workflows import backlog, correspondence
from notifications import rules
from notifications.models import Message
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Invalid
from workshop.forms import ParsedField, email_field
from workshop.models import Role
from workshop.phones import parse_phone

MESSAGE = ActionSet[Message](
    model=Message,
    actions=[
        Action(
            "resend",
            workflow=correspondence.resend,
            role=Role.SALES,
            allowed=rules.RESEND,
            button=Button("Send again", tone="main"),
            route=Route("Sends it again, with today's words and address."),
        ),
        Action(
            "dismiss",
            workflow=correspondence.dismiss,
            role=Role.SALES,
            allowed=lambda message: rules.DISMISS(message) and not message.dealt_with,
            button=Button("Dismiss"),
            route=Route("Takes a failure off the Today page."),
        ),
    ],
    home=page_of,
)


class TestMessageForm(ActionForm):
    email = email_field()
    mobile = ParsedField(parse_phone, required=False, max_length=40)

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        to = {Message.Channel.EMAIL: given["email"], Message.Channel.SMS: given["mobile"]}
        if not any(to.values()):
            raise Invalid({"email": "Give an email address, a mobile number or both."})
        return {"to": {channel: address for channel, address in to.items() if address}}


TRIAL = ActionSet[None](
    name="outbox",
    actions=[
        Action(
            "trial",
            workflow=correspondence.send_test_message,
            role=Role.OWNER,
            form=TestMessageForm,
            button=Button("Send a test message"),
        ),
        Action(
            "send-waiting",
            workflow=partial(backlog.settle, send=True),
            role=Role.OWNER,
            button=Button(
                "Send them",
                tone="main",
                done="Any that were waiting are on their way.",
                on_record_page=False,
            ),
        ),
        Action(
            "drop-waiting",
            workflow=partial(backlog.settle, send=False),
            role=Role.OWNER,
            button=Button("Do not send them", done="They will not be sent.", on_record_page=False),
        ),
    ],
    home=lambda _: page("notifications_message_changelist"),
)
