"""What may be done to an order or a webhook, and when."""

from orders.models import Order, Webhook
from workshop.declarations.allowed import Allowed

CHANGE_WHILE_OPEN = Allowed[Order](lambda order: order.is_open, "{0} is already {0.status}.")
CHANGE_TERMS = Allowed[Order](lambda order: order.status not in Order.NO_SALE, "{0} is {0.status}.")
LOSE_QUOTE = Allowed[Order](
    lambda order: order.is_quoted, "{0} is {0.status}, so it has no quote to lose."
)
REOPEN_QUOTE = Allowed[Order](
    lambda order: order.lost_at, "{0} is {0.status}. Only a lost quote can be reopened."
)

REPLAY_WEBHOOK = Allowed[Webhook](
    lambda webhook: webhook.can_be_replayed,
    "Only a held or dismissed webhook that has no order can be tried again.",
)
DISMISS_WEBHOOK = Allowed[Webhook](
    lambda webhook: webhook.is_held, "Only a webhook that needs attention can be dismissed."
)
USE_THEIR_FIGURES = Allowed[Webhook](
    lambda webhook: webhook.money_differs and webhook.status != Webhook.Status.ERASED,
    "Its order's money is the web shop's already.",
)
