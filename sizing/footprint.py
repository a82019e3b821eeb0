"""A model's dimensions, reduced to the quantities that cost memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median
from typing import Any

from sizing.catalogue import BUILT_IN, Model
from sizing.shape import DIMENSIONS, Shape

Dimensions = tuple[tuple[str, float], ...]

LARGEST_VOCAB = 262_144  # Gemma's
# Few models above this size are dense, so a bare size no longer suggests that.
USUALLY_MIXTURE_B = 80


@dataclass(frozen=True)
class Footprint:
    """Each figure in bytes is for one token at 16-bit precision."""

    params: float
    embedding_params: float  # the input table, the output head and any encoders
    off_card_params: float  # those of them that llama.cpp does not load onto the card
    attention_params: float  # in a mixture, everything else but the routed experts
    expert_params: float
    experts_used: float  # the share of them that one token goes through
    layers: float
    hidden: float
    vocab: float
    table_params: float  # one table of the vocabulary
    attention_adapter_params: float  # for each unit of LoRA rank
    adapter_params: float  # the same, with the MLP matrices adapted too
    kv_bytes: float
    windowed_kv_bytes: float  # which an engine may drop beyond the window
    window: float
    layer_kv_bytes: float
    state_bytes: float  # for each sequence, in fp32
    prefill_bytes: float
    layer_activation_bytes: float
    checkpoint_bytes: float


@dataclass(frozen=True)
class Bounds:
    """The floor comes from `least`, the safe figure from `most` and the speed from `typical`."""

    least: Footprint
    most: Footprint
    typical: Footprint


@lru_cache(maxsize=256)
def for_known_model(model: Model, declared: Dimensions) -> Bounds:
    footprint = _measure(model.params_b, _with_declared(model.shape, declared))
    return Bounds(footprint, footprint, footprint)


@lru_cache(maxsize=256)
def for_unknown_model(
    least_b: float, most_b: float, declared: Dimensions, *, is_mixture: bool
) -> Bounds:
    """Covers every catalogued model of about this size, and the extremes that others have had."""
    given = dict(declared)
    if given.keys() >= set(DIMENSIONS):
        shapes = usual = [Shape.from_dict(given)]
    else:
        similar = _similar_models(most_b, is_mixture=is_mixture)
        usual = [_with_declared(_scaled_shape(model, most_b), declared) for model in similar]
        shapes = [
            _with_declared(each, declared)
            for model in similar
            for each in _extremes(model, most_b, given)
        ]
    footprints = [_measure(size, shape) for shape in set(shapes) for size in {least_b, most_b}]
    typical = _combine_fields(median, [_measure(most_b, shape) for shape in usual])
    return Bounds(_combine_fields(min, footprints), _combine_fields(max, footprints), typical)


def _with_declared(shape: Shape, declared: Dimensions) -> Shape:
    """The cache follows any of its dimensions that are declared, unless it is declared itself."""
    if not declared:
        return shape
    given: dict[str, Any] = dict(declared)
    changed = replace(shape, **given)
    ratio = _plain_cache(changed) / _plain_cache(shape)
    caches = ("kv_per_token", "windowed_kv_per_token")
    scaled = {name: round(getattr(shape, name) * ratio) for name in caches}
    return replace(shape, **scaled | given)


def _plain_cache(shape: Shape) -> int:
    return 2 * shape.layers * shape.kv_heads * shape.head_dim


def _measure(params_b: float, shape: Shape) -> Footprint:
    params, table = params_b * 1e9, shape.vocab * shape.hidden
    encoders = shape.encoder_params_b * 1e9
    embeddings = min(params, table * (1 if shape.tied_embeddings else 2) + encoders)
    experts = min(params - embeddings, shape.expert_params_b * 1e9)
    mlps = experts or 3 * shape.hidden * shape.intermediate * shape.layers
    queries, keys = shape.heads * shape.head_dim, shape.kv_heads * shape.head_dim
    active = shape.intermediate * shape.experts_active
    attention_adapters = 4 * shape.hidden + 2 * queries + 2 * keys
    mlp_adapters = 3 * (shape.hidden + shape.intermediate) * shape.experts
    return Footprint(
        params=params,
        embedding_params=embeddings,
        off_card_params=max(0, embeddings - table),
        attention_params=max(0, params - embeddings - mlps),
        expert_params=experts,
        experts_used=min(1, shape.experts_active / shape.experts),
        layers=shape.layers,
        hidden=shape.hidden,
        vocab=shape.vocab,
        table_params=table,
        attention_adapter_params=shape.layers * attention_adapters,
        adapter_params=shape.layers * (attention_adapters + mlp_adapters),
        kv_bytes=2 * shape.kv_per_token,
        windowed_kv_bytes=2 * shape.windowed_kv_per_token,
        window=shape.window,
        layer_kv_bytes=min(4 * keys, 2 * shape.kv_per_token),
        state_bytes=4 * shape.state_size,
        # A prompt read in one pass holds one MLP's gate, up and product, and four hidden states.
        prefill_bytes=6 * active + 8 * shape.hidden,
        # One layer's saved tensors under flash attention: Megatron-LM, theoretical_memory_usage.py.
        layer_activation_bytes=18 * shape.hidden + 8 * active,
        checkpoint_bytes=2 * shape.hidden * shape.layers,
    )


def _similar_models(params_b: float, *, is_mixture: bool) -> list[Model]:
    """Returns the models within 25% of this size, or else the nearest one."""
    either = not is_mixture and params_b > USUALLY_MIXTURE_B
    models = [m for m in BUILT_IN.models if either or (m.shape.experts > 1) == is_mixture]
    near = {m.shape: m for m in models if abs(m.params_b - params_b) <= params_b / 4}
    return list(near.values()) or [
        min(models, key=lambda m: max(m.params_b / params_b, params_b / m.params_b))
    ]


def _scaled_shape(model: Model, params_b: float) -> Shape:
    """Past a quarter more than the model's size, depth and width grow as the cube root."""
    shape, ratio = model.shape, params_b / model.params_b
    growth = max(1, ratio / 1.25) ** (1 / 3)
    grown = ("layers", "hidden", "intermediate", "heads")
    sizes: dict[str, Any] = {name: round(getattr(shape, name) * growth) for name in grown}
    experts = shape.expert_params_b * ratio
    return replace(shape, **sizes, expert_params_b=experts, encoder_params_b=0, state_size=0)


def _extremes(model: Model, params_b: float, given: dict[str, float]) -> Iterator[Shape]:
    """Yields the shape, then with a key and a value for every head, and then with no cache."""
    shape = _scaled_shape(model, params_b)
    yield shape
    every_head = replace(shape, kv_heads=max(1, shape.hidden // shape.head_dim))
    # A hybrid has many more layers than an ordinary model of its size, and few that attend.
    cache = shape.kv_per_token if model.shape.state_size else _plain_cache(every_head)
    yield replace(every_head, kv_per_token=cache, windowed_kv_per_token=0, vocab=LARGEST_VOCAB)
    if "kv_heads" not in given:
        yield replace(shape, kv_per_token=0, windowed_kv_per_token=0)


def _combine_fields(
    pick: Callable[[Iterable[float]], float], footprints: Sequence[Footprint]
) -> Footprint:
    return Footprint(*map(pick, zip(*(vars(each).values() for each in footprints), strict=True)))
