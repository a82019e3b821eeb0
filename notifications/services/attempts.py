"""A message's way from pending to a final status.

Workers, callbacks and withdrawals race for the same row, so each step is one conditional UPDATE
that does nothing if the row has moved on.
"""

from datetime import datetime

from notifications import timing
from notifications.models import Message
from notifications.services.outbox import OVERTAKEN
from notifications.transports.errors import FailureType, TransportError

Status = Message.Status

# After this many unclear attempts a person decides. Twilio cannot be asked to ignore a repeat.
MOST_UNCLEAR_ATTEMPTS = 2
# The body is here because a text is found at Twilio by its words: what goes must be what is stored.
_AS_READ = ("pk", "status", "due_at", "recipient", "body")


def claim(message: Message, now: datetime) -> bool:
    """Commits the intent to send before anything is sent, so that a crash leaves a trace."""
    lease, attempts = now + timing.LEASE, message.attempts + 1
    return _update_if_unchanged(
        message,
        status=Status.SENDING,
        attempts=attempts,
        reason="",
        due_at=lease,
        first_tried_at=message.first_tried_at or now,
    )


def postpone(message: Message, until: datetime) -> bool:
    return _update_if_unchanged(message, due_at=until)


def close(message: Message, status: Status, why: str) -> bool:
    return _update_if_unchanged(message, status=status, reason=why)


def accepted(message: Message, provider_id: str, now: datetime) -> bool:
    """The provider has it. That is news unless we already knew the provider's id for it."""
    unheard = Message.objects.filter(pk=message.pk, sent_at=None)
    news = unheard.update(status=Status.SENT, reason="", provider_id=provider_id, sent_at=now)
    message.refresh_from_db()
    return bool(news)


def delivered(message: Message) -> bool:
    return message.status == Status.SENT and _update_if_unchanged(message, status=Status.DELIVERED)


def undelivered(message: Message, error: TransportError) -> bool:
    return message.status == Status.SENT and close(message, Status.FAILED, error.why)


def bounced(message: Message, now: datetime) -> bool:
    """A bounce can overtake the sender's own note that the mail server took the email."""
    went = Message.objects.filter(pk=message.pk).may_have_arrived().exclude(status=Status.FAILED)
    why = "It bounced. The address may be wrong, or its mailbox closed or full."
    is_news = went.update(
        status=Status.FAILED, reason=why, doubts=0, sent_at=message.sent_at or now
    )
    message.refresh_from_db()
    return bool(is_news)


def copy_bounced(message: Message) -> None:
    Message.objects.filter(pk=message.pk).update(reason="The copy to the other address bounced.")


def refused(message: Message, error: TransportError, now: datetime) -> None:
    match error.failure_type:
        case FailureType.UNKNOWN:
            # It stays `sending` until the lease ends, which gives a callback time to settle it.
            _update_if_unchanged(message, reason=error.why)
        case FailureType.TEMPORARY:
            _try_later(message, error.why, timing.retry_at(message.attempts, now))
        case FailureType.OPTED_OUT:
            close(message, Status.NOT_SENT, error.why)
        case FailureType.PERMANENT | FailureType.OUR_SETTINGS:
            close(message, Status.FAILED, error.why)


def not_found_at_provider(message: Message, now: datetime) -> None:
    """An unclear attempt, and nothing to show that it arrived."""
    why = message.reason or "The sender stopped in mid-send."
    if not _update_if_unchanged(message, doubts=message.doubts + 1):
        return
    if message.doubts < MOST_UNCLEAR_ATTEMPTS:
        _try_later(message, why, now)
    else:
        close(message, Status.FAILED, f"{why} It may have arrived: check before you send it again.")


def could_not_be_written(message: Message, now: datetime) -> None:
    why = "Its words could not be brought up to date. The shop's log has the details."
    if _update_if_unchanged(message, attempts=message.attempts + 1):
        _try_later(message, why, timing.retry_at(message.attempts, now))


def still_unclear(message: Message, error: TransportError, now: datetime) -> None:
    """The provider cannot be asked yet. Ask again later, but never send blind."""
    if ask_at := timing.retry_at(message.attempts, now):
        _update_if_unchanged(
            message, attempts=message.attempts + 1, reason=error.why, due_at=ask_at
        )
    else:
        close(message, Status.FAILED, f"{error.why} Check there before you send it again.")


def _try_later(message: Message, why: str, at: datetime | None) -> None:
    if Message.objects.filter(pk=message.pk, overtaken=True).exists():
        close(message, Status.WITHDRAWN, OVERTAKEN)
    elif at:
        _update_if_unchanged(message, status=Status.PENDING, reason=why, due_at=at)
    else:
        close(message, Status.FAILED, f"{why} Gave up after {message.attempts} attempts.")


def _update_if_unchanged(message: Message, **fields: object) -> bool:
    as_read = {name: getattr(message, name) for name in _AS_READ}
    if not Message.objects.filter(**as_read).update(**fields):
        return False
    for name, value in fields.items():
        setattr(message, name, value)
    return True
