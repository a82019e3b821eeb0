"""The lists of things that need someone. Most are empty on most days."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import QuerySet, Value

from builds.models import Build
from notifications.models import Message
from orders.models import Order, Quote, Webhook
from returns.models import Return
from shipping.models import WriteBack
from stock.models import Card
from workshop.calendar import LONDON


def lists(today: date) -> dict[str, QuerySet[Any]]:
    # A shop that records no invoices is not reminded of each for ever. A web shop sends its own.
    since = datetime.combine(today - timedelta(days=6), time(), LONDON)
    sold = Build.objects.filter(dispatched_at__gte=since, item__work="", is_past_sale=False)
    left = sold.exclude(item__order__source__in=Webhook.Source.values)
    return {
        "unconfirmed": Order.objects.filter(status=Order.Status.RECEIVED),
        "accepted_quotes": Quote.objects.in_state(Quote.State.ACCEPTED, today),
        "held_web_orders": Webhook.objects.held(),
        "failed_messages": Message.objects.needing_attention(),
        "write_backs": WriteBack.objects.in_trouble(),
        # Those with work under way are in the lists of builds.
        "returns": Return.objects.filter(cancelled_at=None, refunded_at=None, work=None),
        "cards_to_deal_with": Card.objects.to_take_out()
        | Card.objects.filter(status__in=Card.SET_ASIDE),
        "to_invoice": Order.objects.filter(pk__in=left.values("item__order"), invoice_number=""),
    }


def lists_with_rows(today: date) -> dict[str, QuerySet[Any]]:
    """One query finds them, which costs less than fetching any one of them with its joins."""
    every = lists(today)
    first, *rest = (found.order_by().values_list(Value(name)) for name, found in every.items())
    return {name: every[name] for (name,) in first.union(*rest)}
