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
    posted,
    takes_files,
    too_many_posts,
)
from cobaltshop.workflows import returns
from orders.models import Order
from returns import rules
from returns.models import REASONS_TO_RETURN
from workshop.errors import Invalid, Refused
from workshop.forms import FilesField, ShopForm, TextArea
from workshop.uploads import MOST_MB


class ReturnForm(ShopForm):
    kind = forms.ChoiceField(label="Why?", choices=[("", "Choose…"), *REASONS_TO_RETURN])
    reason = TextArea("Tell us what has happened", limit=1000)
    uploads = FilesField(
        "Photos of any damage, and of the box",
        help_text=f"Up to {MOST_MB} MB at a time. You can add more afterwards.",
    )


@takes_files
@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def ask_for_return(request: HttpRequest, order: Order, position: str) -> HttpResponse:
    build = build_at(order, position)
    if rules.refusal(build):
        return redirect(order.tracking_path)
    if refusal := too_many_posts(request, order):
        return refusal
    form = ReturnForm(*posted(request))
    if not form.is_valid():
        return form_page(request, "returns/ask_for_return.html", form, order=order, build=build)
    # A second tap finds the return that the first one made, which the page then shows.
    try:
        with suppress(Refused):
            returns.ask(build.pk, customers_act(), **form.cleaned_data)
    except Invalid as error:
        form.reject(error.errors)
        return form_page(request, "returns/ask_for_return.html", form, order=order, build=build)
    return redirect(order.tracking_path)
