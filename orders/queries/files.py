"""Reading files, and handing one to a browser."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from orders.models import File, Order
from workshop import uploads
from workshop.models import Blob


def of_order(order: Order) -> list[File]:
    return list(order.files.order_by("id")) if order.has_files else []


def response(file: File, *, small: bool = False) -> HttpResponse:
    """Only a picture that the shop has redrawn, or a PDF, is ever shown in the browser."""
    if small and file.is_photo:
        return HttpResponse(Blob.read(file.thumbnail_id), content_type="image/jpeg")
    is_download = file.content_type == uploads.UNKNOWN
    headers = {"Content-Disposition": content_disposition_header(is_download, file.name) or ""}
    if is_download:
        headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return HttpResponse(Blob.read(file.content_id), file.content_type, headers=headers)
