"""A workload for a language model, with its model looked up and its defaults filled in."""

import math
from dataclasses import dataclass, replace

from sizing import footprint, other_models, quantisation, weights
from sizing.catalogue import BUILT_IN, Catalogue, Likeness, Lookup
from sizing.choices import (
    FOUR_BIT,
    INFERENCE_SOFTWARE,
    TRAINING_OFFLOADS,
    TRAINING_SOFTWARE,
    KvCache,
    Objective,
    Offload,
    Optimizer,
    Precision,
    Software,
    Task,
)
from sizing.memory import MemoryRange
from sizing.model_names import parse_name
from sizing.quantisation import Format
from sizing.shape import DIMENSIONS
from sizing.software import HABITS, Habits
from sizing.workload import Workload

DEFAULT_RANK = 16
# The size in a name is rounded, and may leave out the embeddings: "7B" has meant 6.7 and 7.7.
NAME_SIZE_RANGE = (0.95, 1.1)
IMAGE_ENCODER_B = 1
ADAPTER_TASKS = (Task.LORA, Task.QLORA)


@dataclass(frozen=True)
class ResolvedWorkload:
    found: Lookup
    params_b: float
    bounds: footprint.Bounds
    mixture: bool
    task: Task  # inference, full, lora or qlora
    method_is_assumed: bool  # full training stands in for a method that has not been chosen
    precision: Precision  # of the arithmetic; `formats` says how the weights are stored
    formats: tuple[Format, ...]
    weights: MemoryRange
    software: Software | None
    habits: Habits
    optimizer: Optimizer
    offload: Offload
    seq_len: int
    batch_size: int
    grad_accumulation: int
    kv_cache: KvCache
    grad_checkpointing: bool
    lora_rank: int
    objective: Objective
    images: bool
    trains_embeddings: bool
    is_unrecognised: bool  # nothing but a size in its name suggests a language model

    @property
    def params(self) -> float:
        return self.params_b * 1e9

    @property
    def has_known_dimensions(self) -> bool:
        return self.bounds.least == self.bounds.most

    @property
    def longest_seq_len(self) -> float:
        return (self.found.model and self.found.model.context) or math.inf

    @property
    def tokens(self) -> int:
        return self.seq_len * self.batch_size

    @property
    def width(self) -> int:
        """How many times more memory the arithmetic takes than it would in 16 bits."""
        return 2 if self.precision is Precision.FP32 else 1

    @property
    def bits_per_weight(self) -> float:
        """The likeliest figure over the whole model."""
        low = 8 * self.weights.floor / self.bounds.least.params
        high = 8 * self.weights.safe / self.bounds.most.params
        fewest, most = self.formats[0].mlp
        # Most releases of a format quantise nearly all that they can.
        return min((low + high) / 2, low + max(0.4, (most - fewest) / 2))


def resolve_workload(
    workload: Workload, catalogue: Catalogue = BUILT_IN
) -> ResolvedWorkload | None:
    """Returns None if the size or the task is unknown, or the work is not a language model."""
    found = workload.look_up_in(catalogue)
    asked, sizes = infer_task(workload), sizes_b(workload, found)
    if asked in (None, Task.OTHER) or sizes is None or other_models.kind_of(workload, found):
        return None
    mixture = (workload.experts or _experts(found)) > 1
    bounds = _bounds(workload, found, sizes, is_mixture=mixture)
    task: Task = asked
    if asked is Task.INFERENCE:
        software = _inference_software(workload, found)
        habits = HABITS[software]
        formats = weights.formats_for_inference(
            workload, found, software, reads_gguf=habits.reads_gguf
        )
    else:
        task, formats = _training_method(workload, found, asked)
        software = None if workload.software in INFERENCE_SOFTWARE else workload.software
        habits = _training_habits(workload, found, software)
    return ResolvedWorkload(
        found=found,
        params_b=(sizes[0] + sizes[1]) / 2,
        bounds=bounds,
        mixture=mixture,
        task=task,
        method_is_assumed=(asked, task) == (Task.TRAINING, Task.FULL)
        and workload.offload not in TRAINING_OFFLOADS,
        precision=workload.precision or Precision.BF16,
        formats=formats,
        weights=weights.weight_bytes(bounds, formats),
        software=software,
        habits=habits,
        optimizer=workload.optimizer or Optimizer.ADAM,
        offload=workload.offload or Offload.NONE,
        seq_len=workload.seq_len or _default_seq_len(habits, found),
        batch_size=workload.batch_size or 1,
        grad_accumulation=workload.grad_accumulation or 1,
        kv_cache=workload.kv_cache or KvCache.BITS_16,
        grad_checkpointing=workload.grad_checkpointing is not False,
        lora_rank=workload.lora_rank or DEFAULT_RANK,
        objective=workload.objective or Objective.SFT,
        trains_embeddings=bool(workload.trains_embeddings),
        is_unrecognised=bool(found.name.words)
        and not (found.matches or found.name.says_language or workload.params_b or workload.kind),
        images=found.name.sees_images if workload.images is None else workload.images,
    )


def as_qlora(resolved: ResolvedWorkload) -> ResolvedWorkload:
    """The lightest way to train the same model."""
    formats = (quantisation.INT4,)
    stored = weights.weight_bytes(resolved.bounds, formats)
    return replace(resolved, task=Task.QLORA, formats=formats, weights=stored, offload=Offload.NONE)


def sizes_b(workload: Workload, found: Lookup) -> tuple[float, float] | None:
    """The least and the most parameters that the model can have, in billions."""
    if workload.params_b and not found.model and found.likeness is not Likeness.DISPUTED:
        return workload.params_b, workload.params_b
    return found.sizes_b


def infer_task(workload: Workload) -> Task | None:
    """The declared task, or the one that the other settings leave no doubt about."""
    if workload.task:
        return workload.task
    if workload.offload is Offload.LAYERS:
        return Task.INFERENCE
    if workload.lora_rank:
        return Task.LORA
    if workload.offload in TRAINING_OFFLOADS or workload.optimizer or workload.objective:
        return Task.TRAINING
    if workload.software in INFERENCE_SOFTWARE or workload.kv_cache:
        return Task.INFERENCE
    if workload.software in TRAINING_SOFTWARE:
        return Task.TRAINING
    name = parse_name(workload.model or "")
    return Task.INFERENCE if name.is_ollama_tag or (name.format and name.format.is_gguf) else None


def _default_seq_len(habits: Habits, found: Lookup) -> int:
    context = found.model.context if found.model else 0
    return min(habits.default_seq_len, context or habits.default_seq_len)


def _experts(found: Lookup) -> int:
    known = (found.model,) if found.model else found.candidates
    return max((model.shape.experts for model in known), default=1 + found.name.is_mixture)


def _bounds(
    workload: Workload, found: Lookup, sizes: tuple[float, float], *, is_mixture: bool
) -> footprint.Bounds:
    values = vars(workload)
    declared = tuple((name, values[name]) for name in DIMENSIONS if values[name] is not None)
    if found.model:
        return footprint.for_known_model(found.model, declared)
    least, most = sizes
    if not workload.params_b and not found.candidates:
        least, most = least * NAME_SIZE_RANGE[0], most * NAME_SIZE_RANGE[1]
        most += IMAGE_ENCODER_B * found.name.sees_images
    return footprint.for_unknown_model(least, most, declared, is_mixture=is_mixture)


def _inference_software(workload: Workload, found: Lookup) -> Software | None:
    if workload.software:
        return workload.software
    if found.name.format and found.name.format.is_gguf and not found.name.is_ollama_tag:
        return Software.LLAMA_CPP
    return Software.OLLAMA if found.name.is_ollama_tag else None


def _training_method(
    workload: Workload, found: Lookup, asked: Task
) -> tuple[Task, tuple[Format, ...]]:
    """A GGUF file cannot be trained, so its name only says which model is meant."""
    stated = found.name.format
    named = stated if stated and stated.is_quantised and not stated.is_gguf else None
    bits = workload.bits_per_weight or 16
    if asked is Task.FULL or not (named or workload.is_quantised or asked is Task.QLORA):
        plain = quantisation.BITS_32 if workload.precision is Precision.FP32 else None
        has_adapters = asked is Task.LORA or (asked is Task.TRAINING and workload.lora_rank)
        return Task.LORA if has_adapters else Task.FULL, (plain or quantisation.BITS_16,)
    # With QLoRA, "bf16" is the precision of the arithmetic. The weights are still quantised.
    usual = quantisation.FP8 if workload.precision is Precision.BITS_8 else quantisation.INT4
    if workload.precision in FOUR_BIT and named and named.mlp[0] >= 8:
        named = None
    return Task.QLORA, (weights.exactly(bits) if bits < 15 else named or usual,)


def _training_habits(workload: Workload, found: Lookup, software: Software | None) -> Habits:
    habits = HABITS[software]
    if software is Software.UNSLOTH and found.model and found.model.nominal_bits == 4:
        # Unsloth publishes its own copies of such models, with experts that it can quantise.
        habits = replace(habits, quantises_experts=True)
    if workload.chunked_loss is not None:
        habits = replace(habits, chunked_loss=workload.chunked_loss)
    if workload.quantised_experts is not None:
        habits = replace(habits, quantises_experts=workload.quantised_experts)
    return habits
