"""The form in which a buyer or staff say what a machine will run."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django import forms

from sizing import other_models
from sizing.assessor import catalogue_for
from sizing.choices import (
    CACHE_LABELS,
    LABELS,
    OFFLOAD_ANSWERS,
    Objective,
    Offload,
    Optimizer,
    Precision,
    Software,
    Task,
)
from sizing.resolved_workload import sizes_b
from sizing.revision import revise, suits
from sizing.workload import FIELDS, Workload, is_valid
from workshop.errors import Invalid
from workshop.forms import ShopForm

_TASKS = {
    Task.INFERENCE: "Run a model (inference)",
    Task.QLORA: "Fine-tune with QLoRA",
    Task.LORA: "Fine-tune with LoRA",
    Task.FULL: "Full training",
    Task.TRAINING: "Train, method not decided",
    Task.OTHER: "Something else",
}
_ASKED = ("task", "model", "params_b", "software", "offload")
_FOLDED = (
    *("precision", "bits_per_weight", "seq_len", "batch_size", "kv_cache"),
    *("optimizer", "grad_accumulation", "grad_checkpointing", "lora_rank", "objective", "images"),
)


def _typed(label: str, example: str = "", **attrs: str) -> forms.CharField:
    placeholder = {"placeholder": f"For example, {example}"} if example else {}
    widget = forms.TextInput(placeholder | {"autocomplete": "off"} | attrs)
    return forms.CharField(label=label, required=False, widget=widget)


class OffloadSelect(forms.Select):
    """Offers only what suits the task. `workload.js` does the same as the task is changed."""

    task = ""

    def create_option(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(*args, **kwargs)
        tasks = [task for task in Task if suits(option["value"], task)]
        is_unsuitable = self.task in set(Task) - set(tasks) and not option["selected"]
        option["attrs"] |= {"data-tasks": " ".join(tasks)}
        option["attrs"] |= dict.fromkeys(["hidden", "disabled"], is_unsuitable)
        return option


def _chosen(
    label: str,
    choices: Mapping[Any, str],
    unknown: str = "",
    widget: type[forms.Select] = forms.Select,
) -> forms.CharField:
    """A CharField, because shared links may use any spelling that `parse_workload` knows."""
    options = [(unknown, "Don't know"), *((str(value), text) for value, text in choices.items())]
    return forms.CharField(label=label, required=False, widget=widget(choices=options))


def _labelled(members: Iterable[StrEnum]) -> dict[StrEnum, str]:
    return {member: LABELS[member] for member in members}


def _as_typed(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _hidden() -> forms.CharField:
    return forms.CharField(required=False, widget=forms.HiddenInput)


class WorkloadForm(ShopForm):
    task = _chosen("What will the machine do?", _TASKS)
    model = _typed("Which model?", "qwen3:32b", list="known-models")
    params_b = _typed("Or how big is it?", "30B")
    software = _chosen("With which software?", _labelled(Software))
    offload = _chosen(
        "Any offload to system memory?", OFFLOAD_ANSWERS, Offload.AUTO.value, OffloadSelect
    )

    precision = _chosen("Precision", _labelled(Precision))
    bits_per_weight = _typed("Or bits for each weight", "4.5")
    seq_len = _typed("Sequence length, in tokens", "32k")
    batch_size = _typed("Batch size", "1")
    kv_cache = _chosen("KV cache, for inference", CACHE_LABELS)
    optimizer = _chosen("Optimiser", _labelled(Optimizer))
    grad_accumulation = _typed("Gradient accumulation steps", "8")
    grad_checkpointing = _chosen("Gradient checkpointing", {True: "On", False: "Off"})
    lora_rank = _typed("LoRA rank", "16")
    objective = _chosen("Kind of training", _labelled(Objective) | {Objective.SFT: "Supervised"})
    images = _chosen("Training on images?", {True: "Yes", False: "No"})
    config = forms.CharField(
        label="Or paste a config",
        help_text=(
            "The model's config.json, a file for DeepSpeed, accelerate, Axolotl, LLaMA-Factory or "
            "torchtune, or several together."
        ),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
    )
    # The values that the page was drawn with, which tell a new answer from a leftover one.
    shown = _hidden()

    workload: Workload

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields |= {name: _hidden() for name in FIELDS if name not in self.fields}

    @staticmethod
    def values_for(stored: Mapping[str, Any]) -> dict[str, Any]:
        """A stored workload that names no offload has none, which is not "Don't know"."""
        values = {name: _as_typed(value) for name, value in stored.items()}
        return {"offload": Offload.NONE.value} | values if values else {}

    @property
    def asked(self) -> list[forms.BoundField]:
        self.fields["offload"].widget.task = self["task"].value()
        return [self[name] for name in _ASKED]

    @property
    def folded(self) -> list[forms.BoundField]:
        return [self[name] for name in (*_FOLDED, "config")]

    @property
    def unfolded(self) -> bool:
        """Whatever bears on the answer is in sight."""
        return any(field.errors or field.value() not in (None, "") for field in self.folded)

    @property
    def carried(self) -> list[forms.BoundField]:
        """What a pasted config said that has no box of its own."""
        unseen = (self[name] for name in FIELDS if name not in (*_ASKED, *_FOLDED))
        given = (field for field in unseen if field.value() not in (None, ""))
        # Nobody could correct a hidden value, so a bad one is reported once and then dropped.
        return [field for field in given if is_valid(field.name, field.value())]

    @property
    def shown_now(self) -> str:
        """A page that is drawn again before it is understood keeps the values it began with."""
        values = {name: self[name].value() for name in FIELDS}
        given = {name: value for name, value in values.items() if value not in (None, "")}
        return self["shown"].value() or urlencode({"offload": Offload.AUTO.value} | given)

    def clean(self) -> None:
        typed = {name: value for name in FIELDS if (value := self.cleaned_data.get(name))}
        shown = self.cleaned_data.get("shown")
        before = dict(parse_qsl(shown)) if shown else None
        try:
            self.workload = revise(before, typed, self.cleaned_data.get("config", ""))
            _ask_which_model(self.workload)
        except Invalid as error:
            visible = {*_ASKED, *_FOLDED, "config"}
            self.reject({k if k in visible else "": why for k, why in error.errors.items()})
        if not self.errors:
            self._show_as_understood()

    def _show_as_understood(self) -> None:
        """If the page is drawn again, the pasted text has become the values that it gave."""
        data, understood = self.data.copy(), self.workload.as_dict()  # type: ignore[attr-defined]
        for name in (*FIELDS, "config", "shown"):
            data[self.add_prefix(name)] = _as_typed(understood.get(name, ""))
        self.data = data


def _ask_which_model(workload: Workload) -> None:
    found = workload.look_up_in(catalogue_for(workload))
    is_sized = workload.task is Task.OTHER or other_models.kind_of(workload, found)
    if found.candidates and not is_sized and not sizes_b(workload, found):
        raise Invalid({"model": found.question})
