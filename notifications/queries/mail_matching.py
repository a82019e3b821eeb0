"""Whose email it is. Only our own Message-ID or a known sender ever leads to an order."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Q, QuerySet

from notifications import incoming
from notifications.models import Call, Message, Reply
from orders.models import Order

# Mail servers give up within five days.
BOUNCES_WITHIN = timedelta(days=7)
_REFERENCE = re.compile(r"\bCB-[0-9A-Z]{6}\b")


class Match(NamedTuple):
    order: Order | None = None
    # For someone who has no order, their latest enquiry.
    enquiry: Call | None = None


def is_our_own(email: incoming.Email) -> bool:
    """An alert or a copy may be sent to the very mailbox that the shop reads."""
    sent = Message.objects.filter(key__in=incoming.our_keys([email.own_id]))
    return sent.exists()


def answered(email: incoming.Email) -> Message | None:
    ours = Message.objects.filter(key__in=incoming.our_keys(email.answers))
    return ours.exclude(recipient="").order_by("id").last()


def bounced(email: incoming.Email, now: datetime) -> Message | None:
    """A report that quotes some other email is not about ours, whoever it was for."""
    if email.answers:
        return answered(email)
    lately = Message.objects.filter(channel=Message.Channel.EMAIL, sent_at__gt=now - BOUNCES_WITHIN)
    return lately.filter(recipient__in=email.verdict.failed).order_by("sent_at", "id").last()


def whose(email: incoming.Email) -> Match:
    if (message := answered(email)) and message.is_for_customer:
        return about(message)
    if not email.sender:
        return Match()
    theirs = list(_orders_of(email.sender).order_by("-id")[:200])
    named = references_in(f"{email.subject} {email.body}")
    if order := max(theirs, key=lambda o: (o.reference in named, o.is_open), default=None):
        return Match(order)
    enquiries = Call.objects.filter(reason=Call.Reason.ENQUIRY, email=email.sender)
    enquiry = enquiries.order_by("id").last()
    return Match(enquiry.order, enquiry) if enquiry else Match()


def about(message: Message) -> Match:
    return Match(message.order, None if message.order else message.call)


def _orders_of(sender: str) -> QuerySet[Order]:
    is_theirs = Q(email=sender) | Q(bill_email=sender) | Q(customer__email=sender)
    return Order.objects.filter(is_theirs, customer__erased_at=None)


def is_theirs(sender: str, match: Match) -> bool:
    if match.order:
        return bool(sender) and _orders_of(sender).filter(pk=match.order.pk).exists()
    return not match.enquiry or match.enquiry.email in (sender, "")


def references_in(text: str) -> list[str]:
    return list(dict.fromkeys(_REFERENCE.findall(text.upper())))[:20]


def order_named_in(reply: Reply) -> Order | None:
    """A hint for staff. Anyone can type a reference."""
    return Order.objects.filter(
        reference__in=references_in(f"{reply.subject} {reply.body}")
    ).first()
