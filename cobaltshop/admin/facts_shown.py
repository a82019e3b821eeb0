"""What an action's page told its reader, so that nothing is saved on facts that have changed."""

import hashlib
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string

from workshop.declarations.action import Action
from workshop.declarations.action_forms import ActionForm

_BLOCK = re.compile(r"</(?:p|li|tr|h\d|div)>")
_TAG = re.compile(r"<[^>]*>")


def facts(request: HttpRequest, action: Action[Any], record: Any) -> dict[str, str]:
    """Each line of the page as it would open now, by a short key."""
    lines = (" ".join(line.split()) for line in _lines(request, action, record))
    return {hashlib.sha256(line.encode()).hexdigest()[:8]: line for line in lines if line}


def _lines(request: HttpRequest, action: Action[Any], record: Any) -> Iterator[str]:
    button, form = action.button, (action.form or ActionForm)(record=record)
    yield button.caution(record)
    yield from (button.about(record) if callable(button.about) else button.about).splitlines()
    for field in form.visible_fields():
        yield f"{field.label} {field.help_text}"
    if button.template:
        page = render_to_string(button.template, {"record": record, "form": form}, request)
        yield from (unescape(_TAG.sub(" ", part)) for part in _BLOCK.split(page))
