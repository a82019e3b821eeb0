"""What staff can do about a parcel that did not arrive, and the claim on its courier."""

from typing import Any

from django import forms

from builds.models import Build
from builds.stages import Stage
from cobaltshop.admin.links import page_of
from cobaltshop.workflows import undelivered
from returns import queries, rules, serializers
from returns.models import CourierClaim, Return
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm, ReasonForm
from workshop.forms import ParsedField, amount_field, day_picker
from workshop.models import Role
from workshop.text import clean_line


class LostParcelForm(ActionForm):
    outcome = forms.ChoiceField(
        label="What does the customer want?",
        choices={str(k): each.label for k, each in rules.decisions_for(Return.Kind.LOST).items()},
        widget=forms.RadioSelect,
    )
    to_front = forms.BooleanField(
        label="If it is built again, put it at the front of the queue", required=False, initial=True
    )


class CourierClaimForm(ActionForm):
    value = amount_field("Its value, £", max_digits=12)
    reference = ParsedField(
        lambda typed: clean_line(typed, 60), label="The courier's reference", required=False
    )
    deadline = forms.DateField(
        label="Claim by", widget=day_picker(), help_text="Check this against your account's terms."
    )

    def starting_values(self, claim: CourierClaim) -> dict[str, Any]:
        return {name: getattr(claim, name) for name in self.fields}


class CourierSettlementForm(ActionForm):
    outcome = forms.ChoiceField(
        label="How was it settled?", choices=CourierClaim.Outcome.choices, widget=forms.RadioSelect
    )
    amount_paid = amount_field("If they paid, how much? £", max_digits=12)


def _may_be_undelivered(build: Build) -> bool:
    return not rules.refusal_as_undelivered(build)


def _if_delivered(build: Build) -> str:
    return "It is marked as delivered. That will be taken back." * (build.stage == Stage.DELIVERED)


def _page_of_latest(build: Build, back: str) -> str:
    latest = queries.latest_for(build.item.as_sold)
    return page_of(latest) if latest else ""


ON_A_BUILD: list[Action[Build]] = [
    Action(
        "lost",
        workflow=undelivered.lost,
        role=Role.SALES,
        allowed=_may_be_undelivered,
        form=LostParcelForm,
        button=Button(
            "The courier lost it",
            about=(
                "Its card is written off, and a claim on the courier goes on Today. The customer "
                "is told what happens next."
            ),
            caution=_if_delivered,
            refusal=rules.refusal_as_undelivered,
            done="{} is recorded as lost.",
            next_page=_page_of_latest,
        ),
        route=Route("The courier lost it, so it is built again or refunded."),
    ),
    Action(
        "came-back",
        workflow=undelivered.came_back,
        role=None,
        allowed=_may_be_undelivered,
        form=ActionForm,
        button=Button(
            "It came back undelivered",
            about=(
                "Press this once the box is here. It needs a final check, and can then be sent "
                "again. The customer is told, and asked to check their address."
            ),
            caution=_if_delivered,
            refusal=rules.refusal_as_undelivered,
            done="{} is back. If its address is wrong, press Edit on the order.",
            next_page=_page_of_latest,
        ),
        route=Route("The courier brought it back. A new build, to send again, has its checks."),
    ),
]

TAKING_BACK: Action[Return] = Action(
    "take-back",
    workflow=undelivered.take_back,
    role=Role.SALES,
    allowed=rules.TAKE_BACK,
    form=ReasonForm,
    button=Button(
        "It is on its way after all",
        tone="danger",
        about=(
            "For a parcel that has turned up, or a mis-click. Any new build stops, any refund is "
            "called off, and the customer is told."
        ),
    ),
    route=Route("A parcel that was lost, or came back, is on its way after all."),
)

COURIER_CLAIM = ActionSet[CourierClaim](
    model=CourierClaim,
    actions=[
        Action(
            "change",
            workflow=undelivered.change_claim,
            role=Role.SALES,
            allowed=rules.CHANGE_COURIER_CLAIM,
            form=CourierClaimForm,
            button=Button("Change"),
            route=Route("Replaces its details.", body=serializers.CourierClaimChange),
        ),
        Action(
            "settle",
            workflow=undelivered.settle_claim,
            role=Role.SALES,
            allowed=rules.CHANGE_COURIER_CLAIM,
            form=CourierSettlementForm,
            button=Button("Settle", about="What they pay is no sale. Put it in your accounts."),
            route=Route("Nothing more is owed."),
        ),
        Action(
            "reopen",
            workflow=undelivered.reopen_claim,
            role=Role.SALES,
            allowed=rules.REOPEN_COURIER_CLAIM,
            button=Button("Open the claim again"),
            route=Route("It was settled by mistake."),
        ),
    ],
    home=lambda claim: page_of(claim.loss),
)
