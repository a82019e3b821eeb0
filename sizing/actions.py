"""What the owner can decide about sizing: what to go by, and which models the shop knows."""

from typing import Any

from django import forms

from cobaltshop.admin.links import page
from cobaltshop.workflows import sizing
from sizing.field_parsers import MAX_TEXT
from sizing.models import AddedModel
from workshop.declarations.action import Action, ActionSet, Button
from workshop.declarations.action_forms import ActionForm
from workshop.models import Role, Workshop


class BasisForm(ActionForm):
    guide_only = forms.TypedChoiceField(
        label="Which should customers be told?",
        choices=[
            (
                "False",
                "Both. Warn a customer whose job will not run, and hold the build until we have "
                "spoken to them.",
            ),
            (
                "True",
                "Our guide alone. Only staff see the estimate, and we build machines that it says "
                "cannot run the job.",
            ),
        ],
        coerce=lambda answer: answer == "True",
        widget=forms.RadioSelect,
        error_messages={"required": "Choose one of the two."},
    )

    def starting_values(self, shop: Workshop) -> dict[str, Any]:
        return {"guide_only": str(shop.guide_only)} if shop.has_chosen_sizing else {}


class AddModelForm(ActionForm):
    name = forms.CharField(
        label="The model's name",
        max_length=MAX_TEXT,
        help_text="As customers would write it, such as Qwen3-32B.",
    )
    config = forms.CharField(
        label="Its config.json",
        help_text="From the Files tab of the model's page on Hugging Face. Paste the whole file.",
        widget=forms.Textarea({"rows": 10, "spellcheck": "false"}),
    )


def _sizing_page(record: object) -> str:
    return page("sizing")


NEW_MODEL = ActionSet[None](
    name="languagemodel",
    actions=[
        Action(
            "add",
            workflow=sizing.add_model,
            role=Role.OWNER,
            form=AddModelForm,
            button=Button("Add a language model"),
        )
    ],
    home=_sizing_page,
)
ADDED_MODEL = ActionSet[AddedModel](
    model=AddedModel,
    actions=[
        Action(
            "remove",
            workflow=sizing.remove_model,
            role=Role.OWNER,
            form=ActionForm,
            button=Button(
                "Remove",
                tone="danger",
                about=(
                    "Orders that name it keep their advice, and are listed as judged differently."
                ),
            ),
        )
    ],
    home=_sizing_page,
)
