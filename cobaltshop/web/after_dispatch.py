"""What a customer can say about a machine that has left."""

from contextlib import suppress

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from builds.models import Build
from builds.stages import Stage
from cobaltshop.policies import return_rules
from cobaltshop.selectors import records
from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.forms import ReturnForm
from cobaltshop.web.pages import by_secret_link, customers_act, form_page, over_rate_limit, page
from cobaltshop.workflows import dispatching, returns
from orders.models import Order
from workshop import limits
from workshop.errors import Refused


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def arrived(request: HttpRequest, order: Order, position: str) -> HttpResponse:
    build = _build(order, position)
    if build.stage == Stage.DISPATCHED:
        if request.method != "POST":
            return page(request, "web/arrived.html", order=order, build=build)
        dispatching.say_it_arrived(build.pk, customers_act())
    return redirect(order.tracking_path)


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def ask_for_return(request: HttpRequest, order: Order, position: str) -> HttpResponse:
    build = _build(order, position)
    if return_rules.refusal(build):
        return redirect(order.tracking_path)
    form = ReturnForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return form_page(request, "web/return.html", form, order=order, build=build)
    if refusal := over_rate_limit(request, limits.FORMS_PER_ORDER, order.reference):
        return refusal
    # A second tap finds the return that the first one made, which the page then shows.
    with suppress(Refused):
        returns.ask(build.pk, customers_act(), **form.cleaned_data)
    return redirect(order.tracking_path)


def _build(order: Order, position: str) -> Build:
    return get_object_or_404(records.builds(), item__order=order, item__position=position)
