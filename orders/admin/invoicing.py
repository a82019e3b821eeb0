"""What has yet to be invoiced or paid, and the export of sales for the accountant."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from cobaltshop.admin.site import site
from cobaltshop.selectors import records
from orders.actions.money import PeriodForm
from orders.models import Order, Webhook
from orders.pricing import Totals
from orders.queries.balances import balance_of
from orders.queries.sales import Period, Sale, ToSettle, sales_in, sold_in, to_settle
from orders.queries.xero import sales_file
from returns import queries as return_queries
from workshop.models import Role, Workshop

MOST_LISTED = 50
# Guides to Xero's import give this as its limit for one file.
MOST_FOR_XERO = 500


@site.page("invoicing/", "invoicing", Role.SALES)
def invoicing(request: HttpRequest) -> HttpResponse:
    lists = [_listed(ToSettle.NOT_INVOICED)]
    return site.show(request, "orders/invoicing.html", "To invoice", lists=lists)


@site.page("invoicing/owed/", "owed", Role.SALES)
def owed(request: HttpRequest) -> HttpResponse:
    wanted = [ToSettle.NOT_PAID, ToSettle.OUT_OF_BALANCE]
    if Workshop.current().require_payment:
        wanted.append(ToSettle.AWAITING_PAYMENT)
    return site.show(request, "orders/invoicing.html", "Owed", lists=list(map(_listed, wanted)))


def _listed(what: ToSettle) -> dict[str, Any]:
    found = to_settle(records.orders(), what)
    orders = list(found.order_by("-id")[:MOST_LISTED])
    refunds = return_queries.refunds(orders)
    rows = [(order, balance_of(order), refunds[order.pk]) for order in orders]
    more = found.count() - MOST_LISTED if len(rows) == MOST_LISTED else 0
    return {"what": what, "rows": rows, "more": more}


@site.page("invoicing/export/", "export_sales", Role.OWNER)
def export_sales(request: HttpRequest) -> HttpResponse:
    today = timezone.localdate()
    this_month = {"first_date": today.replace(day=1), "last_date": today}
    form = PeriodForm(request.GET or None, initial=this_month)
    if form.is_valid() and "download" in request.GET:
        return sales_file(form.period)
    shown = _preview(form.period) if form.is_valid() else {}
    return site.show(
        request, "orders/export_sales.html", "Export sales for Xero", form=form, **shown
    )


def _preview(period: Period) -> dict[str, Any]:
    count, rows, totals = 0, 0, Totals()
    listed: list[Sale] = []
    unpriced: list[int] = []
    for sale in sales_in(period):
        count, rows = count + 1, rows + len(sale.bill.lines)
        if len(listed) < MOST_LISTED:
            listed.append(sale)
        if own := sale.bill.totals:
            totals += own
        elif len(unpriced) < MOST_LISTED:
            unpriced.append(sale.order_id)
    shown = Order.objects.only("reference", "organisation", "name", "invoice_number")
    orders = shown.in_bulk([*(sale.order_id for sale in listed), *unpriced])
    return {
        "is_previewed": True,
        "count": count,
        "sales": [(orders[sale.order_id], sale) for sale in listed],
        "totals": totals,
        "unpriced": [orders[pk] for pk in unpriced],
        "from_web_shops": sold_in(period).filter(source__in=Webhook.Source.values).count(),
        "may_be_too_long": rows > MOST_FOR_XERO,
    }
