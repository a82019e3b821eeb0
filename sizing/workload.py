"""What a buyer says they will run, and the one validator for it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, Self

from sizing import catalogue, quantisation
from sizing.choices import (
    CACHE_LABELS,
    CHOICES,
    LABELS,
    OFFLOAD_ANSWERS,
    QUANTISED,
    Kind,
    KvCache,
    Objective,
    Offload,
    Optimizer,
    Precision,
    Software,
    Task,
)
from sizing.field_parsers import (
    MAX_PARAMS_B,
    MAX_TEXT,
    ParseError,
)
from sizing.workload_parsers import PARSERS
from workshop.errors import Invalid


@dataclass(frozen=True)
class Workload:
    """None means undeclared. Defaults are applied when the job is estimated, never stored."""

    model: str | None = None
    params_b: float | None = None
    task: Task | None = None
    precision: Precision | None = None
    optimizer: Optimizer | None = None
    offload: Offload | None = None
    seq_len: int | None = None
    batch_size: int | None = None
    grad_checkpointing: bool | None = None
    lora_rank: int | None = None
    layers: int | None = None
    hidden: int | None = None
    intermediate: int | None = None
    heads: int | None = None
    kv_heads: int | None = None
    head_dim: int | None = None
    vocab: int | None = None
    experts: int | None = None
    experts_active: int | None = None
    tied_embeddings: bool | None = None
    software: Software | None = None
    kv_cache: KvCache | None = None
    bits_per_weight: float | None = None
    objective: Objective | None = None
    images: bool | None = None  # whether the training data has images in it
    chunked_loss: bool | None = None
    quantised_experts: bool | None = None
    trains_embeddings: bool | None = None  # as well as the adapters
    kind: Kind | None = None
    kv_per_token: int | None = None
    windowed_kv_per_token: int | None = None
    window: int | None = None
    state_size: int | None = None
    expert_params_b: float | None = None
    encoder_params_b: float | None = None
    grad_accumulation: int | None = None  # the batches in each step of the optimiser

    @property
    def declared(self) -> bool:
        return bool(self.as_dict())

    @property
    def is_quantised(self) -> bool:
        return self.precision in QUANTISED or (self.bits_per_weight or 16) < 15

    def look_up_in(self, known: catalogue.Catalogue) -> catalogue.Lookup:
        found = known.look_up(self.model, self.params_b)
        if self.software is Software.OLLAMA and found.matches and not self.params_b:
            # Ollama reads a name with no tag as "latest".
            return found if found.name.size_b else known.look_up(f"{self.model} ollama latest")
        return found

    def as_dict(self) -> dict[str, Any]:
        return {
            field: value.value if isinstance(value, StrEnum) else value
            for field, value in vars(self).items()
            if value is not None
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Reverses `as_dict`. Anything that a person typed goes through `parse_workload`."""
        values: dict[str, Any] = {
            name: CHOICES[name](value) if name in CHOICES else value
            for name, value in stored.items()
        }
        return cls(**values)

    def describe(self) -> str:
        if not self.declared:
            return "No workload declared"
        return ", ".join([self._subject(), *self._settings()])

    def _subject(self) -> str:
        task = LABELS[self.task] if self.task else "Unstated use"
        size = f"{self.params_b:g}B" if self.params_b else ""
        if self.model:
            model = f"{self.model} ({size})" if size else self.model
        elif size:
            article = "an" if size[0] == "8" or int(self.params_b or 0) in (11, 18) else "a"
            model = f"{article} {size} model"
        else:
            return f"{task}, {self.kind} model" if self.kind else task
        joiner = " with" if self.task in (Task.INFERENCE, Task.OTHER) else " of"
        return f"{task}{joiner} {model}"

    def _settings(self) -> Iterator[str]:
        if self.bits_per_weight:
            yield f"{self.bits_per_weight:g} bits a weight"
        precision = None if self.bits_per_weight else self.precision
        offload = None if self.offload is Offload.AUTO else self.offload
        chosen = (precision, self.objective, self.software, self.optimizer, offload)
        yield from (LABELS[each] for each in chosen if each)
        if self.images:
            yield "on images"
        if self.kv_cache:
            yield CACHE_LABELS[self.kv_cache]
        if self.seq_len:
            yield f"{self.seq_len:,} tokens"
        if self.batch_size:
            yield f"batch {self.batch_size:,}"
        if self.grad_accumulation:
            yield f"accumulation {self.grad_accumulation:,}"
        if self.lora_rank:
            yield f"rank {self.lora_rank:,}"
        if self.grad_checkpointing is not None:
            yield f"checkpointing {'on' if self.grad_checkpointing else 'off'}"


FIELDS: tuple[str, ...] = tuple(field.name for field in fields(Workload))
# Sheets and web shops had columns such as "Software" and "Kind" for their own purposes before these
# were workload fields, so there they count only as `without_foreign_values` allows.
LATER_FIELDS: tuple[str, ...] = FIELDS[FIELDS.index("software") :]


def parse_workload(data: object) -> Workload:
    """Raises `Invalid`, naming every bad field."""
    if _is_blank(data):
        return Workload()
    if not isinstance(data, Mapping):
        raise Invalid({"workload": "Give the workload as an object with named fields."})
    values, errors = {}, {}
    for key, value in _spelt_out(data).items():
        if key not in PARSERS:
            errors[_printable(key)] = "This is not a workload field."
        elif not _is_blank(value):
            try:
                values[key] = PARSERS[key](value)
            except ParseError as why:
                errors[key] = str(why)
    workload = Workload(**values)
    if "params_b" not in errors:
        errors.update(_model_errors(workload))
    errors.update(_combination_errors(workload))
    if errors:
        raise Invalid(errors)
    return workload


def is_valid(name: str, value: object) -> bool:
    try:
        parse_workload({name: value})
    except Invalid:
        return False
    return True


def without_foreign_values(given: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves out a later field unless it is valid, and stands beside some other answer."""
    earlier = {name: value for name, value in given.items() if name not in LATER_FIELDS}
    if all(map(_is_blank, earlier.values())):
        return earlier
    return {
        name: value for name, value in given.items() if name in earlier or is_valid(name, value)
    }


def _spelt_out(data: Mapping[Any, object]) -> Mapping[Any, object]:
    """A task of "GRPO" or a precision of "Q6_K" answers two fields at once."""
    implied: dict[str, object] = {}
    task, precision = (data.get(name) for name in ("task", "precision"))
    if isinstance(task, str) and task.strip().lower() in ("dpo", "orpo", "kto", "grpo", "ppo"):
        implied |= {"task": Task.TRAINING, "objective": task}
    if isinstance(precision, str) and _is_blank(data.get("bits_per_weight")):
        try:
            PARSERS["precision"](precision)
        except ParseError:
            implied |= _from_a_release(precision.lower())
    return {**data, **implied}


def _from_a_release(label: str) -> dict[str, object]:
    """Reads a precision as a model's page gives it, with its maker's and its tool's names."""
    stated, rest = quantisation.take_from(label[:MAX_TEXT])
    # Another figure or a choice would make it doubtful.
    if not stated or len(label) > MAX_TEXT or re.search(r"\d|\b(or|not|to)\b", rest):
        return {}
    if len(quantisation.gguf_tags_in(label)) > 1:
        return {}
    if stated.is_gguf or stated.embeddings[1] < 16:
        return {"precision": None, "bits_per_weight": stated.usual_bits}
    if 4 <= stated.usual_bits < 5:
        is_mixed = re.search("fp8|mixed", label)
        return {"precision": Precision.MIXED_4 if is_mixed else Precision.BITS_4}
    whole = {8: Precision.BITS_8, 16: Precision.BF16, 32: Precision.FP32}.get(int(stated.mlp[0]))
    return {"precision": whole, "bits_per_weight": None if whole else stated.usual_bits}


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _printable(key: object) -> str:
    text = key[:60] if isinstance(key, str) and key else "workload"
    return text if text.isprintable() else ascii(text)


def _model_errors(workload: Workload) -> Iterator[tuple[str, str]]:
    if not workload.model or workload.task is Task.OTHER:
        return
    found, size = workload.look_up_in(catalogue.BUILT_IN), workload.params_b
    if found.model and not is_config_of(found.model, workload):
        yield "model", f"The pasted config is not {found.known_as}'s. Which model do you mean?"
    if size is None:
        if (found.name.size_b or 0) > MAX_PARAMS_B:
            yield "model", f"The size in this name is over {MAX_PARAMS_B:,} billion parameters."
        return
    named = found.matches if found.name.size_b else ()
    if named and not any(catalogue.has_size(entry, size) for entry in named):
        name, billions = found.known_as, round(named[0].model.params_b, 2)
        known = f"{name} has {billions:g} billion parameters"
        yield "params_b", f"{known}, not {size:g}. Which is right, the name or the size?"


def is_config_of(model: catalogue.Model, workload: Workload) -> bool:
    """True if the workload has no pasted dimensions, or they are this model's."""
    known = (model.shape.layers, model.shape.hidden)
    return workload.kv_per_token is None or (workload.layers, workload.hidden) == known


def _combination_errors(workload: Workload) -> Iterator[tuple[str, str]]:
    task, offload, part = workload.task, workload.offload, OFFLOAD_ANSWERS[Offload.LAYERS]
    if task is Task.FULL and workload.precision in QUANTISED:
        yield "precision", "Quantised weights cannot be fully trained. Choose QLoRA, or bf16."
    if task is Task.INFERENCE and offload is Offload.ZERO2:
        yield "offload", f"ZeRO-2 is for training. To run a model, choose “{part}”."
    if offload is Offload.LAYERS and task not in (Task.INFERENCE, Task.OTHER, None):
        yield "offload", f"“{part}” is for running a model. To train, choose ZeRO or FSDP offload."
