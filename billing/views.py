"""A customer's own invoices."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from billing.queries.documents import document_file
from cobaltshop.web.public import by_secret_link
from orders.models import Order


@require_safe
@by_secret_link
def document_pdf(request: HttpRequest, order: Order, pk: str) -> HttpResponse:
    return document_file(get_object_or_404(order.documents, pk=pk))
