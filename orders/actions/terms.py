"""The buttons for an order's discount, carriage, VAT and one-off lines."""

from typing import Any

from django import forms

from billing.queries import margins
from cobaltshop.selectors import records
from cobaltshop.selectors.bills import bill_for
from cobaltshop.workflows import terms
from orders import rules
from orders.limits import (
    LONGEST_ONE_OFF,
    LONGEST_VAT_REASON,
    MOST_IN_A_LINE,
)
from orders.models import Order
from orders.pricing import NOTHING
from orders.serializers import requests
from workshop.declarations.action import Action, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.forms import ParsedField, amount_field
from workshop.models import Role
from workshop.money import pounds
from workshop.text import clean_line


class PercentField(forms.DecimalField):
    def to_python(self, value: Any) -> Any:
        return super().to_python(
            value.strip().removesuffix("%") if isinstance(value, str) else value
        )


class TermsForm(ActionForm):
    discount = PercentField(
        label="Discount, %",
        required=False,
        min_value=0,
        max_value=100,
        decimal_places=2,
        help_text="It comes off everything but the carriage.",
        widget=forms.TextInput({"inputmode": "decimal"}),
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

    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        order = records.order(record.pk)
        self.margin = margins.of_machines(items := records.uncancelled_items(order), order)
        # The page's script works the margin out again from this, as the discount is typed.
        self.margin_moves = "discount", order.discount, -bill_for(items, order).net_goods / 100

    def starting_values(self, order: Order) -> dict[str, Any]:
        return forms.model_to_dict(order, list(self.base_fields))

    def arguments(self) -> dict[str, Any]:
        return {name: NOTHING if v is None else v for name, v in self.cleaned_data.items()}


class LineForm(ActionForm):
    name = ParsedField(lambda typed: clean_line(typed, LONGEST_ONE_OFF), label="What is it?")
    quantity = forms.IntegerField(min_value=1, max_value=MOST_IN_A_LINE)
    price = amount_field("Price with VAT, £", required=True, help_text="Each, before any discount.")

    def starting_values(self, order: Order) -> dict[str, Any]:
        return {"quantity": 1}


class RemoveLineForm(ActionForm):
    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        names = [(each["name"], each["name"]) for each in record.one_offs]
        self.fields["name"] = forms.ChoiceField(label="Which?", choices=names)


def if_invoiced_or_paid(order: Order) -> str:
    facts = []
    if order.invoice_number:
        facts.append(f"has invoice {order.invoice_number}")
    if order.paid_amount:
        facts.append(f"has had {pounds(order.paid_amount)} paid")
    if not facts:
        return ""
    credit = (
        " If it then comes to less than was invoiced, a credit note is issued and sent at once."
    )
    return (
        f"This order {' and '.join(facts)}. If its total changes, it is listed under Money "
        f"until the difference has been settled.{credit * order.is_invoiced_here}"
    )


TERMS: list[Action[Order]] = [
    Action(
        "terms",
        workflow=terms.change_terms,
        role=Role.SALES,
        allowed=rules.CHANGE_TERMS,
        form=TermsForm,
        button=Button(
            "Change discount, carriage or VAT",
            caution=if_invoiced_or_paid,
            template="billing/partials/margin.html",
        ),
        route=Route("Changes the discount, carriage or VAT.", body=requests.Terms),
    ),
    Action(
        "add-line",
        workflow=terms.add_line,
        role=Role.SALES,
        allowed=rules.CHANGE_TERMS,
        form=LineForm,
        button=Button(
            "Add a one-off line",
            about=(
                "For something that is in no catalogue, such as installation. Builders do not see "
                "it."
            ),
            caution=if_invoiced_or_paid,
        ),
        route=Route("Adds a one-off line.", body=requests.OneOff, path="lines"),
    ),
    Action(
        "remove-line",
        workflow=terms.remove_line,
        role=Role.SALES,
        allowed=lambda order: order.one_offs and rules.CHANGE_TERMS(order),
        form=RemoveLineForm,
        button=Button("Remove a one-off line", caution=if_invoiced_or_paid),
        route=Route("Removes a one-off line.", body=requests.OneOffName),
    ),
]
