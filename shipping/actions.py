"""What builders do as a machine leaves, and what sales do if a web shop cannot be told."""

import re
from datetime import datetime, time
from typing import Any

from django import forms
from django.utils import timezone

from builds import stages
from builds.carriers import CARRIERS, LONGEST_NAME, OTHER, Parcel, normalise_tracking_number
from builds.models import Build
from cobaltshop.admin.links import page_of
from cobaltshop.selectors import records
from cobaltshop.workflows import dispatching, write_backs
from returns import rules as return_rules
from shipping import rules, serializers
from shipping.models import WriteBack, shipment_of
from shipping.queries import dispatch_gate, shipments
from workshop.calendar import LONDON
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm
from workshop.errors import Invalid
from workshop.forms import ParsedField, day_picker, tick_for
from workshop.models import Role
from workshop.phones import format_phone
from workshop.text import clean_line, sanitise

MOST_BOXES = 50


def _also_ready(build: Build) -> list[Build]:
    order = records.order(build.item.order_id)
    return [other for other in dispatch_gate.ready_builds(order) if other != build]


class ParcelForm(ActionForm):
    carrier = forms.ChoiceField(choices=[("", "Choose…"), *CARRIERS.items()])
    tracking_number = forms.CharField(max_length=80)
    carrier_name = forms.CharField(
        label="If it is another courier, which?", max_length=LONGEST_NAME, required=False
    )
    other_boxes = ParsedField(
        lambda typed: re.findall(r"[^,\s][^,]*", clean_line(typed, 40 * MOST_BOXES)),
        label="Tracking numbers of any other boxes",
        help_text="With commas between them.",
        required=False,
    )
    unusual = forms.BooleanField(
        label="Unusual number: I have checked it against the label", required=False
    )

    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        number = normalise_tracking_number(sanitise(self.data.get("tracking_number", "")))
        if self.is_bound:
            doubted = tick_for(number, str(self.fields["unusual"].label))
            self.fields["unusual"].widget = doubted.widget
        if other := shipments.other_parcel(number, record):
            is_theirs = other.order.customer_id == record.order.customer_id
            whose = "which has arrived" if is_theirs else "for another customer"
            self.fields["shared"] = tick_for(
                number, f"{number} is already on {other}, {whose}. Use it all the same"
            )
            self.order_fields(["carrier", "tracking_number", "shared"])

    def starting_values(self, build: Build) -> dict[str, Any]:
        shipment = shipment_of(build)
        boxes = ", ".join(shipment.other_boxes) if shipment else ""
        return {name: getattr(build, name) for name in Parcel._fields} | {"other_boxes": boxes}

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given["carrier"] == OTHER and not given["carrier_name"]:
            raise Invalid({"carrier_name": "Give the courier's name, for the customer."})
        return {name: given[name] for name in self.base_fields} | {
            "other_boxes": given["other_boxes"] or []
        }


class CorrectionForm(ParcelForm):
    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        shipment = shipment_of(record)
        self.others = {
            f"with{b.pk}": b for b in (shipment.builds if shipment else []) if b != record
        }
        for name, other in self.others.items():
            self.fields[name] = forms.CharField(label=f"Tracking number for {other}", max_length=80)
            self.initial[name] = other.tracking_number
            self.fields["tracking_number"].label = f"Tracking number for {record}"
        self.order_fields(["carrier", "tracking_number", "shared", *self.others])

    def arguments(self) -> dict[str, Any]:
        along_with = {other.pk: self.cleaned_data[name] for name, other in self.others.items()}
        return super().arguments() | {"along_with": along_with}


class DispatchForm(ParcelForm):
    dispatched_at = forms.DateField(label="It left on", required=False, widget=day_picker())

    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.others = {f"with{other.pk}": other for other in _also_ready(record)}
        for name, other in self.others.items():
            must = record.leaves_with_the_rest and other.leaves_with_the_rest
            self.fields[name] = forms.CharField(
                label=f"Tracking number for {other}{'' if must else ', if it is leaving too'}",
                help_text="It may be the same number. The customer gets one message for them all.",
                max_length=80,
                required=must,
            )
        self.order_fields(["carrier", "tracking_number", "shared", *self.others, "dispatched_at"])
        today = timezone.localdate()
        self.initial["dispatched_at"] = min(record.may_have_left_on or today, today)

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        along_with = {other.pk: given[name] for name, other in self.others.items() if given[name]}
        day = given["dispatched_at"] or timezone.localdate()
        at = None if day == timezone.localdate() else datetime.combine(day, time(), LONDON)
        return super().arguments() | {"along_with": along_with, "dispatched_at": at}


class CollectionForm(ActionForm):
    collected_by = ParsedField(lambda typed: clean_line(typed, 120), label="Who took it?")

    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.others = {f"with{other.pk}": other for other in _also_ready(record)}
        for name, other in self.others.items():
            self.fields[name] = forms.BooleanField(label=f"They took {other} too", required=False)

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        along_with = [other.pk for name, other in self.others.items() if given[name]]
        return {"collected_by": given["collected_by"], "along_with": along_with}


def _paragraphs(build: Build, *more: str) -> str:
    order, is_sold = build.order, not build.item.work
    contact = " ".join(filter(None, [order.contact_name, format_phone(order.contact_phone)]))
    notes = [
        is_sold and order.shipping_method and f"The customer chose: {order.shipping_method}",
        is_sold and order.other_goods and f"The order also has:\n{order.other_goods}",
        contact and f"Contact: {contact}",
        order.instructions and f"Instructions: {order.instructions}",
    ]
    return "\n\n".join(str(text) for text in [*notes, *more] if text)


def _about_dispatch(build: Build) -> str:
    order = build.order
    to = filter(None, [order.contact_name or order.name, order.organisation, *order.address.lines])
    label = "\n".join(["Check that the label says:", *to])
    return _paragraphs(build, label, "The customer is sent this tracking number.")


def _about_collection(build: Build) -> str:
    order = build.order
    is_unpaid = (order.balance or 0) > 0 and not (order.on_account or build.item.work)
    unpaid = " It is not recorded as paid for, so ask sales before it goes." * is_unpaid
    return _paragraphs(build, f"It is for {order.name}. Ask for the reference, {order}.{unpaid}")


def _what_stops_it(build: Build) -> str:
    leaving = [other.pk for other in _also_ready(build)]
    return dispatch_gate.refusal(build, timezone.localdate(), leaving) or _doubts(build)


def _doubts(build: Build) -> str:
    came_back = shipment_of(build.checked_as) if build.checked_as else None
    if came_back and came_back.address == build.order.address:
        return "It came back undelivered from this same address."
    return dispatch_gate.OUTDATED_LABEL if build.has_outdated_label else ""


def _may_leave(build: Build) -> bool:
    return not build.refusal(stages.DISPATCH)


LEAVING: list[Action[Build]] = [
    Action(
        "dispatch",
        workflow=dispatching.dispatch,
        role=Role.BUILDER,
        allowed=lambda build: _may_leave(build) and not build.order.is_collection,
        form=DispatchForm,
        button=Button(
            "Dispatch",
            tone="main",
            about=_about_dispatch,
            caution=_what_stops_it,
            template="shipping/partials/unanswered.html",
        ),
        route=Route("Tells the customer.", body=serializers.Dispatch),
    ),
    Action(
        "still-here",
        workflow=dispatching.still_here,
        role=None,
        allowed=lambda build: build.may_have_left(timezone.localdate()),
        button=Button("It has not left", done="{} is still here. Any delay will be told."),
        route=Route("Says that a machine whose label was made has not left."),
    ),
    Action(
        "collected",
        workflow=dispatching.collected,
        role=None,
        allowed=lambda build: _may_leave(build) and build.order.is_collection,
        form=CollectionForm,
        button=Button(
            "Mark as collected", tone="main", about=_about_collection, caution=_what_stops_it
        ),
        route=Route("Records who took it.", body=serializers.Collection),
    ),
    Action(
        "delivered",
        workflow=dispatching.mark_delivered,
        role=None,
        allowed=lambda build: (
            not build.refusal(stages.DELIVER) and return_rules.MAY_HAVE_ARRIVED(build)
        ),
        button=Button("Mark as delivered", tone="main"),
        route=Route("Records its arrival."),
    ),
    Action(
        "correct-tracking",
        workflow=dispatching.correct_tracking,
        role=Role.BUILDER,
        allowed=lambda build: (
            build.is_shipped
            and not (build.was_collected or return_rules.refusal_to_change_dispatch(build))
        ),
        form=CorrectionForm,
        button=Button(
            "Correct tracking number",
            about="The customer is sent the right number.",
            refusal=return_rules.refusal_to_change_dispatch,
        ),
        route=Route("Tells the customer too.", body=serializers.Parcel),
    ),
]

WRITE_BACK = ActionSet[WriteBack](
    model=WriteBack,
    actions=[
        Action(
            "retry",
            workflow=write_backs.try_again,
            role=Role.SALES,
            allowed=lambda job: job.reason,
            button=Button("Try again now", done="It will be tried again within a minute."),
            route=Route("Tries again at once."),
        ),
        Action(
            "dismiss",
            workflow=write_backs.dismiss,
            role=Role.SALES,
            allowed=lambda job: job.reason and rules.DISMISS(job),
            form=ActionForm,
            button=Button(
                "Dismiss",
                about="The shop stops trying. Put the order right in the web shop yourself.",
            ),
            route=Route("Stops trying."),
        ),
    ],
    home=lambda job: page_of(job.shipment.order),
)
