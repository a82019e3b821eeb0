"""The buttons for an order's discount, VAT, invoice and payment."""

from dataclasses import fields
from typing import Any

from django import forms

from cobaltshop.admin.links import page
from cobaltshop.selectors import records
from cobaltshop.workflows import money
from orders import rules
from orders.limits import LONGEST_INVOICE_NUMBER, LONGEST_VAT_REASON
from orders.models import Order
from orders.pricing import NOTHING
from orders.queries.balances import balance_of
from orders.queries.sales import DatedBy, Period
from orders.serializers import requests
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Invalid
from workshop.forms import ParsedField, ShopForm, amount_field, day_picker
from workshop.models import Role
from workshop.money import pounds
from workshop.text import clean_line


class TermsForm(ActionForm):
    discount = amount_field(
        "Discount, %", max_value=100, help_text="It comes off the machines and their extras."
    )
    carriage = amount_field("Carriage with VAT, £")
    vat_rate = forms.DecimalField(
        label="VAT rate, %",
        min_value=0,
        max_value=100,
        decimal_places=2,
        help_text="A different rate keeps the net, and changes the total.",
    )
    vat_reason = ParsedField(
        lambda typed: clean_line(typed, LONGEST_VAT_REASON),
        label="Reason for the rate",
        help_text="Needed unless it is the shop's rate. It is printed on the quote.",
        required=False,
    )

    def starting_values(self, order: Order) -> dict[str, Any]:
        return forms.model_to_dict(order, list(self.base_fields))

    def arguments(self) -> dict[str, Any]:
        return {name: NOTHING if v is None else v for name, v in self.cleaned_data.items()}


class InvoiceForm(ActionForm):
    invoice_number = ParsedField(
        lambda typed: clean_line(typed, LONGEST_INVOICE_NUMBER), required=False
    )
    paid = forms.BooleanField(label="Paid in full", required=False)
    paid_amount = forms.DecimalField(
        label="Or paid so far, £",
        help_text="For a deposit, or what is left after a refund.",
        required=False,
        min_value=0,
        max_digits=15,
        decimal_places=2,
    )
    on_account = forms.BooleanField(
        label="On account: it may leave before it is paid for", required=False
    )

    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        self.balance = balance_of(records.order(record.pk))
        super().__init__(*args, record=record, **kwargs)
        if self.balance.differs_from_invoice:
            label = f"The invoice has been corrected to {pounds(self.balance.total)}"
            self.fields["invoice_corrected"] = forms.BooleanField(label=label, required=False)
            self.order_fields(["invoice_number", "invoice_corrected"])

    def starting_values(self, order: Order) -> dict[str, Any]:
        is_settled = bool(order.paid_at) and not self.balance.overpaid
        payment = {"paid": is_settled, "paid_amount": None if is_settled else order.paid_amount}
        return forms.model_to_dict(order, ["invoice_number", "on_account"]) | payment

    def arguments(self) -> dict[str, Any]:
        """Of the box and the amount, the one that was changed counts."""
        given = dict(self.cleaned_data)
        if given["paid"] and "paid_amount" not in self.changed_data:
            given["paid_amount"] = self.balance.total if "paid" in self.changed_data else None
        return given


class PeriodForm(ShopForm):
    first_date = forms.DateField(label="First day", widget=day_picker())
    last_date = forms.DateField(label="Last day", widget=day_picker())
    dated_by = forms.ChoiceField(label="An order's date is", choices=DatedBy.choices)
    only_not_invoiced = forms.BooleanField(
        label="Only orders with no invoice number", required=False
    )
    without_web_shops = forms.BooleanField(
        label="Leave out web shop orders, which the web shop invoices", required=False
    )

    period: Period

    def clean(self) -> None:
        try:
            if not self.errors:
                self.period = Period(**self.cleaned_data)
        except Invalid as error:
            self.reject(error.errors)


class MarkInvoicedForm(ActionForm, PeriodForm):
    suggestible = tuple(field.name for field in fields(Period))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.fields["only_not_invoiced"]

    def arguments(self) -> dict[str, Any]:
        return {"period": self.period}


def if_invoiced_or_paid(order: Order) -> str:
    facts = []
    if order.invoice_number:
        facts.append(f"has invoice {order.invoice_number}")
    if order.paid_amount:
        facts.append(f"has had {pounds(order.paid_amount)} paid")
    if not facts:
        return ""
    return (
        f"This order {' and '.join(facts)}. If its total changes, it is listed under Money "
        "until the difference has been settled."
    )


ACCOUNTING: list[Action[Order]] = [
    Action(
        "terms",
        workflow=money.change_terms,
        role=Role.SALES,
        allowed=rules.CHANGE_TERMS,
        form=TermsForm,
        button=Button("Change discount, carriage or VAT", caution=if_invoiced_or_paid),
        route=Route("Changes the discount, carriage or VAT.", body=requests.Terms),
    ),
    Action(
        "invoice",
        workflow=money.record_invoice,
        role=Role.SALES,
        allowed=lambda order: (
            rules.CHANGE_TERMS(order) or order.invoice_number or order.paid_amount
        ),
        form=InvoiceForm,
        button=Button(
            "Record invoice or payment",
            about="This is only a record. The shop issues no invoices and takes no payments.",
            template="orders/partials/invoice.html",
            survives_erasure=True,
        ),
        route=Route("Records its invoice or payment.", body=requests.Invoice),
    ),
]

SALES = ActionSet[None](
    name="sales",
    actions=[
        Action(
            "invoiced",
            workflow=money.mark_invoiced,
            role=Role.OWNER,
            form=MarkInvoicedForm,
            button=Button(
                "Mark as invoiced",
                about=(
                    "Do this once Xero has taken the file. Each of these orders that has no "
                    "invoice number is given its own reference as one, as it was in the file."
                ),
                warning=lambda count: "" if count else "None of those orders needed a number.",
            ),
        )
    ],
    home=lambda _: page("invoicing"),
)
