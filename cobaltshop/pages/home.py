"""The public front page."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from cobaltshop.web.public import page
from orders.models import Machine


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return page(request, "pages/home.html", machines=Machine.objects.public())
