"""The models and extras that the shop sells."""

from django.http import HttpRequest, HttpResponse

from cobaltshop.admin.site import site
from orders.models import Extra, Machine
from workshop.models import Role


@site.page("settings/range/", "range", Role.OWNER)
def range_page(request: HttpRequest) -> HttpResponse:
    shown = {
        "machines": Machine.objects.order_by("retired", "ram_gb", "id").prefetch_related(
            "part_uses__part"
        ),
        "extras": Extra.objects.order_by("retired", "name").prefetch_related("part_uses__part"),
    }
    return site.show(request, "orders/range.html", "Models and extras", **shown)
