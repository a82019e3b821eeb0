"""Form fields that the staff's pages and the public pages share."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from django import forms

from workshop import text, uploads
from workshop.emails import parse_email


class ShopForm(forms.Form):
    def reject(self, errors: Mapping[str, str]) -> None:
        """Shows each of the shop's own complaints beside its field."""
        for path, why in errors.items():
            name = path.rpartition(".")[2]
            if not self.has_error(name):
                self.add_error(name if name in self.fields else None, why)


class _TickFor(forms.CheckboxInput):
    def value_from_datadict(self, data: Mapping[str, Any], files: object, name: str) -> bool:
        """A program that posts the form has no page, and so no value to send back."""
        return data.get(name) in (self.attrs["value"], "on", "true", True)

    def use_required_attribute(self, initial: object) -> bool:
        """Otherwise the browser would not let the doubtful value be corrected."""
        return False


def tick_for(
    typed: object, label: str, doubt: str = "Correct the number, or tick this."
) -> forms.BooleanField:
    """Confirms a doubtful value. The tick counts only for the value that it was shown beside."""
    errors = {"required": doubt}
    widget = _TickFor({"value": f"for {typed}"})
    return forms.BooleanField(label=label, widget=widget, error_messages=errors)


class ParsedField(forms.CharField):
    """Cleans by one of the shop's own parsers, so that forms and the API refuse the same things."""

    def __init__(self, parse: Callable[[str], object], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.parse = parse

    def clean(self, value: Any) -> Any:
        typed = super().clean(value)
        try:
            return self.parse(typed) if typed else typed
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


def email_field(**kwargs: Any) -> ParsedField:
    """This is not `type="email"`, because a browser would refuse a pasted "Name <address>"."""
    attrs = {"inputmode": "email", "autocapitalize": "off", "spellcheck": "false"}
    widget = forms.TextInput(attrs | kwargs.pop("attrs", {}))
    return ParsedField(parse_email, required=False, widget=widget, **kwargs)


class TextArea(ParsedField):
    def __init__(self, label: str, *, limit: int = 4000, **kwargs: Any) -> None:
        parse = partial(text.clean_multiline, limit=limit)
        super().__init__(parse, label=label, widget=forms.Textarea({"rows": 3}), **kwargs)
        self.limit = limit


def whole_number(typed: object) -> int:
    """0 if it is not a whole number that a database could hold."""
    text = str(typed or "")
    return int(text) if text.isdecimal() and len(text) < 18 else 0


class ScanField(forms.CharField):
    """A scanner types into whichever field has the focus, and then presses Enter."""

    widget = forms.TextInput({"autofocus": True, "autocomplete": "off", "autocapitalize": "off"})


class AmountField(forms.DecimalField):
    """It takes an amount as people write one, such as £2,564.00."""

    widget = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})
    default_error_messages = {
        "invalid": "Give a number, like 2564.50.",
        "min_value": "It cannot be less than %(limit_value)s.",
    }

    def to_python(self, value: Any) -> Any:
        typed = str(value).strip().removeprefix("£").strip() if isinstance(value, str) else value
        is_grouped = isinstance(typed, str) and re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d*)?", typed)
        return super().to_python(typed.replace(",", "") if is_grouped else typed)


def amount_field(label: str, **more: Any) -> forms.DecimalField:
    usual: dict[str, Any] = {"required": False, "min_value": 0, "max_digits": 9}
    return AmountField(label=label, decimal_places=2, **usual | more)


def day_picker() -> forms.DateInput:
    return forms.DateInput({"type": "date"}, "%Y-%m-%d")


class _ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.Field):
    """Cleans to a list of `Upload`. With `camera`, a phone takes a photo in place of choosing."""

    def __init__(
        self, label: str, *, camera: bool = False, required: bool = False, help_text: str = ""
    ) -> None:
        attrs = {"accept": "image/*", "capture": "environment"} if camera else {}
        widget = _ManyFiles({"data-most-mb": uploads.MOST_MB, **attrs})
        super().__init__(label=label, widget=widget, required=required, help_text=help_text)
        self.only_photos = camera

    def clean(self, value: Any) -> list[uploads.Upload]:
        sent = super().clean(value) or []
        if len(sent) > uploads.MOST_AT_ONCE:
            raise forms.ValidationError(f"Send at most {uploads.MOST_AT_ONCE} files at a time.")
        try:
            ready = [uploads.prepare(f.name, f.read(uploads.MOST_BYTES + 1)) for f in sent]
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
        if self.only_photos and (others := [each.name for each in ready if not each.thumbnail]):
            raise forms.ValidationError(f"{others[0]} is not a photo.")
        return ready
