"""Says what was understood about a workload, and what was assumed where it said nothing."""

from collections.abc import Iterator

from sizing import catalogue
from sizing.choices import (
    CACHE_LABELS,
    LABELS,
    TRAINING_OFFLOADS,
    Objective,
    Offload,
    Precision,
    Software,
    Task,
)
from sizing.inference import habits_of
from sizing.resolved_workload import ADAPTER_TASKS, ResolvedWorkload
from sizing.training import may_stay_unquantised
from sizing.workload import Workload

Line = tuple[str, str]


def understood(workload: Workload, resolved: ResolvedWorkload) -> tuple[Line, ...]:
    """A few labelled lines, for the buyer to check before they trust the answer."""
    task = LABELS[resolved.task]
    if resolved.task is not Task.INFERENCE:
        task += f", by {LABELS[resolved.objective]}" * (resolved.objective is not Objective.SFT)
        task += ", on images" * resolved.images
    length = f"{resolved.seq_len:,} tokens{' (assumed)' * (workload.seq_len is None)}"
    length += f", {resolved.batch_size:,} at a time"
    if workload.kv_cache and resolved.task is Task.INFERENCE:
        length += f", {CACHE_LABELS[resolved.kv_cache]}"
    stored = " or ".join(each.label for each in resolved.formats)
    if resolved.formats[0].is_quantised and "bits a weight" not in stored:
        stored += f", about {resolved.bits_per_weight:.1f} bits a weight"
    offload = offload_in_words(resolved.offload, mixture=resolved.mixture)
    is_offloaded = resolved.offload is not Offload.NONE
    return (
        ("Model", _model(workload, resolved)),
        ("Job", task + " (assumed)" * (workload.task is not resolved.task)),
        ("Weights", stored + " (assumed)" * _weights_are_assumed(workload, resolved)),
        ("Length", length),
        ("Software", LABELS[resolved.software] if resolved.software else "Not given"),
        ("Offload", offload[0].upper() + offload[1:] if is_offloaded else "None"),
    )


def understood_so_far(workload: Workload) -> tuple[Line, ...]:
    """What was read from a workload that says too little to be sized."""
    lines = {"Read so far": workload.describe() if workload.declared else ""}
    if workload.layers and workload.hidden:
        experts = f", {workload.experts:,} experts" if (workload.experts or 1) > 1 else ""
        lines["Dimensions"] = f"{workload.layers} layers, {workload.hidden:,} wide{experts}"
    return tuple((label, text) for label, text in lines.items() if text)


def offload_in_words(offload: Offload, *, mixture: bool) -> str:
    if offload is Offload.LAYERS and mixture:
        return "some of its experts in system RAM"
    return LABELS[offload]


def _billions(resolved: ResolvedWorkload) -> str:
    return f"{round(resolved.params_b, 2 if resolved.params_b < 10 else 1) or resolved.params_b:g}"


def _model(workload: Workload, resolved: ResolvedWorkload) -> str:
    found = resolved.found
    size = f"{_billions(resolved)}B parameters" + ", a mixture of experts" * resolved.mixture
    if found.model and found.model.is_looked_up:
        return f"{found.known_as}, as Hugging Face has it: {size}"
    if found.model:
        return f"{'One made from ' * (not found.is_exact)}{found.known_as}: {size}"
    if workload.kv_per_token is not None:
        return f"From the pasted config: {size}"
    if found.candidates:
        return f"One of several with that name: about {size}"
    if workload.model:
        return f"A language model that we do not know: about {size}"
    return f"A language model of about {size}"


def _weights_are_assumed(workload: Workload, resolved: ResolvedWorkload) -> bool:
    stated = workload.precision or workload.bits_per_weight or resolved.found.name.format
    return resolved.task is Task.INFERENCE and not stated


def assumptions(workload: Workload, resolved: ResolvedWorkload) -> tuple[str, ...]:
    method_notes = _inference_notes if resolved.task is Task.INFERENCE else _training_notes
    return (
        *_model_notes(workload, resolved),
        *_default_notes(workload, resolved),
        *method_notes(workload, resolved),
    )


def _model_notes(workload: Workload, resolved: ResolvedWorkload) -> Iterator[str]:
    found, size = resolved.found, f"{_billions(resolved)} billion parameters"
    if found.model:
        yield f"The model is taken to be {found.known_as}, with {size}."
    elif workload.params_b is None and found.candidates:
        yield f"The name could mean more than one model, and those that we know have about {size}."
    elif workload.params_b is None:
        yield f"We do not know this model, so its size is read from its name: {size}."
    elif found.name.size_b and not catalogue.about_equal(resolved.params_b, found.name.size_b):
        yield f"The name suggests {found.name.size_b:g}B, but we used the size you gave: {size}."
    if not resolved.has_known_dimensions:
        yield (
            "Dimensions that were not given come from models of a similar size: the most "
            "demanding for the safe figure, the least for the floor. Look the model up, or paste "
            "its config.json, for a closer answer."
        )
    tags = ", ".join(tag.upper() for tag, _ in found.model.copies if tag) if found.model else ""
    if tags and not resolved.formats[0].label.endswith(" file"):
        yield f"The repository has only {tags}, so this copy's size is a usual one."
    if resolved.mixture:
        yield "Every expert has to be in memory, so all parameters count, not only the active ones."


def _default_notes(workload: Workload, resolved: ResolvedWorkload) -> Iterator[str]:
    if workload.task is not resolved.task:
        yield f"{LABELS[resolved.task]} is assumed, going by the settings given."
    if resolved.found.name.format in resolved.formats:
        yield f"The name says how the weights are stored: {resolved.formats[0].label}."
    elif resolved.task is Task.FULL and workload.precision is None:
        yield "Precision: bf16 (mixed)."
    elif workload.precision is None:
        yield f"Precision: {resolved.formats[0].label}."
    if workload.seq_len is None:
        yield f"Sequences are at most {resolved.seq_len:,} tokens long."
    if workload.batch_size is None:
        yield "The batch size is 1."
    if workload.offload is None:
        yield "Nothing is offloaded to system RAM."


def _inference_notes(workload: Workload, resolved: ResolvedWorkload) -> Iterator[str]:
    habits = habits_of(resolved)
    if resolved.found.name.is_ollama_tag and _weights_are_assumed(workload, resolved):
        yield "An Ollama tag is 4-bit unless it says otherwise."
    if resolved.software is None and habits.reads_gguf:
        yield "The model is split by llama.cpp, or by a program built on it such as Ollama."
    elif resolved.software is None:
        yield "The software may read a whole prompt in one pass. Name it for a closer answer."
    if habits.card_share < 1:
        yield f"It uses {habits.card_share:.0%} of the card, and fills what is spare with cache."
    if workload.kv_cache is None:
        yield "The KV cache is kept in 16 bits, for the full length of every sequence."


def _training_notes(workload: Workload, resolved: ResolvedWorkload) -> Iterator[str]:
    habits, most = resolved.habits, resolved.bounds.most
    if workload.software and not resolved.software:
        yield f"{LABELS[workload.software]} does not train models, so the software is not known."
    if workload.optimizer is None:
        yield "The optimiser is Adam or AdamW."
    if workload.grad_checkpointing is None:
        yield "Gradient checkpointing is on."
    if resolved.task in ADAPTER_TASKS:
        yield f"Adapters of rank {resolved.lora_rank:,} are on every linear layer."
    if resolved.offload is Offload.FSDP:
        yield "FSDP means FSDP2 here: FSDP1 does not shard on one GPU."
    if resolved.task is Task.FULL and resolved.offload in set(TRAINING_OFFLOADS) - {
        Offload.ZERO3_PARAMS
    }:
        yield "The offloaded optimiser is counted as Adam on the CPU, whichever one is named."
    if resolved.task is Task.FULL and workload.precision is Precision.PURE_BF16:
        yield "No fp32 copy of the weights is kept."
    if resolved.software is Software.AXOLOTL and workload.chunked_loss is None:
        yield "Axolotl's cut cross-entropy plugin is switched on. Without it, far more is needed."
    elif habits.chunked_loss:
        yield "The loss is worked out a few tokens at a time."
    if habits.offloads_checkpoints and resolved.grad_checkpointing:
        yield "Checkpoints are kept in system RAM."
    if may_stay_unquantised(resolved):
        part = "experts" if most.expert_params else "hybrid layers"
        yield f"The safe figure allows for this model's {part} being left in 16 bits."
    elif resolved.task is Task.QLORA and most.expert_params:
        yield "The experts are quantised too, which Axolotl does only with quantize_moe_experts."
    if most.embedding_params > 2 * most.table_params and not resolved.images:
        yield "The training data is text, with no images."
    yield "Attention is memory-efficient (FlashAttention or PyTorch's SDPA)."
