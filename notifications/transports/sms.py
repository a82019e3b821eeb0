import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.urls import reverse
from twilio.base.exceptions import TwilioException
from twilio.http.http_client import TwilioHttpClient
from twilio.request_validator import RequestValidator
from twilio.rest import Client
from urllib3.exceptions import ConnectTimeoutError

from notifications.models import Message
from notifications.transports.errors import FailureType, TransportError
from workshop.connections import Connections
from workshop.text import sanitise

# By default Twilio does not repeat a callback that we answered with an error, or too slowly.
CALLBACK_RETRIES = "#rc=3&rp=ct,rt,5xx"
CLOCK_SKEW = timedelta(minutes=5)
SETTINGS = ("TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN", "TWILIO_FROM")
ACCOUNT_SID = re.compile(r"AC\w{32}")
# A UK number, a Messaging Service or a sender name.
SENDER = re.compile(r"\+44\d{9,10}|MG[0-9a-fA-F]{32}|(?=.*[A-Za-z])[A-Za-z0-9 &._-]{1,11}")

# Twilio may change which code a cause gets, so an unlisted code falls back on the HTTP status.
_CODES = {
    20003: (FailureType.OUR_SETTINGS, "Twilio refused the account SID or auth token"),
    21211: (FailureType.PERMANENT, "The number is not valid"),
    21408: (FailureType.OUR_SETTINGS, "The Twilio account may not text this country"),
    21606: (FailureType.OUR_SETTINGS, "The shop's number cannot send texts"),
    21608: (FailureType.OUR_SETTINGS, "A Twilio trial account can text only verified numbers"),
    21610: (FailureType.OPTED_OUT, "This number has opted out of texts"),
    21612: (FailureType.OUR_SETTINGS, "The shop's number has no route to this number"),
    21614: (FailureType.PERMANENT, "The number is not a mobile"),
    21617: (FailureType.PERMANENT, "The text is too long"),
    30003: (FailureType.TEMPORARY, "The phone was off or out of reach"),
    30004: (FailureType.PERMANENT, "The text was blocked"),
    30005: (FailureType.PERMANENT, "The network does not know this number"),
    30006: (FailureType.PERMANENT, "The number is a landline or cannot be reached"),
    30007: (FailureType.OUR_SETTINGS, "The network filtered the text as spam"),
    30008: (FailureType.TEMPORARY, "The network gave no reason"),
    30041: (FailureType.OUR_SETTINGS, "The shop's sender name must be registered"),
    30042: (FailureType.OUR_SETTINGS, "The shop's sender name is too generic"),
    572002: (FailureType.OUR_SETTINGS, "A Twilio trial account can text only verified numbers"),
    572006: (
        FailureType.OUR_SETTINGS,
        "A Twilio trial account can send only Twilio's own templates. Upgrade the account, and "
        "then press Send again",
    ),
}


# The client raises the last four when a reply is not the JSON that it expects.
_ERRORS = (
    TwilioException,
    requests.RequestException,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
)


class Report(NamedTuple):
    """Twilio's word on one text."""

    sid: str
    status: str
    code: int | None


class Received(NamedTuple):
    sid: str
    phone: str
    body: str


def is_set_up(given: Connections | None = None) -> bool:
    given = given or Connections()
    return all(given[name] for name in SETTINGS)


def check(given: Connections) -> None:
    """Reads the account's newest text, and sends none. Raises TransportError."""
    try:
        _client(given).messages.list(limit=1)
    except _ERRORS as error:
        # A failed listing has its status only in the response that the error carries.
        if getattr(error.args[-1], "status_code", getattr(error, "status", 0)) in (401, 404):
            raise failure(20003) from None
        raise _explained(error) from None


def send(message: Message) -> str:
    """Returns Twilio's id for the text."""
    sender = (given := Connections())["TWILIO_FROM"]
    service = sender.startswith("MG") and len(sender) == 34
    options = {"messaging_service_sid" if service else "from_": sender}
    if can_be_called_back():
        callback = f"{settings.PUBLIC_URL}{reverse('twilio_status')}?m={message.key}"
        options["status_callback"] = callback + CALLBACK_RETRIES
    try:
        sid = _client(given).messages.create(to=message.recipient, body=message.body, **options).sid
    except _ERRORS as error:
        raise _explained(error) from None
    if not sid:
        raise TransportError(FailureType.UNKNOWN, "Twilio's answer named no message.")
    return str(sid)


def can_be_called_back() -> bool:
    """Twilio may refuse the whole text if the callback's host could not be a public one."""
    host = urlsplit(settings.PUBLIC_URL).hostname or ""
    try:
        # Whatever stands in for Twilio may well be on the shop's own network.
        return ip_address(host).is_global or bool(settings.TWILIO_API_URL)
    except ValueError:
        return "." in host and "_" not in host


def find(message: Message) -> list[Report]:
    """Each text at Twilio that could be this one."""
    earliest = message.created_at - CLOCK_SKEW
    try:
        # No date filter: it goes by the date sent, which a queued text does not have yet.
        return [
            Report(text.sid, text.status, text.error_code)
            for text in _client(Connections()).messages.list(to=message.recipient, limit=1000)
            # A trial account puts words of its own in front.
            if (text.body or "").endswith(message.body)
            and (text.date_created or earliest) >= earliest
        ]
    except _ERRORS:
        raise TransportError(FailureType.UNKNOWN, "Twilio could not say whether it went.") from None


def received_since(since: datetime) -> list[Received]:
    """The texts that people have sent to the shop, oldest first."""
    sender = (given := Connections())["TWILIO_FROM"]
    ours = {"to": sender} if sender.startswith("+") else {}
    try:
        texts = _client(given).messages.list(date_sent_after=since, limit=1000, **ours)
        return [
            Received(text.sid, sanitise(text.from_)[:32], sanitise(text.body or "")[:1600])
            for text in reversed(texts)
            if text.direction == "inbound"
        ]
    except _ERRORS:
        raise TransportError(FailureType.UNKNOWN, "Twilio could not list its texts.") from None


def failure(code: int | None, fallback: FailureType = FailureType.PERMANENT) -> TransportError:
    failure_type, why = _CODES.get(code or 0, (fallback, "Twilio could not send the text"))
    return TransportError(failure_type, f"{why} (code {code})." if code else f"{why}.")


def is_signed(path: str, fields: Mapping[str, object], signature: str) -> bool:
    # An empty token would accept a signature that anyone can make.
    if not (token := Connections()["TWILIO_AUTH_TOKEN"]):
        return False
    validator = RequestValidator(token)
    return bool(validator.validate(settings.PUBLIC_URL + path, fields, signature))


def _client(given: Connections) -> Client:
    http = TwilioHttpClient(timeout=settings.TWILIO_TIMEOUT)
    client = Client(given["TWILIO_ACCOUNT_SID"], given["TWILIO_AUTH_TOKEN"], http_client=http)
    if settings.TWILIO_API_URL:
        client.api.base_url = settings.TWILIO_API_URL
        # Either would rewrite even this host.
        client.edge = client.region = None
    return client


def _explained(error: Exception) -> TransportError:
    status: int = getattr(error, "status", None) or 0
    if status == 429:
        return TransportError(FailureType.TEMPORARY, "Twilio asked us to slow down.")
    if 400 <= status < 500:
        fallback = FailureType.PERMANENT if status == 400 else FailureType.OUR_SETTINGS
        return failure(getattr(error, "code", None), fallback)
    if _never_connected(error):
        return TransportError(FailureType.TEMPORARY, "Twilio could not be reached.")
    return TransportError(FailureType.UNKNOWN, "Twilio gave no clear answer.")


def _never_connected(error: Exception) -> bool:
    """requests raises one class both for a refused connection and for a hang-up after the POST."""
    cause = error.args[0] if isinstance(error, requests.ConnectionError) and error.args else None
    # A refused connection and a failed look-up are both kinds of ConnectTimeoutError.
    return isinstance(getattr(cause, "reason", None), ConnectTimeoutError)
