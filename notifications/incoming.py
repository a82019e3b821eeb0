"""Reading a raw email into plain words and files. Nothing in it is run or fetched."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from typing import TYPE_CHECKING
from uuid import UUID

from notifications.mail_kinds import MailKind, Verdict, kind_of
from workshop import uploads
from workshop.text import sanitise

if TYPE_CHECKING:
    from imap_tools.message import MailMessage

# A file of 20 MB grows by over a third in an email.
MOST_BYTES = 30_000_000
MOST_PARTS, MOST_HTML, LONGEST_TEXT, MOST_REFERENCES = 500, 300_000, 20_000, 20
# An email that is past a limit is read this far, which is enough for its words.
_OPENING = 100_000
IN_THE_MAILBOX = "The whole email is in the mailbox."
_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_OURS = re.compile(r"<([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})@")
# Where quoted mail begins. The libraries for this can take seconds over one long line, which a
# stranger could send, so every repeat here is bounded.
_HISTORY = re.compile(
    r"^(?:On .{1,200}\n?.{0,200}wrote:$|-{2,20} ?Original Message ?-{2,20}$|(?=>)"
    r"|(?=\*{0,2}From:.{1,300}\n{1,2}\*{0,2}(?:Sent|Date):))",
    re.MULTILINE,
)
# What someone forwards is what they want read.
_FORWARDED = re.compile(r"^-{2,20} ?Forwarded message|^Begin forwarded message:", re.I | re.M)
_COPIED_ID = re.compile(
    r"^[> ]{0,9}message-id:\s{0,9}(<[^>]{1,250}>)", re.IGNORECASE | re.MULTILINE
)
_FROM_A_PERSON = Verdict(MailKind.MESSAGE)


@dataclass(frozen=True)
class Email:
    verdict: Verdict = _FROM_A_PERSON
    sender: str = ""
    sender_name: str = ""
    subject: str = ""
    body: str = ""
    quoted: str = ""
    own_id: str = ""
    # The emails that it answers, oldest first. For a report, those that it may be about.
    answers: Sequence[str] = ()
    files: Sequence[uploads.Upload] = ()
    remarks: Sequence[str] = ()


def fingerprint(raw: bytes) -> str:
    """The same for two copies of one email, which differ in the headers that servers add."""
    head, _, body = raw[:MOST_BYTES].replace(b"\r\n", b"\n").partition(b"\n\n")
    headers = BytesHeaderParser().parsebytes(head[:_OPENING])
    own = [str(headers[name]) for name in ("Message-ID", "From", "Date", "Subject")]
    return hashlib.sha256(ascii(own).encode() + body.rstrip()).hexdigest()


def our_keys(ids: Sequence[str]) -> list[UUID]:
    """Those that have the form of a Message-ID that the shop gives out."""
    return [UUID(key) for key in _OURS.findall(" ".join(ids).lower())]


def read(raw: bytes) -> Email:
    # These libraries are loaded only by the process that reads mail.
    from imap_tools.message import MailMessage  # noqa: PLC0415

    is_cut = len(raw) > MOST_BYTES or raw.lower().count(b"\ncontent-type:") > MOST_PARTS
    mail = MailMessage.from_bytes(raw[:_OPENING] if is_cut else raw)
    sender, subject = _line(mail.from_, 254).lower(), _line(mail.subject, 300)
    verdict, text = kind_of(mail.obj, sender, subject), _text_of(mail)
    is_report = verdict.kind in (MailKind.BOUNCE, MailKind.DELAYED)
    files, remarks = ([], []) if is_cut or is_report else _files_of(mail)
    if is_cut or len(text) > LONGEST_TEXT:
        remarks.append("It is too large to show in full.")
    answers = _ID.findall(f"{mail.obj['References']} {mail.obj['In-Reply-To']}")
    if is_report:
        copies = [str(part["Message-ID"]) for part in [*mail.obj.walk()][1:] if part["Message-ID"]]
        headers = (p for p in mail.obj.walk() if p.get_content_type() == "text/rfc822-headers")
        words = "\n".join([text, *(part.as_string() for part in headers)])
        answers = _ID.findall(" ".join([*copies, *_COPIED_ID.findall(words)])) or answers
    return Email(
        verdict,
        sender,
        _line(mail.from_values.name if mail.from_values else "", 120),
        subject,
        *_without_history(text[:LONGEST_TEXT]),
        own_id="".join(_ID.findall(str(mail.obj["Message-ID"]))[:1]),
        answers=list(dict.fromkeys(reversed(answers)))[:MOST_REFERENCES][::-1],
        files=files,
        remarks=remarks,
    )


def _line(text: str, limit: int) -> str:
    return " ".join(sanitise(text[: 4 * limit]).split())[:limit]


def _text_of(mail: "MailMessage") -> str:
    from notifications.html_as_text import as_text  # noqa: PLC0415

    text = mail.text.strip() or as_text(mail.html[:MOST_HTML])
    lines = text[: 2 * LONGEST_TEXT].splitlines()
    return "\n".join(sanitise(line).rstrip() for line in lines).strip()


def _without_history(text: str) -> tuple[str, str]:
    """What they wrote, and what they quoted. Words among or below quoted lines are theirs."""
    if not (start := _HISTORY.search(text)) or _FORWARDED.search(text, 0, start.start()):
        return text, ""
    own, lines = text[: start.start()].strip(), text[start.end() :].strip().splitlines()
    if lines and lines[0].startswith(">"):
        own = "\n".join([own, *(line for line in lines if line and not line.startswith(">"))])
    return (own.strip(), text[start.start() :]) if own.strip() else (text, "")


def _files_of(mail: "MailMessage") -> tuple[list[uploads.Upload], list[str]]:
    files, remarks = [], []
    sent = [
        each
        for each in mail.attachments
        if each.filename or each.content_type not in ("text/plain", "text/html")
    ]
    for each in sent[: uploads.MOST_AT_ONCE]:
        unnamed = "email.eml" if each.content_type == "message/rfc822" else "file"
        try:
            files.append(uploads.prepare(each.filename or unnamed, each.payload))
        except ValueError as error:
            remarks.append(str(error))
    if len(sent) > uploads.MOST_AT_ONCE:
        remarks.append(f"Only its first {uploads.MOST_AT_ONCE} files were read.")
    return files, remarks
