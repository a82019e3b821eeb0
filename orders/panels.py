"""The orders that need someone, and the money."""

from collections.abc import Callable
from datetime import datetime, time, timedelta

from django.db.models import Exists, OuterRef, QuerySet

from builds.models import Build
from orders.models import Order, Quote, Webhook
from orders.models.orders import INVOICED_NOT_PAID
from workshop.calendar import LONDON
from workshop.declarations.panel import TODAY, Day, Panel, Rows, Section
from workshop.prepared import Given


def _days_ago(days: Callable[[Day], int]) -> Given:
    return Given(lambda day: datetime.combine(day.today - timedelta(days(day)), time(), LONDON))


def _to_invoice() -> QuerySet[Order]:
    """A shop that records no invoices is not reminded for ever. A web shop sends its own."""
    left = Build.objects.filter(
        dispatched_at__gte=_days_ago(lambda day: 6), item__work="", is_past_sale=False
    )
    theirs = Order.objects.filter(pk__in=left.values("item__order"), invoice_number="")
    return theirs.exclude(source__in=Webhook.Source.values).order_by("id")


def _to_chase() -> QuerySet[Order]:
    """The days to pay are counted from dispatch, since an invoice's own date is not recorded."""
    overdue = Build.objects.filter(
        item__order=OuterRef("pk"), dispatched_at__lt=_days_ago(lambda day: day.shop.payment_days)
    )
    return Order.objects.filter(INVOICED_NOT_PAID, Exists(overdue)).order_by("id")


HELD_WEB_ORDERS = Panel(
    Section.WAITING,
    "Web orders that need attention",
    query=Rows(Webhook.objects.held().defer("body")),
    template="orders/panels/held_web_orders.html",
    see_all="orders_webhook_changelist?status__exact=held",
)
ACCEPTED_QUOTES = Panel(
    Section.WAITING,
    "Quotes that customers have accepted",
    query=Rows(
        Quote.objects.in_state(Quote.State.ACCEPTED, TODAY)
        .select_related("order")
        .defer("pdf")
        .order_by("accepted_at")
    ),
    template="orders/panels/accepted_quotes.html",
    see_all="orders_quote_changelist?state=accepted",
)
TO_CONFIRM = Panel(
    Section.WAITING,
    "Orders to confirm",
    query=Rows(Order.objects.filter(status=Order.Status.RECEIVED).order_by("-id")),
    template="orders/panels/to_confirm.html",
    see_all="orders_order_changelist?status__exact=received",
)
TO_CHASE = Panel(
    Section.MONEY,
    "Overdue, to chase",
    query=Rows(_to_chase()),
    template="orders/panels/money.html",
    see_all="owed",
)
OUT_OF_BALANCE = Panel(
    Section.MONEY,
    "Overpaid, or changed since it was invoiced",
    query=Rows(Order.objects.filter(is_out_of_balance=True).order_by("id")),
    template="orders/panels/money.html",
    see_all="owed",
)
TO_INVOICE = Panel(
    Section.MONEY,
    "Left in the last week, and not invoiced",
    query=Rows(_to_invoice()),
    template="orders/panels/money.html",
    see_all="invoicing",
)
