"""Email to the shop. Each is stored as it came, and read afterwards with no lock held."""

import logging
from datetime import datetime
from time import monotonic
from typing import Any

from django.db import Error

from cobaltshop.workflows.sending import SWEEP_SECONDS, stopping
from cobaltshop.workflows.steps import bounces, enquiries
from cobaltshop.workflows.use_case import use_case_without_replan
from notifications import incoming, rules
from notifications.mail_kinds import MailKind, Verdict
from notifications.models import Call, Mailbox, Reply
from notifications.queries import mail_matching
from notifications.queries.mail_matching import Match
from notifications.services import calls, replies
from notifications.transports import mailbox as imap
from notifications.transports.errors import TransportError
from orders.drafts import Contact
from orders.models import Event, File, Order
from orders.services import event_log, files
from workshop import limits
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.connections import Connections
from workshop.errors import Refused
from workshop.models import Blob

log = logging.getLogger(__name__)


def read_mailbox(now: datetime) -> None:
    for waiting in Reply.objects.unread():
        _read(waiting, now)
    if not (url := Connections()["IMAP_URL"]):
        return
    mailbox, problem = replies.mailbox_called(imap.name(url), local_date(now)), ""
    try:
        with imap.opened(url) as folder:
            _fetch(folder, mailbox, now)
    except TransportError as error:
        problem = error.why
    replies.note_problem(mailbox, problem, now)


def _fetch(folder: imap.Folder, mailbox: Mailbox, now: datetime) -> None:
    """If the server has numbered its mail afresh, all is fetched again and known by fingerprint."""
    last = mailbox.last_uid if folder.uid_validity == mailbox.uid_validity else 0
    deadline = monotonic() + SWEEP_SECONDS
    for uid in folder.uids_after(last, mailbox.since):
        if raw := folder.raw(uid):
            receive(raw, now)
        replies.note_read(mailbox, folder.uid_validity, uid)
        if monotonic() > deadline or stopping.is_set():
            break


def receive(raw: bytes, now: datetime) -> Reply:
    """Receiving the same email again changes nothing."""
    reply = _store(raw, incoming.fingerprint(raw), now)
    if reply.raw_id:
        _read(reply, now)
    return Reply.objects.get(pk=reply.pk)


@use_case_without_replan
def _store(raw: bytes, fingerprint: str, now: datetime) -> Reply:
    return replies.save_raw(raw, fingerprint, now)


def _read(reply: Reply, now: datetime) -> None:
    try:
        email = incoming.read(Blob.read(reply.raw_id))
    except Blob.DoesNotExist:
        # Another worker has just read it.
        return
    except Error:
        raise
    except Exception:
        # One email that no library can make sense of must not hold up those behind it.
        log.exception("Email %s could not be read", reply.pk)
        email = incoming.Email(
            subject="An email that could not be read", remarks=["It is damaged."]
        )
    _act_on(reply.pk, email, now)


@use_case_without_replan
def _act_on(reply_id: int, email: incoming.Email, now: datetime) -> None:
    if not (reply := Reply.objects.unread().filter(pk=reply_id).first()):
        return
    if mail_matching.is_our_own(email):
        replies.fill_in(reply, incoming.Email(Verdict(MailKind.AUTOMATIC)), [])
        replies.erase(Reply.objects.filter(pk=reply.pk))
        return
    match, is_a_persons = _whose(email, now), email.verdict.kind is MailKind.MESSAGE
    is_theirs = mail_matching.is_theirs(email.sender, match) or not is_a_persons
    replies.file_under(reply, match.order, match.enquiry, is_theirs=is_theirs)
    replies.fill_in(reply, email, [*email.remarks, *_keep_files(reply, email, now)])
    if is_a_persons and any(match):
        who = Contact("") if match.order or not match.enquiry else match.enquiry.contact
        enquiries.hear_reply(reply, now, order=match.order, who=who)
    elif not any(match):
        replies.forget_strangers(now)


def _whose(email: incoming.Email, now: datetime) -> Match:
    """Anyone can forge a sender, so a flood is treated as a stranger's mail."""
    if email.verdict.kind in (MailKind.BOUNCE, MailKind.DELAYED):
        message = mail_matching.bounced(email, now)
        if message and email.verdict.kind is MailKind.BOUNCE:
            bounces.follow(message, email.verdict.failed, now)
        match = mail_matching.about(message) if message and message.is_for_customer else Match()
    else:
        match = mail_matching.whose(email)
    who = f"{match.order and match.order.pk} {match.enquiry and match.enquiry.email}"
    is_flood = any(match) and not workshop_services.consume_rate_limit(limits.EMAILS, who, now)
    return Match() if is_flood else match


def _keep_files(reply: Reply, email: incoming.Email, now: datetime) -> list[str]:
    """Returns a remark for each that there is no room for."""
    held = File.objects.filter(order=reply.order, reply__isnull=False)
    most = File.MOST_BY_EMAIL if reply.order else File.MOST_FROM_STRANGERS
    place: dict[str, Any] = {"order": reply.order, "reply": reply, "from_outside": True}
    remarks = []
    for upload in email.files:
        if held.have_room_for(len(upload.data), *most):
            files.add(upload, Act("email", now), **place)
        else:
            remarks.append(f"There was no room for {upload.name}.")
    return remarks


@use_case_without_replan
def move(reply_id: int, act: Act, *, order_id: int) -> None:
    """Its files go with it. If nobody had answered it, its new order is waiting."""
    reply, order = Reply.objects.shown().get(pk=reply_id), Order.objects.get(pk=order_id)
    if order.is_erased or reply.order == order:
        raise Refused(
            f"It is on {order} already." if reply.order == order else f"{order} was erased."
        )
    is_waiting = _take_out(reply, act)
    is_theirs = reply.phone == order.phone if reply.phone else False
    is_theirs |= reply.kind != MailKind.MESSAGE or mail_matching.is_theirs(
        reply.sender, Match(order)
    )
    replies.file_under(reply, order, None, is_theirs=is_theirs)
    event_log.record(act, order, Event.Kind.MESSAGE, "A message was moved to this order.")
    if is_waiting:
        enquiries.hear_reply(reply, act.now, order=order, who=Contact(""), alert=False)


@use_case_without_replan
def make_enquiry(reply_id: int, act: Act) -> Call | None:
    reply = Reply.objects.shown().get(pk=reply_id)
    rules.MAKE_ENQUIRY.check(reply)
    _take_out(reply, act)
    replies.file_under(reply, None, None, is_theirs=True)
    who = Contact(reply.sender_name or reply.sender[:120], reply.sender, reply.phone)
    enquiries.hear_reply(reply, act.now, order=None, who=who, alert=False)
    return reply.call


def _take_out(reply: Reply, act: Act) -> bool:
    """Says whether it was waiting for an answer."""
    is_open = reply.call.is_open if reply.call else reply.order is None
    is_waiting = reply.kind == MailKind.MESSAGE and is_open
    if reply.call:
        calls.take_back_words(reply.call, reply.words, act.now)
    if reply.order:
        event_log.record(
            act, reply.order, Event.Kind.MESSAGE, "A message was moved off this order."
        )
    return is_waiting


@use_case_without_replan
def keep(reply_id: int, act: Act) -> None:
    reply = Reply.objects.shown().get(pk=reply_id)
    rules.KEEP.check(reply)
    replies.keep(reply)


@use_case_without_replan
def delete(reply_id: int, act: Act) -> None:
    """From the shop only. The mailbox is never changed."""
    rules.DELETE.check(Reply.objects.shown().get(pk=reply_id))
    replies.erase(Reply.objects.filter(pk=reply_id))
