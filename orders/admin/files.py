"""A photo or a file, for staff whose role may see it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from cobaltshop.admin.site import site, staff
from orders.models import File
from orders.queries import files


@site.page("files/<int:pk>/", "file", None)
def file_content(request: HttpRequest, pk: int) -> HttpResponse:
    file = get_object_or_404(File.objects.seen_by(staff(request)), pk=pk)
    return files.response(file, small="small" in request.GET)
