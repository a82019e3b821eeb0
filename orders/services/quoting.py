"""Storing quotes, and what became of them."""

from datetime import datetime

from orders.models import Order, Quote
from orders.services import update


def issue(quote: Quote) -> None:
    """Saves a new revision in place of the order's latest one."""
    order = quote.order
    order.quotes.latest_revisions().update(replaced_at=quote.sent_at)
    quote.save()
    update(order, {"status": Order.Status.QUOTED, "quoted_at": order.quoted_at or quote.sent_at})


def record_acceptance(quote: Quote, now: datetime) -> None:
    quote.accepted_at = now
    quote.save(update_fields=["accepted_at"])


def lose(order: Order, reason: str, now: datetime) -> None:
    order.items.filter(cancelled_at=None).update(cancelled_at=now, lost=True)
    order.quotes.latest_revisions().update(accepted_at=None)
    update(order, {"lost_at": now, "lost_reason": reason})


def reopen(order: Order) -> None:
    order.items.filter(lost=True).update(cancelled_at=None, lost=False)
    update(order, {"lost_at": None, "lost_reason": ""})
