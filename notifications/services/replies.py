"""What people have sent to the shop, and how far its mailbox has been read."""

from datetime import date, datetime

from django.db.models import QuerySet

from notifications import incoming
from notifications.models import Call, Mailbox, Message, Reply
from orders.models import File, Order
from orders.services import files
from workshop import services as workshop_services

# Of strangers' mail that has left the shop, the fingerprints of this many are remembered.
MOST_REMEMBERED = 50_000


def save(provider_id: str, now: datetime, **fields: object) -> Reply | None:
    """None for one that we already have: webhooks can be delivered twice."""
    reply, is_new = Reply.objects.get_or_create(
        {"received_at": now, **fields}, provider_id=provider_id
    )
    return reply if is_new else None


def save_raw(raw: bytes, fingerprint: str, now: datetime) -> Reply:
    if not Reply.objects.filter(provider_id=fingerprint).exists():
        save(
            fingerprint, now, channel=Reply.Channel.EMAIL, raw_id=workshop_services.store_blob(raw)
        )
    return Reply.objects.get(provider_id=fingerprint)


def fill_in(reply: Reply, email: incoming.Email, remarks: list[str]) -> None:
    """The raw email is dropped, because its photos still have their locations."""
    raw, reply.raw = reply.raw_id, None
    reply.kind, reply.sender, reply.sender_name = (
        email.verdict.kind,
        email.sender,
        email.sender_name,
    )
    reply.subject, reply.body, reply.quoted = email.subject, email.body, email.quoted
    reply.references = " ".join([*email.answers, email.own_id]) if email.own_id else ""
    reply.remark = " ".join([*remarks, incoming.IN_THE_MAILBOX]) if remarks else ""
    reply.save()
    workshop_services.delete_unused_blobs([raw])


def file_under(reply: Reply, order: Order | None, call: Call | None, *, is_theirs: bool) -> None:
    reply.order, reply.call, reply.is_from_customer = order, call, is_theirs
    reply.save(update_fields=["order", "call", "is_from_customer"])
    files.move(File.objects.filter(reply=reply), order)


def follow_enquirer(calls: QuerySet[Call], order: Order) -> None:
    """What was said before they ordered goes on as the order's conversation."""
    files.move(File.objects.filter(call__in=calls, order=None), order)
    files.move(File.objects.filter(reply__call__in=calls, order=None), order)
    Reply.objects.filter(call__in=calls, order=None).update(order=order)
    Message.objects.filter(call__in=calls, kind=Message.Kind.WRITTEN, order=None).update(
        order=order
    )


def keep(reply: Reply) -> None:
    reply.is_kept = True
    reply.save(update_fields=["is_kept"])


def erase(replies: QuerySet[Reply]) -> None:
    """Each one's id stays, so that a second delivery of it is still known as a repeat."""
    theirs = Reply.objects.filter(pk__in=list(replies.values_list("pk", flat=True)))
    files.erase(File.objects.filter(reply__in=theirs))
    words = ["phone", "body", "sender", "sender_name", "subject", "quoted", "references", "remark"]
    theirs.update(**dict.fromkeys(words, ""), is_gone=True)


def forget_strangers(now: datetime) -> None:
    passing = Reply.objects.from_strangers().filter(is_kept=False).order_by("-id")
    erase(passing.filter(received_at__lt=now - Reply.STRANGERS_KEPT_FOR))
    erase(passing[Reply.MOST_FROM_STRANGERS :])
    gone = Reply.objects.filter(is_gone=True, order=None, call=None).order_by("-id")
    oldest = list(gone.values_list("pk", flat=True)[MOST_REMEMBERED : MOST_REMEMBERED + 500])
    Reply.objects.filter(pk__in=oldest).exclude(pk__in=_answered()).delete()


def _answered() -> QuerySet[Message, int]:
    return Message.objects.exclude(answers=None).values_list("answers", flat=True)


def mailbox_called(name: str, today: date) -> Mailbox:
    if not (mailbox := Mailbox.objects.filter(name=name).first()):
        (mailbox := Mailbox(pk=1, name=name, since=today)).save()
    return mailbox


def note_read(mailbox: Mailbox, uid_validity: int, uid: int) -> None:
    """Two workers may move it back and forth, which only makes one read an email again."""
    Mailbox.objects.filter(name=mailbox.name).update(uid_validity=uid_validity, last_uid=uid)


def note_problem(mailbox: Mailbox, problem: str, now: datetime) -> None:
    if problem != mailbox.problem:
        since = (mailbox.failing_since or now) if problem else None
        Mailbox.objects.filter(name=mailbox.name).update(problem=problem, failing_since=since)
