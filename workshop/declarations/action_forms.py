"""The forms that actions start from."""

from typing import Any, ClassVar

from django import forms
from django.db import models

from workshop.forms import ShopForm, TextArea, day_picker, email_field


class ActionForm(ShopForm):
    # Set when the form has a question that was not on the page that posted it.
    asks_more = False
    # Set when someone else has done what the form asks for. It says so.
    already_done = ""
    # Fields that a link to the form may fill in.
    suggestible: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *args: Any, record: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = self.starting_values(record)

    def starting_values(self, record: Any) -> dict[str, Any]:
        return {}

    def preview(self) -> bytes:
        """A PDF of what saving would send. A form that has one gets a button for it."""
        raise NotImplementedError

    @property
    def has_preview(self) -> bool:
        return type(self).preview is not ActionForm.preview

    def arguments(self) -> dict[str, Any]:
        """The workflow's keyword arguments. May raise Invalid."""
        return self.cleaned_data


class ReasonForm(ActionForm):
    reason = TextArea("Why?")


class EditForm(ActionForm):
    """Some of a model's own fields. The workflow checks them together, and saves them."""

    model: ClassVar[type[models.Model]]
    names: ClassVar[list[str]]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields |= forms.fields_for_model(self.model, self.names)
        for name, field in self.fields.items():
            if isinstance(field, forms.EmailField):
                self.fields[name] = email_field(label=field.label, help_text=field.help_text)
            elif isinstance(field.widget, forms.Textarea):
                field.widget.attrs["rows"] = 4
            elif isinstance(field, forms.DateField):
                field.widget = day_picker()
            elif isinstance(field, forms.TimeField):
                field.widget = forms.TimeInput({"type": "time"}, "%H:%M")

    def starting_values(self, record: Any) -> dict[str, Any]:
        return forms.model_to_dict(record, self.names) if record else {}

    def arguments(self) -> dict[str, Any]:
        return {"changes": self.cleaned_data}


def editable(model: Any) -> list[str]:
    return [field.name for field in model._meta.fields if field.editable and not field.primary_key]
