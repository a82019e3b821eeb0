"""What happens when a visitor asks for their tracking link. It never depends on their orders."""

from datetime import datetime
from enum import StrEnum

from notifications.models import Message
from notifications.timing import after_quiet_hours
from notifications.transports import email, sms
from workshop.models import Workshop
from workshop.phones import is_uk_mobile

# One request sends the links of this many orders, newest first. A reference finds an older one.
MOST_ORDERS = 10


class LinkRequest(StrEnum):
    SOON = "soon"
    AFTER_QUIET_HOURS = "after_quiet_hours"
    NOT_A_MOBILE = "not_a_mobile"
    NO_PROVIDER = "no_provider"
    TOO_MANY = "too_many"


def answer_for(
    channel: Message.Channel, address: str, shop: Workshop, now: datetime
) -> LinkRequest:
    if channel == Message.Channel.EMAIL:
        return LinkRequest.SOON if email.is_set_up() else LinkRequest.NO_PROVIDER
    if not is_uk_mobile(address):
        return LinkRequest.NOT_A_MOBILE
    if not sms.is_set_up():
        return LinkRequest.NO_PROVIDER
    is_quiet = after_quiet_hours(now, shop.quiet_from, shop.quiet_until) > now
    return LinkRequest.AFTER_QUIET_HOURS if is_quiet else LinkRequest.SOON
