"""Which format a workload's weights are in, and how much memory they take."""

from collections.abc import Sequence
from dataclasses import replace

from sizing import quantisation as formats
from sizing.catalogue import WHOLE_REPOSITORY, Lookup, Model
from sizing.choices import FOUR_BIT, QUANTISED, Precision, Software
from sizing.footprint import Bounds, Footprint
from sizing.memory import MemoryRange
from sizing.quantisation import Format
from sizing.workload import Workload

# A figure for the whole model is rounded, and a config's rests on matching its layers' names.
STATED_BITS_ERROR = 0.02
_NOT_GGUF = {
    Precision.BITS_8: formats.FP8,
    Precision.BITS_4: formats.INT4,
    Precision.MIXED_4: formats.MIXED_4_BIT,
}


def formats_for_inference(
    workload: Workload, found: Lookup, software: Software | None, *, reads_gguf: bool
) -> tuple[Format, ...]:
    """Returns more than one where "4-bit" could be a GGUF file or another kind."""
    stated, model, precision = found.name.format, found.model, workload.precision
    if model and (copy := _published_copy(model, workload, stated)):
        return (copy,)
    if workload.bits_per_weight:
        return (exactly(workload.bits_per_weight),)
    if (
        stated
        and (stated == formats.GGUF_UNSTATED or not stated.is_quantised)
        and precision in QUANTISED
    ):
        stated = None
    if model and _keeps_4_bit_experts(model, stated, precision, reads_gguf=reads_gguf):
        return (formats.NATIVE_4_BIT,)
    if stated:
        return (_as_released(stated, model),)
    if precision in QUANTISED:
        gguf = formats.GGUF_4_BIT if precision in FOUR_BIT else formats.GGUF_8_BIT
        other = _NOT_GGUF[precision]
        return (gguf,) if reads_gguf else (other,) if software else (other, gguf)
    if precision:
        return (formats.BITS_32 if precision is Precision.FP32 else formats.BITS_16,)
    if software is Software.OLLAMA or found.name.is_ollama_tag:
        return (formats.gguf("q4_k_m"),)
    if reads_gguf:
        return (formats.GGUF_UNSTATED,)
    return (exactly(model.bits) if model and model.bits else formats.BITS_16,)


def _as_released(stated: Format, model: Model | None) -> Format:
    is_dense_hybrid = model and model.shape.state_size and model.shape.experts == 1
    if stated.label == formats.NVFP4.label and is_dense_hybrid:
        return replace(stated, attention=formats.MIXED_4_BIT.attention)
    return stated


def _published_copy(model: Model, workload: Workload, stated: Format | None) -> Format | None:
    """The file that is meant, at its real size, if the model's repository has been looked up."""
    sizes, precision = dict(model.copies), workload.precision
    if bits := sizes.get(WHOLE_REPOSITORY):
        is_changed = precision in (*QUANTISED, Precision.FP32) if bits >= 15 else False
        if workload.bits_per_weight or is_changed:
            return None
        return replace(exactly(bits), card_only=bits < 15)
    tags = {tag: formats.take_from(tag)[0] or formats.GGUF_UNSTATED for tag in sizes}
    if asked := workload.bits_per_weight:
        # A precision such as Q6_K was stored as that tag's usual bits.
        meant = [tag for tag, each in tags.items() if abs(each.usual_bits - asked) < 0.001]
    elif stated and stated != formats.GGUF_UNSTATED:
        meant = [tag for tag, each in tags.items() if each.mlp == stated.mlp]
    elif precision is None and len(tags) == 1:
        meant = list(tags)
    else:
        # llama.cpp and Ollama both fetch Q4_K_M unless they are told otherwise.
        usual = "q8_0" if precision is Precision.BITS_8 else "q4_k_m"
        meant = [tag for tag in tags if tag == usual and precision in (None, *QUANTISED)]
    if not meant:
        return None
    tag = max(meant, key=sizes.__getitem__)
    return replace(exactly(sizes[tag]), label=f"The {tag.upper()} file", is_gguf=True)


def has_smaller_copies(model: Model | None) -> bool:
    """llama.cpp's smaller formats take rows in blocks of 256, which gpt-oss's do not fill."""
    return not (model and model.nominal_bits == 4 and model.shape.hidden % 256)


def _keeps_4_bit_experts(
    model: Model, stated: Format | None, precision: Precision | None, *, reads_gguf: bool
) -> bool:
    if model.nominal_bits != 4 or model.shape.experts == 1:
        return False
    if stated and stated.mlp[1] < 4.25:
        return not has_smaller_copies(model)
    # Only a 16-bit copy that is not GGUF has had its experts expanded.
    is_expanded = not stated.is_quantised if stated else precision not in (None, *QUANTISED)
    return reads_gguf or not is_expanded


def exactly(bits: float) -> Format:
    error = bits * STATED_BITS_ERROR if bits < 16 else 0
    return formats.uniform(f"{bits:g} bits a weight", bits - error, bits + error)


def weight_bytes(bounds: Bounds, choices: Sequence[Format]) -> MemoryRange:
    return MemoryRange(
        min(_bytes(bounds.least, each, 0) for each in choices),
        max(_bytes(bounds.most, each, 1) for each in choices),
    )


def _bytes(footprint: Footprint, stored: Format, end: int) -> float:
    embeddings = min(footprint.embedding_params, footprint.params)
    attention = min(footprint.attention_params, footprint.params - embeddings)
    mlp = footprint.params - embeddings - attention
    parts = ((embeddings, stored.embeddings), (attention, stored.attention), (mlp, stored.mlp))
    return sum(params * bits[end] for params, bits in parts) / 8
