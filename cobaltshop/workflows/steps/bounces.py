"""An address that does not work, and what follows when it is put right."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import QuerySet

from cobaltshop.workflows.steps import notices
from cobaltshop.workflows.steps.locking import locked_shop, step
from notifications import channels
from notifications.models import Message
from notifications.services import attempts, outbox

Channel = Message.Channel


@step
def follow(message: Message, failed: Collection[str], now: datetime) -> None:
    """`failed` may name an address that ours forwards to, or none at all."""
    if message.cc in failed and message.recipient not in failed:
        attempts.copy_bounced(message)
        return
    if message.channel != Channel.EMAIL or not attempts.bounced(message, now):
        return
    known = channels.addresses_now(message, locked_shop())
    if known.get(Channel.EMAIL) != message.recipient:
        clear_failures(Message.objects.filter(pk=message.pk), now)
    elif message.is_for_customer and not message.overtaken:
        _text_instead(message, known.get(Channel.SMS, ""), now)


def _text_instead(email: Message, number: str, now: datetime) -> None:
    text = email.copy(cause=email.original.cause, channel=Channel.SMS, recipient=number, cc="")
    same_news = Message.objects.filter(cause=text.cause)
    if not (outbox.why_unsendable(text) or same_news.filter(channel=Channel.SMS).exists()):
        outbox.post_all([outbox.Letter(text, None, {Channel.SMS: number})], now)
    notices.raise_call_if_missed([email, *same_news.exclude(pk=email.pk)], now)


@step
def clear_failures(
    theirs: QuerySet[Message], now: datetime, *, is_same_person: bool = True
) -> None:
    """Takes off Today whatever failed at an address that they no longer have."""
    for message in Message.objects.needing_attention().filter(
        pk__in=theirs.exclude(kind__in=Message.ALERTS)
    ):
        address = channels.addresses_now(message, locked_shop()).get(Channel(message.channel))
        if address == message.recipient:
            continue
        if (
            address
            and is_same_person
            and message.kind in Message.ONE_OFFS
            and message.can_be_resent
        ):
            outbox.repeat(message, now, now)
        else:
            outbox.note_readdressed(message)
