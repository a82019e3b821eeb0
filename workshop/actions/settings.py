"""What the owner can do to the shop itself."""

from typing import Any

from django import forms
from django.utils import timezone
from knox.models import AuthToken

from billing.models import Document
from billing.queries import documents
from builds.models import PassMarks
from builds.planning.margins import Basis
from cobaltshop.admin.links import page
from cobaltshop.templatetags.shop import moment
from cobaltshop.workflows import shop
from notifications.models import Message
from sizing.actions import BasisForm
from workshop.declarations.action import Action, ActionSet, Button
from workshop.declarations.action_forms import ActionForm, EditForm, editable
from workshop.errors import Invalid
from workshop.forms import TextArea
from workshop.models import Role, TimeOff, Workshop
from workshop.phones import format_phone
from workshop.queries import set_up


class CompanyForm(EditForm):
    model = Workshop
    names = [
        *("company_name", "company_address", "company_number", "vat_number", "sales_email"),
        *("vat_rate", "quote_days", "quote_terms", "right_to_cancel"),
    ]


class InvoicingForm(EditForm):
    model = Workshop
    names = [
        *("issues_invoices", "invoice_prefix", "first_invoice_number", "payment_days"),
        *("sales_account", "bank_details", "require_payment"),
    ]


class LogoForm(ActionForm):
    picture = forms.FileField(
        required=False, help_text="PNG or JPEG, up to 10 MB. It is printed 60 mm wide at most."
    )
    remove = forms.BooleanField(label="Use the shop's name in place of a logo", required=False)

    def arguments(self) -> dict[str, Any]:
        # The picture library is loaded only by the process that needs it.
        from workshop import pictures  # noqa: PLC0415

        picture = self.cleaned_data["picture"]
        if bool(picture) == self.cleaned_data["remove"]:
            raise Invalid({"picture": "Choose a picture or tick the box, but not both."})
        if picture and picture.size > pictures.MOST_BYTES:
            raise Invalid({"picture": "That file is over 10 MB. Save a smaller copy."})
        try:
            return {"png": pictures.logo_from(picture.read()) if picture else b""}
        except ValueError as error:
            raise Invalid({"picture": str(error)}) from None


class MarginsForm(EditForm):
    model = Workshop
    names = [f"margin_{basis}" for basis in Basis]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The columns keep the name that the API has for them.
        for field in self.fields.values():
            field.label = str(field.label).replace("Margin", "Buffer")


class ContactsForm(EditForm):
    model = Workshop
    names = ["name", "phone", "adviser", "adviser_email", "adviser_mobile", "builders_email"]

    def starting_values(self, shop: Workshop) -> dict[str, Any]:
        phones = {name: format_phone(getattr(shop, name)) for name in ("phone", "adviser_mobile")}
        return super().starting_values(shop) | phones


class HoursForm(EditForm):
    model = Workshop
    names = [
        *("opens", "closes", "courier", "builders", "benches"),
        *("assembly_hours", "memory_check_hours", "final_check_hours"),
    ]


class PoliciesForm(EditForm):
    model = Workshop
    names = [
        *("warranty_months", "parcel_days", "card_lead_days"),
        *("quiet_from", "quiet_until", "call_web_orders_without_workload"),
    ]


class ChecklistForm(EditForm):
    model = Workshop
    names = ["final_checklist"]


class SignInForm(EditForm):
    model = Workshop
    names = ["require_two_factor"]


class ParagraphsForm(ActionForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for kind in (each for each in Message.Kind if Message(kind=each).is_for_customer):
            self.fields[kind.value] = TextArea(kind.label, limit=1000, required=False)

    def starting_values(self, shop: Workshop) -> dict[str, Any]:
        return dict(shop.paragraphs)

    def arguments(self) -> dict[str, Any]:
        return {"paragraphs": self.cleaned_data}


class NumbersForm(ActionForm):
    def __init__(self, *args: Any, record: Workshop, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        for kind in (Document.Kind.INVOICE, Document.Kind.CREDIT_NOTE):
            known = documents.last_number(kind, record)
            self.fields[kind.value] = forms.IntegerField(
                label=f"The last {kind.label.lower()} number that was given out",
                help_text=f"Just the digits, or 0 for none. The shop knows of {known}.",
                min_value=known,
                max_value=999_999_999,
            )

    def arguments(self) -> dict[str, Any]:
        return {"last_used": self.cleaned_data}


def _about_numbers(shop: Workshop) -> str:
    return (
        f"The shop was restored to {moment(shop.numbers_in_doubt_since)}. Anything that was issued "
        "after that is not here, and its number must not be used twice. Look in your sent mail, or "
        "your accounts. If in doubt, give a higher number: a gap that you can explain does no harm."
    )


class PassMarksForm(EditForm):
    model = PassMarks
    names = editable(PassMarks)

    def starting_values(self, shop: Workshop) -> dict[str, Any]:
        return super().starting_values(PassMarks.current())


class TimeOffForm(EditForm):
    model = TimeOff
    names = ["first_date", "last_date", "note"]

    # Neither answer is chosen at first, because the wrong one gives dates that cannot be kept.
    whole_shop = forms.TypedChoiceField(
        label="Who is off?",
        choices=[("no", "One builder"), ("yes", "Everyone: the shop is closed")],
        coerce=lambda answer: answer == "yes",
        widget=forms.RadioSelect,
        error_messages={"required": "Say whether one builder is off, or the shop is closed."},
    )

    def starting_values(self, record: None) -> dict[str, Any]:
        return dict.fromkeys(["first_date", "last_date"], timezone.localdate())


class StepForm(ActionForm):
    step = forms.ChoiceField(choices=[(step, step) for step in set_up.STEPS])


def _settings(name: str, label: str, form: type[ActionForm], about: str = "") -> Action[Workshop]:
    return Action(
        name,
        workflow=lambda _, act, changes: shop.change_settings(act, changes=changes),
        role=Role.OWNER,
        form=form,
        shows_any_slip=True,
        button=Button(label, about=about),
    )


SETTINGS = ActionSet[Workshop](
    model=Workshop,
    actions=[
        _settings("change", "Change name and contacts", ContactsForm),
        _settings("hours", "Change hours and capacity", HoursForm),
        _settings("policies", "Change warranty and reminders", PoliciesForm),
        _settings("checklist", "Change the checklist", ChecklistForm),
        _settings("sign-in", "Change sign-in rules", SignInForm),
        _settings(
            "company",
            "Change company, VAT and quotes",
            CompanyForm,
            "Quotes that have been sent stay as they were.",
        ),
        _settings(
            "invoicing",
            "Change invoices and payment",
            InvoicingForm,
            "Invoices that have been issued stay as they were.",
        ),
        Action(
            "paragraphs",
            workflow=lambda _, act, **given: shop.change_paragraphs(act, **given),
            role=Role.OWNER,
            form=ParagraphsForm,
            button=Button(
                "Add your own words",
                about="Each ends that kind of email. Texts have no room.",
                submit_label="Save",
            ),
        ),
        Action(
            "numbers",
            workflow=lambda _, act, **given: shop.settle_numbers(act, **given),
            role=Role.OWNER,
            allowed=lambda shop: shop.numbers_in_doubt_since,
            form=NumbersForm,
            button=Button("Say which numbers were used", about=_about_numbers, submit_label="Save"),
        ),
        Action(
            "logo",
            workflow=lambda _, act, png: shop.change_logo(act, png=png),
            role=Role.OWNER,
            form=LogoForm,
            button=Button(
                "Change logo", about="It heads quotes, invoices and credit notes from now on."
            ),
        ),
        _settings(
            "margins",
            "Fix buffers by hand",
            MarginsForm,
            "They apply to new promises. Those that have been made stay as they are.",
        ),
        Action(
            "basis",
            workflow=lambda _, act, **changes: shop.change_settings(act, changes=changes),
            role=Role.OWNER,
            form=BasisForm,
            button=Button(
                "Choose what customers are told",
                about="It applies to new questions and new orders. You can change it at any time.",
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
    home=lambda _: page("settings"),
)
TIME_OFF = ActionSet[TimeOff](
    model=TimeOff,
    actions=[
        Action(
            "remove",
            workflow=shop.remove_time_off,
            role=None,
            button=Button("Remove", done="That time off is removed."),
        )
    ],
    home=lambda _: page("index"),
)
TOKEN = ActionSet[AuthToken](
    model=AuthToken,
    title=lambda token: f"{token.user} {token.token_key[:6]}…",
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
    home=lambda _: page("advanced"),
)
NEW_TIME_OFF = ActionSet[None](
    name="calendar",
    actions=[
        Action(
            "time-off",
            workflow=shop.add_time_off,
            role=None,
            form=TimeOffForm,
            shows_any_slip=True,
            button=Button("Someone is off", done="Saved. Dates have been planned round it."),
        )
    ],
    home=lambda _: page("index"),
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
