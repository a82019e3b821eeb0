"""The orders that need someone."""

from orders.models import Order, Quote, Webhook
from workshop.declarations.panel import TODAY, Panel, Rows, Section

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
UNPRICED = Panel(
    Section.MONEY,
    "Confirmed, with no price",
    query=Rows(Order.objects.filter(status=Order.Status.CONFIRMED, total=None).order_by("id")),
    template="orders/panels/unpriced.html",
)
