"""The formats in which weights are stored, and how many bits each really takes."""

import re
from dataclasses import dataclass, replace

Span = tuple[float, float]  # the fewest bits for a weight, and the most


@dataclass(frozen=True)
class Format:
    label: str
    mlp: Span  # the MLPs and experts, which every format quantises
    attention: Span  # also a mixture's shared experts, which some releases leave in 16 bits too
    embeddings: Span  # also the output head and any image encoder
    is_gguf: bool = False
    card_only: bool = False  # llama.cpp cannot load it, and so cannot split it with the CPU

    @property
    def is_quantised(self) -> bool:
        return self.mlp[1] < 15

    @property
    def usual_bits(self) -> float:
        return sum(self.mlp) / 2


def uniform(label: str, least: float, most: float) -> Format:
    return Format(label, (least, most), (least, most), (least, most))


def _layers_only(label: str, least: float, most: float) -> Format:
    return Format(label, (least, most), (least, most), (16, 16))


def _gguf(label: str, least: float, most: float) -> Format:
    return replace(uniform(label, least, most), is_gguf=True)


BITS_32 = uniform("32-bit weights", 32, 32)
BITS_16 = uniform("16-bit weights", 16, 16)
# FP8's scales are too few to count, and Q8_0 has a 16-bit one for each 32 weights.
BITS_8 = Format("8-bit weights", (8, 8.5), (8, 8.5), (8.5, 16))
FP8 = _layers_only("8-bit weights", 8, 8.1)
# From NF4 with its scales quantised, to NF4 with an fp32 scale for each 64 weights.
INT4 = _layers_only("4-bit weights", 4.13, 4.5)
# NVIDIA's releases leave attention in 8 or 16 bits for some models, and their names do not say.
NVFP4 = Format("NVFP4", (4.5, 4.5), (4.5, 16), (10, 16))
# Releases in two precisions keep attention in FP8, and so at most do the NVFP4 releases of dense
# hybrids, going by the runs in benchmarks/published_runs.csv and ran_on_5090.csv.
MIXED_4_BIT = Format("4-bit weights, some in 8", (4.13, 4.5), (4.13, 8), (16, 16))
MXFP4 = Format("MXFP4", (4.25, 4.25), (4.25, 16), (8, 16))
# A model that was trained with 4-bit experts keeps them in every GGUF file made from it.
NATIVE_4_BIT = Format("4-bit experts, as published", (4.25, 4.5), (8, 16), (8, 16))
# Unsloth's own copies leave chosen layers unquantised.
UNSLOTH_4_BIT = Format("4-bit weights, some left in 16", (4.13, 4.5), (4.13, 16), (16, 16))
GGUF_4_BIT = _gguf("4-bit GGUF", 4.3, 5.2)
GGUF_8_BIT = _gguf("8-bit GGUF", 8.4, 8.6)
GGUF_UNSTATED = _gguf("GGUF of 4 to 8 bits", 4.3, 8.5)

# Bits for each weight over a whole Llama 3.1 8B file, from llama.cpp's tools/quantize/README.md.
# A tag that is not here takes the figure of the longest tag that it starts with.
_GGUF_BITS = {
    "iq1": 2.15,
    "iq1_s": 2.0,
    "tq1": 2.0,
    "tq2": 2.4,
    "iq2": 2.93,
    "iq2_xxs": 2.38,
    "iq2_xs": 2.59,
    "iq2_s": 2.74,
    "q2": 3.16,
    "q2_k_s": 2.97,
    "iq3": 3.76,
    "iq3_xxs": 3.25,
    "iq3_xs": 3.5,
    "iq3_s": 3.66,
    "q3": 4.0,
    "q3_k_s": 3.64,
    "q3_k_l": 4.3,
    "iq4": 4.68,
    "iq4_xs": 4.46,
    "q4": 4.89,
    "q4_0": 4.65,
    "q4_1": 5.1,
    "q4_k_s": 4.67,
    "iq5": 5.7,
    "q5": 5.7,
    "q5_0": 5.57,
    "q5_1": 6.05,
    "q5_k_s": 5.57,
    "iq6": 6.56,
    "q6": 6.56,
    "q8": 8.5,
}


def _word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])")


_GGUF_TAG = _word(
    r"(ud[-_ ])?((?:iq[1-6]|tq[12]|q[2-68])(?:[-_ ]?(?:k[lts]{0,2}|xx?[sl]|nl|[sml]|r4)|_[01])*)"
)
_BITS_PER_WEIGHT = _word(
    r"([1-8](?:[._]\d{1,3})?)[-_ ]?bpw(?:[-_ ]h\d)?|([1-8]\.\d{1,3})[- ]?bits?"
)
_WHOLE_BITS = _word(r"(?:int|w|q(?=\df))([2-8])(?:a(?:fp)?\d{1,2}|f\d\d_\d)?|([2-8])[-_ ]?bits?")
_CARD_ONLY = _word(r"(awq|gptq)4?|exl[23]|[\d.]*bpw|(nv)?fp4|nvfp4a16|fp8|bnb|nf4|w\da\w+|hqq|aqlm")
_NAMED = {
    _word(r"nvfp4(?:a16)?|fp4"): NVFP4,
    _word(r"mxfp4(?:_moe)?"): MXFP4,
    _word(r"(?:mx)?fp8|float8"): FP8,
    _word(r"(?:awq|gptq)4?|nf4|autoround"): INT4,
    _word(r"bf16|fp16|f16"): BITS_16,
    _word(r"fp32|f32"): BITS_32,
    _word(r"exl[23]"): Format("EXL of 2 to 8 bits", (2, 8), (2, 8), (3, 12)),
    _word(r"gguf"): GGUF_UNSTATED,
    _word(r"quanti[sz]ed|quant|bnb|hqq|aqlm|fp6"): _layers_only("2 to 8 bits", 2, 8),
}


def take_from(name: str) -> tuple[Format | None, str]:
    """Returns the format that a lower-case name states, and the name without those words."""
    stated = _stated_in(name)
    if stated and "gguf" in name:
        stated = replace(stated, is_gguf=True)
    elif stated and not stated.is_gguf and _CARD_ONLY.search(name):
        stated = replace(UNSLOTH_4_BIT if "unsloth-bnb" in name else stated, card_only=True)
    for pattern in (_GGUF_TAG, _BITS_PER_WEIGHT, _WHOLE_BITS, *_NAMED):
        name = pattern.sub(" ", name)
    return stated, name


def gguf_tags_in(text: str) -> set[str]:
    return {tag[2] for tag in _GGUF_TAG.finditer(text)}


def tag_of(file_name: str) -> str:
    """The words in a lower-case GGUF file's name that say how it is stored, such as ud-q4_k_xl."""
    found = (pattern.search(file_name) for pattern in (_GGUF_TAG, *_NAMED))
    return next((each[0] for each in found if each), "gguf")


def _stated_in(name: str) -> Format | None:
    if tag := _GGUF_TAG.search(name):
        return gguf(re.sub("[- ]", "_", tag[2]), is_mixed=bool(tag[1]))
    if exact := _BITS_PER_WEIGHT.search(name):
        bits = float((exact[1] or exact[2]).replace("_", "."))
        # ExLlama keeps the output head in 6 bits, and may keep the input table off the card.
        return Format(f"{bits:g} bits a weight", (bits, bits + 0.1), (bits, bits + 0.1), (3, 12))
    if whole := _WHOLE_BITS.search(name):
        bits = int(whole[1] or whole[2])
        return {4: INT4, 8: BITS_8}.get(bits) or _layers_only(
            f"{bits}-bit weights", bits, bits + 0.5
        )
    return next((each for pattern, each in _NAMED.items() if pattern.search(name)), None)


def gguf(tag: str, *, is_mixed: bool = False) -> Format:
    bits = _GGUF_BITS[max((known for known in _GGUF_BITS if tag.startswith(known)), key=len)]
    # Larger models come out lower, because their embeddings are a smaller share of them.
    below, above = (0.3, 0.15) if bits < 4.5 else (0.1, 0.1)
    is_enlarged = tag.endswith(("_l", "_xl"))
    if is_mixed or is_enlarged or (tag.startswith("i") and "_k" in tag):
        # These files keep chosen layers in more bits or in fewer, and Q8_K_XL has some in 16.
        below, above = 0.4 if bits < 8 else 0, bits * (0.2 if is_enlarged and bits >= 6 else 0.1)
    return _gguf(f"{tag.upper()} GGUF", bits - below, bits + above)
