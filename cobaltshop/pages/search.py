"""The search box."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from builds.models import Build
from cobaltshop.admin import links
from cobaltshop.admin.site import site, staff
from cobaltshop.selectors import search
from orders.models import Order


@site.page("search/", "search", None)
def find(request: HttpRequest) -> HttpResponse:
    """Straight to the record if only one matches. Builders find builds, as they see no orders."""
    typed, sells = request.GET.get("q", ""), staff(request).sells
    ids = search.order_ids(typed, by_contact=sells)
    found = Order.objects.filter(pk__in=ids) if sells else Build.objects.filter(item__order__in=ids)
    # A scanned card or parcel means one machine, however many its order has.
    scanned = [] if sells or not ids else search.builds_labelled(typed)
    enquiries = search.enquiries(typed) if sells else []
    if len(enquiries) == 1 and not ids:
        return redirect(links.page_of(enquiries[0]))
    if len(ids) == 1 and not enquiries and len(matches := scanned or found) == 1:
        return redirect(links.page_of(matches[0]))
    listing = links.page("orders_order_changelist" if sells else "builds_build_changelist")
    return redirect(f"{listing}?{urlencode({'q': typed})}")
