"""Adding photos and files, and choosing who sees them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms

from cobaltshop.admin.links import page
from cobaltshop.workflows import files
from orders.models import File
from orders.serializers.files import BODY_LIMIT, NewFile
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Invalid
from workshop.forms import FilesField
from workshop.models import Role
from workshop.uploads import MOST_MB


class FilesForm(ActionForm):
    photos = FilesField("Add photo", camera=True)
    uploads = FilesField("Add file", help_text=f"Up to {MOST_MB} MB at a time.")
    for_customer = forms.BooleanField(label="Show on the customer's page", required=False)

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not (chosen := [*given["photos"], *given["uploads"]]):
            raise Invalid({"uploads": "Choose a photo or a file."})
        return {"uploads": chosen, "for_customer": given["for_customer"]}


def adding(workflow: Callable[..., None], role: Role | None) -> Action[Any]:
    return Action(
        "files",
        workflow=workflow,
        role=role,
        form=FilesForm,
        button=Button("Add photos or files", done="Added.", on_record_page=False),
        route=Route("Adds a photo or a file.", body=NewFile, body_limit=BODY_LIMIT),
    )


ON_AN_ORDER = adding(files.add_to_order, Role.SALES)
ON_A_BUILD = adding(files.add_to_build, None)
ON_A_RETURN = adding(files.add_to_return, None)

FILE = ActionSet[File](
    model=File,
    actions=[
        Action(
            "show",
            workflow=partial(files.show_to_customer, for_customer=True),
            role=None,
            allowed=lambda file: file.order_id and not file.for_customer,
            button=Button("Show to the customer", done="{} is on the customer's page."),
        ),
        Action(
            "hide",
            workflow=partial(files.show_to_customer, for_customer=False),
            role=None,
            allowed=lambda file: file.for_customer,
            button=Button("Hide from the customer", done="{} is off the customer's page."),
        ),
        Action(
            "remove",
            workflow=files.remove,
            role=None,
            form=ActionForm,
            button=Button(
                "Remove", tone="danger", about="It cannot be brought back.", done="Removed."
            ),
        ),
    ],
    home=lambda file: page("index"),
    role_for=lambda file: None if file.item_id else Role.SALES,
)
