"""The warnings that `cobaltshop check --deploy` gives about a shop's settings."""

import re
from collections.abc import Iterator
from email.utils import parseaddr
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.db import Error

from notifications.transports import email, sms
from workshop.connections import Connections
from workshop.models import Workshop

Problems = Iterator[tuple[int, str]]

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_MIN_SECRET_LENGTH = 16


def deployment(**options: Any) -> list[checks.CheckMessage]:
    try:
        given = Connections(Workshop.current())
    except (Error, Workshop.DoesNotExist):
        # Before the first start, there is only the environment.
        given = Connections(Workshop())
    problems = [
        *_check_public_url(),
        *_check_email(given),
        *_check_sms(given),
        *_check_storage(given),
        *_check_integrations(given),
    ]
    return [checks.Warning(text, id=f"cobaltshop.W{number:03}") for number, text in problems]


def _check_public_url() -> Problems:
    if not settings.PUBLIC_URL_IS_SET:
        yield 1, "PUBLIC_URL is not set, so links in messages open only on this computer."
    elif not settings.PUBLIC_URL.startswith("https://"):
        yield 2, "PUBLIC_URL is not https, so passwords and tracking links travel in the clear."
    elif not settings.PROXY_COUNT:
        yield 3, "PROXY_COUNT is 0 behind an https proxy, so all visitors share one rate limit."


def _check_email(given: Connections) -> Problems:
    if not email.is_set_up(given):
        yield 10, "EMAIL_URL is not set, so no email is sent."
    elif (url := urlsplit(given["EMAIL_URL"])).scheme == "smtp" and url.hostname not in _LOOPBACK:
        yield 11, "EMAIL_URL is not encrypted. Start it with smtp+tls:// or smtp+ssl://."
    if not re.fullmatch(r"[^@]+@[^@]+\.[^@]+", parseaddr(email.sender(given))[1]):
        yield 12, "DEFAULT_FROM_EMAIL is not an address that mail servers will accept."


def _check_sms(given: Connections) -> Problems:
    for name in sms.SETTINGS:
        if not given[name]:
            yield 20, f"{name} is not set, so no text is sent."
    if given["TWILIO_ACCOUNT_SID"] and not sms.ACCOUNT_SID.fullmatch(given["TWILIO_ACCOUNT_SID"]):
        yield 21, "TWILIO_ACCOUNT_SID should be AC and 32 more characters."
    if given["TWILIO_FROM"] and not sms.SENDER.fullmatch(given["TWILIO_FROM"]):
        yield 22, "TWILIO_FROM should be like +447700900123, an MG... id or a name of 11 at most."
    if not (urlsplit(settings.TWILIO_API_URL).hostname or ".twilio.com").endswith(".twilio.com"):
        yield 23, "TWILIO_API_URL sends texts and the auth token to a host that is not Twilio's."
    if sms.is_set_up(given) and settings.PUBLIC_URL_IS_SET and not sms.can_be_called_back():
        yield 24, "Twilio cannot reach PUBLIC_URL, so customers' replies will not be seen."


def _check_storage(given: Connections) -> Problems:
    if settings.REDIS_URL and "sqlite" in settings.DATABASES["default"]["ENGINE"]:
        yield 30, "REDIS_URL is set without a PostgreSQL DATABASE_URL. Set both, or neither."
    if re.search(r"ssl_cert_reqs=none|ssl_check_hostname=false", settings.REDIS_URL, re.IGNORECASE):
        yield 32, "REDIS_URL does not verify the server's certificate."
    if given["BACKUP_TO"] and not given["BACKUP_PASSPHRASE"]:
        yield 33, "BACKUP_TO needs BACKUP_PASSPHRASE, so no copy is made."
    if not settings.BACKUPS_KEPT:
        yield 31, "BACKUPS_KEPT is 0, so the shop makes no daily backup."


def _check_integrations(given: Connections) -> Problems:
    for name in ("SHOPIFY_WEBHOOK_SECRET", "WOOCOMMERCE_WEBHOOK_SECRET"):
        if 0 < len(given[name]) < _MIN_SECRET_LENGTH:
            yield (
                40,
                f"{name} is short enough to guess. Use {_MIN_SECRET_LENGTH} characters or more.",
            )
    has_app = given["SHOPIFY_CLIENT_ID"] and given["SHOPIFY_CLIENT_SECRET"]
    if given["SHOPIFY_STORE_URL"] and not (has_app or given["SHOPIFY_ACCESS_TOKEN"]):
        yield 42, "SHOPIFY_STORE_URL needs a client id and secret, or an access token."
    if given["WOOCOMMERCE_URL"] and not (given["WOOCOMMERCE_KEY"] and given["WOOCOMMERCE_SECRET"]):
        yield 43, "WOOCOMMERCE_URL needs WOOCOMMERCE_KEY and WOOCOMMERCE_SECRET."
    for carrier, template in settings.TRACKING_URLS.items():
        if "{n}" not in template:
            name = f"TRACKING_URL_{carrier.upper().replace('-', '_')}"
            yield 41, f"{name} has no {{n}} to stand for the tracking number."
