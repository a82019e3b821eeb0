"""Messages that were written before there was a provider to send them."""

from datetime import datetime, timedelta

from cobaltshop.registry.messages import kind_of
from cobaltshop.selectors import records
from cobaltshop.workflows.steps.locking import locked_shop
from cobaltshop.workflows.use_case import use_case_without_replan
from notifications.channels import NO_PROVIDER
from notifications.message_kind import Draft
from notifications.models import Message
from notifications.services import outbox
from notifications.transports import email, sms
from orders.models import Event
from orders.services import event_log
from workshop.acts import Act
from workshop.connections import Connections
from workshop.models import Workshop

# News of an order that has ended is not worth sending after this long.
NEWS_FOR = timedelta(days=7)
MOST = 300


def still_true(shop: Workshop, now: datetime) -> list[Message]:
    """The newest of each kind for each order, among those that could now go. Oldest first."""
    given = Connections(shop)
    latest: dict[object, Message] = {}
    ways = {Message.Channel.EMAIL: email, Message.Channel.SMS: sms}
    reasons = [NO_PROVIDER[channel] for channel, way in ways.items() if way.is_set_up(given)]
    waiting = Message.objects.missed().filter(reason__in=reasons, dealt_with=False)
    for message in (
        waiting.exclude(recipient="")
        .exclude(kind__in=Message.ALERTS)
        .defer("html")
        .order_by("-id")[:MOST]
    ):
        if message.is_for_customer:
            latest.setdefault(tuple(message.same_news.items()), message)
    return [each for each in reversed(latest.values()) if _is_news(each, shop, now)]


def _is_news(message: Message, shop: Workshop, now: datetime) -> bool:
    records.prefetch_subjects(message)
    is_current = now - message.created_at < NEWS_FOR or (message.order and message.order.is_open)
    return bool(is_current and kind_of(message).is_needed(Draft(message, shop, now)))


@use_case_without_replan
def settle(act: Act, *, send: bool) -> None:
    while waiting := still_true(locked_shop(), act.now):
        for message in waiting:
            if send:
                outbox.repeat(message, act.now, act.now)
            outbox.dismiss_with_earlier(message)
    text = f"The messages that had no provider were {'sent' if send else 'dismissed'}."
    event_log.record(act, None, Event.Kind.MESSAGE, text)
