"""Whether a person or a machine sent an email. RFC 3464 and RFC 3834 give the headers."""

import re
from email.message import Message
from enum import StrEnum
from typing import NamedTuple

_DAEMON = re.compile(r"(mailer-?daemon|mail-daemon|postmaster|microsoftexchange[0-9a-f]{32})(@|$)")
_DELAYED = re.compile(r"delay|warning|still being retried|not yet been delivered", re.IGNORECASE)
_FAILED = re.compile(r"fail|undeliver|returned|not delivered|rejected", re.IGNORECASE)
# A person may well write "Out of office next week", so only a mail program's own prefix counts.
_AUTOMATIC = re.compile(
    r"\s*(automatic reply|auto-? ?(reply|response)|out of (the )?office auto-?reply)\s*:",
    re.IGNORECASE,
)


class MailKind(StrEnum):
    MESSAGE = "message"
    BOUNCE = "bounce"
    DELAYED = "delayed"
    AUTOMATIC = "automatic"

    @property
    def label(self) -> str:
        labels = {"delayed": "Notice of a delay", "automatic": "Automatic email"}
        return labels.get(self.value, self.value.capitalize())


class Verdict(NamedTuple):
    kind: MailKind
    # The addresses that a bounce names, if it could be read that far.
    failed: frozenset[str] = frozenset()


def kind_of(email: Message, sender: str, subject: str) -> Verdict:
    def header(name: str) -> str:
        return str(email.get(name, "")).strip().lower()

    is_report = email.get_content_type() == "multipart/report"
    is_about_delivery = is_report and "delivery-status" in header("Content-Type")
    if is_about_delivery or _DAEMON.match(sender) or header("X-Failed-Recipients"):
        return _of_a_report(email, subject)
    is_automatic = (
        is_report
        or header("Auto-Submitted").partition(";")[0].strip() not in ("", "no")
        # Mail to a shared address, such as a Google group, comes as "list" and is a person's.
        or header("Precedence") in ("auto_reply", "bulk", "junk")
        or header("Return-Path") == "<>"
        or any(name in email for name in ("X-Autoreply", "X-Autorespond"))
        or _AUTOMATIC.match(subject)
    )
    return Verdict(MailKind.AUTOMATIC if is_automatic else MailKind.MESSAGE)


def _of_a_report(email: Message, subject: str) -> Verdict:
    # The library is loaded only by the process that reads mail.
    from flufl.bounce import all_failures  # noqa: PLC0415

    delayed, failed = all_failures(email)
    # Some of the library's readers take a warning's list of addresses for failures.
    opening = subject.partition(":")[0]
    if (delayed and not failed - delayed) or (
        _DELAYED.search(opening) and not _FAILED.search(opening)
    ):
        return Verdict(MailKind.DELAYED)
    if failed or _FAILED.search(opening):
        return Verdict(MailKind.BOUNCE, frozenset(each.decode().lower() for each in failed))
    return Verdict(MailKind.AUTOMATIC)
