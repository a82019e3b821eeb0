"""The forms on the New quote or order screen."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from django import forms

from billing.actions.payments import method_field, reference_field, sum_field
from cobaltshop.selectors.order_reader import order_reader
from orders.actions.extra_fields import NewExtrasFields
from orders.actions.items import price_field
from orders.actions.order_fields import (
    AddressFields,
    BillingFields,
    ContactFields,
    DeliveryFields,
    DetailFields,
)
from orders.drafts import Contact, OrderDraft, parse_contact
from orders.limits import MOST_MACHINES
from orders.models import Customer, Machine
from orders.people import is_correction, name_key
from sizing.choices import Offload
from sizing.forms import WorkloadForm
from sizing.machines import COBALT
from sizing.queries import sizing_advice
from workshop.errors import Invalid
from workshop.forms import ShopForm, whole_number
from workshop.money import pounds

MOST_LINES = 10
HOW_MANY = f"An order has 1 to {MOST_MACHINES} machines. Change a quantity."


class Mistake(NamedTuple):
    label: str
    field_id: str
    why: str


class CallForm(ShopForm):
    """A form that is filled in bit by bit, as the customer talks."""

    use_required_attribute = False

    def reject(self, errors: Mapping[str, str]) -> None:
        """The shop's parsers also serve the API, so they call other fields by its names."""

        def label(name: re.Match[str]) -> str:
            return f"“{self[name[0]].label}”" if name[0] in self.fields else name[0]

        super().reject({path: re.sub(r"\w+_\w+", label, why) for path, why in errors.items()})

    def forgive_blanks(self) -> None:
        for name in self.errors.keys() & self.fields.keys():
            if not str(self[name].value() or "").strip():
                del self.errors[name]

    @property
    def mistakes(self) -> list[Mistake]:
        general = [Mistake("", "", str(why)) for why in self.non_field_errors()]
        return general + [
            Mistake(str(field.label), field.id_for_label, str(why))
            for field in self
            for why in field.errors
        ]


class OrderForm(
    CallForm, ContactFields, AddressFields, DetailFields, DeliveryFields, BillingFields
):
    advised = forms.BooleanField(
        label="We have been through the sizing together, so hold nothing and raise no call",
        required=False,
    )
    paid_in_full = forms.BooleanField(label="They have paid in full", required=False)
    paid = sum_field("Or a deposit of, £", required=False)
    paid_by = method_field(required=False)
    paid_reference = reference_field("Payment reference")
    # This names one visit to the form, so that a second click on Save makes no second order.
    visit = forms.RegexField("^[0-9a-f]{16}$", widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        typed = self.data if self.is_bound else self.initial
        for name in AddressFields.base_fields:
            self.fields[name].required = False
        found = whole_number(typed.get("customer"))
        self.customer = Customer.objects.filter(pk=found, erased_at=None).first() if found else None
        if self.customer and (question := same_person_field(self.customer.contact, typed)):
            self.fields["same_person"] = question

    @property
    def customer_id(self) -> int | None:
        """The customer that Find found, unless the order is now for someone else."""
        is_same = self.cleaned_data.get("same_person", True)
        return self.customer.pk if self.customer and is_same else None

    def payment(self, total: Decimal | None) -> dict[str, Any] | None:
        """What was paid on the call, if anything."""
        given = self.cleaned_data
        amount = total if given["paid_in_full"] else given["paid"]
        details = {"method": given["paid_by"], "reference": given["paid_reference"]}
        return {"amount": amount, **details} if amount else None

    def _check_payment(self, lines: Sequence["LineForm"]) -> None:
        given, totals = (
            self.cleaned_data,
            [line.total for line in lines if line.is_valid() and line.numbers],
        )
        total = None if None in totals else sum(filter(None, totals), Decimal())
        if given["paid_in_full"] and given.get("paid"):
            self.reject({"paid": "Tick the box or give a deposit, but not both."})
        elif given["paid_in_full"] and total is None:
            self.reject({"paid_in_full": "The order has no total until each machine has a price."})
        elif total and (given.get("paid") or 0) > total:
            self.reject({"paid": f"That is more than the total of {pounds(total)}."})

    def read(self, lines: Sequence["LineForm"], *, to_confirm: bool = False) -> OrderDraft | None:
        """The order, if there is nothing to correct. Otherwise each mistake is on its form."""
        self.is_valid()
        self._check_payment(lines)
        is_complete = self.is_valid() and all(line.is_valid() for line in lines)
        items = [item for line in lines if line.is_valid() for item in line.items()]
        order = {"customer": self.part(ContactFields), "address": self.part(AddressFields)}
        rest = self.details(DetailFields) | {
            "advised": self.cleaned_data["advised"],
            "billing": self.billing(),
        }
        try:
            draft = order_reader(needs_address=to_confirm)(order | rest | {"items": items})
        except Invalid as error:
            errors = dict(error.errors)
            if errors.pop("items", None) and all(line.is_valid() for line in lines):
                errors["items"] = HOW_MANY
            self.reject(errors)
            return None
        return draft if is_complete else None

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
    def payment_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("paid_in_full", "paid", "paid_by", "paid_reference")]

    @property
    def detail_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in [*DetailFields.base_fields, "advised"]]


class LineForm(CallForm, NewExtrasFields, WorkloadForm):
    machine = forms.ChoiceField(
        choices=lambda: Machine.objects.on_sale().values_list("slug", "name")
    )
    quantity = forms.IntegerField(min_value=0, max_value=MOST_MACHINES, help_text="0 removes it.")
    price = price_field(help_text="Each, with VAT. Blank for the list price.")

    advice: sizing_advice.SizingAdvice | None = None
    # The numbers that its machines will have on the order.
    numbers = range(0)

    @property
    def title(self) -> str:
        if len(self.numbers) > 1:
            return f"Machines {self.numbers[0]} to {self.numbers[-1]}"
        if self.numbers:
            return f"Machine {self.numbers[0]}"
        return "Removed machine" if str(self["quantity"].value()) == "0" else "Machine"

    @property
    def tone(self) -> str:
        """The colour of its verdict. With no workload to judge, there is no good news to give."""
        if self.advice and self.advice.will_not_run:
            return "bad"
        if self.advice and self.advice.assessment.call_kevin:
            return "warn"
        return "good" if self.advice and self.workload.declared else "info"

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
        """With VAT. It is None if the model has no price, or what was typed cannot be read."""
        given = self.cleaned_data
        if not given.keys() >= {"machine", "quantity", "price"}:
            return None
        price = given["price"]
        if price is None:
            price = Machine.objects.get(slug=given["machine"]).price
        extras = sum(extra.price for extra in self.chosen_extras)
        return None if price is None else (price + extras) * given["quantity"]

    @property
    def chosen(self) -> Machine | None:
        slug = self.cleaned_data.get("machine")
        return next((each for each in Machine.catalogue() if each.slug == slug), None)

    @property
    def has_agreed_price(self) -> bool:
        chosen = self.chosen
        return chosen is not None and self.cleaned_data.get("price") not in (None, chosen.price)

    @property
    def has_instructions(self) -> bool:
        return any(box.value() for box in (*self.extra_boxes, self["workshop_note"]))


def usual_model() -> str:
    slugs = list(Machine.objects.on_sale().values_list("slug", flat=True))
    return COBALT if COBALT in slugs else slugs[0]


def new_line(n: int) -> dict[str, Any]:
    """These are what a browser would post for it, so that its verdict counts as seen."""
    values = {"machine": usual_model(), "quantity": 1, "offload": Offload.AUTO.value}
    return {f"m{n}-{name}": value for name, value in values.items()}


def line_count(values: Mapping[str, Any]) -> int:
    return sum(f"m{n}-machine" in values for n in range(MOST_LINES))


def line_forms(values: Mapping[str, Any], *, bound: bool) -> list[LineForm]:
    lines, first = [], 1
    for prefix in (f"m{n}" for n in range(line_count(values))):
        own = {k.removeprefix(f"{prefix}-"): v for k, v in values.items() if k.startswith(prefix)}
        line = LineForm(values, prefix=prefix) if bound else LineForm(initial=own, prefix=prefix)
        quantity = _quantity(own.get("quantity"))
        line.numbers, first = range(first, first + quantity), first + quantity
        lines.append(line)
    return lines


def _quantity(typed: object) -> int:
    """It is read as the field reads it, so that no machine is saved without being previewed."""
    try:
        return min(max(forms.IntegerField().clean(typed), 0), MOST_MACHINES + 1)
    except forms.ValidationError:
        return 0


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
