"""Money to chase, refunds to pay and invoices to issue."""

from datetime import datetime, time, timedelta

from django.db.models import Exists, QuerySet

from billing.queries.sales import ToSettle, to_settle
from builds.models import Build
from orders.models import Order, Webhook
from returns.models import Return
from workshop.calendar import LONDON
from workshop.declarations.panel import Panel, Rows, Section
from workshop.models import Workshop
from workshop.prepared import Daily

_A_WEEK_AGO = Daily(lambda day: datetime.combine(day.today - timedelta(days=6), time(), LONDON))
_OVERDUE_BEFORE = Daily(lambda day: day.today - timedelta(days=day.shop.payment_days))
_ORDERS = Order.objects.order_by("id")


def _lately_left() -> QuerySet[Order]:
    """A shop that records no invoices is not reminded for ever. A web shop sends its own."""
    left = Build.objects.filter(dispatched_at__gte=_A_WEEK_AGO, item__work="", is_past_sale=False)
    theirs = _ORDERS.filter(pk__in=left.values("item__order"), invoice_number="").exclude(worth=0)
    return theirs.exclude(source__in=Webhook.Source.values)


def _panel(title: str, orders: QuerySet[Order], template: str, see_all: str) -> Panel:
    template = f"billing/panels/{template}.html"
    return Panel(Section.MONEY, title, query=Rows(orders), template=template, see_all=see_all)


TO_CHASE = _panel(
    "Overdue, to chase",
    Order.objects.filter(owed_since__lt=_OVERDUE_BEFORE).order_by("owed_since"),
    "owed",
    "owed",
)
OUT_OF_BALANCE = _panel(
    "To refund, or changed since it was invoiced",
    # A return's refund has a list of its own.
    to_settle(_ORDERS, ToSettle.OUT_OF_BALANCE).exclude(
        pk__in=Return.objects.refund_due().values("item__order")
    ),
    "owed",
    "owed",
)
LATELY_LEFT = _panel(
    "Left in the last week, and not invoiced", _lately_left(), "to_invoice", "invoicing"
)
INVOICED_IN_PART = _panel(
    "Invoiced in part", _ORDERS.filter(needs_invoice=True), "to_invoice", "invoicing"
)
PAID_AHEAD = _panel(
    "Paid ahead, and needs a VAT invoice",
    to_settle(_ORDERS, ToSettle.PAID_AHEAD).filter(
        Exists(Workshop.objects.filter(issues_invoices=True))
    ),
    "to_invoice",
    "invoicing",
)
