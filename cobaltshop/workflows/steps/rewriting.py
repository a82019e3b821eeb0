"""Making a message true just before it goes, and noting what it has told the customer."""

from collections.abc import Mapping
from copy import copy
from datetime import date, datetime

from builds.models import Build
from builds.queries import dates_told
from builds.services import dates
from cobaltshop.registry.messages import kind_of
from cobaltshop.selectors import records
from cobaltshop.workflows.steps.locking import locked_shop, step
from notifications import channels
from notifications.message_kind import Draft
from notifications.models import Message
from notifications.services import outbox

Channel = Message.Channel


@step
def bring_up_to_date(message: Message, now: datetime) -> Message | None:
    """Gives a pending message today's words and address, or withdraws it and returns None."""
    shop = locked_shop()
    records.prefetch_subjects(message)
    channel, recipient = _address_now(message)
    # The rules compare with what this address was told, so they must see today's address.
    draft, kind = Draft(copy(message), shop, now), kind_of(message)
    draft.message.channel, draft.message.recipient = channel, recipient
    if kind.is_needed(draft):
        content = kind.write(draft)
        return outbox.rewrite(message, content, channel, recipient, now)
    outbox.withdraw(Message.objects.filter(pk=message.pk))
    if message.order and message.kind in Message.DATE_NOTICES:
        # There was no news because the customer has today's dates already.
        record_dates_given(dates_told.dates_of(message.order), now)
    return None


def _address_now(message: Message) -> tuple[Message.Channel, str]:
    """If its channel has no address any more, it takes the other, unless a copy goes that way."""
    known, channel = channels.addresses_now(message, locked_shop()), Channel(message.channel)
    if channel in known or not known:
        return channel, known.get(channel, "")
    [(other, recipient)] = known.items()
    has_copy = Message.objects.filter(cause=message.original.cause, channel=other).exists()
    return (channel, "") if has_copy else (other, recipient)


@step
def record_dates_given(given: Mapping[str, str | None], now: datetime) -> None:
    """`given` is in the form of `Message.dates`. Later notices are measured against it."""
    for build in Build.objects.open().filter(item__in=given, promised_dispatch_date__isnull=False):
        day = given[str(build.item_id)]
        dates.record_given(build, date.fromisoformat(day) if day else None, now)
