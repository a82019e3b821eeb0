"""What the owner can do to the models and the extras that the shop sells."""

from typing import Any

from django import forms

from cobaltshop.admin.links import page
from cobaltshop.workflows import catalogue
from orders import model_rules
from orders.models import Extra, Machine, Order, Sku
from stock.models import Part
from stock.models.parts import MOST_IN_A_MACHINE
from workshop.declarations.action import Action, ActionSet, Button
from workshop.declarations.action_forms import ActionForm, EditForm, editable
from workshop.models import Role


class MachineForm(EditForm):
    model = Machine
    names = editable(Machine)
    unstarted_too = forms.BooleanField(
        label="Also change confirmed machines that have not been started",
        help_text="Otherwise they are built as they were sold. Customers are not told.",
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order_fields(self.names)
        self.fields["price"].help_text = "With VAT. Orders and quotes keep their prices."

    def arguments(self) -> dict[str, Any]:
        changes = {name: self.cleaned_data[name] for name in self.names}
        return {"changes": changes, "unstarted_too": self.cleaned_data["unstarted_too"]}


class NewMachineForm(EditForm):
    model = Machine
    names = [
        "name",
        "gpu",
        "cpu",
        "case",
        "ram_gb",
        "memory_speed_mts",
        "price",
        "cost",
        "weight_kg",
        "unlisted",
    ]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["price"].help_text = "With VAT."

    def starting_values(self, record: None) -> dict[str, Any]:
        cpu = Machine.objects.on_sale().values_list("cpu", flat=True).first()
        speed = model_rules.DEFAULT_MEMORY_SPEED
        return {"gpu": model_rules.CARD, "cpu": cpu, "memory_speed_mts": speed}


class MachinePartsForm(ActionForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.skus = {}
        for part in Part.objects.filter(retired=False):
            self.skus[f"part{part.pk}"] = part.sku
            self.fields[f"part{part.pk}"] = forms.IntegerField(
                label=f"{part}: how many?", min_value=0, max_value=MOST_IN_A_MACHINE, required=False
            )

    def starting_values(self, machine: Machine) -> dict[str, Any]:
        return {f"part{use.part_id}": use.quantity for use in machine.part_uses.all()}

    def arguments(self) -> dict[str, Any]:
        parts = [(self.skus[name], count) for name, count in self.cleaned_data.items() if count]
        return {"changes": {}, "parts": parts}


class ExtraForm(EditForm):
    model = Extra
    names = ["name", "price", "cost", *Extra.EFFECTS, "retired"]

    def __init__(self, *args: Any, record: Extra | None, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if counted := list(Part.objects.filter(retired=False).values_list("sku", "name")):
            self.fields["part"] = forms.ChoiceField(
                label="Counted part that it uses", choices=[("", "None"), *counted], required=False
            )
            use = record and record.part_uses.first()
            self.initial["part"] = use.part.sku if use else ""

    def arguments(self) -> dict[str, Any]:
        changes = dict(self.cleaned_data)
        return {"part": changes.pop("part", None), "changes": changes}


class NewExtraForm(ExtraForm):
    names = ["name", "price", "cost", "sku", *Extra.EFFECTS]


def _about_changing(machine: Machine) -> str:
    quoted = Order.objects.filter(status=Order.Status.QUOTED, items__machine=machine)
    if not (count := quoted.distinct().count()):
        return ""
    return (
        f"Quotes that include it and are still open: {count}. A new price does not affect them. "
        "After a change of name or specification, each must be revised before it is accepted."
    )


def _if_mapped_elsewhere(extra: Extra) -> str:
    sku = Sku.objects.filter(code=extra.sku.casefold()).first()
    if sku is None:
        return ""
    return (
        f"Saved. On web orders the SKU {extra.sku} still means {sku.meaning}. "
        "To change that, open Web shops under Settings, Advanced."
    )


def _range_page(record: object) -> str:
    return page("range")


MACHINE = ActionSet[Machine](
    model=Machine,
    actions=[
        Action(
            "change",
            workflow=catalogue.change_machine,
            role=Role.OWNER,
            form=MachineForm,
            button=Button("Change model", about=_about_changing),
        ),
        Action(
            "parts",
            workflow=catalogue.change_machine,
            role=Role.OWNER,
            allowed=lambda machine: Part.objects.filter(retired=False).exists(),
            form=MachinePartsForm,
            shows_any_slip=True,
            button=Button(
                "Change parts",
                about=(
                    "The counted parts in one machine. Builds that have been started keep theirs."
                ),
            ),
        ),
    ],
    home=_range_page,
)
EXTRA = ActionSet[Extra](
    model=Extra,
    actions=[
        Action(
            "change",
            workflow=catalogue.change_extra,
            role=Role.OWNER,
            form=ExtraForm,
            shows_any_slip=True,
            button=Button(
                "Change extra",
                about="Orders and quotes keep the name and the price that it was sold at.",
            ),
        )
    ],
    home=_range_page,
)
NEW_GOODS = ActionSet[None](
    name="catalogue",
    actions=[
        Action(
            "model",
            workflow=catalogue.add_machine,
            role=Role.OWNER,
            form=NewMachineForm,
            button=Button(
                "Add a model",
                about=(
                    "It must be built round one RTX 5090. Sizing will recommend it for the jobs "
                    "that its RAM suits best."
                ),
            ),
        ),
        Action(
            "extra",
            workflow=catalogue.add_extra,
            role=Role.OWNER,
            form=NewExtraForm,
            button=Button(
                "Add an extra",
                about="Something fitted to a machine or done to it, such as a second SSD.",
                warning=_if_mapped_elsewhere,
            ),
        ),
    ],
    home=_range_page,
)
