"""The buttons that write to a customer, or plan a call to them."""

from typing import Any

from django import forms

from cobaltshop.workflows import calls, correspondence
from notifications import serializers
from notifications.models import Call, Message
from orders.models import Order
from workshop.declarations.action import Action, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.forms import TextArea, day_picker
from workshop.models import Role
from workshop.phones import format_phone


class WriteForm(ActionForm):
    text = TextArea(
        "Message", help_text="The shop adds the greeting, its name and a link to their order."
    )

    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        ways = {
            Message.Channel.EMAIL: record.email and f"Email to {record.email}",
            Message.Channel.SMS: record.phone and f"Text to {format_phone(record.phone)}",
        }
        choices = [(channel, label) for channel, label in ways.items() if label]
        self.fields["channel"] = forms.ChoiceField(label="Send by", choices=choices)
        self.fields["text"].widget.attrs["rows"] = 7
        if asked := record.calls.open().filter(reason=Call.Reason.ENQUIRY).first():
            self.fields["answers_question"] = forms.BooleanField(
                label="This answers their question, so close its call",
                help_text=asked.said,
                initial=True,
                required=False,
            )


class NewCallForm(ActionForm):
    due_date = forms.DateField(
        label="Call on",
        widget=day_picker(),
        help_text="It is on Today from that day, or from the next working day.",
    )
    about = TextArea("What is it about?")


def _can_be_reached(order: Order) -> bool:
    return bool(order.email or order.phone)


CONVERSING: list[Action[Order]] = [
    Action(
        "write",
        workflow=correspondence.write_to_customer,
        role=Role.SALES,
        allowed=_can_be_reached,
        form=WriteForm,
        button=Button(
            "Write to the customer",
            warning=lambda message: message.reason and f"Saved, but not sent. {message.reason}",
            done="Your message about {} is on its way.",
        ),
        route=Route("Writes to the customer.", body=serializers.NewMessage, path="messages"),
    ),
    Action(
        "call",
        workflow=calls.add_call,
        role=Role.SALES,
        allowed=_can_be_reached,
        form=NewCallForm,
        button=Button("Add a call"),
        route=Route("Adds a call for a day.", path="calls"),
    ),
]
