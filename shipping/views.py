"""The page on which a customer says that a parcel has arrived."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from builds.stages import Stage
from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.public import build_at, by_secret_link, customers_act, page
from cobaltshop.workflows import dispatching
from orders.models import Order


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def arrived(request: HttpRequest, order: Order, position: str) -> HttpResponse:
    build = build_at(order, position)
    if build.stage == Stage.DISPATCHED:
        if request.method != "POST":
            return page(request, "shipping/arrived.html", order=order, build=build)
        dispatching.say_it_arrived(build.pk, customers_act())
    return redirect(order.tracking_path)
