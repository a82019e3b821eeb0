"""The forms on the Phone order screen."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from django import forms

from orders.actions.extra_fields import NewExtrasFields
from orders.actions.items import price_field
from orders.actions.orders import AddressFields, ContactFields, DeliveryFields, DetailFields
from orders.drafts import Contact, parse_contact
from orders.limits import MOST_MACHINES
from orders.models import Machine
from orders.people import is_correction, name_key
from sizing.forms import WorkloadForm
from sizing.queries import sizing_advice


class OrderForm(ContactFields, AddressFields, DetailFields, DeliveryFields):
    use_required_attribute = False

    advised = forms.BooleanField(
        label="We have been through the sizing together, so hold nothing and raise no call",
        required=False,
    )
    # This names one visit to the form, so that a second click on Save makes no second order.
    visit = forms.RegexField("^[0-9a-f]{16}$", widget=forms.HiddenInput)

    @property
    def customer_fields(self) -> list[forms.BoundField]:
        return [
            self[name]
            for name in [*ContactFields.base_fields, "method", *AddressFields.base_fields]
        ]

    @property
    def delivery_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in DeliveryFields.base_fields if name != "method"]

    @property
    def has_delivery_details(self) -> bool:
        return any(field.value() for field in self.delivery_fields)

    @property
    def detail_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in [*DetailFields.base_fields, "advised"]]


class LineForm(NewExtrasFields, WorkloadForm):
    use_required_attribute = False

    machine = forms.ChoiceField(
        choices=lambda: Machine.objects.on_sale().values_list("slug", "name")
    )
    quantity = forms.IntegerField(min_value=0, max_value=MOST_MACHINES, help_text="0 removes it.")
    price = price_field(help_text="Each, with VAT. Blank for the list price.")

    advice: sizing_advice.SizingAdvice
    # The numbers that its machines will have on the order.
    numbers = range(0)

    @property
    def title(self) -> str:
        if len(self.numbers) > 1:
            return f"Machines {self.numbers[0]} to {self.numbers[-1]}"
        return f"Machine {self.numbers[0]}" if self.numbers else "Removed machine"

    @property
    def what(self) -> list[forms.BoundField]:
        return [self["machine"], self["quantity"], self["price"]]

    def items(self) -> Iterator[dict[str, Any]]:
        given = self.cleaned_data
        for _ in range(given["quantity"]):
            item = {name: given[name] for name in ("machine", "price")}
            yield item | self.instructions() | {"workload": self.workload.as_dict()}

    @property
    def total(self) -> Decimal | None:
        """With VAT. It is None if the model has no price."""
        given = self.cleaned_data
        price = given["price"]
        if price is None:
            price = Machine.objects.get(slug=given["machine"]).price
        extras = sum(extra.price for extra in self.chosen_extras)
        return None if price is None else (price + extras) * given["quantity"]

    @property
    def has_instructions(self) -> bool:
        return any(box.value() for box in (*self.extra_boxes, self["workshop_note"]))


def same_person_field(old: Contact, typed: Mapping[str, Any]) -> forms.TypedChoiceField | None:
    """Asks whether a changed name is a correction, with the shop's guess as the first answer."""
    try:
        new = parse_contact({name: typed.get(name) for name in ContactFields.base_fields})
    except ValueError:
        return None
    if name_key(old.name) == name_key(new.name):
        return None
    answers = {"yes": f"Yes: correct {old.name}'s record", "no": "No: this is someone else"}
    first = "yes" if is_correction(old, new) else "no"
    return forms.TypedChoiceField(
        label=f"Is {new.name} the same person as {old.name}?",
        choices=sorted(answers.items(), key=lambda answer: answer[0] != first),
        coerce=lambda answer: answer == "yes",
        empty_value=first == "yes",  # type: ignore[arg-type]
        required=False,
    )
