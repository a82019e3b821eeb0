"""Fakes of Twilio's Messages API and a mail server, on loopback, that can be told to fail.

Each takes its next behaviours from `script`, and behaves well when that is empty.
"""

import asyncio
import email
import email.policy
import json
import secrets
import threading
from base64 import b64encode
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from aiosmtpd.controller import Controller
from twilio.request_validator import RequestValidator

from harness.servers import FakeSite, free_port


class FakeTwilio(FakeSite):
    """Behaviours: `(status, body)` refuses; "drop" hangs up without taking the text; "hang up",
    "stall", "html" and "empty" take the text and then spoil the answer.
    """

    SID = "AC" + "0" * 32
    TOKEN = "fake-twilio-token"

    def __init__(self) -> None:
        super().__init__(_Api)
        self.texts: list[dict[str, Any]] = []
        self.script: deque[str | tuple[int, Any]] = deque()
        self.can_list = True
        self.stall_seconds = 30.0
        # While this is set, each text is taken and its answer is held back.
        self.hanging, self.kept_waiting = threading.Event(), 0
        self.settings = {
            "TWILIO_ACCOUNT_SID": self.SID,
            "TWILIO_AUTH_TOKEN": self.TOKEN,
            "TWILIO_FROM": "+447700900000",
            "TWILIO_API_URL": self.url,
        }

    def signed(self, url: str, fields: dict[str, str]) -> dict[str, str]:
        """The header that Twilio would put on a webhook."""
        return {"X-Twilio-Signature": RequestValidator(self.TOKEN).compute_signature(url, fields)}

    def accept(self, form: dict[str, str]) -> dict[str, Any]:
        sid, now = f"SM{secrets.token_hex(16)}", format_datetime(datetime.now(UTC))
        path = f"/2010-04-01/Accounts/{self.SID}/Messages/{sid}"
        # These are the fields of a message in Twilio's OpenAPI description.
        text = {
            "sid": sid,
            "account_sid": self.SID,
            "api_version": "2010-04-01",
            "messaging_service_sid": form.get("MessagingServiceSid"),
            "from": form.get("From"),
            "to": form["To"],
            "body": form["Body"],
            "direction": "outbound-api",
            "status": "queued",
            "num_media": "0",
            "num_segments": "1",
            "date_created": now,
            "date_updated": now,
            "price_unit": "GBP",
            **dict.fromkeys(["date_sent", "error_code", "error_message", "price"]),
            "uri": f"{path}.json",
            "subresource_uris": {"media": f"{path}/Media.json"},
            # Twilio does not give this back. Tests need it to make the callback.
            "callback": form.get("StatusCallback"),
        }
        self.texts.append(text)
        return text


class _Api(BaseHTTPRequestHandler):
    fake: FakeTwilio

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        behaviour = self.fake.script.popleft() if self.fake.script else "accept"
        if isinstance(behaviour, tuple):
            self.reply(*behaviour)
        elif behaviour != "drop":
            text = self.fake.accept(form)
            self.fake.kept_waiting += self.fake.hanging.is_set()
            while self.fake.hanging.is_set() and not self.fake.closing.wait(0.1):
                pass
            if behaviour == "stall":
                self.fake.closing.wait(self.fake.stall_seconds)
            answers: dict[str, Any] = {"accept": text, "html": "<html>", "empty": {}}
            if behaviour in answers:
                self.reply(201, answers[behaviour])

    def do_GET(self) -> None:
        to = dict(parse_qsl(urlsplit(self.path).query)).get("To")
        found = [text for text in reversed(self.fake.texts) if to in (text["to"], None)]
        sign_in = b64encode(f"{self.fake.SID}:{self.fake.TOKEN}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {sign_in}":
            self.reply(401, {"code": 20003, "message": "Authenticate", "status": 401})
        elif self.fake.can_list:
            self.reply(200, {"messages": found, "next_page_uri": None})
        else:
            self.reply(503, "<html>")

    def reply(self, status: int, body: Any) -> None:
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *args: Any) -> None:
        pass


class FakeMail:
    """Behaviours: "MAIL 550", "RCPT 450" or "DATA 554" refuse at that step; "hang up" and "stall"
    take the email and then spoil the answer. "slow" only delays it. A refusal may go on to give the
    server's words.

    `options` go to aiosmtpd, and can ask for TLS or a password.
    """

    def __init__(self, **options: Any) -> None:
        self.emails: list[EmailMessage] = []
        self.script: deque[str] = deque()
        self.stall_seconds, self.greeted_as = 30.0, ""
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", **options
        )

    def __enter__(self) -> Self:
        self.controller.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.controller.stop()

    def _refusal(self, step: str) -> str:
        due = self.script and self.script[0].startswith(step)
        return f"{self.script.popleft().partition(' ')[2]} Refused" if due else ""

    async def handle_MAIL(self, server: Any, session: Any, envelope: Any, *sender: Any) -> str:
        self.greeted_as = session.host_name
        if refusal := self._refusal("MAIL"):
            return refusal
        envelope.mail_from = sender[0]
        return "250 OK"

    async def handle_RCPT(self, server: Any, session: Any, envelope: Any, *to: Any) -> str:
        if refusal := self._refusal("RCPT"):
            return refusal
        envelope.rcpt_tos.append(to[0])
        return "250 OK"

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        if refusal := self._refusal("DATA"):
            return refusal
        self.emails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        if self.script and self.script[0] in ("hang up", "stall"):
            await asyncio.sleep(self.stall_seconds if self.script.popleft() == "stall" else 0)
            server.transport.close()
        elif self.script and self.script[0] == "slow":
            self.script.popleft()
            await asyncio.sleep(self.stall_seconds)
        return "250 OK"
