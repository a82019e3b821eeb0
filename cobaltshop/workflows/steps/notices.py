"""Putting messages to customers in the outbox, and taking them out again."""

from collections.abc import Collection, Sequence
from datetime import datetime

from builds.services import dates
from cobaltshop.registry.messages import kind_of
from cobaltshop.selectors import records
from cobaltshop.workflows.steps.locking import current_changes, locked_shop, step
from notifications import channels
from notifications.content import Content
from notifications.message_kind import Draft
from notifications.models import Message
from notifications.queries import call_rules
from notifications.services import calls, outbox
from orders.models import Order, Quote


@step
def tell_customer(
    about: Message,
    now: datetime,
    *,
    goes_at: datetime | None = None,
    to: channels.Addresses | None = None,
    content: Content | None = None,
) -> None:
    """`about` is an unsaved message with a kind, a cause, an order and any other links."""
    shop = locked_shop()
    content = content or kind_of(about).write(Draft(about, shop, now))
    about.kind, about.cause = content.kind, f"{about.kind}:{about.cause}"
    posted = outbox.post(about, content, to or kind_of(about).addresses(about, shop), now, goes_at)
    raise_call_if_missed(posted, now)


@step
def tell_after_replan(order_id: int, about: Message, now: datetime) -> None:
    """For a message that gives dates, which this use case may be about to change."""

    def tell(queue: object) -> None:
        about.order_id = order_id
        records.prefetch_subjects(about)
        # A web shop can change an order's address and cancel it in the same use case.
        if about.order and records.builds_in_shop(about.order):
            tell_customer(about, now)

    current_changes().after_replan.append(tell)


@step
def raise_call_if_missed(attempts: Sequence[Message], now: datetime) -> None:
    news = kind_of(attempts[0]).urgent_news if attempts else ""
    if news and (needed := call_rules.for_missed_message(attempts, news)):
        calls.raise_unless_open(needed, locked_shop().calendar, now)


@step
def withdraw_waiting_delays(order_ids: Collection[int], now: datetime) -> None:
    """The replan that follows writes a new notice if one is still owed."""
    waiting = dates.unsent_notices(order_ids, now)
    outbox.withdraw_delay_notices(Message.objects.filter(delay_notice__in=waiting))
    dates.delete_notices(waiting)


@step
def send_quote(quote: Quote, now: datetime) -> None:
    cause = f"{quote.pk}:{quote.order.version}"
    tell_customer(
        Message(kind=Message.Kind.QUOTE, cause=cause, order=quote.order, quote=quote), now
    )


@step
def send_link(order: Order, now: datetime) -> None:
    about = Message(kind=Message.Kind.LINK, cause=f"{order.pk}:{order.version}", order=order)
    tell_customer(about, now)
