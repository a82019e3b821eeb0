"""Every kind of email and text, in the order that the owner's previews show them."""

from billing import messages as billing
from builds.messages import bench, dates
from notifications import messages as notifications
from notifications.message_kind import MessageKind
from notifications.models import Message
from orders import messages as orders
from returns import messages as returns
from shipping import messages as shipping

MESSAGE_KINDS = [
    orders.QUOTE,
    orders.CONFIRMED,
    dates.SCHEDULED,
    dates.DELAYED,
    orders.SWITCHED,
    shipping.DISPATCHED,
    shipping.CORRECTED,
    shipping.RECALLED,
    shipping.READY,
    shipping.COLLECTED,
    returns.RETURN,
    returns.REPAIR,
    returns.LOST,
    returns.RESENDING,
    orders.CANCELLED,
    billing.TOTAL,
    billing.REFUND,
    billing.DOCUMENT,
    orders.LINK,
    notifications.WRITTEN,
    notifications.CALL,
    notifications.DIGEST,
    bench.BENCH,
    notifications.TRIAL,
]
URGENT = [kind.name for kind in MESSAGE_KINDS if kind.urgent_news]
_BY_NAME: dict[str, MessageKind] = {kind.name: kind for kind in MESSAGE_KINDS}


def kind_of(message: Message) -> MessageKind:
    return _BY_NAME[message.kind]
