"""Sending the outbox, and hearing back. No transaction or lock is ever held across the network."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from time import monotonic
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.db.models import Max

from builds.queries import dates_told
from cobaltshop import disk
from cobaltshop.registry.messages import URGENT, kind_of
from cobaltshop.workflows.planning import refresh_dates
from cobaltshop.workflows.steps import notices, rewriting
from cobaltshop.workflows.steps.locking import locked, locked_shop
from cobaltshop.workflows.use_case import use_case_without_replan
from notifications import timing
from notifications.models import Call, Message
from notifications.services import attempts, calls, outbox
from notifications.transports import email, sms
from notifications.transports.errors import FailureType, TransportError

log = logging.getLogger(__name__)
Channel, Status = Message.Channel, Message.Status

# Leases count from the sweep's `now`, so a sweep must end long before one could.
SWEEP_SECONDS = 30
# This is less than Twilio's timeout, so that one request that hangs ends the pass.
RECEIPT_SECONDS = 8
# Receipts are fetched only among the newest messages, which spares the table another index.
RECENT = 5000
# Once this is set, a sweep ends with the message that it has in hand.
stopping = threading.Event()


def send_due(now: datetime, channel: str = "") -> None:
    def handle(message: Message) -> None:
        if message.status == Status.PENDING:
            _send(message, now)
        else:
            _resolve_unclear_attempt(message, now)

    due = Message.objects.due(now).filter(channel__in=[channel] if channel else Channel.values)
    if due.exists():
        _refresh_dates_if_possible(now)
        _each(due[:500], handle)


def _refresh_dates_if_possible(now: datetime) -> None:
    """After an outage, this sweep may run before the one that brings the dates up to date."""
    try:
        refresh_dates(now)
    except Exception:
        log.exception("The dates could not be refreshed before sending")


def fetch_missing_receipts(now: datetime) -> None:
    """Callbacks get lost, and some shops cannot receive them. A failed text must still show."""
    if not sms.is_set_up():
        return
    newest = Message.objects.aggregate(id=Max("id"))["id"] or 0
    texts = Message.objects.filter(id__gt=newest - RECENT, channel=Channel.SMS, status=Status.SENT)
    due = texts.filter(due_at__lte=now, sent_at__gt=now - timing.OUT_OF_DATE_AFTER)
    _each(
        due.order_by("due_at")[:100], lambda message: _fetch_receipt(message, now), RECEIPT_SECONDS
    )


def _each(
    messages: Iterable[Message], handle: Callable[[Message], None], seconds: float = SWEEP_SECONDS
) -> None:
    deadline = monotonic() + seconds
    for message in messages:
        if monotonic() > deadline or stopping.is_set():
            break
        try:
            handle(message)
        except Exception as error:
            log.exception("Message %s could not be handled", message.pk)
            disk.note_if_full(error)


def _send(message: Message, now: datetime) -> None:
    # An earlier attempt may have reached Twilio's list since we last looked. It is found by its
    # words, so this comes before they are rewritten.
    if message.doubts and not _is_unknown_to_provider(message, now):
        return
    try:
        claimed = _rewrite_and_claim(message.pk, now)
    except (InterfaceError, OperationalError):
        raise
    except Exception:
        # The fault may be in this message alone. It must end where staff will see it.
        with _storing_outcome(message, now):
            attempts.could_not_be_written(message, now)
        raise
    if claimed:
        _give_to_provider(claimed, now)


@use_case_without_replan
def _rewrite_and_claim(message_id: int, now: datetime) -> Message | None:
    """Returns the message if it should be given to its provider now."""
    waiting = Message.objects.due(now).filter(pk=message_id, status=Status.PENDING).first()
    if waiting is None:
        return None
    if waiting.overtaken:
        attempts.close(waiting, Status.WITHDRAWN, outbox.OVERTAKEN)
        return None
    if (message := rewriting.bring_up_to_date(waiting, now)) is None:
        return None
    if why := outbox.why_unsendable(message):
        attempts.close(message, Status.NOT_SENT, why)
    elif now - waiting.due_at > timing.OUT_OF_DATE_AFTER:
        attempts.close(message, Status.FAILED, "It waited so long that it may be old news.")
    elif (allowed_at := _allowed_at(message, now)) > now:
        attempts.postpone(message, allowed_at)
    else:
        return message if attempts.claim(message, now) else None
    _follow_up(message, now)
    return None


def _allowed_at(message: Message, now: datetime) -> datetime:
    if message.channel == Channel.EMAIL or message.kind == Message.Kind.TRIAL:
        return now
    return timing.after_quiet_hours(now, locked_shop().quiet_from, locked_shop().quiet_until)


def _give_to_provider(message: Message, now: datetime) -> None:
    try:
        provider_id = (sms if message.channel == Channel.SMS else email).send(message)
    except TransportError as error:
        with _storing_outcome(message, now):
            attempts.refused(message, error, now)
            _note_opt_out(message, error, now)
    else:
        # This does not wait for the lock, because a crash before it is stored causes a repeat.
        attempts.accepted(message, provider_id, now)
        with locked():
            _follow_up(message, now)


def _resolve_unclear_attempt(message: Message, now: datetime) -> None:
    """The lease ended with no clear answer."""
    if attempts.postpone(message, now + timing.LEASE) and _is_unknown_to_provider(message, now):
        with _storing_outcome(message, now):
            attempts.not_found_at_provider(message, now)


def _is_unknown_to_provider(message: Message, now: datetime) -> bool:
    """Asks Twilio for the text, and records it if it is there. Mail servers cannot be asked."""
    try:
        found = sms.find(message) if message.channel == Channel.SMS else []
    except TransportError as error:
        with _storing_outcome(message, now):
            attempts.still_unclear(message, error, now)
        return False
    for report in found:
        if not Message.objects.filter(provider_id=report.sid).exclude(pk=message.pk).exists():
            hear_status(message.key, *report, now)
            return False
    return True


def _fetch_receipt(message: Message, now: datetime) -> None:
    if attempts.postpone(message, timing.next_receipt_at(message.sent_at or now, now)):
        with suppress(TransportError):
            for report in sms.find(message):
                if report.sid == message.provider_id:
                    hear_status(message.key, *report, now)


@use_case_without_replan
def hear_status(key: UUID | None, sid: str, status: str, code: int | None, now: datetime) -> None:
    """Records Twilio's report on a text. Reports may come late, twice or out of order."""
    texts = Message.objects.filter(channel=Channel.SMS)
    message = sid and (texts.filter(key=key) if key else texts.filter(provider_id=sid)).first()
    if not message:
        return
    newly_accepted = attempts.accepted(message, sid, now)
    if status in ("undelivered", "failed", "canceled"):
        if sid == message.provider_id:
            _record_undelivered(message, sms.failure(code), now)
        return
    if status in ("delivered", "read"):
        attempts.delivered(message)
    if newly_accepted:
        outbox.withdraw_repeats(message)
        _follow_up(message, now)


def _record_undelivered(message: Message, error: TransportError, now: datetime) -> None:
    if not attempts.undelivered(message, error):
        return
    _note_opt_out(message, error, now)
    first_try = message.repeat_of_id is None
    if error.failure_type is FailureType.TEMPORARY and first_try and message.can_be_resent:
        outbox.repeat(message, now, now + timing.HANDSET_RETRY_AFTER)
    _follow_up(message, now)


def _note_opt_out(message: Message, error: TransportError, now: datetime) -> None:
    if error.failure_type is FailureType.OPTED_OUT:
        outbox.opt_out(message.recipient, now)


@contextmanager
def _storing_outcome(message: Message, now: datetime) -> Iterator[None]:
    """Stores a failure and the call that it raises in one transaction, so no crash parts them."""
    with locked():
        yield
        _follow_up(message, now)


def _follow_up(message: Message, now: datetime) -> None:
    """Deals with what follows from the message's latest outcome. The lock must be held."""
    if message.order_id is None:
        return
    may_have_arrived = message.was_accepted or message.status == Status.SENDING
    if may_have_arrived and dates_told.gave_the_latest_dates(message):
        rewriting.record_dates_given(message.dates, now)
    if message.was_accepted:
        _close_what_it_replaces(message, now)
    elif message.went_nowhere and message.kind in URGENT:
        theirs = Message.objects.filter(order=message.order_id).select_related("repeat_of")
        same_news = [other for other in theirs if other.original.cause == message.original.cause]
        notices.raise_call_if_missed(same_news, now)


def _close_what_it_replaces(message: Message, now: datetime) -> None:
    if message.kind in Message.ABOUT_THE_WAIT:
        outbox.withdraw_replaced_failures(message)
    if kind_of(message).is_urgent(message):
        # Older news getting through says nothing about newer news that did not.
        newer = Message.objects.missed().filter(order=message.order_id, id__gt=message.pk)
        if not newer.filter(kind__in=URGENT).exclude(cause=message.cause).exists():
            unreachable = Call.objects.filter(
                order=message.order_id, reason=Call.Reason.UNREACHABLE
            )
            calls.close_all(unreachable, now)
