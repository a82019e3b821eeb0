"""A quote as its customer sees it, and accepting it."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from cobaltshop.selectors import records
from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.public import by_secret_link, customers_act, form_page, over_rate_limit
from cobaltshop.workflows import quotes
from notifications.models import Call
from notifications.queries import ringing
from orders.actions.order_fields import AddressFields, BillingFields
from orders.drafts import is_blank, parse_address, parse_billing
from orders.limits import LONGEST_PO_NUMBER
from orders.models import Order, Quote
from orders.queries.quote_document import quote_file, sizing_warnings
from workshop import limits
from workshop.errors import Invalid, Refused
from workshop.forms import ParsedField
from workshop.text import clean_line


class AcceptForm(BillingFields, AddressFields):
    # The page draws this itself, so that it is always the revision that the page shows.
    revision = forms.IntegerField(min_value=1, widget=forms.HiddenInput)
    po_number = ParsedField(
        lambda typed: clean_line(typed, LONGEST_PO_NUMBER),
        label="Purchase order number, if you have one",
        required=False,
    )

    def __init__(self, *args: Any, order: Order, **kwargs: Any) -> None:
        known = {
            "po_number": order.po_number,
            **asdict(order.address),
            **order.billing.order_fields,
        }
        super().__init__(*args, **kwargs)
        self.initial = known
        for field in self.address_fields:
            field.field.required &= order.needs_address
        self.fields["bill_name"].help_text = "If it is not you or your organisation."
        self.fields["bill_email"].help_text = "We send invoices here, if you give one."

    @property
    def address_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in AddressFields.base_fields]

    def arguments(self) -> dict[str, Any]:
        """What is left blank stays as it is. May raise Invalid."""
        given, address = self.cleaned_data, self.part(AddressFields)
        try:
            billing = parse_billing(self.billing())
        except Invalid as error:
            raise Invalid(error.under("billing")) from None
        return {
            "revision": given["revision"],
            "po_number": given["po_number"],
            "address": None if is_blank(address) else parse_address(address),
            "billing": billing,
        }


def quote_page(request: HttpRequest, order: Order, form: AcceptForm | None = None) -> HttpResponse:
    """It takes the place of the tracking page until the order is confirmed."""
    quote = _latest(order)
    return form_page(
        request,
        "orders/accept_quote.html",
        form or AcceptForm(order=order),
        order=order,
        quote=quote,
        state=quote.state(timezone.localdate()),
        warnings=sizing_warnings(order),
        has_asked=Call.Reason.ENQUIRY in ringing.open_call_reasons(order),
    )


def _latest(order: Order) -> Quote:
    if (quote := records.latest_quote(order)) is None:
        raise Http404
    return quote


@require_safe
@by_secret_link
def quote_pdf(request: HttpRequest, order: Order) -> HttpResponse:
    return quote_file(_latest(order))


@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def accept_quote(request: HttpRequest, order: Order) -> HttpResponse:
    if request.method != "POST" or not order.quoted_at:
        return redirect(order.tracking_path)
    if (form := AcceptForm(request.POST, order=order)).is_valid():
        if refusal := over_rate_limit(request, limits.FORMS_PER_ORDER, order.reference):
            return refusal
        try:
            quotes.accept_as_customer(order.pk, customers_act(), **form.arguments())
        except Invalid as error:
            form.reject(error.errors)
        except Refused as error:
            form.add_error(None, str(error))
        else:
            return redirect(order.tracking_path)
    return quote_page(request, order, form)
