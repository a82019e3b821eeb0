"""The buttons that write to a customer, or plan a call to them."""

from typing import Any

from django import forms

from cobaltshop.selectors import enquirers
from cobaltshop.workflows import calls, correspondence, privacy
from notifications import rules, serializers
from notifications.models import Call, Message
from orders.actions.customers import ErasureForm
from orders.models import Order
from workshop.declarations.action import Action, Button, Route
from workshop.declarations.action_forms import ActionForm, EditForm
from workshop.forms import FilesField, TextArea, day_picker, email_field
from workshop.models import Role
from workshop.phones import format_phone


class WriteForm(ActionForm):
    text = TextArea(
        "Message", help_text="The shop adds the greeting, its name and any order's link."
    )

    def __init__(self, *args: Any, record: Order | Call, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        to = record.contact
        ways = {
            Message.Channel.EMAIL: to.email and f"Email to {to.email}",
            Message.Channel.SMS: to.phone and f"Text to {format_phone(to.phone)}",
        }
        choices = [(channel, label) for channel, label in ways.items() if label]
        self.fields["channel"] = forms.ChoiceField(label="Send by", choices=choices)
        self.fields["text"].widget.attrs["rows"] = 7
        if to.email:
            self.fields |= {
                "uploads": FilesField("Attach files"),
                "cc": email_field(label="Copy to"),
            }
        self.asked_in, self.about = unanswered(record), record
        if self.asked_in:
            self.fields["answers_question"] = forms.BooleanField(
                label="This answers their question, so close its call",
                help_text=self.asked_in.said,
                initial=True,
                required=False,
            )

    def clean(self) -> None:
        """A reply box on another page says which of their messages it showed."""
        latest = f"{self.asked_in.pk}:{self.asked_in.version}" if self.asked_in else ""
        if self.data.get("heard", latest) != latest:
            news = "They have written again." if latest else _just_answered(self.about)
            raise forms.ValidationError(f"Not sent yet. {news} Read that, and then send.")


def _just_answered(record: Order | Call) -> str:
    answer = record.messages.filter(kind=Message.Kind.WRITTEN).order_by("id").last()
    return f"Someone has just answered them{f': “{answer.text}”' if answer else '.'}"


def unanswered(record: Order | Call) -> Call | None:
    theirs = record.calls.all() if isinstance(record, Order) else enquirers.calls_of(record)
    return Call.objects.unanswered().filter(pk__in=theirs).last()


def _writing(label: str) -> Button[Any]:
    return Button(
        label,
        warning=lambda message: message.reason and f"Saved, but not sent. {message.reason}",
        done="Your message is on its way.",
        on_record_page=False,
    )


class NewCallForm(ActionForm):
    due_date = forms.DateField(
        label="Call on",
        widget=day_picker(),
        help_text="It is on Today from that day, or from the next working day.",
    )
    about = TextArea("What is it about?")


class EnquirerForm(EditForm):
    model = Call
    names = ["name", "email", "phone"]


def _can_be_reached(order: Order) -> bool:
    return bool(order.email or order.phone)


CONVERSING: list[Action[Order]] = [
    Action(
        "write",
        workflow=correspondence.write_to_customer,
        role=Role.SALES,
        allowed=_can_be_reached,
        form=WriteForm,
        button=_writing("Write to the customer"),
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
WITH_AN_ENQUIRER: list[Action[Call]] = [
    Action(
        "write",
        workflow=correspondence.write_to_enquirer,
        role=Role.SALES,
        allowed=rules.WRITE,
        form=WriteForm,
        button=_writing("Write to them"),
    ),
    Action(
        "contact",
        workflow=correspondence.correct_enquirer,
        role=Role.SALES,
        allowed=rules.WRITE,
        form=EnquirerForm,
        button=Button("Correct address", on_record_page=False),
    ),
    Action(
        "erase",
        workflow=privacy.erase_enquirer,
        role=Role.OWNER,
        allowed=rules.WRITE,
        form=ErasureForm,
        button=Button(
            "Erase personal data",
            tone="danger",
            about="Their name, contact details, messages, files and calls are blanked.",
            done="Their personal data is erased.",
            on_record_page=False,
        ),
    ),
]
