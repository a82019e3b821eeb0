"""What staff can do to a card, and to a supplier's delivery."""

from functools import partial
from typing import Any

from django import forms

from builds.actions.builds import checks_lost, offer_spare_card
from builds.models import Build
from builds.rules import card_swaps
from cobaltshop.admin.links import page, page_of
from cobaltshop.selectors import records
from cobaltshop.workflows import stock
from returns import serializers as return_serializers
from returns.actions.claims import ClaimForm
from stock import rules, serializers
from stock.actions.parts import ABOUT_ORDERING, RECEIVING, OnOrderForm, just_ordered
from stock.models import Card, Delivery
from stock.queries import levels
from stock.serials import doubt_about
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm, EditForm, ReasonForm
from workshop.forms import amount_field, tick_for
from workshop.models import Role
from workshop.text import sanitise, without_scanner_marks


class DeliveryForm(EditForm):
    model = Delivery
    names = [*OnOrderForm.names, "cancelled"]


class SerialForm(ActionForm):
    serial = forms.CharField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        serial = without_scanner_marks(sanitise(self.data.get("serial", "")))
        if doubt := doubt_about(serial):
            self.fields["sure"] = tick_for(serial, "It is the serial all the same", doubt)

    def arguments(self) -> dict[str, Any]:
        return {"serial": self.cleaned_data["serial"]}

    def starting_values(self, card: Card) -> dict[str, Any]:
        return {"serial": card.serial}


class CostForm(ActionForm):
    cost = amount_field("Cost before VAT, £", help_text="Blank for the cost on its delivery.")

    def starting_values(self, card: Card) -> dict[str, Any]:
        return {"cost": card.own_cost}


class CardDeliveryForm(ActionForm):
    delivery = forms.ModelChoiceField(
        Delivery.objects.none(), required=False, empty_label="Not from a recorded delivery"
    )

    def __init__(self, *args: Any, record: Card, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.fields["delivery"].queryset = levels.deliveries_for(record)  # type: ignore[attr-defined]

    def starting_values(self, card: Card) -> dict[str, Any]:
        return {"delivery": card.delivery_id}

    def arguments(self) -> dict[str, Any]:
        delivery = self.cleaned_data["delivery"]
        return {"delivery_id": delivery and delivery.pk}


class FaultForm(ReasonForm):
    def __init__(self, *args: Any, record: Card, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if _checks_lost(record):
            self.fields["understood"] = forms.BooleanField(label="This is the card in that machine")

    def arguments(self) -> dict[str, Any]:
        return {"reason": self.cleaned_data["reason"]}


def _build_with(card: Card) -> Build | None:
    return records.build_of(card.item) if card.item else None


def _checks_lost(card: Card) -> str:
    build = _build_with(card)
    lost = checks_lost(build) if build else ""
    return lost and f"This card is fitted in a machine. {lost}"


def _about_restocking(card: Card) -> str:
    build = card_swaps.build_waiting_for_own(card)
    return f"It goes back into {build}, which is still waiting for a card." if build else ""


CARD = ActionSet[Card](
    model=Card,
    actions=[
        Action(
            "take-out",
            workflow=stock.take_out_card,
            role=Role.BUILDER,
            allowed=rules.TAKE_OUT,
            button=Button("Mark card as taken out", tone="main"),
            route=Route("It is out of a machine that was cancelled or taken back."),
        ),
        Action(
            "quarantine",
            workflow=stock.quarantine_card,
            role=Role.BUILDER,
            allowed=rules.QUARANTINE,
            form=FaultForm,
            button=Button(
                "Mark as faulty",
                caution=_checks_lost,
                next_page=lambda card, back: offer_spare_card(_build_with(card), back),
            ),
            route=Route("It is faulty.", body=ReasonForm),
        ),
        Action(
            "send-back",
            workflow=stock.return_card,
            role=Role.BUILDER,
            allowed=rules.SEND_BACK,
            form=ClaimForm,
            button=Button(
                "Mark as returned to supplier",
                about="It stays on the list of what suppliers owe until it is settled.",
            ),
            route=Route(
                "From quarantine to its supplier, who then owes for it.",
                body=return_serializers.SupplierClaim,
            ),
        ),
        Action(
            "restock",
            workflow=stock.restock_card,
            role=Role.BUILDER,
            allowed=rules.RESTOCK,
            form=ReasonForm,
            button=Button("Put back in stock", about=_about_restocking),
            route=Route("It is good after all."),
        ),
        Action(
            "forget-uuid",
            workflow=stock.forget_uuid,
            role=Role.BUILDER,
            allowed=lambda card: card.uuid and rules.FORGET_UUID(card),
            form=ReasonForm,
            button=Button(
                "Forget UUID",
                about=(
                    "Use this if its ticket was run on the wrong machine. Both checks are redone."
                ),
                caution=_checks_lost,
            ),
            route=Route("Voids its checks too."),
        ),
        Action(
            "serial",
            workflow=stock.correct_serial,
            role=Role.BUILDER,
            form=SerialForm,
            button=Button("Correct serial"),
            route=Route("Corrects a mistyped serial.", body=serializers.Serial),
        ),
        Action(
            "cost",
            workflow=stock.change_card_cost,
            role=Role.SALES,
            form=CostForm,
            button=Button("Change its cost"),
            route=Route("Records what this card cost.", body=serializers.CardCost),
        ),
        Action(
            "delivery",
            workflow=stock.change_card_delivery,
            role=Role.BUILDER,
            form=CardDeliveryForm,
            shows_any_slip=True,
            button=Button(
                "Change its delivery",
                about="The delivery that it was counted against will expect one more card again.",
            ),
            route=Route("Corrects the delivery that it came in.", body=serializers.CardDelivery),
        ),
        Action(
            "strike-off",
            workflow=stock.strike_off_card,
            role=Role.BUILDER,
            allowed=rules.STRIKE_OFF,
            form=ActionForm,
            shows_any_slip=True,
            button=Button(
                "Remove card entered by mistake",
                tone="danger",
                about=(
                    "For a card that does not exist. It is removed, and its delivery is short "
                    "again."
                ),
                next_page=lambda card, back: page("stock") if back == page_of(card) else "",
            ),
        ),
    ],
    home=lambda card: page("stock"),
)

DELIVERY = ActionSet[Delivery](
    model=Delivery,
    actions=[
        *RECEIVING,
        Action(
            "change",
            workflow=partial(stock.save_delivery, typed=True),
            role=Role.SALES,
            form=DeliveryForm,
            shows_any_slip=True,
            button=Button("Change delivery"),
        ),
    ],
    home=lambda delivery: page("parts" if delivery.part_id else "stock"),
)

NEW_STOCK = ActionSet[None](
    name="stock",
    actions=[
        Action(
            "order-cards",
            workflow=partial(stock.save_delivery, None, typed=True),
            role=Role.SALES,
            form=OnOrderForm,
            shows_any_slip=True,
            button=Button("Record cards on order", about=ABOUT_ORDERING, caution=just_ordered),
        )
    ],
    home=lambda _: page("stock"),
)
