"""What staff can do to a customer's record: merge it, move an order off it, or erase it."""

from typing import Any

from django import forms
from django.db.models import Q

from cobaltshop.admin.links import page_of
from cobaltshop.api.fields import Body, Strict
from cobaltshop.workflows import customers, privacy
from orders.models import Customer, Order
from orders.pricing import NOTHING
from orders.queries.doubtful_customers import lookalikes
from orders.references import parse_reference
from orders.serializers import requests
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Invalid
from workshop.forms import ParsedField
from workshop.models import Role
from workshop.money import pounds

NEW_CUSTOMER = "new"


class OtherCustomerForm(ActionForm):
    customer = forms.ChoiceField(label="Which customer?", required=False)
    reference = ParsedField(
        parse_reference, label="Or the reference of one of their orders", required=False
    )

    def offer(self, orders: list[Order], besides: Customer, *more: tuple[str, str]) -> None:
        likely = [(str(each.pk), str(each.contact)) for each in lookalikes(orders, besides)]
        self.fields["customer"].choices = [("", "Choose…"), *likely, *more]  # type: ignore[attr-defined]

    @property
    def chosen_id(self) -> int | None:
        chosen, reference = self.cleaned_data["customer"], self.cleaned_data["reference"]
        if bool(chosen) == bool(reference):
            raise Invalid({"customer": "Choose a customer or give a reference, but not both."})
        if chosen:
            return None if chosen == NEW_CUSTOMER else int(chosen)
        if order := Order.objects.filter(reference=reference).first():
            return order.customer_id
        raise Invalid({"reference": f"There is no order {reference}."})


class MoveOrderForm(OtherCustomerForm):
    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.offer([record], record.customer, (NEW_CUSTOMER, f"A new customer: {record.contact}"))

    def arguments(self) -> dict[str, Any]:
        return {"customer_id": self.chosen_id}


class MergeForm(OtherCustomerForm):
    suggestible = ("customer",)

    def __init__(self, *args: Any, record: Customer, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.offer(list(record.orders.all()), record)

    def arguments(self) -> dict[str, Any]:
        return {"duplicate_id": self.chosen_id}


class ErasureForm(ActionForm):
    understood = forms.BooleanField(label="I understand that this cannot be undone")

    def arguments(self) -> dict[str, Any]:
        return {}


def _if_unsettled(customer: Customer) -> str:
    owing = customer.orders.filter(Q(balance__lt=0) | Q(owed_since__isnull=False))
    sums = [
        f"{order} has {pounds(abs(order.balance or NOTHING))} to "
        f"{'refund' if (order.balance or 0) < 0 else 'pay'}"
        for order in owing
    ]
    return (
        f"{'; '.join(sums)}. Settle that first: afterwards you cannot reach them." if sums else ""
    )


CUSTOMER = ActionSet[Customer](
    model=Customer,
    actions=[
        Action(
            "merge",
            workflow=customers.merge_customers,
            role=Role.SALES,
            allowed=lambda customer: not customer.erased_at,
            form=MergeForm,
            button=Button(
                "Merge with another customer",
                about=lambda customer: (
                    f"For one person with two records. This one stays ({customer.contact}), and "
                    "takes the other's orders. Each order keeps its own contact details."
                ),
            ),
            route=Route("Takes a duplicate's orders.", body=requests.Duplicate),
        ),
        Action(
            "checked",
            workflow=customers.mark_checked,
            role=Role.SALES,
            allowed=lambda customer: not customer.checked_at,
            button=Button("This record is right"),
            route=Route("Takes it off the doubtful list.", body=Strict),
        ),
        Action(
            "erase",
            workflow=privacy.erase_customer,
            role=Role.OWNER,
            allowed=lambda customer: not customer.erased_at,
            form=ErasureForm,
            button=Button(
                "Erase personal data",
                tone="danger",
                caution=_if_unsettled,
                about=(
                    "Their name, contact details, addresses, notes, messages and calls are "
                    "blanked, and their tracking links stop working. Machines, prices, dates, "
                    "serials and parcel numbers stay. VAT invoices and credit notes must be kept "
                    "for six years, with the name and address on them, and are erased then."
                ),
            ),
            route=Route("Erases their personal data, for good.", body=Body),
        ),
    ],
    home=page_of,
)
