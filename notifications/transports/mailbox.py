"""The shop's mailbox, over IMAP. It is opened read-only, so not even a flag changes."""

import imaplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any
from urllib.parse import unquote, urlsplit

from notifications.incoming import MOST_BYTES
from notifications.transports.errors import FailureType, TransportError
from workshop.connections import Connections

TIMEOUT_S = 20


def is_set_up(given: Connections | None = None) -> bool:
    return bool((given or Connections())["IMAP_URL"])


def check(given: Connections) -> None:
    with opened(given["IMAP_URL"]):
        pass


def name(url: str) -> str:
    """Which mailbox it is. A new password or port does not make it another."""
    parts = urlsplit(url)
    return f"{unquote(parts.username or '')} at {parts.hostname}, {_folder(parts.path)}"


class Folder:
    def __init__(self, box: Any, folder: str) -> None:
        self.box = box
        box.folder.set(folder, readonly=True)
        self.uid_validity = int(box.client.response("UIDVALIDITY")[1][-1])

    def uids_after(self, uid: int, since: date) -> list[int]:
        from imap_tools import AND, U  # noqa: PLC0415

        found = self.box.uids(AND(uid=U(str(uid + 1), "*"), date_gte=since), charset=None)
        # A range that ends in * always includes the last message.
        return sorted(each for each in map(int, found) if each > uid)

    def raw(self, uid: int) -> bytes | None:
        """Up to one byte past the limit. None if it has just been deleted."""
        status, parts = self.box.client.uid("FETCH", str(uid), f"(BODY.PEEK[]<0.{MOST_BYTES + 1}>)")
        if status != "OK":
            raise imaplib.IMAP4.abort(status)
        return next((bytes(part[1]) for part in parts if isinstance(part, tuple)), None)


@contextmanager
def opened(url: str) -> Iterator[Folder]:
    """Raises TransportError, in words that say what to check."""
    # The library is loaded only by the process that reads mail.
    import imap_tools  # noqa: PLC0415

    parts = urlsplit(url)
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    try:
        box = _connect(parts.scheme, parts.hostname or "", parts.port)
        try:
            (box.login if (user + password).isascii() else box.login_utf8)(user, password, None)
            yield Folder(box, _folder(parts.path))
        finally:
            with suppress(OSError, imaplib.IMAP4.error):
                box.client.shutdown()
    except (OSError, UnicodeError, imaplib.IMAP4.error, imap_tools.ImapToolsError) as error:
        raise TransportError(FailureType.OUR_SETTINGS, _explained(error)) from None


def _folder(path: str) -> str:
    return unquote(path.strip("/")) or "INBOX"


def _connect(scheme: str, host: str, port: int | None) -> Any:
    """The password goes unencrypted only to this same computer."""
    import imap_tools  # noqa: PLC0415

    checked = ssl.create_default_context()
    if scheme == "imaps":
        return imap_tools.MailBox(host, port or 993, TIMEOUT_S, ssl_context=checked)
    if scheme == "imap" and host in ("localhost", "127.0.0.1", "::1"):
        return imap_tools.MailBoxUnencrypted(host, port or 143, TIMEOUT_S)
    return imap_tools.MailBoxStartTls(host, port or 143, TIMEOUT_S, ssl_context=checked)


def _explained(error: Exception) -> str:
    import imap_tools  # noqa: PLC0415

    if isinstance(error, imap_tools.MailboxLoginError):
        return "The mail server refused the name or the password. Some need an app password."
    if isinstance(error, imap_tools.MailboxFolderSelectError):
        return "The mailbox has no such folder."
    if isinstance(error, ssl.SSLCertVerificationError):
        return "The mail server's certificate is not trusted, or is for another name."
    if isinstance(error, ssl.SSLError) or "TLS" in str(error):
        return "The mail server does not offer that encryption on that port."
    if isinstance(error, OSError | UnicodeError):
        return "The mail server could not be reached. Check its name and port."
    return "The mail server broke off, or does not speak IMAP on that port."
