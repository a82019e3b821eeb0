"""What sales can do to one machine on an order."""

from collections import Counter
from typing import Any

from django import forms
from django.db.models import Q

from billing.queries import margins
from builds.stages import Stage
from cobaltshop.admin.links import page_of
from cobaltshop.selectors import records
from cobaltshop.workflows import extras, orders, sizing
from orders.actions.extra_fields import how_many_field, refuse_two_memories, workshop_note_field
from orders.actions.orders import CancelForm, who_is_told
from orders.actions.terms import if_invoiced_or_paid
from orders.drafts import ExtraDraft
from orders.models import Extra, Machine, OrderItem
from orders.serializers import requests
from sizing import serializers as sizing_serializers
from sizing.forms import WorkloadForm
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.forms import TextArea, amount_field
from workshop.models import Role
from workshop.money import pounds


class NewWorkloadForm(ActionForm, WorkloadForm):
    def starting_values(self, item: OrderItem) -> dict[str, Any]:
        return self.values_for(item.sizing.workload)

    def arguments(self) -> dict[str, Any]:
        return {"workload": self.workload}


def price_field(**kwargs: Any) -> forms.DecimalField:
    return amount_field("Agreed price, £", **kwargs)


class SwitchPriceForm(ActionForm):
    """Asks which model, if there is a choice, and what it will cost."""

    # The model that the page offered. Without it, a second person's switch would reverse the first.
    machine = forms.CharField(widget=forms.HiddenInput, required=False)

    def offer_switch(self, item: OrderItem) -> None:
        self.others = {machine.slug: machine for machine in other_models(item)}
        if self.data.get("machine") == item.machine.slug:
            self.already_done = f"It is already a {item.machine}, so nothing was changed."
        if not self.others:
            self.already_done = "No other model is on sale, so nothing was changed."
            return
        recommended = item.sizing.assessed.recommended or ""
        suggested = self.others.get(recommended) or next(iter(self.others.values()))
        self.initial["machine"] = suggested.slug
        is_a_choice = len(self.others) > 1
        if is_a_choice:
            choices = [(slug, described(machine)) for slug, machine in self.others.items()]
            self.fields["machine"] = forms.ChoiceField(label="Switch to", choices=choices)
        if item.price is not None or any(each.price is not None for each in self.others.values()):
            self._ask_for_price(item, None if is_a_choice else suggested)
        needed = ["price"] * ("price" in self.fields) + ["machine"] * is_a_choice
        if self.is_bound and any(name not in self.data for name in needed):
            self.data, self.asks_more = self.data.copy(), True  # type: ignore[attr-defined]
            self.data.update({name: self.initial[name] for name in {*needed, "machine"}})

    def _ask_for_price(self, item: OrderItem, other: Machine | None) -> None:
        """`other` is the only model that there is to switch to, if there is only one."""
        kind = "an agreed price" if item.price_agreed else "the list price when it was ordered"
        hint = f"The {item.machine} costs {pounds(item.price)}, which is {kind}. "
        if other:
            hint += f"The {other}'s list price is {pounds(other.price)}."
        elif not item.price_agreed:
            hint += "Leave this blank for the new model's list price."
        field = self.fields["price"] = price_field(help_text=hint)
        field.label = f"Price as a {other}, £" if other else "New price, £"
        # A price that was agreed for one model says nothing about another, so none is suggested.
        field.required = item.price_agreed
        self.initial["price"] = other.price if other and not item.price_agreed else None


def other_models(item: OrderItem) -> list[Machine]:
    return list(Machine.objects.on_sale().exclude(pk=item.machine_id))


def described(machine: Machine) -> str:
    price = "no price yet" if machine.price is None else pounds(machine.price)
    return f"{machine}: {machine.ram_gb}GB, {price}"


def _about_switching(item: OrderItem) -> str:
    others = other_models(item)
    becomes = f"This makes the {item.machine} a {others[0]}. " if len(others) == 1 else ""
    return (
        f"{becomes}A machine that was started is built again. It keeps its card and its extras. "
        "If the order is confirmed, the customer is told."
    )


class ExtrasForm(ActionForm):
    def __init__(self, *args: Any, record: OrderItem, **kwargs: Any) -> None:
        offered = Extra.objects.filter(Q(retired=False) | Q(sku__in=record.extra_skus))
        self.skus = {f"extra{extra.pk}": extra for extra in offered}
        super().__init__(*args, record=record, **kwargs)
        sold_at = {extra.sku: extra.price for extra in record.sold_extras}
        for name, extra in self.skus.items():
            self.fields[name] = how_many_field(extra, sold_at.get(extra.sku, extra.price))
        self.fields["workshop_note"] = workshop_note_field()
        if len(records.items_in_shop(record.order)) > 1:
            label = "Give the order's other machines the same extras and note, in place of theirs"
            self.fields["whole_order"] = forms.BooleanField(label=label, required=False)
        if record.order.confirmed_at:
            label = "If the extras change, send the customer a new confirmation"
            self.fields["notify"] = forms.BooleanField(label=label, required=False)

    def starting_values(self, item: OrderItem) -> dict[str, Any]:
        counts = {name: item.extra_skus.count(extra.sku) for name, extra in self.skus.items()}
        return counts | {"workshop_note": item.workshop_note, "notify": True}

    def clean(self) -> None:
        super().clean()
        refuse_two_memories(e for name, e in self.skus.items() if self.cleaned_data.get(name))

    def arguments(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        counts = {extra.sku: given.pop(name) or 0 for name, extra in self.skus.items()}
        return given | {"extras": [ExtraDraft(sku) for sku in Counter(counts).elements()]}


def _about_extras(item: OrderItem) -> str:
    build = records.build_of(item)
    notes = []
    if not Extra.objects.exists():
        notes.append("The owner can list extras under Settings.")
    if build and build.is_started:
        notes.append("Assembly has begun, so the builder is shown the change.")
    if build and build.is_started and build.stage != Stage.ASSEMBLY:
        notes.append("A change to its memory or a counted part means both checks again.")
    if item.order.is_quoted:
        notes.append("The customer is sent nothing until you send a revised quote.")
    return " ".join(notes)


class SwitchForm(SwitchPriceForm):
    reason = TextArea("Why?")

    def __init__(self, *args: Any, record: OrderItem, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.offer_switch(record)


class PriceForm(ActionForm):
    price = price_field(help_text="With VAT, and without its extras.", required=True)

    def __init__(self, *args: Any, record: OrderItem, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        terms = record.order.terms
        self.margin = margins.of_machines([record], record.order)
        self.margin_moves = (
            "price",
            record.price,
            (100 - terms.discount) / (100 + terms.vat_included),
        )

    def starting_values(self, item: OrderItem) -> dict[str, Any]:
        return {"price": item.machine.price if item.price is None else item.price}


ITEM = ActionSet[OrderItem](
    model=OrderItem,
    actions=[
        Action(
            "workload",
            workflow=sizing.change_workload,
            role=Role.SALES,
            allowed=records.is_in_shop,
            form=NewWorkloadForm,
            button=Button(
                "Change workload",
                about="The machine is assessed again, and what was agreed about it lapses.",
            ),
            route=Route("Assesses it again.", body=sizing_serializers.NewWorkload),
        ),
        Action(
            "assess",
            workflow=sizing.assess_again,
            role=Role.SALES,
            allowed=lambda item: records.is_in_shop(item) and item.sizing.workload,
            form=ActionForm,
            button=Button(
                "Assess by today's rules",
                about=(
                    "What was agreed about this machine lapses. If today's rules doubt that it "
                    "suits the job, a call is raised and the build may be held."
                ),
                on_record_page=False,
            ),
            route=Route("Assesses it again by today's rules."),
        ),
        Action(
            "switch",
            workflow=sizing.switch_machine,
            role=Role.SALES,
            allowed=records.is_in_shop,
            form=SwitchForm,
            button=Button(
                "Switch model",
                about=_about_switching,
                caution=lambda item: if_invoiced_or_paid(item.order),
            ),
            route=Route("Changes the model.", body=requests.Switch),
        ),
        Action(
            "extras",
            workflow=extras.change_extras,
            role=Role.SALES,
            allowed=records.is_in_shop,
            form=ExtrasForm,
            button=Button(
                "Change extras or note",
                about=_about_extras,
                caution=lambda item: if_invoiced_or_paid(item.order),
            ),
            route=Route("Changes its extras or its workshop note.", body=requests.NewExtras),
        ),
        Action(
            "price",
            workflow=sizing.change_price,
            role=Role.SALES,
            allowed=lambda item: not item.work,
            form=PriceForm,
            button=Button(
                "Change price",
                template="billing/partials/margin.html",
                caution=lambda item: if_invoiced_or_paid(item.order),
            ),
            route=Route("Records an agreed price.", body=requests.NewPrice),
        ),
        Action(
            "cancel",
            workflow=orders.cancel_machine,
            role=Role.SALES,
            allowed=records.is_in_shop,
            form=CancelForm,
            button=Button(
                "Cancel this machine",
                tone="danger",
                about=lambda item: f"The rest of the order stands. {who_is_told(item)}",
                caution=lambda item: if_invoiced_or_paid(item.order),
            ),
            route=Route("Cancels this machine alone.", body=requests.Cancellation),
        ),
    ],
    home=lambda item: page_of(item.order),
)
