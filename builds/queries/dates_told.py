"""The dates that a customer has been given, against today's."""

from collections.abc import Iterable

from django.db.models import QuerySet

from builds.models import Build
from cobaltshop.selectors import records
from cobaltshop.selectors.records import orders
from notifications.models import Message
from orders.models import Order

Alert, Kind, Status = Message.Alert, Message.Kind, Message.Status


def dates_of(order: Order) -> dict[str, str | None]:
    """What `Message.dates` is for a message that is written now."""
    days = {build.item_id: build.date_to_give for build in records.builds_in_shop(order)}
    return {str(item_id): day.isoformat() if day else None for item_id, day in days.items()}


def is_delayed(build: Build) -> bool:
    """A hold is often lifted within hours, so having no date is no delay until a notice says so."""
    if build.date_to_give == build.promised_dispatch_date:
        return False
    if build.date_to_give or not (build.is_held or build.waits_longest_for == "together"):
        return True
    last_notice = max(build.delay_notices.all(), key=lambda n: (n.goes_at, n.pk), default=None)
    return last_notice is not None and last_notice.new_date != build.promised_dispatch_date


def dates_are_news(message: Message, order: Order) -> bool:
    """Compares today's dates with what this email address or number was last told."""
    dates, delayed = dates_of(order), any(map(is_delayed, records.builds_in_shop(order)))
    if not dates:
        return False
    for earlier in told_before(message, order):
        if not dates.items() <= earlier.dates.items():
            return True
        if earlier.was_accepted:
            # A late date that came in another kind of message still needs its apology and reason.
            return delayed and earlier.kind != Kind.DELAYED
    # They have been told no date, so anything is news except "back on time".
    return delayed or message.delay_notice_id is None


def has_missed_news(message: Message, order: Order) -> bool:
    """A message that staff have yet to pass on by hand needs no second one with the same dates."""
    told = told_before(message, order)
    is_in_hand = told and not told[0].was_accepted and told[0].dates == dates_of(order)
    return bool(told) and not is_in_hand and dates_are_news(message, order)


def told_before(message: Message, order: Order) -> list[Message]:
    """Messages with dates that its recipient may know of, newest first."""
    theirs = order.messages.filter(kind__in=Message.WITH_DATES, recipient=message.recipient)
    return list(theirs.exclude(pk=message.pk).customer_may_know_of().defer("body", "html"))


def gave_the_latest_dates(message: Message) -> bool:
    """A provider may report on a message long after a newer one has gone."""
    if not message.dates:
        return False
    newer = Message.objects.filter(order=message.order_id, written_at__gt=message.written_at)
    return not newer.filter(kind__in=Message.WITH_DATES).may_have_arrived().exists()


def orders_with_delays() -> QuerySet[Order]:
    """With all that a message about their dates can mention."""
    return orders().prefetch_related("items__build__tests", "items__build__delay_notices")


def last_delays_told(orders: Iterable[Order]) -> dict[int, Message]:
    """By order id, for those whose latest news of their dates was of a delay."""
    told = Message.objects.filter(
        order__in=list(orders), kind__in=Message.DATE_NOTICES
    ).customer_may_know_of()
    latest = {m.order_id or 0: m for m in reversed(told.only("order", "kind", "dates", "status"))}
    return {pk: message for pk, message in latest.items() if message.kind == Message.Kind.DELAYED}
