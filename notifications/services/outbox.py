"""Putting messages in the outbox, and taking them out again."""

from collections.abc import Collection, Container, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from django.db.models import QuerySet

from notifications import rules
from notifications.channels import NO_PROVIDER, Addresses
from notifications.content import Content
from notifications.models import Message, OptOut
from notifications.transports import email, sms
from workshop.connections import Connections
from workshop.phones import is_uk_mobile

Channel = Message.Channel
Kind = Message.Kind
Status = Message.Status
OVERTAKEN = "Later events made it out of date."
_REWRITTEN = (
    "kind",
    "channel",
    "recipient",
    "subject",
    "body",
    "html",
    "dates",
    "covers",
    "total",
    "written_at",
)


class Letter(NamedTuple):
    """`about` is an unsaved message with a cause and links. A copy goes to each address."""

    about: Message
    # With none, the words are first written when it goes.
    content: Content | None
    to: Addresses
    goes_at: datetime | None = None


def post(
    about: Message, content: Content, to: Addresses, now: datetime, goes_at: datetime | None = None
) -> list[Message]:
    return post_all([Letter(about, content, to, goes_at)], now)[0]


def post_all(letters: Sequence[Letter], now: datetime) -> list[list[Message]]:
    """Returns each letter's copies. Posting one cause to one recipient again does nothing."""
    numbers = [each.to[Channel.SMS] for each in letters if Channel.SMS in each.to]
    given = Connections()
    opted_out = _opted_out(numbers if numbers and sms.is_set_up(given) else [])
    copies = [list(_copies(letter, opted_out, given, now)) for letter in letters]
    Message.objects.bulk_create(chain(*copies), batch_size=500, ignore_conflicts=True)
    return copies


def _copies(
    letter: Letter, opted_out: Container[str], given: Connections, now: datetime
) -> Iterator[Message]:
    for channel, recipient in letter.to.items():
        message = letter.about.copy(channel=channel, recipient=recipient)
        message.created_at, message.due_at = now, letter.goes_at or now
        if letter.content:
            write(message, letter.content, now)
            # It is closed at once, so that a provider set up later sends no backlog unasked.
            if not letter.goes_at and (why := why_unsendable(message, opted_out, given)):
                message.status, message.reason = Status.NOT_SENT, why
        yield message


def _opted_out(numbers: Collection[str]) -> set[str]:
    return set(OptOut.objects.filter(phone__in=numbers).values_list("phone", flat=True))


def write(message: Message, content: Content, now: datetime) -> None:
    """Puts the words on the message, in the form that its channel needs. This does not save it."""
    words = ("", content.sms(), "") if message.channel == Channel.SMS else content.email()
    message.subject, message.body, message.html = words
    message.kind, message.dates, message.written_at = content.kind, dict(content.dates), now
    message.covers, message.total = list(content.covers), content.total


def rewrite(
    message: Message, content: Content, channel: Message.Channel, recipient: str, now: datetime
) -> Message:
    """Brings a pending message up to date, and returns the message to send."""
    new = message.copy(channel=channel, recipient=recipient)
    write(new, content, now)
    if message.doubts and (new.body, recipient) != (message.body, message.recipient):
        # The old words may have arrived. They stay on record, and the new ones need their own key,
        # or a mail program would hide them as a repeat.
        withdraw(Message.objects.filter(pk=message.pk))
        return _save_as_repeat(new, message, now, now)
    for name in _REWRITTEN:
        setattr(message, name, getattr(new, name))
    message.save(update_fields=_REWRITTEN)
    return message


def why_unsendable(
    message: Message, opted_out: Container[str] | None = None, given: Connections | None = None
) -> str:
    """Why the message cannot even be tried, or an empty string."""
    by_text = message.channel == Channel.SMS
    if not (sms if by_text else email).is_set_up(given):
        return NO_PROVIDER[Channel(message.channel)]
    if not message.recipient:
        return "There is no address for it."
    if by_text and not is_uk_mobile(message.recipient):
        return "The number is a landline or is not a UK mobile."
    if by_text and message.recipient in (
        _opted_out([message.recipient]) if opted_out is None else opted_out
    ):
        return "This number has opted out of texts."
    return ""


def withdraw(messages: QuerySet[Message]) -> None:
    """Those already with a sender cannot be stopped, but are marked so that none is repeated."""
    messages.update(overtaken=True, dealt_with=True)
    messages.filter(status=Status.PENDING).update(status=Status.WITHDRAWN, reason=OVERTAKEN)


def withdraw_delay_notices(messages: QuerySet[Message]) -> None:
    """For messages whose notices are about to be deleted."""
    withdraw(messages)
    forget_delay_notices(messages)


def forget_delay_notices(messages: QuerySet[Message]) -> None:
    messages.update(delay_notice=None)


def repeat(message: Message, now: datetime, due_at: datetime) -> Message:
    """The repeat is a new row, because a final status is never overwritten."""
    rules.RESEND.check(message)
    dismiss(message)
    again = message.copy(**{name: getattr(message, name) for name in _REWRITTEN})
    return _save_as_repeat(again, message, now, due_at)


def _save_as_repeat(again: Message, of: Message, now: datetime, due_at: datetime) -> Message:
    again.repeat_of, again.cause = of, f"repeat:{of.pk}"
    again.created_at, again.due_at = now, due_at
    again.save()
    return again


def withdraw_repeats(message: Message) -> None:
    """For a message that turns out to have gone after all."""
    withdraw(message.repeats.filter(recipient=message.recipient, body=message.body))


def withdraw_replaced_failures(message: Message) -> None:
    """Once a message with every date has gone, earlier failures no longer need attention."""
    earlier = Message.objects.missed().filter(order=message.order_id, id__lt=message.pk)
    replaced = Kind.CONFIRMED if message.kind == Kind.CONFIRMED else Kind.DELAYED
    # A text that failed stays in sight even though the email with the same news went.
    withdraw(earlier.filter(kind=replaced, created_at__lt=message.original.created_at))


def mark_unsent_as_failed(why: str) -> int:
    """Leaves everything that has yet to go for a person to send again or dismiss."""
    return Message.objects.unfinished().update(status=Status.FAILED, reason=why)


def dismiss(message: Message) -> None:
    message.dealt_with = True
    message.save(update_fields=["dealt_with"])


def dismiss_with_earlier(message: Message) -> None:
    earlier = Message.objects.filter(**message.same_news).filter(id__lte=message.pk)
    earlier.filter(status=Status.NOT_SENT).update(dealt_with=True)


def note_readdressed(message: Message) -> None:
    message.was_readdressed = True
    message.save(update_fields=["was_readdressed"])


def opt_out(phone: str, now: datetime) -> None:
    OptOut.objects.get_or_create(phone=phone, defaults={"since_at": now})


def opt_in(phone: str) -> None:
    OptOut.objects.filter(phone=phone).delete()
