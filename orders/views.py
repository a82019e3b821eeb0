"""A quote as its customer sees it, and accepting it."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from cobaltshop.selectors import records
from cobaltshop.web.csrf import works_without_cookies
from cobaltshop.web.public import (
    by_secret_link,
    customers_act,
    form_page,
    posted,
    takes_files,
    too_many_posts,
)
from cobaltshop.workflows import files, quotes
from notifications.models import Call
from notifications.queries import ringing
from orders.actions.order_fields import AddressFields, BillingFields
from orders.drafts import is_blank, parse_address, parse_billing
from orders.limits import LONGEST_PO_NUMBER
from orders.models import File, Order, Quote
from orders.queries import files as file_queries
from orders.queries.quote_document import quote_file, sizing_warnings
from returns.models import Return
from workshop.errors import Invalid, Refused
from workshop.forms import FilesField, ParsedField, ShopForm, whole_number
from workshop.text import clean_line
from workshop.uploads import MOST_MB

UP_TO = f"Up to {MOST_MB} MB at a time."


class AcceptForm(BillingFields, AddressFields):
    # The page draws this itself, so that it is always the revision that the page shows.
    revision = forms.IntegerField(min_value=1, widget=forms.HiddenInput)
    po_number = ParsedField(
        lambda typed: clean_line(typed, LONGEST_PO_NUMBER),
        label="Purchase order number, if you have one",
        required=False,
    )
    uploads = FilesField("Your purchase order or VAT certificate, if you have one", help_text=UP_TO)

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
            "uploads": given["uploads"],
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
        files=[each for each in file_queries.of_order(order) if each.for_customer],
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


@takes_files
@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def accept_quote(request: HttpRequest, order: Order) -> HttpResponse:
    if request.method != "POST" or not order.quoted_at:
        return redirect(order.tracking_path)
    if refusal := too_many_posts(request, order):
        return refusal
    if (form := AcceptForm(*posted(request), order=order)).is_valid():
        try:
            quotes.accept_as_customer(order.pk, customers_act(), **form.arguments())
        except Invalid as error:
            form.reject(error.errors)
        except Refused as error:
            form.add_error(None, str(error))
        else:
            return redirect(order.tracking_path)
    return quote_page(request, order, form)


class FilesForm(ShopForm):
    uploads = FilesField("Choose the files or photos", required=True, help_text=UP_TO)


@takes_files
@works_without_cookies
@require_http_methods(["GET", "HEAD", "POST"])
@by_secret_link
def send_files(request: HttpRequest, order: Order) -> HttpResponse:
    if refusal := too_many_posts(request, order):
        return refusal
    asked = whole_number(request.GET.get("return"))
    came_back = Return.objects.filter(pk=asked, item__order=order).first()
    if (form := FilesForm(*posted(request))).is_valid():
        try:
            files.add_as_customer(
                order.pk,
                customers_act(),
                return_id=asked if came_back else None,
                **form.cleaned_data,
            )
        except Invalid as error:
            form.reject(error.errors)
        else:
            return redirect(order.tracking_path)
    return form_page(request, "orders/send_files.html", form, order=order, came_back=came_back)


@require_safe
@by_secret_link
def file_content(request: HttpRequest, order: Order, pk: str) -> HttpResponse:
    file = get_object_or_404(File.objects.for_link(order), pk=pk)
    return file_queries.response(file, small="small" in request.GET)
