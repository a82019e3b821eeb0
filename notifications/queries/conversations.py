"""All that has been said with one person, whichever way it went, as one thread."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Model, Q, QuerySet

from cobaltshop.selectors import enquirers
from notifications.models import Call, Mailbox, Message, Reply
from notifications.transports import mailbox
from orders.models import Customer, Event, File, Order
from workshop.connections import Connections
from workshop.prepared import Given, Prepared

# A thread stops here until its history is opened.
MOST_SHOWN, MOST_AUTOMATIC = 12, 3
# The rest of the event log is the system's own account.
SAID = Q(kind__in=[Event.Kind.NOTE, Event.Kind.QUESTION]) | Q(kind=Event.Kind.CALL, detail__gt="")

_SENT = Message.objects.exclude(kind__in=Message.ALERTS).only(
    *("order", "kind", "channel", "recipient", "status", "reason", "text", "created_at"),
    *("cc", "file_ids"),
)
_ALL: list[QuerySet[Any]] = [_SENT, Reply.objects.shown(), Event.objects.filter(SAID)]
_LATEST = [Prepared(rows.filter(order=Given()).order_by("-id")[:MOST_SHOWN]) for rows in _ALL]


class Entry(NamedTuple):
    at: datetime
    kind: str
    record: Any
    files: Sequence[File] = ()


def of_order(order: Order, files: Sequence[File], *, whole: bool = False) -> list[Entry]:
    if whole:
        return _thread((row for rows in _ALL for row in rows.filter(order=order)), files)
    return _thread((row for latest in _LATEST for row in latest(order.pk)), files)


def in_short(thread: Sequence[Entry]) -> list[Entry]:
    """The shop's own notices must not push what people said off the page, unless they failed."""
    automatic = [
        each
        for each in thread
        if each.kind == "sent"
        and each.record.kind != Message.Kind.WRITTEN
        and each.record.status != Message.Status.FAILED
    ]
    return [each for each in thread if each not in automatic[MOST_AUTOMATIC:]][:MOST_SHOWN]


def of_customer(customer: Customer, most: int = 100) -> list[Entry]:
    theirs = (rows.filter(order__customer=customer).order_by("-id")[:most] for rows in _ALL)
    files = list(File.objects.filter(order__customer=customer))
    return _thread((row for rows in theirs for row in rows.prefetch_related("order")), files)[:most]


def of_enquirer(call: Call) -> list[Entry]:
    calls = enquirers.calls_of(call)
    said = [*(row for rows in _ALL[:2] for row in rows.filter(call__in=calls))]
    said += [each for each in calls if each.note and each != call]
    return _thread(said, list(File.objects.filter(Q(call__in=calls) | Q(reply__call__in=calls))))


def _thread(said: Iterable[Model], files: Sequence[File]) -> list[Entry]:
    """Newest first."""
    return sorted((_entry(each, files) for each in said), key=lambda e: (e.at, e.record.pk))[::-1]


def _entry(said: Any, files: Sequence[File]) -> Entry:
    match said:
        case Message():
            return Entry(said.created_at, "sent", said, [f for f in files if f.pk in said.file_ids])
        case Reply():
            return Entry(
                said.received_at, "heard", said, [f for f in files if f.reply_id == said.pk]
            )
        case Call():
            return Entry(said.closed_at or said.raised_at, "call", said)
    return Entry(said.at, "note", said)


def mailbox_problem(given: Connections) -> Mailbox | None:
    """The mailbox, if the last attempt to read it failed."""
    failing, url = Mailbox.objects.exclude(problem=""), given["IMAP_URL"]
    return failing.filter(name=mailbox.name(url)).first() if url else None
