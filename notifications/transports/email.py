import re
import smtplib
import ssl
from contextlib import suppress
from email.utils import parseaddr
from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.core.mail.backends.smtp import EmailBackend
from django.utils.encoding import punycode

from notifications.models import Message
from notifications.transports.errors import FailureType, TransportError
from orders.models import File
from workshop.connections import NO_SENDER, Connections
from workshop.models import Blob

# Microsoft 365 gives the second of these when password sign-in is only switched off.
NO_PASSWORDS = re.compile(rb"^5\.7\.30 |^5\.7\.139 .*(?i:authentication is disabled)")
_USUAL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}


class _Smtp(EmailBackend):
    def __init__(self, url: str, greeting: str) -> None:
        parts = urlsplit(url)
        super().__init__(
            host=parts.hostname,
            port=parts.port or _USUAL_PORTS[parts.scheme],
            username=unquote(parts.username or ""),
            password=unquote(parts.password or ""),
            use_tls=parts.scheme == "smtp+tls",
            use_ssl=parts.scheme == "smtp+ssl",
        )
        self.greeting = greeting

    def connection_class(self, host: str, port: int, **options: Any) -> smtplib.SMTP:
        """Django would greet the server with this computer's name, such as a container's id."""
        options["local_hostname"] = self.greeting
        return (smtplib.SMTP_SSL if self.use_ssl else smtplib.SMTP)(host, port, **options)


def is_set_up(given: Connections | None = None) -> bool:
    return bool((given or Connections())["EMAIL_URL"])


def sender(given: Connections) -> str:
    return given["DEFAULT_FROM_EMAIL"] or NO_SENDER


def _domain(given: Connections) -> str:
    return parseaddr(sender(given))[1].rpartition("@")[2]


def _connection(given: Connections) -> _Smtp:
    """A shop that has no host name of its own gives its sender's."""
    host = urlsplit(settings.PUBLIC_URL).hostname or ""
    is_a_name = "." in host and not host.replace(".", "").isdecimal()
    return _Smtp(given["EMAIL_URL"], host if is_a_name else punycode(_domain(given)))


def check(given: Connections) -> None:
    """Signs in and names the sender, but sends nothing. Raises TransportError."""
    connection, address = _connection(given), parseaddr(sender(given))[1]
    try:
        connection.open()
        server: Any = connection.connection
        server.ehlo_or_helo_if_needed()
        if (reply := server.mail(address))[0] >= 400:
            raise smtplib.SMTPSenderRefused(reply[0], reply[1], address)
    except (OSError, ValueError) as error:
        raise _explained(error, connected=False) from None
    finally:
        with suppress(OSError):
            connection.close()


def message_id(message: Message, given: Connections) -> str:
    """The same on every attempt, which lets mail programs fold a repeat into the first copy."""
    return f"<{message.key}@{_domain(given)}>"


def send(message: Message) -> str:
    connection = _connection(given := Connections())
    headers = {"Message-ID": message_id(message, given)}
    # A person sent these, and expects an answer.
    if message.kind not in (Message.Kind.WRITTEN, Message.Kind.QUOTE, Message.Kind.DOCUMENT):
        headers["Auto-Submitted"] = "auto-generated"
    if message.answers and (references := message.answers.references):
        headers |= {"In-Reply-To": references.split()[-1], "References": references}
    email = EmailMultiAlternatives(
        message.subject,
        message.body,
        from_email=sender(given),
        to=[message.recipient],
        cc=[message.cc] if message.cc else [],
        headers=headers,
        connection=connection,
    )
    email.attach_alternative(message.html, "text/html")
    if paper := message.quote or message.document:
        email.attach(paper.file_name, bytes(paper.pdf), "application/pdf")
    for file in File.objects.filter(pk__in=message.file_ids).order_by("id"):
        email.attach(file.name, Blob.read(file.content_id), file.content_type)
    connected = False
    try:
        connection.open()
        connected = True
        if not email.send():
            raise TransportError(FailureType.PERMANENT, "There is no address to send to.")
    except (OSError, ValueError) as error:
        raise _explained(error, connected) from None
    finally:
        # An error in closing does not matter once the server has accepted the email.
        with suppress(OSError):
            connection.close()
    return ""


def _explained(error: OSError | ValueError, connected: bool) -> TransportError:
    code, reply = _reply(error)
    if NO_PASSWORDS.search(reply):
        why = (
            f"Microsoft 365 no longer takes a password for this mailbox ({code}). Use a "
            "mail service that does, or a Microsoft 365 relay, and then press Send again."
        )
        return TransportError(FailureType.OUR_SETTINGS, why)
    if 400 <= code < 500:
        return TransportError(FailureType.TEMPORARY, f"The mail server said to try later ({code}).")
    ours = isinstance(error, smtplib.SMTPSenderRefused) or not connected or code in (530, 535)
    if isinstance(error, ssl.SSLCertVerificationError):
        why = "The mail server's certificate is not trusted, or is for another name."
        return TransportError(FailureType.OUR_SETTINGS, why)
    wrong_scheme = isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER"
    if isinstance(error, smtplib.SMTPNotSupportedError) or wrong_scheme:
        why = "The mail server does not offer that encryption or sign-in on that port."
        return TransportError(FailureType.OUR_SETTINGS, why)
    if code >= 500 and ours:
        what = "name and password" if code in (530, 534, 535) else "address that it sends from"
        why = f"The mail server refused the shop ({code}). Check the {what}."
        return TransportError(FailureType.OUR_SETTINGS, why)
    if code >= 500:
        return TransportError(
            FailureType.PERMANENT, f"The mail server refused this email ({code})."
        )
    if not connected:
        why = "The mail server could not be reached. Check its name, port and encryption."
        return TransportError(FailureType.TEMPORARY, why)
    if isinstance(error, ValueError):
        return TransportError(FailureType.PERMANENT, "The address or the subject cannot be sent.")
    return TransportError(FailureType.UNKNOWN, "The mail server went quiet before it answered.")


def _reply(error: Exception) -> tuple[int, bytes]:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return next(iter(error.recipients.values()))
    if isinstance(error, smtplib.SMTPResponseException):
        text = error.smtp_error
        return error.smtp_code, text.encode() if isinstance(text, str) else text
    return 0, b""
