import re
import smtplib
import ssl
from contextlib import suppress
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection

from notifications.models import Message
from notifications.transports.errors import FailureType, TransportError
from orders.models import File
from workshop.models import Blob

# Microsoft 365 gives the second of these when password sign-in is only switched off.
NO_PASSWORDS = re.compile(rb"^5\.7\.30 |^5\.7\.139 .*(?i:authentication is disabled)")


def is_set_up() -> bool:
    return bool(settings.EMAIL_URL)


def message_id(message: Message) -> str:
    """The same on every attempt, which lets mail programs fold a repeat into the first copy."""
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    return f"<{message.key}@{domain}>"


def send(message: Message) -> str:
    connection = get_connection()
    headers = {"Message-ID": message_id(message)}
    # A person sent these, and expects an answer.
    if message.kind not in (Message.Kind.WRITTEN, Message.Kind.QUOTE, Message.Kind.DOCUMENT):
        headers["Auto-Submitted"] = "auto-generated"
    if message.answers and (references := message.answers.references):
        headers |= {"In-Reply-To": references.split()[-1], "References": references}
    email = EmailMultiAlternatives(
        message.subject,
        message.body,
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
            f"Microsoft 365 no longer takes a password for this mailbox ({code}). Point EMAIL_URL "
            "at a mail service that does, or at a Microsoft 365 relay, and then press Send again."
        )
        return TransportError(FailureType.OUR_SETTINGS, why)
    if 400 <= code < 500:
        return TransportError(FailureType.TEMPORARY, f"The mail server said to try later ({code}).")
    ours = isinstance(error, smtplib.SMTPSenderRefused) or not connected or code in (530, 535)
    if isinstance(error, ssl.SSLCertVerificationError):
        why = "The mail server's certificate is not trusted, or is not for the host in EMAIL_URL."
        return TransportError(FailureType.OUR_SETTINGS, why)
    wrong_scheme = isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER"
    if isinstance(error, smtplib.SMTPNotSupportedError) or wrong_scheme:
        why = "The mail server does not offer the encryption or sign-in that EMAIL_URL asks for."
        return TransportError(FailureType.OUR_SETTINGS, why)
    if code >= 500 and ours:
        why = f"The mail server refused the shop ({code}). Check EMAIL_URL and DEFAULT_FROM_EMAIL."
        return TransportError(FailureType.OUR_SETTINGS, why)
    if code >= 500:
        return TransportError(
            FailureType.PERMANENT, f"The mail server refused this email ({code})."
        )
    if not connected:
        why = f"The mail server could not be reached ({type(error).__name__})."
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
