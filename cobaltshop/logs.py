"""Keeps secrets, tracking links and customers' contact details out of the logs."""

import logging
import re

from django.apps import apps
from django.conf import settings

_PRIVATE = [
    (re.compile(r"(/track/[\w-]+/)[\w-]+"), r"\1[link]"),
    (re.compile(r"(/new-password/[\w-]+/)[\w-]+"), r"\1[link]"),
    (re.compile(r"(://[^/\s:@]*:)[^/\s@]+@"), r"\1[password]@"),
    # PostgreSQL quotes the whole of a row that it refuses.
    (re.compile(r"(DETAIL: ).*"), r"\1[row]"),
    (re.compile(r"(Bearer )\S+"), r"\1[token]"),
    (re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(\.[\w-]+)+"), "[email]"),
    (re.compile(r"(?:\+|%2B|\b0(?=[1-9]\d{2}))\d(?: ?\d){8,13}\b"), "[phone]"),
]


def _secrets() -> set[str]:
    """Logging is set up before the apps are, and gunicorn logs before Django has started."""
    if not apps.models_ready:
        return {settings.SECRET_KEY}
    from workshop.connections import secrets_to_mask  # noqa: PLC0415

    return secrets_to_mask()


def redact(text: str) -> str:
    for secret in sorted(_secrets(), key=len, reverse=True):
        text = text.replace(secret, "[secret]")
    for pattern, mask in _PRIVATE:
        text = pattern.sub(mask, text)
    return text


class RedactingFormatter(logging.Formatter):
    """This is a formatter and not a filter, so that tracebacks are redacted too.

    They can quote whatever a provider replied.
    """

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
