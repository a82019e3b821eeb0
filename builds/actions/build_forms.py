"""The forms behind a build's buttons."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

from django import forms

from builds.models import Build
from builds.rules import setbacks
from builds.stages import Stage
from cobaltshop.selectors.parts import CountedParts
from stock.models import Card
from workshop.declarations.action_forms import ActionForm, ReasonForm
from workshop.forms import FilesField, ScanField, day_picker, tick_for
from workshop.models import Workshop
from workshop.text import sanitise, without_scanner_marks


class MemoryForm(ActionForm):
    dmidecode = forms.CharField(
        label="Paste the output of: sudo dmidecode -t memory",
        required=False,
        max_length=200_000,
        widget=forms.Textarea({"rows": 6}),
        help_text="Or enter the two figures below, which is recorded as a hand entry.",
    )
    installed_gb = forms.IntegerField(
        label="Installed, GB", required=False, min_value=1, max_value=4096
    )
    speed_mts = forms.IntegerField(
        label="Configured speed, MT/s", required=False, min_value=1, max_value=20_000
    )

    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        self.fields["installed_gb"].help_text = f"It should have {record.spec.ram_gb}."
        self.fields["speed_mts"].help_text = f"It should be {record.least_memory_speed} or more."


class EndOfHoldForm(ActionForm):
    until = forms.DateField(
        label="Work can go on from",
        required=False,
        widget=day_picker(),
        help_text=(
            "If you know. The hold then ends by itself, and does not count as a delay: if it moves "
            "the promise, the customer is sent a new one."
        ),
    )

    def starting_values(self, build: Build) -> dict[str, Any]:
        return {"until": build.hold_until}


class HoldForm(EndOfHoldForm, ReasonForm):
    pass


class SwapPartForm(ReasonForm):
    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        parts = CountedParts()
        sold = record.item.as_sold
        own = {*parts.needs(sold.machine_id, sold.extra_skus), *record.parts_fitted}
        if counted := [(sku, part.name) for sku, part in parts.by_sku.items() if sku in own]:
            self.fields["part"] = forms.ChoiceField(
                label="Which part?",
                choices=[("", "One that is not counted"), *counted],
                required=False,
                help_text="Another is taken from the shelf. The old one does not go back.",
            )
        if counted and setbacks.was_just_swapped(record):
            self.fields["again"] = forms.BooleanField(
                label="It is the part that was just swapped, and the new one is faulty too",
                required=False,
            )


class CardScanForm(ActionForm):
    serial = ScanField(label="Scan the sticker on the card that you are fitting")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        scanned = without_scanner_marks(sanitise(self.data.get("serial", "")))
        if Card.objects.with_serials([scanned]).filter(status=Card.Status.USED).exists():
            self.fields["used"] = tick_for(
                scanned,
                "A customer has had this card. I mean to fit a used one",
                "Scan another card, or tick this.",
            )


class PackForm(ActionForm):
    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        note, self.checklist = record.item.workshop_note, Workshop.current().checklist
        self.own = [*record.item.extra_names, *[f"Note: {note}"] * bool(note)]
        for n, what in enumerate([*self.own, *self.checklist]):
            self.fields[f"done{n}"] = forms.BooleanField(
                label=what, error_messages={"required": "Check this on the machine, and tick it."}
            )
        self.fields |= {
            "inside": FilesField("Photo inside the case", camera=True),
            "boxed": FilesField("Photo of it boxed", camera=True),
            "for_customer": forms.BooleanField(
                label="Show the photos on the customer's page", required=False, initial=True
            ),
        }

    def arguments(self) -> dict[str, Any]:
        given, names = self.cleaned_data, {"inside": "Inside the case", "boxed": "Boxed"}
        return {
            "extras_fitted": bool(self.own),
            "checked": self.checklist,
            "photos": [
                replace(photo, name=f"{title}{PurePath(photo.name).suffix}")
                for name, title in names.items()
                for photo in given[name]
            ],
            "for_customer": given["for_customer"],
        }


class ChangeForm(ActionForm):
    def __init__(self, *args: Any, record: Build, **kwargs: Any) -> None:
        super().__init__(*args, record=record, **kwargs)
        if record.stage != Stage.ASSEMBLY:
            self.fields["parts_change"] = forms.TypedChoiceField(
                label="Does a part have to go in or come out?",
                choices=[
                    ("yes", "Yes: it goes back to assembly, and needs both checks again"),
                    ("no", "No: its checks still count"),
                ],
                coerce=lambda answer: answer == "yes",
                widget=forms.RadioSelect,
            )

    def arguments(self) -> dict[str, Any]:
        return {"parts_change": self.cleaned_data.get("parts_change", False)}
