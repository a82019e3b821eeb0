"""What staff can do about a machine that comes back, and a card that a supplier owes for."""

from typing import Any

from django import forms

from builds.models import Build
from cobaltshop.admin.links import page, page_of
from cobaltshop.workflows import claims, returns
from returns import queries, rules, serializers
from returns.models import Claim, Return
from stock.models import Card
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm, ReasonForm
from workshop.forms import ParsedField, ScanField, TextArea, day_picker
from workshop.models import Role, Workshop
from workshop.text import clean_line


class NewReturnForm(ActionForm):
    kind = forms.ChoiceField(label="Why?", choices=Return.Kind, widget=forms.RadioSelect)
    reason = TextArea("What did they say?", help_text="The builders read this.")

    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if record.is_shipped:
            item = record.item.as_sold
            self.latest = queries.latest_build(item)
            self.deadlines = queries.deadlines(item, Workshop.current())


class ReceiptForm(ActionForm):
    def __init__(self, *args: Any, record: Return, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if record.build.card is None:
            self.fields["serial"] = ScanField(label="Its card's serial, which is not on record")


def _about_receiving(return_: Return) -> str:
    check = f"Check that the machine has card {return_.build.card}. " if return_.build.card else ""
    return f"{check}The customer is told that it has reached us."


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

    def starting_values(self, return_: Return) -> dict[str, Any]:
        return {"outcome": return_.outcome, "cause": return_.cause}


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

RETURN = ActionSet[Return](
    model=Return,
    actions=[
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
            allowed=rules.MARK_REFUNDED,
            form=ActionForm,
            button=Button(
                "Mark refund as paid",
                tone="main",
                about=(
                    "Pay it from your bank or web shop first, and raise the credit note in your "
                    "accounts. The customer is told, and the decision can no longer be changed."
                ),
            ),
            route=Route("The refund has been paid."),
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


class ClaimForm(ActionForm):
    supplier = ParsedField(lambda typed: clean_line(typed, 100), required=False)
    rma_number = ParsedField(
        lambda typed: clean_line(typed, 60), label="RMA number", required=False
    )
    expected_date = forms.DateField(
        label="A replacement is due on",
        required=False,
        widget=day_picker(),
        help_text="If they have given a date. It is then planned like any delivery.",
    )

    def starting_values(self, record: Card | Claim) -> dict[str, Any]:
        if isinstance(record, Card):
            return {"supplier": record.delivery.supplier if record.delivery else ""}
        due_date = record.awaited and record.awaited.expected_date
        return {
            "supplier": record.supplier,
            "rma_number": record.rma_number,
            "expected_date": due_date,
        }


class SettlementForm(ActionForm):
    outcome = forms.ChoiceField(
        label="How was it settled?",
        choices=[each for each in Claim.Outcome.choices if each[0] != Claim.Outcome.REPAIRED],
        widget=forms.RadioSelect,
    )


CLAIM = ActionSet[Claim](
    model=Claim,
    actions=[
        Action(
            "change",
            workflow=claims.change_claim,
            role=None,
            allowed=rules.CHANGE_CLAIM,
            form=ClaimForm,
            previews_slips=True,
            button=Button("Change"),
        ),
        Action(
            "settle",
            workflow=claims.settle_claim,
            role=None,
            allowed=rules.CHANGE_CLAIM,
            form=SettlementForm,
            previews_slips=True,
            button=Button(
                "Settle",
                about=(
                    "A replacement that is due is no longer counted on. If it has come, scan it in "
                    "at Goods in instead. If the same card has come back, put that back in stock."
                ),
            ),
            route=Route("Nothing more is owed.", body=serializers.Settlement),
        ),
    ],
    home=lambda claim: page("stock"),
)
