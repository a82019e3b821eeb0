"""What has yet to be invoiced or paid, and the export of sales for the accountant."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from billing.actions.invoices import PeriodForm
from billing.models import Document
from billing.queries import xero
from billing.queries.documents import document_file
from billing.queries.sales import Period, Sale, ToSettle, sales_in, sold_in, to_settle
from billing.sums import total_of
from cobaltshop.admin.site import site
from cobaltshop.workflows import invoices
from orders.models import Order, Webhook
from orders.pricing import Totals
from returns import queries as return_queries
from workshop.declarations.panel import Shown
from workshop.models import Role, Workshop

MOST_LISTED = 50
# Guides to Xero's import give this as its limit for one file.
MOST_FOR_XERO = 500


@site.page("invoicing/", "invoicing", Role.SALES)
def invoicing(request: HttpRequest) -> HttpResponse:
    shop = Workshop.current()
    wanted = [ToSettle.NOT_INVOICED, *[ToSettle.PAID_AHEAD] * shop.issues_invoices]
    return _lists(request, "To invoice", wanted, "to_invoice", shop=shop)


@site.page("invoicing/owed/", "owed", Role.SALES)
def owed(request: HttpRequest) -> HttpResponse:
    unpaid = [ToSettle.NOT_PAID, ToSettle.LEFT_UNPAID, ToSettle.AWAITING_PAYMENT]
    wanted = [*unpaid, ToSettle.OUT_OF_BALANCE]
    returns = return_queries.returns().order_by("id")
    to_deal_with = returns.refund_due() | returns.refunded_with_no_amount()
    return _lists(request, "Owed", wanted, "owed", returns=to_deal_with[:MOST_LISTED])


def _lists(
    request: HttpRequest, title: str, wanted: list[ToSettle], rows: str, **more: object
) -> HttpResponse:
    shown = {
        "lists": [(what, _listed(what)) for what in wanted],
        "row_template": f"billing/panels/{rows}.html",
    }
    return site.show(request, "billing/invoicing.html", title, **shown, **more)


def _listed(what: ToSettle) -> Shown[Order]:
    every = to_settle(Order.objects.order_by("-id"), what)
    if what == ToSettle.AWAITING_PAYMENT:
        # One with an unpaid invoice is listed already.
        every = every.filter(owed_since=None)
    if what == ToSettle.OUT_OF_BALANCE:
        # Its return is listed, and a second row would invite a second transfer.
        with_return = return_queries.returns().refund_due().values("item__order")
        every = every.exclude(balance__lt=0, pk__in=with_return)
    orders = list(every[:MOST_LISTED])
    return Shown(orders, every.count() - MOST_LISTED if len(orders) == MOST_LISTED else 0)


@site.page("documents/<int:pk>.pdf", "document_pdf", Role.SALES)
def document_pdf(request: HttpRequest, pk: int) -> HttpResponse:
    return document_file(get_object_or_404(Document, pk=pk))


@site.page("invoicing/export/", "export_sales", Role.OWNER)
def export_sales(request: HttpRequest) -> HttpResponse:
    today = timezone.localdate()
    this_month = {"first_date": today.replace(day=1), "last_date": today}
    form = PeriodForm(request.GET or None, initial=this_month)
    if form.is_valid() and "download" in request.GET:
        return xero.as_download(invoices.export_sales(form.period), form.period)
    shown = _preview(form.period) if form.is_valid() else {}
    return site.show(
        request, "billing/export_sales.html", "Export sales for Xero", form=form, **shown
    )


def _preview(period: Period) -> dict[str, Any]:
    count, rows, totals = 0, 0, Totals()
    listed: list[Sale] = []
    unpriced: list[int] = []
    for sale in sales_in(period, for_xero=True):
        count, rows = count + 1, rows + len(sale.bill.lines)
        if len(listed) < MOST_LISTED:
            listed.append(sale)
        if own := sale.bill.totals:
            totals += own
        elif len(unpriced) < MOST_LISTED:
            unpriced.append(sale.order_id)
    shown = Order.objects.only("reference", "organisation", "name", "invoice_number")
    orders = shown.in_bulk([*(sale.order_id for sale in listed), *unpriced])
    others = [*xero.of_documents(period), *xero.of_credits(period)]
    totals += total_of(entry for each in others for entry, *_ in each.entries)
    rows += sum(len(each.entries) for each in others)
    return {
        "others": len(others),
        "listed_others": [
            (each, total_of(entry for entry, *_ in each.entries)) for each in others[:MOST_LISTED]
        ],
        "is_previewed": True,
        "count": count,
        "sales": [(orders[sale.order_id], sale) for sale in listed],
        "totals": totals,
        "unpriced": [orders[pk] for pk in unpriced],
        "from_web_shops": sold_in(period, for_xero=True)
        .filter(source__in=Webhook.Source.values)
        .count(),
        "may_be_too_long": rows > MOST_FOR_XERO,
    }
