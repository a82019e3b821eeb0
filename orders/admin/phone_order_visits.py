"""What was typed on each visit to the order form, kept so that a press can end in a redirect.

A browser cannot go Back to the answer to a post, so every page of the form is the answer to a get.
"""

import re
import secrets
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from django.http import HttpRequest
from django.utils import timezone

KEPT_FOR = timedelta(hours=12)
MOST_KEPT = 5
_SESSION_KEY = "order_form_visits"


@dataclass
class Visit:
    values: dict[str, Any]
    # The button that led to the page, which decides what counts as a mistake.
    pressed: str = ""

    @property
    def key(self) -> str:
        return str(self.values["visit"])


def new_key() -> str:
    return secrets.token_hex(8)


def key_or_new(given: str | None) -> str:
    return given if given and re.fullmatch("[0-9a-f]{16}", given) else new_key()


def keep(request: HttpRequest, visit: Visit) -> None:
    entry = {"key": visit.key, "at": timezone.now().timestamp(), "visit": asdict(visit)}
    request.session[_SESSION_KEY] = [*_others(request, visit.key), entry][-MOST_KEPT:]


def recall(request: HttpRequest, key: str) -> Visit | None:
    return next((Visit(**each["visit"]) for each in _kept(request) if each["key"] == key), None)


def forget(request: HttpRequest, key: str) -> None:
    if request.session.get(_SESSION_KEY):
        request.session[_SESSION_KEY] = _others(request, key)


def _kept(request: HttpRequest) -> list[dict[str, Any]]:
    oldest = (timezone.now() - KEPT_FOR).timestamp()
    return [each for each in request.session.get(_SESSION_KEY, []) if each["at"] > oldest]


def _others(request: HttpRequest, key: str) -> list[dict[str, Any]]:
    return [each for each in _kept(request) if each["key"] != key]
