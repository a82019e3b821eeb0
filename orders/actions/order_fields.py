"""The groups of fields that an order's forms share."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils import timezone

from orders.delivery import COLLECTION, DELIVERY_METHODS
from orders.limits import LONGEST_INSTRUCTIONS
from workshop.forms import ShopForm, TextArea, day_picker, email_field


class Part(ShopForm):
    def part(self, of: type[forms.Form]) -> dict[str, Any]:
        return {name: self.cleaned_data.get(name) for name in of.base_fields}


class ContactFields(Part):
    name = forms.CharField()
    organisation = forms.CharField(required=False)
    phone = forms.CharField(required=False, widget=forms.TelInput)
    email = email_field()


class AddressFields(Part):
    line1 = forms.CharField(label="Address")
    line2 = forms.CharField(label="Address, second line", required=False)
    town = forms.CharField()
    postcode = forms.CharField()


def unless_passed(form: forms.Form, name: str) -> Any:
    """Typed now, a day that has passed is a slip. Old orders and imports may well have one."""
    day = form.cleaned_data[name]
    if day and name in form.changed_data and day < timezone.localdate():
        raise forms.ValidationError("That day has passed.")
    return day


class DetailFields(Part):
    needed_by = forms.DateField(required=False, widget=day_picker())
    not_before = forms.DateField(
        label="Must not arrive before", required=False, widget=day_picker()
    )
    po_number = forms.CharField(label="Purchase order", required=False)
    notes = TextArea("Notes", required=False)

    def details(self, of: type[forms.Form]) -> dict[str, Any]:
        """That form's fields, in the API's request shape."""
        given = self.part(of)
        delivery = self.part(DeliveryFields) if isinstance(self, DeliveryFields) else {}
        return {"delivery": delivery | {"not_before": given.pop("not_before")}, **given}

    def clean_needed_by(self) -> Any:
        return unless_passed(self, "needed_by")

    def clean_not_before(self) -> Any:
        return unless_passed(self, "not_before")


class DeliveryFields(Part):
    method = forms.ChoiceField(label="How it gets there", choices=DELIVERY_METHODS, required=False)
    together = forms.BooleanField(label="Its machines must all leave together", required=False)
    contact_name = forms.CharField(label="Who takes it, if not the customer", required=False)
    contact_phone = forms.CharField(label="Their phone", required=False, widget=forms.TelInput)
    instructions = TextArea("Delivery instructions", required=False, limit=LONGEST_INSTRUCTIONS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.is_bound or self.data.get("method") == COLLECTION:
            for name in self.fields.keys() & AddressFields.base_fields.keys():
                self.fields[name].required = False


class BillingFields(Part):
    bill_name = forms.CharField(
        label="Bill to",
        required=False,
        help_text="If it is not the customer or their organisation.",
    )
    bill_email = email_field(label="Accounts email", help_text="Invoices go here, if it is given.")
    bill_line1 = forms.CharField(
        label="Billing address", required=False, help_text="If it is not the delivery address."
    )
    bill_line2 = forms.CharField(label="Billing address, second line", required=False)
    bill_town = forms.CharField(label="Billing town", required=False)
    bill_postcode = forms.CharField(label="Billing postcode", required=False)

    def billing(self) -> dict[str, Any]:
        """In the API's request shape."""
        return {name.removeprefix("bill_"): v for name, v in self.part(BillingFields).items()}

    def reject(self, errors: Mapping[str, str]) -> None:
        super().reject({path.replace("billing.", "bill_"): why for path, why in errors.items()})

    @property
    def billing_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in BillingFields.base_fields]

    @property
    def has_billing(self) -> bool:
        return any(field.value() for field in self.billing_fields)
