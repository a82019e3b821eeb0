"""The Sizing page: what customers are told, orders that today's rules judge differently, models."""

from django.http import HttpRequest, HttpResponse

from cobaltshop.admin.site import site
from sizing.catalogue import BUILT_IN
from sizing.models import AddedModel
from sizing.queries import review
from workshop.models import Role, Workshop


@site.page("sizing/", "sizing", Role.SALES)
def sizing_page(request: HttpRequest) -> HttpResponse:
    shop = Workshop.current()
    return site.show(
        request,
        "sizing/sizing.html",
        "Sizing",
        shop=shop,
        contradictions=review.contradictions(shop),
        changes=review.judged_differently(shop),
        added=AddedModel.objects.all(),
        built_in=[model.name for model in BUILT_IN.models],
    )
