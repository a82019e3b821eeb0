"""What gets printed."""

import segno
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from cobaltshop.admin.links import page_of
from cobaltshop.admin.site import site
from cobaltshop.progress import records
from workshop.models import Workshop


@site.page("print/<int:pk>/ticket/", "ticket", None)
def ticket(request: HttpRequest, pk: int) -> HttpResponse:
    build = get_object_or_404(records.builds(), pk=pk)
    code = segno.make(settings.PUBLIC_URL + page_of(build), micro=False).svg_data_uri(scale=4)
    shown = {"shop": Workshop.objects.get(), "build": build, "code": code}
    return render(request, "admin/paper/ticket.html", shown)


@site.page("print/<int:pk>/packing-note/", "packing_note", None)
def packing_note(request: HttpRequest, pk: int) -> HttpResponse:
    build = get_object_or_404(records.builds_with_checks(), pk=pk)
    shown = {"shop": Workshop.objects.get(), "build": build}
    return render(request, "admin/paper/packing_note.html", shown)
