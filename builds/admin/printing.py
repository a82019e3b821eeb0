"""What gets printed."""

import segno
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from builds import keys
from builds.queries import certificates
from cobaltshop.admin.links import page_of
from cobaltshop.admin.site import site, staff
from cobaltshop.selectors import records
from shipping.models import destination_of
from workshop.calendar import local_date
from workshop.models import Workshop


@site.page("print/<int:pk>/ticket/", "ticket", None)
def ticket(request: HttpRequest, pk: int) -> HttpResponse:
    build = get_object_or_404(records.builds(), pk=pk)
    code = segno.make(settings.PUBLIC_URL + page_of(build), micro=False).svg_data_uri(scale=4)
    shown = {"shop": Workshop.current(), "build": build, "code": code}
    if staff(request).builds and build.is_open:
        now = timezone.now()
        shown |= {
            "url": settings.PUBLIC_URL,
            "key": keys.issue(pk, staff(request), now),
            "until": keys.expiry_date(now),
        }
    return render(request, "builds/printing/ticket.html", shown)


@site.page("print/<int:pk>/packing-note/", "packing_note", None)
def packing_note(request: HttpRequest, pk: int) -> HttpResponse:
    build = get_object_or_404(records.builds_with_checks(), pk=pk)
    day = local_date(build.dispatched_at or timezone.now())
    shown = {"shop": Workshop.current(), "build": build, "day": day, "to": destination_of(build)}
    return render(request, "builds/printing/packing_note.html", shown)


@site.page("print/<int:pk>/certificate/", "certificate", None)
def certificate(request: HttpRequest, pk: int) -> HttpResponse:
    if (proven := certificates.certificate(get_object_or_404(records.builds(), pk=pk))) is None:
        raise Http404
    shown = {"shop": Workshop.current(), "certificate": proven}
    return render(request, "builds/certificate.html", shown)
