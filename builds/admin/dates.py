"""The owner's pages about the dates that are promised."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from builds.queries.date_buffers import margin_rows, supplier_rows
from cobaltshop.admin.site import site
from orders.models import Machine
from workshop.models import Role, Workshop


@site.page("settings/margins/", "margins", Role.OWNER)
def margins_page(request: HttpRequest) -> HttpResponse:
    shop = Workshop.current()
    shown = {"margins": margin_rows(shop), "suppliers": supplier_rows(shop, timezone.localdate())}
    return site.show(
        request, "builds/date_buffers.html", "Date buffers and suppliers", shop=shop, **shown
    )


@site.page("settings/lead-time/", "snippets", Role.OWNER)
def snippets_page(request: HttpRequest) -> HttpResponse:
    address = f"{settings.PUBLIC_URL}{reverse('availability')}?machine="
    snippets = [
        (
            machine,
            render_to_string("builds/lead_time_snippet.html", {"url": address + machine.slug}),
        )
        for machine in Machine.objects.on_sale()
    ]
    shown = {"snippets": snippets, "url": settings.PUBLIC_URL}
    return site.show(request, "builds/snippets.html", "Lead time in your web shop", **shown)
