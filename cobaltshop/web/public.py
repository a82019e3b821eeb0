"""What the public pages have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from builds.models import Build
from cobaltshop.ip_addresses import client_ip
from cobaltshop.selectors import records
from cobaltshop.workflows.rate_limits import allow_request
from orders.models import Order
from workshop.acts import Act
from workshop.limits import Limit
from workshop.models import Workshop

# Escaping can make a page many times the size of what was sent, so nothing longer is shown again.
LONGEST_ECHO = 20_000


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
