"""What sales can do to an order."""

from dataclasses import asdict
from typing import Any

from django import forms

from billing.actions import invoices, payments
from cobaltshop.admin.links import page_of
from cobaltshop.selectors import records
from cobaltshop.workflows import building, customers, orders
from notifications.actions import conversations
from orders import rules
from orders.actions import files, sale, terms
from orders.actions.customers import MoveOrderForm
from orders.actions.order_fields import (
    AddressFields,
    BillingFields,
    ContactFields,
    DeliveryFields,
    DetailFields,
    unless_passed,
)
from orders.delivery import DELIVERY
from orders.drafts import parse_address, parse_contact, parse_details
from orders.models import Order, OrderItem
from orders.postcodes import Zone
from orders.serializers import requests
from returns import queries as return_queries
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm, ReasonForm
from workshop.forms import TextArea
from workshop.models import Role
from workshop.phones import format_phone


class ContactForm(ActionForm, ContactFields):
    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.fields["same_person"] = forms.TypedChoiceField(
            label="If you change the name, is it the same person?",
            choices=[("", "Decide by how alike the names are"), ("yes", "Yes"), ("no", "No")],
            coerce=lambda answer: answer == "yes",
            empty_value=None,
            required=False,
            help_text=(
                "A correction reaches their record and their other open orders. "
                "Someone else gets a record of their own."
            ),
        )
        if holders := records.addresses_with_link(record):
            self.fields["replace_link"] = forms.BooleanField(
                label="Replace the tracking link too",
                help_text=(
                    f"The link has been sent to {' and '.join(map(format_phone, holders))}. "
                    "Tick this if that is not the customer, and the old link will stop working."
                ),
                required=False,
            )

    def starting_values(self, order: Order) -> dict[str, Any]:
        return asdict(order.contact) | {"phone": format_phone(order.phone)}

    def arguments(self) -> dict[str, Any]:
        return {
            "contact": parse_contact(self.part(ContactFields)),
            "same_person": self.cleaned_data["same_person"],
            "replace_link": self.cleaned_data.get("replace_link", False),
        }


class AddressForm(ActionForm, AddressFields):
    zone = forms.TypedChoiceField(
        label="Delivery zone",
        choices=[("", "Go by the postcode"), *((zone.value, zone.label) for zone in Zone)],
        coerce=Zone,
        empty_value=None,
        required=False,
        help_text="A zone that was chosen for the old postcode is not carried over to a new one.",
    )

    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.order = record

    def starting_values(self, order: Order) -> dict[str, Any]:
        return asdict(order.address) | {"zone": order.zone if order.zone_was_overruled else ""}

    def arguments(self) -> dict[str, Any]:
        address, zone = parse_address(self.part(AddressFields)), self.cleaned_data["zone"]
        is_left_over = zone == self.initial["zone"] and address.postcode != self.order.postcode
        return {"address": address, "zone": None if is_left_over else zone}


class DetailsForm(ActionForm, DetailFields):
    shipping_method = forms.CharField(required=False)
    other_goods = TextArea(
        "Other goods to pack", required=False, help_text="They are printed on the packing note."
    )
    field_order = ["needed_by", "not_before", "po_number", "shipping_method"]

    def starting_values(self, order: Order) -> dict[str, Any]:
        return forms.model_to_dict(order, list(self.base_fields))

    def arguments(self) -> dict[str, Any]:
        return {"details": parse_details(self.details(DetailsForm))}


class EditOrderForm(ContactForm, AddressForm, DeliveryFields, BillingFields):
    """The customer, the delivery and Bill to. Only the parts that were changed are saved."""

    not_before = DetailFields.base_fields["not_before"]
    needed_by = DetailFields.base_fields["needed_by"]
    po_number = DetailFields.base_fields["po_number"]

    def __init__(self, *args: Any, record: Order, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.where = ["method", *AddressForm.base_fields]
        self.how = [
            *(name for name in DeliveryFields.base_fields if name != "method"),
            "not_before",
        ]
        self.order_fields(
            [
                *ContactFields.base_fields,
                "same_person",
                "replace_link",
                *self.where,
                *self.how,
                "needed_by",
                "po_number",
            ]
        )
        for name in AddressFields.base_fields:
            self.fields[name].required &= bool(record.confirmed_at)
        if not _has_more_to_send(record):
            for name in (*self.where, *self.how):
                del self.fields[name]

    def starting_values(self, order: Order) -> dict[str, Any]:
        delivery = {name: getattr(order, DELIVERY[name][0]) for name in DeliveryFields.base_fields}
        delivery |= {
            "contact_phone": format_phone(order.contact_phone),
            **forms.model_to_dict(order, ["not_before", "needed_by", "po_number"]),
            **order.billing.order_fields,
        }
        return (
            ContactForm.starting_values(self, order)
            | AddressForm.starting_values(self, order)
            | delivery
        )

    def clean_not_before(self) -> Any:
        return unless_passed(self, "not_before")

    def clean_needed_by(self) -> Any:
        return unless_passed(self, "needed_by")

    def arguments(self) -> dict[str, Any]:
        changed = set(self.changed_data)
        given: dict[str, Any] = {}
        if changed & {*ContactFields.base_fields, "replace_link"}:
            given |= ContactForm.arguments(self)
        if changed & AddressForm.base_fields.keys():
            given |= AddressForm.arguments(self)
        details: dict[str, Any] = {
            n: self.cleaned_data[n] for n in ("needed_by", "po_number") if n in changed
        }
        if delivery := {n: self.cleaned_data[n] for n in ("method", *self.how) if n in changed}:
            details["delivery"] = delivery
        if changed & BillingFields.base_fields.keys():
            details["billing"] = self.billing()
        return given | {"details": parse_details(details)}


class CancelForm(ReasonForm):
    def __init__(self, *args: Any, record: Order | OrderItem, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if not _order_of(record).confirmed_at:
            label = "Tell the customer all the same"
            self.fields["notify"] = forms.BooleanField(label=label, required=False)


def _order_of(record: Order | OrderItem) -> Order:
    return record if isinstance(record, Order) else record.order


def who_is_told(record: Order | OrderItem) -> str:
    if _order_of(record).confirmed_at:
        return "The customer is told."
    return "The order was never confirmed, so the customer is not told."


class NoteForm(ActionForm):
    note = TextArea("Note", help_text="Only staff see it.")


def _has_more_to_send(order: Order) -> bool:
    return order.is_open or any(each.is_open for each in return_queries.of_order(order))


def _about_editing(order: Order) -> str:
    if not order.confirmed_at or not _has_more_to_send(order):
        return ""
    return (
        "If this moves a promise, the customer is sent the new one. "
        "A new address sends a packed machine back for a new label."
    )


ORDER = ActionSet[Order](
    model=Order,
    actions=[
        *sale.SELLING,
        *conversations.CONVERSING,
        files.ON_AN_ORDER,
        *terms.TERMS,
        *payments.ON_AN_ORDER,
        *invoices.ON_AN_ORDER,
        Action(
            "note",
            workflow=orders.add_note,
            role=Role.SALES,
            form=NoteForm,
            button=Button("Add a note"),
            route=Route("Adds a staff note to the history.", body=requests.Note, path="notes"),
        ),
        Action(
            "contact",
            workflow=orders.change_contact,
            role=Role.SALES,
            form=ContactForm,
            button=Button("Change contact", on_record_page=False),
            route=Route("Changes who we tell.", body=requests.NewContact),
        ),
        Action(
            "address",
            workflow=orders.change_address,
            role=Role.SALES,
            allowed=_has_more_to_send,
            form=AddressForm,
            button=Button("Change address", on_record_page=False),
            route=Route("Changes the address.", body=requests.NewAddress),
        ),
        Action(
            "edit",
            workflow=orders.edit,
            role=Role.SALES,
            form=EditOrderForm,
            button=Button("Edit", about=_about_editing, submit_label="Save", done="{} is saved."),
        ),
        Action(
            "details",
            workflow=orders.change_details,
            role=Role.SALES,
            form=DetailsForm,
            button=Button(
                "Change notes or other goods",
                about="If a not-before date moves the promise, the customer is sent the new one.",
            ),
        ),
        Action(
            "customer",
            workflow=customers.move_order,
            role=Role.SALES,
            form=MoveOrderForm,
            button=Button(
                "Move to another customer",
                about=lambda order: (
                    f"It belongs to {order.customer.contact}. Its own contact details stay as they "
                    "are."
                ),
            ),
            route=Route("Moves it to another customer.", body=requests.OtherCustomer),
        ),
        Action(
            "move-up",
            workflow=building.move_up,
            role=Role.OWNER,
            allowed=records.builds_in_shop,
            form=ReasonForm,
            shows_any_slip=True,
            button=Button(
                "Move to the front",
                about="If it has no card, it takes an unfitted one from a held build or the back.",
            ),
            route=Route("Puts it first in the queue."),
        ),
        Action(
            "replace-link",
            workflow=orders.replace_link,
            role=Role.SALES,
            form=ActionForm,
            button=Button(
                "Replace tracking link",
                about="The old link stops working, and the customer is sent the new one.",
            ),
            route=Route("Replaces a leaked tracking link."),
        ),
        Action(
            "cancel",
            workflow=orders.cancel_order,
            role=Role.SALES,
            allowed=lambda order: rules.CHANGE_WHILE_OPEN(order) and not order.is_quoted,
            form=CancelForm,
            button=Button(
                "Cancel order",
                tone="danger",
                about=lambda order: (
                    f"Every machine that has not left is cancelled. {who_is_told(order)}"
                ),
                caution=terms.if_invoiced_or_paid,
            ),
            route=Route("Cancels what has not left.", body=requests.Cancellation),
        ),
    ],
    home=page_of,
)
