"""The changes that could be made to a workload so that it needs less memory, and their names."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from sizing.choices import (
    CACHE_LABELS,
    LABELS,
    QUANTISED,
    KvCache,
    Offload,
    Optimizer,
    Precision,
    Software,
    Task,
)
from sizing.resolved_workload import DEFAULT_RANK, ResolvedWorkload
from sizing.understanding import offload_in_words
from sizing.weights import has_smaller_copies

SHORTEST_SEQ_LEN = 512

Changes = dict[str, Any]

# GGUF files that most models are published as, with their bits for each weight.
_SMALLER_COPIES = {8.5: "8-bit", 6.6: "6-bit", 4.9: "4-bit", 3.7: "3-bit", 2.9: "2-bit"}
_PHRASES = {
    "seq_len": "sequences of {:,} tokens",
    "batch_size": "a batch size of {:,}",
    "lora_rank": "rank {}",
    "grad_checkpointing": "gradient checkpointing",
}


def configurations(resolved: ResolvedWorkload) -> Iterator[Changes]:
    """Yields ways to run the same model, starting with those closest to what was asked for."""
    return _for_inference(resolved) if resolved.task is Task.INFERENCE else _for_training(resolved)


def _for_inference(resolved: ResolvedWorkload) -> Iterator[Changes]:
    # A file that llama.cpp cannot split may be swapped for a GGUF of the same size.
    limit = resolved.bits_per_weight + (0.5 if resolved.formats[0].card_only else -0.4)
    has_copies = has_smaller_copies(resolved.found.model)
    smaller = [bits for bits in _SMALLER_COPIES if has_copies and bits < limit]
    # These copies are for llama.cpp, which also reads a long prompt in pieces.
    in_llama_cpp = {} if resolved.habits.reads_gguf else {"software": Software.LLAMA_CPP}
    copies: list[Changes] = [{"bits_per_weight": bits} | in_llama_cpp for bits in smaller]
    has_gguf = not resolved.found.name.format and (
        resolved.precision in QUANTISED or not has_copies
    )
    same: list[Changes] = [{}, in_llama_cpp] if in_llama_cpp and has_gguf else [{}]
    for copy in (*same, *copies):
        if resolved.offload is not Offload.NONE:
            yield copy | {"offload": Offload.NONE}
        yield copy
        if resolved.offload is not Offload.LAYERS:
            yield copy | {"offload": Offload.LAYERS}
    if resolved.kv_cache is KvCache.BITS_16:
        yield {"kv_cache": KvCache.BITS_8}


def _for_training(resolved: ResolvedWorkload) -> Iterator[Changes]:
    to_16_bit = (Precision.BF16,) if resolved.precision is Precision.FP32 else ()
    no_offload: Changes = {} if resolved.offload is Offload.NONE else {"offload": Offload.NONE}
    if resolved.task is Task.FULL:
        offloads = (Offload.ZERO2, Offload.FSDP) if resolved.habits.can_offload else ()
        yield from _combinations(resolved, precision=to_16_bit, offload=offloads)
        smaller_optimizer = (Optimizer.ADAM_8BIT,) if resolved.optimizer is Optimizer.ADAM else ()
        for combination in _combinations(
            resolved, precision=(Precision.PURE_BF16,), optimizer=smaller_optimizer
        ):
            yield combination | no_offload
        yield from (
            {"task": Task.LORA} | combination | no_offload
            for combination in _combinations(resolved, precision=to_16_bit)
        )
    else:
        rank = (DEFAULT_RANK,) if resolved.lora_rank > DEFAULT_RANK else ()
        to_4_bit = (Precision.BITS_4,) if resolved.precision is Precision.BITS_8 else ()
        yield from _combinations(resolved, precision=to_16_bit + to_4_bit, lora_rank=rank)
    qlora = (
        {"task": Task.QLORA, "precision": Precision.BITS_4}
        if resolved.task is not Task.QLORA
        else {}
    )
    if qlora:
        yield qlora | no_offload
    if resolved.software is None:
        leaner = [{"software": each} for each in (Software.UNSLOTH, Software.AXOLOTL)]
        yield from (qlora | each | no_offload for each in leaner[: 1 + resolved.mixture])


def _combinations(resolved: ResolvedWorkload, **choices: Sequence[object]) -> Iterator[Changes]:
    """Every way of taking one choice, or none, for each field."""
    new = [[each for each in choices[name] if each != getattr(resolved, name)] for name in choices]
    for values in product(*([None, *each] for each in new)):
        yield {name: value for name, value in zip(choices, values, strict=True) if value}


def reductions_of(resolved: ResolvedWorkload) -> list[Changes]:
    """Lists cumulative changes, each of which needs less memory than the one before.

    Checkpointing and a smaller batch come first, because they do not change the result.
    """
    reductions: list[Changes] = [{}]
    if resolved.task is not Task.INFERENCE and not resolved.grad_checkpointing:
        reductions.append({"grad_checkpointing": True})
    for name, least in (("batch_size", 1), ("seq_len", SHORTEST_SEQ_LEN)):
        powers = (2**power for power in reversed(range((getattr(resolved, name) - 1).bit_length())))
        most = resolved.longest_seq_len if name == "seq_len" else resolved.batch_size
        reductions += [reductions[-1] | {name: value} for value in powers if least <= value <= most]
    return reductions


def phrase(name: str, value: Any, *, mixture: bool) -> str:
    match name:
        case "bits_per_weight":
            return f"{'an' if value > 8 else 'a'} {_SMALLER_COPIES[value]} GGUF copy"
        case "kv_cache":
            return f"an {CACHE_LABELS[value]}"
        case "offload":
            return offload_in_words(value, mixture=mixture)
        case "software":
            return LABELS[value]
    return _PHRASES[name].format(value) if name in _PHRASES else _lower(LABELS[value])


def _lower(label: str) -> str:
    return label.lower() if label[1:].islower() else label
