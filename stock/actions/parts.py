"""What staff can do to a counted part, and to a delivery of one."""

from typing import Any

from django import forms
from django.utils import timezone

from builds.queries.delay_notices import WAIT_BEFORE_SENDING
from cobaltshop.admin.links import page
from cobaltshop.workflows import parts, stock
from stock import serializers
from stock.models import Delivery, Part
from stock.models.parts import MOST_ON_HAND
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm, EditForm
from workshop.forms import TextArea, tick_for, whole_number
from workshop.models import Role

# A count may double or halve, and then move by this many, before it is questioned.
LARGEST_UNQUESTIONED = 10


def _count_field(**more: Any) -> forms.IntegerField:
    return forms.IntegerField(
        label="How many are on the shelf?",
        help_text="Include any that are set aside for builds that have not been started.",
        min_value=0,
        max_value=MOST_ON_HAND,
        **more,
    )


class NewPartForm(EditForm):
    model = Part
    names = ["name", "sku", "lead_days"]
    on_hand = _count_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order_fields(["name", "sku", "on_hand"])

    def arguments(self) -> dict[str, Any]:
        changes = dict(self.cleaned_data)
        return {"on_hand": changes.pop("on_hand"), "changes": changes}


class PartForm(EditForm):
    model = Part
    names = ["name", "lead_days", "retired"]


class CountForm(ActionForm):
    on_hand = _count_field()
    reason = TextArea("Why?", help_text="For example, the monthly count, or one was dropped.")

    def __init__(self, *args: Any, record: Part, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        typed = self.data.get("on_hand", "").strip()
        fewer, more = sorted([whole_number(typed), record.on_hand])
        if typed.isdecimal() and more > 2 * fewer + LARGEST_UNQUESTIONED:
            label = f"The ledger has {record.on_hand}, but there are {whole_number(typed)}"
            self.fields["sure"] = tick_for(typed, label)

    def arguments(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.base_fields}


class OnOrderForm(EditForm):
    model = Delivery
    names = ["supplier", "quantity", "expected_date", "unit_cost"]

    def starting_values(self, part: Part | None) -> dict[str, Any]:
        last = Delivery.objects.filter(part=part).order_by("id").last()
        return {"supplier": last.supplier} if last else {}


class QuantityForm(ActionForm):
    quantity = forms.IntegerField(label="How many?", min_value=1, max_value=10_000)


class ReceiptForm(QuantityForm):
    def __init__(self, *args: Any, record: Delivery, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if whole_number(self.data.get("quantity")) > record.outstanding:
            self.fields["more_came"] = tick_for(
                self.data["quantity"],
                f"Only {record.outstanding} are on order, and more than that have come",
            )

    def arguments(self) -> dict[str, Any]:
        return {"quantity": self.cleaned_data["quantity"]}

    def starting_values(self, delivery: Delivery) -> dict[str, Any]:
        return {"quantity": delivery.outstanding or None}


def _order_more(part_id: int, act: Any, changes: dict[str, Any]) -> None:
    sku = Part.objects.get(pk=part_id).sku
    stock.save_delivery(None, act, changes=changes, part=sku, typed=True)


def just_ordered(part: Part | None) -> str:
    """Someone who goes back a page may think that the form was not saved."""
    since = timezone.now() - WAIT_BEFORE_SENDING
    recent = Delivery.objects.filter(part=part, ordered_at__gt=since).awaited()
    return f"Just recorded: {'; '.join(map(str, recent))}. This adds another." if recent else ""


ABOUT_ORDERING = (
    "The plan counts on them from the morning after they are due. Anyone who gets their first date "
    "from this is told in 30 minutes, so there is time to correct a slip."
)

RECEIVING: list[Action[Delivery]] = [
    Action(
        "receive",
        workflow=parts.receive_parts,
        role=None,
        allowed=lambda delivery: delivery.part_id and delivery.outstanding,
        form=ReceiptForm,
        button=Button(
            "Receive",
            tone="main",
            about=lambda delivery: (
                f"{delivery.received} of {delivery.quantity} have been received so far. "
                "Enter how many more have come now. Any others stay on order."
            ),
            done="The parts are on the shelf.",
        ),
        route=Route("Puts counted parts on the shelf.", body=QuantityForm),
    ),
    Action(
        "take-back",
        workflow=parts.take_back_receipt,
        role=None,
        allowed=lambda delivery: delivery.part_id and delivery.received,
        form=QuantityForm,
        shows_any_slip=True,
        button=Button(
            "Take back a receipt", about="For parts that were entered as received and never came."
        ),
        route=Route("For parts that were received by mistake."),
    ),
]

PART = ActionSet[Part](
    model=Part,
    actions=[
        Action(
            "order",
            workflow=_order_more,
            role=Role.SALES,
            allowed=lambda part: not part.retired,
            form=OnOrderForm,
            shows_any_slip=True,
            button=Button(
                "Record some on order",
                about=ABOUT_ORDERING,
                caution=just_ordered,
                done="Recorded as on order: {}.",
            ),
        ),
        Action(
            "count",
            workflow=parts.count_part,
            role=None,
            form=CountForm,
            shows_any_slip=True,
            button=Button("Stock take", about=lambda part: f"The ledger has {part.on_hand}."),
            route=Route("Records a stock take.", body=serializers.StockTake),
        ),
        Action(
            "change",
            workflow=parts.change_part,
            role=Role.OWNER,
            form=PartForm,
            shows_any_slip=True,
            button=Button("Change part"),
        ),
    ],
    home=lambda part: page("parts"),
)

NEW_PART = ActionSet[None](
    name="parts",
    actions=[
        Action(
            "add",
            workflow=parts.add_part,
            role=Role.OWNER,
            form=NewPartForm,
            button=Button(
                "Add a part to count",
                about="Something that can run out, such as a memory kit or a case.",
                done="Saved. Now say which models need it, under Settings, Range.",
            ),
        )
    ],
    home=lambda _: page("parts"),
)
