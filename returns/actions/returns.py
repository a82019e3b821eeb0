"""What staff can do about a machine that comes back."""

from typing import Any

from django import forms
from django.utils import timezone

from billing.actions.payments import method_field, reference_field
from billing.queries import refunds
from billing.rules import FILL_IN_REFUND
from billing.serializers import HowItMoved
from builds.models import Build
from cobaltshop.admin.links import page_of
from cobaltshop.selectors import records
from cobaltshop.selectors.balances import usual_method
from cobaltshop.selectors.parts import CountedParts
from cobaltshop.workflows import returns
from orders.actions import files
from orders.pricing import NOTHING
from returns import queries, rules, serializers
from returns.actions import undelivered
from returns.models import REASONS_TO_RETURN, Return
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm, ReasonForm
from workshop.forms import ScanField, TextArea, amount_field, day_picker
from workshop.models import Role, Workshop
from workshop.money import pounds


class NewReturnForm(ActionForm):
    kind = forms.ChoiceField(label="Why?", choices=REASONS_TO_RETURN, widget=forms.RadioSelect)
    reason = TextArea("What did they say?", help_text="The builders read this.")

    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if record.is_shipped:
            item = record.item.as_sold
            self.latest = queries.latest_build(item)
            self.deadlines = queries.deadlines(item, Workshop.current(), timezone.localdate())


class WarrantyForm(ActionForm):
    until = forms.DateField(
        label="Its last day",
        required=False,
        widget=day_picker(),
        help_text="Clear it to go back to the length that it was sold with.",
    )
    reason = TextArea("Why?")

    def starting_values(self, build: Build) -> dict[str, Any]:
        if not build.is_shipped:
            return {}
        shop, today = Workshop.current(), timezone.localdate()
        return {"until": queries.deadlines(build.item.as_sold, shop, today).warranty}


class ReceiptForm(ActionForm):
    def __init__(self, *args: Any, record: Return, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if record.build.card is None:
            self.fields["serial"] = ScanField(label="Its card's serial, which is not on record")


def _about_receiving(return_: Return) -> str:
    check = f"Check that the machine has card {return_.build.card}. " if return_.build.card else ""
    return f"{check}The customer is told that it has reached us."


def _about_the_refund(return_: Return) -> str:
    order = records.order(return_.item.order_id)
    proposed = refunds.for_return(order, return_).proposed
    if proposed is None:
        return "The sale's price or payment is not on record, so the shop cannot propose a sum."
    invoiced = (
        " A credit note is issued as soon as a refund is decided. "
        "To lower the amount after that takes a further invoice, for the difference."
    )
    return (
        f"The shop proposes {pounds(proposed)}, of the {pounds(order.paid_amount or NOTHING)} "
        f"that has been paid.{invoiced * order.is_invoiced_here}"
    )


class RefundAmountForm(ActionForm):
    refund_amount = amount_field("Refund, £", required=True, max_digits=12)
    refund_reason = TextArea("Why that amount?", required=False, help_text="Only staff see it.")

    def starting_values(self, return_: Return) -> dict[str, Any]:
        return {"refund_amount": return_.refund_amount}


class RefundedForm(ActionForm):
    date = forms.DateField(widget=day_picker(), required=False)
    method = method_field(required=False)
    reference = reference_field()

    def starting_values(self, return_: Return) -> dict[str, Any]:
        return {"date": timezone.localdate(), "method": usual_method(return_.order)}


def _about_refunding(return_: Return) -> str:
    amount, ending = (
        return_.refund_amount,
        "The customer is told, and the decision can no longer be changed.",
    )
    if amount is None:
        return f"Its amount is not known, so it will be listed for the owner to fill in. {ending}"
    if left := refunds.left_to_pay(records.order(return_.item.order_id), return_):
        return f"Pay {pounds(left)} from your bank or web shop first. This records it. {ending}"
    return f"The {pounds(amount)} is on record as paid back. {ending}"


class FillInForm(ActionForm):
    refund_amount = amount_field("How much was paid back? £", required=True, max_digits=12)
    method = method_field(required=False)


class DecisionForm(ActionForm):
    outcome = forms.ChoiceField(
        label="What happens next?",
        choices={outcome: decision.label for outcome, decision in rules.DECISIONS.items()},
        widget=forms.RadioSelect,
    )
    cause = forms.ChoiceField(
        label="What was faulty, if you know?",
        choices=[("", "Not known, or nothing"), *Return.Cause.choices],
        required=False,
        help_text="The Report counts these.",
    )
    refund_amount = amount_field("For a refund, another amount, £", max_digits=12)
    refund_reason = TextArea("Why that amount?", required=False)
    parts_back = forms.MultipleChoiceField(
        label="If we keep the machine, which of its counted parts go back on the shelf?",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, record: Return, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["refund_amount"].help_text = _about_the_refund(record)
        fields["outcome"].choices = {
            k: v.label for k, v in rules.decisions_for(record.kind).items()
        }
        parts = CountedParts()
        inside = parts.inside(record.item).items()
        fields["parts_back"].choices = {sku: f"{n} x {parts.by_sku[sku]}" for sku, n in inside}
        if record.kind == Return.Kind.LOST:
            del fields["cause"]
        if record.kind == Return.Kind.LOST or not inside:
            del fields["parts_back"]

    def starting_values(self, return_: Return) -> dict[str, Any]:
        return {
            "outcome": return_.outcome,
            "cause": return_.cause,
            "parts_back": [*return_.parts_back],
        }


def _about_booking(build: Build) -> str:
    if build.order.email or build.order.phone:
        return "The customer is sent its reference, and told to send the machine."
    return "The order has no email or phone, so the customer is sent nothing until it has one."


def _page_of_new_return(build: Build, back: str) -> str:
    return_ = queries.latest_for(build.item.as_sold)
    return page_of(return_) if return_ else ""


def _before_deciding(return_: Return) -> str:
    order = return_.order
    has_no_address = return_.build.is_past_sale and order.is_collection and not order.address.line1
    cautions = [
        f"Another choice stops the work on {return_.work}." * bool(return_.work),
        "It is out of warranty." * (not return_.in_warranty),
        (
            "This past sale has no address, so the customer would be told to collect it. "
            "To send it, first press Edit on the order and give it one."
        )
        * has_no_address,
    ]
    return " ".join(filter(None, cautions))


BOOKING: Action[Build] = Action(
    "return",
    workflow=returns.book,
    role=Role.SALES,
    allowed=rules.may_book,
    form=NewReturnForm,
    button=Button(
        "Book a return",
        about=_about_booking,
        template="returns/partials/booking.html",
        refusal=rules.refusal,
        done="The return is booked.",
        next_page=_page_of_new_return,
    ),
)

WARRANTY: Action[Build] = Action(
    "warranty",
    workflow=returns.change_warranty,
    role=Role.OWNER,
    allowed=lambda build: build.is_shipped and not build.item.work,
    form=WarrantyForm,
    button=Button("Change when the warranty ends", about="The customer is not told."),
    route=Route("Changes the last day of its warranty."),
)

RETURN = ActionSet[Return](
    model=Return,
    actions=[
        files.ON_A_RETURN,
        Action(
            "accept",
            workflow=returns.accept,
            role=Role.SALES,
            allowed=rules.ACCEPT,
            button=Button(
                "Book this return",
                tone="main",
                done="{} is booked, and the customer is told to send the machine.",
            ),
            route=Route("Books one that the customer asked for."),
        ),
        Action(
            "receive",
            workflow=returns.receive,
            role=None,
            allowed=rules.RECEIVE,
            form=ReceiptForm,
            button=Button(
                "Mark as received", tone="main", about=_about_receiving, done="{} is received."
            ),
            route=Route("The machine is here.", body=serializers.Receipt),
        ),
        Action(
            "decide",
            workflow=returns.decide,
            role=Role.SALES,
            allowed=lambda return_: rules.DECIDE(return_) and not return_.outcome,
            form=DecisionForm,
            button=Button(
                "Decide what to do",
                tone="main",
                about="The customer is told, with a date if there is work to do.",
                caution=_before_deciding,
                done="The decision on {} is saved.",
            ),
            route=Route("Queues any work, as `work`."),
        ),
        Action(
            "refunded",
            workflow=returns.mark_refunded,
            role=Role.SALES,
            allowed=lambda return_: rules.MARK_REFUNDED(return_) and return_.refund_amount != 0,
            form=RefundedForm,
            button=Button("Mark refund as paid", tone="main", about=_about_refunding),
            route=Route("Records the refund as paid.", body=HowItMoved),
        ),
        Action(
            "close",
            workflow=returns.mark_refunded,
            role=Role.SALES,
            allowed=lambda return_: rules.MARK_REFUNDED(return_) and return_.refund_amount == 0,
            form=ActionForm,
            button=Button(
                "Close: nothing to refund",
                tone="main",
                about=(
                    "If they did pay, add that payment to the order first. After this, the "
                    "decision cannot be changed."
                ),
            ),
        ),
        Action(
            "refund-amount",
            workflow=returns.change_refund,
            role=Role.SALES,
            allowed=rules.MARK_REFUNDED,
            form=RefundAmountForm,
            button=Button(
                "Change the refund",
                about=lambda return_: (
                    f"{_about_the_refund(return_)} The customer is told the new amount."
                ),
            ),
            route=Route("Chooses another amount to pay back."),
        ),
        Action(
            "fill-in",
            workflow=returns.fill_in_refund,
            role=Role.OWNER,
            allowed=FILL_IN_REFUND,
            form=FillInForm,
            button=Button(
                "Fill in the amount",
                tone="main",
                about="It is recorded on the day that it was marked as paid. Nobody is told.",
                survives_erasure=True,
            ),
            route=Route("Gives the amount of a refund that was marked as paid without one."),
        ),
        Action(
            "decide-again",
            workflow=returns.decide,
            role=Role.SALES,
            allowed=lambda return_: rules.DECIDE(return_) and return_.outcome,
            form=DecisionForm,
            button=Button(
                "Change the decision or the cause",
                about="The customer is told if the decision changes.",
                caution=_before_deciding,
                done="The decision on {} is saved.",
            ),
        ),
        Action(
            "undo-receipt",
            workflow=returns.undo_receipt,
            role=None,
            allowed=rules.UNDO_RECEIPT,
            form=ActionForm,
            button=Button(
                "It has not arrived",
                about="For a mis-click. The customer is told that we are still expecting it.",
                done="{} is booked, and not yet here.",
            ),
            route=Route("It has not arrived after all."),
        ),
        undelivered.TAKING_BACK,
        Action(
            "cancel",
            workflow=returns.cancel,
            role=Role.SALES,
            allowed=rules.CANCEL,
            form=ReasonForm,
            button=Button(
                "Cancel the return",
                tone="danger",
                about="For a machine that stays with its customer. They are told, but not why.",
            ),
            route=Route("It stays with its customer."),
        ),
    ],
    home=page_of,
)
