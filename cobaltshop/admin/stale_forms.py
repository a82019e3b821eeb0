"""Helping someone whose form was refused because the record changed while it was open."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict


@dataclass(frozen=True)
class Difference:
    label: str
    saved: str
    # The person had changed this field too, so the form still has what they typed.
    conflicts: bool


def snapshot(form: forms.Form) -> str:
    """The form's starting values, for the page to send back with whatever is typed."""
    return json.dumps({name: _text(form, name, value) for name, value in _starting(form).items()})


def merge(form: forms.Form, posted: QueryDict) -> tuple[QueryDict, list[Difference]]:
    """Takes the other person's changes into fields that this person left alone.

    Otherwise, pressing Save again would put the old values back over them.
    """
    merged, differences, opened_with = posted.copy(), [], _read(posted.get("opened_with", ""))
    for name, value in _starting(form).items():
        saved, typed = _text(form, name, value), _text(form, name, form[name].data)
        if saved in (typed, opened_with.get(name)):
            continue
        conflicts = typed != opened_with.get(name)
        if not conflicts:
            merged.setlist(name, value if isinstance(value, list) else [saved])
        labels = {str(key): str(label) for key, label in getattr(form.fields[name], "choices", [])}
        differences.append(Difference(str(form[name].label), labels.get(saved, saved), conflicts))
    return merged, differences


def _starting(form: forms.Form) -> dict[str, Any]:
    shown = {field.name for field in form.visible_fields()}
    return {name: value for name, value in form.initial.items() if name in shown}


def _text(form: forms.Form, name: str, value: object) -> str:
    """A value as the browser would send it."""
    widget = form.fields[name].widget
    if isinstance(widget, forms.CheckboxInput):
        return "on" if value else ""
    if isinstance(value, list):
        return ", ".join(sorted(value))
    shown = value if isinstance(widget, forms.Select) else widget.format_value(value)
    return "" if shown is None else str(shown).replace("\r\n", "\n").strip()


def _read(text: str) -> dict[str, object]:
    with suppress(ValueError, TypeError, RecursionError):
        return dict(json.loads(text))
    return {}
