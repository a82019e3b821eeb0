"""What the public pages have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import Resolver404, resolve
from django.utils import timezone
from django.views.decorators.cache import never_cache

from builds.models import Build
from cobaltshop.ip_addresses import client_ip
from cobaltshop.selectors import records
from cobaltshop.workflows.rate_limits import allow_request
from orders.models import Order
from workshop.acts import Act
from workshop.limits import FORMS_PER_ORDER, Limit
from workshop.models import Workshop

# Escaping can make a page many times the size of what was sent, so nothing longer is shown again.
LONGEST_ECHO = 20_000
_TAKE_FILES: set[Callable[..., HttpResponse]] = set()


def is_echoed(typed: object) -> bool:
    return len(str(typed)) <= LONGEST_ECHO


def page(request: HttpRequest, template: str, status: int = 200, **context: Any) -> HttpResponse:
    shop = context.pop("shop", None) or Workshop.current()
    return render(request, template, {"shop": shop, **context}, status=status)


def form_page(
    request: HttpRequest, template: str, form: forms.Form, **context: Any
) -> HttpResponse:
    """A page with a form. Any errors are listed at the top, where a phone's screen shows them."""
    errors = [(field, " ".join(map(str, field.errors))) for field in form if field.errors]
    if form.errors:
        form.data = {name: typed for name, typed in form.data.items() if is_echoed(typed)}
    return page(request, template, 400 if form.errors else 200, form=form, errors=errors, **context)


def over_rate_limit(request: HttpRequest, limit: Limit, who: str = "") -> HttpResponse | None:
    """The count is the visitor's own, unless `who` names another."""
    if allow_request(limit, who or client_ip(request), timezone.now()):
        return None
    response = page(request, "web/too_many.html", 429)
    response["Retry-After"] = int(limit.per.total_seconds())
    return response


def too_many_posts(request: HttpRequest, order: Order) -> HttpResponse | None:
    """For a form with files. Ask before it is checked, because reading a photo is costly."""
    is_post = request.method == "POST"
    return over_rate_limit(request, FORMS_PER_ORDER, order.reference) if is_post else None


def by_secret_link(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, reference: str, secret: str, **more: str) -> HttpResponse:
        order = records.order_for_link(reference, secret)
        if order is None:
            raise Http404
        response = view(request, order, **more)
        response["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return guarded


def customers_act() -> Act:
    return Act("the customer", timezone.now())


def build_at(order: Order, position: str) -> Build:
    return get_object_or_404(records.builds(), item__order=order, item__position=position)


def takes_files(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Marks a page under an order's link to which a large form may be sent."""
    _TAKE_FILES.add(view)
    return view


def may_send_files(request: HttpRequest) -> bool:
    """It is asked before the form is read, so that a wrong link costs nothing."""
    try:
        match = resolve(request.path_info)
    except Resolver404:
        return False
    if match.func not in _TAKE_FILES:
        return False
    order = records.order_for_link(match.kwargs["reference"], match.kwargs["secret"])
    return order is not None


def posted(request: HttpRequest) -> tuple[Any, Any]:
    """A form's data and files."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)
