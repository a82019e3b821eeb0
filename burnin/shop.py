"""The two calls that the bench makes to the shop."""

from __future__ import annotations

import json
import urllib.error
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any

from burnin.console import Stop

TIMEOUT_S = 20
REFUSALS = (400, 401, 403, 404, 409, 413)


class Unreachable(Stop):
    """No answer came from the shop itself, and one may come later."""


class Rejected(Stop):
    """The shop said no, and would say so again."""


@dataclass(frozen=True)
class Answer:
    run: int
    reference: str
    machine: str
    result: str
    problems: tuple[str, ...]


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """Following one would drop the body and hand the key to another address."""

    def redirect_request(self, *args: object, **kwargs: object) -> None:
        return None


class Shop:
    def __init__(self, url: str, key: str) -> None:
        self.url, self.key = url, key
        self.opener = urllib.request.build_opener(NoRedirects)

    def post(self, call: str, body: Mapping[str, object]) -> Answer:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        url = f"{self.url}/api/v1/bench/{call}/"
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        try:
            with self.opener.open(request, timeout=TIMEOUT_S) as response:
                return _answer(json.load(response))
        except urllib.error.HTTPError as error:
            raise _failure(error) from error
        except (OSError, HTTPException) as error:
            raise Unreachable(f"The shop cannot be reached: {error}") from error
        except (ValueError, LookupError, TypeError) as error:
            raise Unreachable(f"What answered at {self.url} is not the shop.") from error


def _answer(data: Any) -> Answer:
    problems = tuple(f["text"] for f in data["findings"] if f["outcome"] != "clean")
    return Answer(data["run"], data["reference"], data["machine"], data["result"], problems)


def _failure(error: urllib.error.HTTPError) -> Stop:
    try:
        with error:
            body = json.load(error)
    except (OSError, HTTPException, ValueError):
        body = None
    # A proxy's own error page, as during an upgrade, is not the shop's word.
    if error.code in REFUSALS and isinstance(body, dict):
        return Rejected(f"The shop refused ({error.code}): {body.get('detail', body)}")
    moved = f" Try {error.headers['Location']}" if "Location" in error.headers else ""
    return Unreachable(f"The shop cannot be reached: HTTP {error.code}.{moved}")
