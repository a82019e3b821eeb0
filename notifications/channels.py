"""Whether a message goes by email, by text or by both."""

from collections.abc import Mapping

from notifications.models import Message
from workshop.models import Workshop

Channel = Message.Channel
Kind = Message.Kind
Addresses = Mapping[Message.Channel, str]

NO_PROVIDER = {
    Channel.EMAIL: "No email provider is set up.",
    Channel.SMS: "No SMS provider is set up.",
}


def for_new(message: Message, shop: Workshop, *, is_urgent: bool) -> dict[Channel, str]:
    """Where to send a new message. With no address at all, an email is kept for staff to read."""
    known = addresses_now(message, shop) or {Channel.EMAIL: ""}
    if is_urgent or message.kind == Kind.CALL or Channel.EMAIL not in known:
        return known
    return {Channel.EMAIL: known[Channel.EMAIL]}


def addresses_now(message: Message, shop: Workshop) -> dict[Channel, str]:
    """Every address that the person whom the message is for has today."""
    if message.order and message.kind == Kind.DOCUMENT and message.order.bill_email:
        return {Channel.EMAIL: message.order.bill_email}
    if message.order and message.is_for_customer:
        return _known({Channel.EMAIL: message.order.email, Channel.SMS: message.order.phone})
    if message.call and message.kind == Kind.WRITTEN:
        return _known({Channel.EMAIL: message.call.email, Channel.SMS: message.call.phone})
    if message.kind == Kind.CALL:
        return _known({Channel.EMAIL: shop.adviser_email, Channel.SMS: shop.adviser_mobile})
    if message.kind == Kind.TRIAL:
        return {Channel(message.channel): message.recipient}
    to_builders = message.kind == Kind.BENCH
    return _known({Channel.EMAIL: shop.builders_email if to_builders else shop.adviser_email})


def _known(addresses: Addresses) -> dict[Channel, str]:
    return {channel: address for channel, address in addresses.items() if address}
