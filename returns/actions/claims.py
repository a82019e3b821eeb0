"""What staff can do about a card that a supplier owes for."""

from typing import Any

from django import forms

from cobaltshop.admin.links import page
from cobaltshop.workflows import claims
from returns import rules, serializers
from returns.models import Claim
from stock.models import Card
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.forms import ParsedField, day_picker
from workshop.text import clean_line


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
            return {"supplier": record.supplier}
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
            shows_any_slip=True,
            button=Button("Change"),
        ),
        Action(
            "settle",
            workflow=claims.settle_claim,
            role=None,
            allowed=rules.CHANGE_CLAIM,
            form=SettlementForm,
            shows_any_slip=True,
            button=Button(
                "Settle",
                about=(
                    "A replacement that is due is no longer counted on. If it has come, scan it in "
                    "at Goods in instead. If the same card has come back, put that back in stock."
                ),
            ),
            route=Route("Nothing more is owed.", body=serializers.Settlement),
        ),
        Action(
            "reopen",
            workflow=claims.reopen_claim,
            role=None,
            allowed=rules.REOPEN_CLAIM,
            button=Button("Open the claim again"),
            route=Route("It was settled by mistake."),
        ),
    ],
    home=lambda claim: page("stock"),
)
