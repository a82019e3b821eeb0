"""What the owner can do to the shop itself."""

from typing import Any

from django import forms
from knox.models import AuthToken

from builds.models import PassMarks
from builds.planning.margins import Basis
from cobaltshop.admin.links import page, settings_page
from cobaltshop.workflows import shop
from sizing.actions import BasisForm
from workshop.declarations.action import Action, ActionSet, Button
from workshop.declarations.action_forms import ActionForm, EditForm, editable
from workshop.models import Role, TimeOff, Workshop
from workshop.phones import format_phone
from workshop.queries import set_up


class CompanyForm(EditForm):
    model = Workshop
    names = [
        *("company_name", "company_address", "company_number", "vat_number", "sales_email"),
        *("vat_rate", "quote_days", "payment_days", "sales_account", "quote_terms"),
        "require_payment",
    ]


class MarginsForm(EditForm):
    model = Workshop
    names = [f"margin_{basis}" for basis in Basis]


class SettingsForm(EditForm):
    model = Workshop
    # The Sizing page asks about the guide, beside the figures that the answer depends on.
    names = [
        name
        for name in editable(Workshop)
        if name not in ("guide_only", *CompanyForm.names, *MarginsForm.names)
    ]

    def starting_values(self, shop: Workshop) -> dict[str, Any]:
        phones = {name: format_phone(getattr(shop, name)) for name in ("phone", "adviser_mobile")}
        return super().starting_values(shop) | phones


class PassMarksForm(EditForm):
    model = PassMarks
    names = editable(PassMarks)

    def starting_values(self, shop: Workshop) -> dict[str, Any]:
        return super().starting_values(PassMarks.current())


class TimeOffForm(EditForm):
    model = TimeOff
    names = editable(TimeOff)


class StepForm(ActionForm):
    step = forms.ChoiceField(choices=[(step, step) for step in set_up.STEPS])


SETTINGS = ActionSet[Workshop](
    model=Workshop,
    actions=[
        Action(
            "change",
            workflow=lambda _, act, changes: shop.change_settings(act, changes=changes),
            role=Role.OWNER,
            form=SettingsForm,
            previews_slips=True,
            button=Button("Change settings"),
        ),
        Action(
            "company",
            workflow=lambda _, act, changes: shop.change_settings(act, changes=changes),
            role=Role.OWNER,
            form=CompanyForm,
            button=Button(
                "Change company, VAT and quotes",
                about="Quotes that have been sent stay as they were.",
                on_record_page=False,
            ),
        ),
        Action(
            "margins",
            workflow=lambda _, act, changes: shop.change_settings(act, changes=changes),
            role=Role.OWNER,
            form=MarginsForm,
            button=Button(
                "Fix margins by hand",
                about="They apply to new promises. Those that have been made stay as they are.",
                on_record_page=False,
            ),
        ),
        Action(
            "basis",
            workflow=lambda _, act, **changes: shop.change_settings(act, changes=changes),
            role=Role.OWNER,
            form=BasisForm,
            button=Button(
                "Choose what customers are told",
                about="It applies to new questions and new orders. You can change it at any time.",
                on_record_page=False,
            ),
        ),
        Action(
            "thresholds",
            workflow=lambda _, act, changes: shop.change_pass_marks(act, changes=changes),
            role=Role.OWNER,
            form=PassMarksForm,
            button=Button(
                "Change test thresholds",
                about="What a machine must show to pass. The 24 hours cannot be changed.",
            ),
        ),
    ],
    home=settings_page,
)
TIME_OFF = ActionSet[TimeOff](
    model=TimeOff,
    actions=[
        Action("remove", workflow=shop.remove_time_off, role=Role.OWNER, button=Button("Remove"))
    ],
    home=settings_page,
)
TOKEN = ActionSet[AuthToken](
    model=AuthToken,
    actions=[
        Action(
            "revoke",
            workflow=shop.revoke_token,
            role=Role.OWNER,
            form=ActionForm,
            button=Button(
                "Revoke", tone="danger", about="Whatever uses this token stops working at once."
            ),
        )
    ],
    home=settings_page,
)
NEW_TIME_OFF = ActionSet[None](
    name="calendar",
    actions=[
        Action(
            "time-off",
            workflow=shop.add_time_off,
            role=Role.OWNER,
            form=TimeOffForm,
            previews_slips=True,
            button=Button("Add a closure or days off"),
        )
    ],
    home=settings_page,
)
STEPS = ActionSet[None](
    name="steps",
    actions=[
        Action(
            "skip",
            workflow=shop.skip_step,
            role=Role.OWNER,
            form=StepForm,
            button=Button(
                "Skip", done="That step is off the list. You can still do it at any time."
            ),
        )
    ],
    home=lambda _: page("index"),
)
