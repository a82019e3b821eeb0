"""A customer's tracking page, and the form that sends its link again."""

from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from cobaltshop.pages import progress
from cobaltshop.selectors import records
from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.public import by_secret_link, form_page, over_rate_limit, page
from cobaltshop.workflows import orders
from notifications.queries.link_requests import MOST_ORDERS, LinkRequest
from orders.models import File, Order, OrderItem
from orders.queries import files
from orders.references import parse_reference
from orders.views import quote_page
from returns import queries as return_queries
from returns.messages import news_of
from returns.models import Return
from shipping.queries import shipments
from workshop import limits
from workshop.emails import parse_email
from workshop.forms import ParsedField, ShopForm
from workshop.models import Workshop
from workshop.phones import parse_phone


def _email_or_phone(typed: str) -> str:
    if typed.upper().startswith("CB") and "@" not in typed:
        raise ValueError("Put the reference in the box below, and your email or mobile here.")
    return parse_email(typed) if "@" in typed else parse_phone(typed)


class FindOrderForm(ShopForm):
    contact = ParsedField(
        _email_or_phone,
        label="The email address or mobile number on the order",
        max_length=254,
    )
    reference = ParsedField(
        parse_reference, label="Order reference (optional)", required=False, max_length=20
    )


@require_safe
@by_secret_link
def order_page(request: HttpRequest, order: Order) -> HttpResponse:
    if order.quoted_at and not order.confirmed_at:
        return quote_page(request, order)
    shop = Workshop.current()
    records.prefetch_machines(order)
    came_back = return_queries.of_order(order)
    machines = progress.machines(order, came_back, shop, timezone.now())
    shown_returns = progress.returns_to_show(came_back)
    response = page(
        request,
        "pages/tracking.html",
        files=_share_out_files(order, [each.item for each in machines], shown_returns),
        shop=shop,
        order=order,
        machines=machines,
        returns=[
            (each, news_of(each, shop, in_brief=True), news_of(each, shop))
            for each in shown_returns
        ],
        other_boxes=shipments.other_boxes(order),
        with_total=progress.has_total_to_show(order, came_back),
        calls=progress.calls(order, machines),
    )
    response["Referrer-Policy"] = "no-referrer"
    return response


def _share_out_files(order: Order, items: list[OrderItem], returns: Sequence[Return]) -> list[File]:
    """Gives each machine and return on the page its `shown_files`, and returns the rest."""
    rest: list[File] = []
    for file in (each for each in files.of_order(order) if each.for_customer):
        owners: list[OrderItem | Return] = [r for r in returns if r.pk == file.came_back_id]
        owners += [item for item in items if item.pk == file.item_id]
        (vars(owners[0]).setdefault("shown_files", []) if owners else rest).append(file)
    return rest


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
def find_order(request: HttpRequest) -> HttpResponse:
    form = FindOrderForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return form_page(request, "pages/find_order.html", form)
    if refusal := over_rate_limit(request, limits.FORMS_PER_VISITOR):
        return refusal
    asked = form.cleaned_data
    answer = orders.resend_links(asked["contact"], asked["reference"], timezone.now())
    if answer is LinkRequest.NOT_A_MOBILE:
        why = "We can text only UK mobiles. Enter the order's email address, or call us."
        form.add_error("contact", why)
        return form_page(request, "pages/find_order.html", form)
    per_day = limits.LINKS_PER_CUSTOMER.times
    return page(
        request, "pages/find_order.html", answer=answer, most_orders=MOST_ORDERS, per_day=per_day
    )
