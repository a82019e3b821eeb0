"""The bench's command, and a customer's test certificate."""

from functools import cache

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from builds.queries import certificates
from burnin import bundle
from cobaltshop.selectors import records
from cobaltshop.web.public import by_secret_link, page
from orders.models import Order

_bundle = cache(bundle.build)


@require_safe
def command(request: HttpRequest) -> HttpResponse:
    """The bench command as one file. It holds no secret, so anyone may fetch it."""
    return HttpResponse(_bundle(), content_type="application/zip")


@require_safe
@by_secret_link
def certificate(request: HttpRequest, order: Order, position: str) -> HttpResponse:
    build = get_object_or_404(records.builds(), item__order=order, item__position=position)
    if (proven := certificates.certificate(build)) is None:
        raise Http404
    return page(request, "builds/certificate.html", certificate=proven, back=order.tracking_path)
