"""The loopback server that the fake web shops share."""

import json
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from harness.servers import FakeSite

Json = dict[str, Any]
Answer = tuple[int, Any]


class Request(NamedTuple):
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: str


class Shown(NamedTuple):
    """A live fulfilment. `lines` gives the quantity of each SKU."""

    lines: dict[str, int]
    tracking_numbers: list[str]
    courier: str


class FakeWebshop(FakeSite):
    """Takes its next behaviours from `script`, and behaves well when that is empty.

    These act on the next request: `(status, body)` and "throttle" refuse it, and "pass" lets it
    through. These wait for the next write: "drop" hangs up without applying it; "hang up", "stall",
    "502", "html" and "empty" apply it and then spoil the answer; "accept" lets it through.
    """

    SPOILT = {"502": (502, "<html>"), "html": (200, "<html>"), "empty": (200, {})}
    FOR_WRITES = ("accept", "drop", "hang up", "stall", *SPOILT)

    def __init__(self) -> None:
        super().__init__(_Handler)
        self.script: deque[str | Answer] = deque()
        self.requests: list[Request] = []
        self.writes: list[Request] = []
        self.emails: list[str] = []
        self.stall_seconds = 30.0
        self.lock, self.ids = threading.RLock(), count(1)

    def serve(self, request: Request) -> Answer | None:
        """Returns None to hang up."""
        with self.lock:
            self.requests.append(request)
            is_write = self.is_write(request)
            is_due = self.script and (is_write or self.script[0] not in self.FOR_WRITES)
            behaviour = self.script.popleft() if is_due else "pass"
            if isinstance(behaviour, tuple):
                return behaviour
            if behaviour == "drop":
                return None
            answer = self.answer(request, behaviour)
            if is_write:
                self.writes.append(request)
        if behaviour == "stall":
            self.closing.wait(self.stall_seconds)
        return None if behaviour in ("hang up", "stall") else self.SPOILT.get(behaviour, answer)

    def is_write(self, request: Request) -> bool:
        raise NotImplementedError

    def answer(self, request: Request, behaviour: str) -> Answer:
        raise NotImplementedError


class _Handler(BaseHTTPRequestHandler):
    fake: FakeWebshop

    def do_GET(self) -> None:
        url, size = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        query, sent = dict(parse_qsl(url.query)), self.rfile.read(size).decode()
        answer = self.fake.serve(Request(self.command, url.path, query, dict(self.headers), sent))
        if answer is None:
            return
        status, body = answer
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            if status == 429:
                self.send_header("Retry-After", "7")
            if 300 <= status < 400:
                self.send_header("Location", f"{self.fake.url}/moved")
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *args: Any) -> None:
        pass
