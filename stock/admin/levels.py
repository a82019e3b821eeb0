"""The stock page."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from cobaltshop.admin.site import site
from returns.models import Claim
from stock.models import Card, Part
from stock.queries import buying
from stock.queries.levels import stock_levels
from workshop.calendar import local_date
from workshop.models import Workshop


@site.page("stock/", "stock", None)
def stock(request: HttpRequest) -> HttpResponse:
    set_aside = Card.objects.filter(status__in=Card.SET_ASIDE)
    to_take_out = Card.objects.to_take_out().select_related("item__order")
    now = timezone.now()
    levels, quoted = stock_levels(local_date(now)), buying.in_open_quotes(now)
    advice = buying.advice(Workshop.objects.get(), levels, now)
    shown = {
        "levels": levels,
        "to_buy": advice[0].cover.order_now,
        "advice": [(each, quoted[each.sku]) for each in advice],
        "not_counted": Part.objects.filter(retired=True),
        "cards": [*to_take_out, *set_aside.order_by("status", "id")],
        "claims": Claim.objects.owed().select_related("card", "delivery"),
    }
    return site.show(request, "stock/stock.html", "Stock", **shown)
