"""What sales can do about a call."""

from functools import partial
from typing import Any

from django import forms

from cobaltshop.admin.links import action_page, page
from cobaltshop.templatetags.shop import moment
from cobaltshop.workflows import calls
from notifications import rules
from notifications.actions.conversations import WITH_AN_ENQUIRER
from notifications.models import Call
from orders.actions.items import SwitchPriceForm
from orders.actions.terms import if_invoiced_or_paid
from orders.models import OrderItem
from sizing.assessor import Assessor
from workshop.declarations.action import Action, ActionSet, Button
from workshop.declarations.action_forms import ActionForm
from workshop.forms import TextArea
from workshop.models import Role, Workshop

Outcome = Call.Outcome
STILL_HELD = (
    "Switched. The job will not run on this machine either, so it is still held and the call "
    "is still open."
)


class OutcomeForm(ActionForm):
    note = TextArea("What was agreed?", required=False)


class SwitchOutcomeForm(OutcomeForm, SwitchPriceForm):
    def __init__(self, *args: Any, record: Call, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if record.item:
            self.offer_switch(record.item)
            self._ask_if_it_will_not_run(record.item)

    def _ask_if_it_will_not_run(self, item: OrderItem) -> None:
        assess, ram_gb = Assessor(Workshop.current()), item.effect("ram_gb")
        others = self.others.values()
        if no := [
            m.name for m in others if assess(item.sizing.declared, m.slug, ram_gb).hold_recommended
        ]:
            self.fields["anyway"] = forms.TypedChoiceField(
                label=f"Their job will not run on the {' or the '.join(no)} either",
                choices=[
                    ("yes", "They know, and want it built all the same"),
                    ("no", "Keep it on hold, and this call open"),
                ],
                coerce=lambda answer: answer == "yes",
                widget=forms.RadioSelect,
            )


def _about(call: Call) -> str:
    """A call's form is seen only if there is something new to read or to answer."""
    if not call.is_open:
        return f"This call was closed on {moment(call.closed_at)}. {call.note}"
    return "\n".join(filter(None, [call.script, call.said, call.note and f"Noted: {call.note}"]))


def _if_paid(call: Call) -> str:
    return if_invoiced_or_paid(call.order) if call.order else ""


def _outcome(
    outcome: Call.Outcome, label: str, *, sizing: bool | None, form: type[ActionForm] = OutcomeForm
) -> Action[Call]:
    return Action(
        outcome.value,
        workflow=partial(calls.resolve_call, outcome=outcome),
        role=Role.SALES,
        allowed=lambda call: (
            rules.RESOLVE(call) and sizing in (None, call.reason == Call.Reason.SIZING)
        ),
        form=form,
        button=Button(
            label,
            tone="plain" if outcome == Outcome.NO_ANSWER else "main",
            about=_about,
            one_click=True,
            caution=_if_paid if outcome == Outcome.SWITCH else lambda call: "",
            warning=lambda still_held: STILL_HELD if still_held else "",
            fallback="note",
        ),
    )


CALL = ActionSet[Call](
    model=Call,
    actions=[
        Action(
            "workload",
            workflow=calls.note_conversation,
            role=Role.SALES,
            allowed=lambda call: call.is_open and call.reason == Call.Reason.SIZING,
            form=OutcomeForm,
            button=Button(
                "Enter the workload",
                one_click=True,
                announces_success=False,
                next_page=lambda call, back: (
                    action_page(call.item, "workload", back) if call.item else ""
                ),
            ),
        ),
        _outcome(Outcome.KEEP, "Customer keeps this model", sizing=True),
        _outcome(Outcome.SWITCH, "Customer switches model", sizing=True, form=SwitchOutcomeForm),
        _outcome(Outcome.DONE, "Mark as done", sizing=False),
        _outcome(Outcome.NO_ANSWER, "No answer", sizing=None),
        Action(
            "note",
            workflow=calls.add_note,
            role=Role.SALES,
            # It is only ever another action's fallback.
            allowed=lambda call: False,
            form=OutcomeForm,
            button=Button("Save the note"),
        ),
        Action(
            "order",
            workflow=calls.note_conversation,
            role=Role.SALES,
            allowed=lambda call: not call.order_id,
            form=OutcomeForm,
            button=Button(
                "Make it an order",
                one_click=True,
                announces_success=False,
                next_page=lambda call, back: f"{page('phone_order')}?enquiry={call.pk}",
            ),
        ),
        Action(
            "quote",
            workflow=calls.note_conversation,
            role=Role.SALES,
            allowed=lambda call: not call.order_id,
            form=OutcomeForm,
            button=Button(
                "Make it a quote",
                one_click=True,
                announces_success=False,
                next_page=lambda call, back: f"{page('phone_order')}?enquiry={call.pk}&quote=1",
            ),
        ),
        *WITH_AN_ENQUIRER,
    ],
    home=lambda call: page("calls"),
)
