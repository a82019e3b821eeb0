"""An order's own pages. The secret in the address is the only key to them."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from cobaltshop.policies import order_status
from cobaltshop.policies.link_requests import MOST_ORDERS, LinkRequest
from cobaltshop.presenters import certificates, sizing_advice, tracking
from cobaltshop.selectors import records
from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.forms import FindOrderForm, QuestionForm
from cobaltshop.web.pages import by_secret_link, customers_act, form_page, over_rate_limit, page
from cobaltshop.web.quotes import quote_page
from cobaltshop.workflows import correspondence, orders, sizing
from cobaltshop.workload_form import WorkloadForm
from orders.models import Order, OrderItem
from returns import queries as return_queries
from shipping.queries import shipments
from sizing.workload import Workload
from workshop import limits
from workshop.errors import Invalid
from workshop.models import Workshop


@require_safe
@by_secret_link
def order_page(request: HttpRequest, order: Order) -> HttpResponse:
    if order.quoted_at and not order.confirmed_at:
        return quote_page(request, order)
    shop = Workshop.objects.get()
    records.prefetch_machines(order)
    came_back = return_queries.of_order(order)
    machines = tracking.machines(order, came_back, shop, timezone.now())
    response = page(
        request,
        "web/order.html",
        shop=shop,
        order=order,
        machines=machines,
        returns=tracking.returns_to_show(came_back),
        other_boxes=shipments.other_boxes(order),
        calls=tracking.calls(order, machines),
    )
    response["Referrer-Policy"] = "no-referrer"
    return response


@require_safe
@by_secret_link
def certificate(request: HttpRequest, order: Order, position: str) -> HttpResponse:
    build = get_object_or_404(records.builds(), item__order=order, item__position=position)
    if (proven := certificates.certificate(build)) is None:
        raise Http404
    return page(request, "web/certificate.html", certificate=proven)


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def declare_workload(request: HttpRequest, order: Order, position: str = "") -> HttpResponse:
    records.prefetch_machines(order)
    item = _machine_meant(order, position, request.POST.get("item", ""))
    if item is None:
        return redirect(order.tracking_path)
    posted = request.POST if request.method == "POST" else None
    form = WorkloadForm(posted, initial=WorkloadForm.values_for(item.sizing.workload))
    shown = {"order": order, "item": item, "in_time": order_status.may_change_workload(item)}
    if form.is_valid():
        if refusal := over_rate_limit(request, limits.WORKLOADS_PER_VISITOR):
            return refusal
        try:
            act = customers_act()
            shown["in_time"] = sizing.declare_workload(item.pk, act, workload=form.workload)
        except Invalid as error:
            form.reject(error.errors)
        else:
            return _verdict(request, item, form.workload, shown)
    return form_page(request, "web/declare.html", form, **shown)


def _machine_meant(order: Order, position: str, item_id: str) -> OrderItem | None:
    """The address or the form names it. The link in a confirmation means the first unanswered."""
    items = records.sold_items(order)
    if position:
        return next((item for item in items if item.position == int(position)), None)
    if item_id:
        return next((item for item in items if str(item.pk) == item_id), None)
    return next(iter(_unanswered(order) or records.items_in_shop(order)), None)


def _unanswered(order: Order) -> list[OrderItem]:
    return [item for item in records.items_in_shop(order) if not item.sizing.workload]


def _verdict(
    request: HttpRequest, item: OrderItem, workload: Workload, shown: dict[str, Any]
) -> HttpResponse:
    shop, saved = Workshop.objects.get(), records.items().get(pk=item.pk)
    advice = sizing_advice.for_buyer(shop, workload, saved.machine.slug)
    next_item = next((other for other in _unanswered(item.order) if other != item), None)
    shown |= {"advice": advice, "sizing": saved.sizing, "next_item": next_item}
    return page(request, "web/declare.html", shop=shop, **shown)


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def ask_question(request: HttpRequest, order: Order) -> HttpResponse:
    form = QuestionForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return form_page(request, "web/ask.html", form, order=order)
    if refusal := over_rate_limit(request, limits.FORMS_PER_ORDER, order.reference):
        return refusal
    correspondence.ask_question(order.pk, customers_act(), **form.cleaned_data)
    return redirect(order.tracking_path)


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
def find_order(request: HttpRequest) -> HttpResponse:
    form = FindOrderForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return form_page(request, "web/find_order.html", form)
    if refusal := over_rate_limit(request, limits.FORMS_PER_VISITOR):
        return refusal
    asked = form.cleaned_data
    answer = orders.resend_links(asked["contact"], asked["reference"], timezone.now())
    if answer is LinkRequest.NOT_A_MOBILE:
        why = "We can text only UK mobiles. Enter the order's email address, or call us."
        form.add_error("contact", why)
        return form_page(request, "web/find_order.html", form)
    per_day = limits.LINKS_PER_CUSTOMER.times
    return page(
        request, "web/find_order.html", answer=answer, most_orders=MOST_ORDERS, per_day=per_day
    )
