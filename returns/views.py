"""The page on which a customer asks to send a machine back."""

from contextlib import suppress

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.public import (
    build_at,
    by_secret_link,
    customers_act,
    form_page,
    over_rate_limit,
)
from cobaltshop.workflows import returns
from orders.models import Order
from returns import rules
from returns.models import REASONS_TO_RETURN
from workshop import limits
from workshop.errors import Refused
from workshop.forms import ShopForm, TextArea


class ReturnForm(ShopForm):
    kind = forms.ChoiceField(label="Why?", choices=[("", "Choose…"), *REASONS_TO_RETURN])
    reason = TextArea("Tell us what has happened", limit=1000)


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def ask_for_return(request: HttpRequest, order: Order, position: str) -> HttpResponse:
    build = build_at(order, position)
    if rules.refusal(build):
        return redirect(order.tracking_path)
    form = ReturnForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return form_page(request, "returns/ask_for_return.html", form, order=order, build=build)
    if refusal := over_rate_limit(request, limits.FORMS_PER_ORDER, order.reference):
        return refusal
    # A second tap finds the return that the first one made, which the page then shows.
    with suppress(Refused):
        returns.ask(build.pk, customers_act(), **form.cleaned_data)
    return redirect(order.tracking_path)
