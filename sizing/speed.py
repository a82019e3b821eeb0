"""How fast a job will run, from the time that the card and the RAM take to read its weights.

The constants are fitted to other people's measurements, and `benchmarks/sizing_rates.py` checks
them. A kind of job that nobody has published a figure for gets none.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil, floor, log10
from typing import Self

from sizing.choices import Objective, Offload, Precision, Software, Task
from sizing.estimate import drop_unneeded_offload, fit_as_given, uncertainty_reason
from sizing.footprint import USUALLY_MIXTURE_B
from sizing.inference import CACHE_SHARE
from sizing.machines import MachineSpec
from sizing.memory import CUDA_CONTEXT, GIB, Fit
from sizing.quantisation import Span
from sizing.resolved_workload import ResolvedWorkload

# The range is this many times below and above the likeliest figure.
SPREAD_ON_THE_CARD = 1.24
SPREAD_OTHERWISE = 1.38
USUAL_GGUF_BITS = 4.9
# Two channels move 16 bytes in each transfer.
BYTES_PER_TRANSFER = 16
# A layer is gone through forwards, again for its checkpoint and backwards, with its adapters.
LAUNCHES_IN_TRAINING = 6
# QLoRA unpacks each weight for three passes: it reads 4 bits, writes 16 and reads those.
UNPACKING_BYTES = 3 * 4.5


@dataclass(frozen=True)
class Constants:
    card_bytes_a_second: float = 0.93 * 1792e9
    # Smaller weights take so much longer to unpack that they are read no sooner.
    fewest_useful_bits: float = 4.5
    seconds_a_layer: float = 42e-6
    seconds_a_hybrid_layer: float = 60e-6
    # Transformers starts each layer's work from Python, and the card waits for it.
    seconds_a_python_layer: float = 350e-6
    ram_share: float = 0.75  # of the memory's own speed
    most_ram_bytes_a_second: float = 55e9  # the processor takes no more, however fast the memory
    flops: float = 150e12
    cpu_step_seconds_a_billion: float = 0.7
    streaming_seconds_a_billion: float = 0.15


FITTED = Constants()


@dataclass(frozen=True)
class Speed:
    """Tokens a second."""

    low: float
    high: float

    @classmethod
    def about(cls, likeliest: float, spread: float) -> Self:
        """The ends are rounded inwards, so that rounding never widens the range."""
        low, high = likeliest / spread, likeliest * spread
        digits = (1 if low < 100 else 2) - floor(log10(low))
        scale = 10.0**digits
        ends = (ceil(low * scale) / scale, floor(high * scale) / scale)
        return cls(*(round(end, max(0, digits)) for end in ends))

    @classmethod
    def from_dict(cls, stored: Mapping[str, float] | None) -> Self | None:
        return cls(**stored) if stored else None

    def as_dict(self) -> dict[str, float]:
        return dict(vars(self))

    def __str__(self) -> str:
        return f"{self.low:,g} to {self.high:,g} tokens a second"


def speed_on(job: ResolvedWorkload, machine: MachineSpec, fit: Constants = FITTED) -> Speed | None:
    job = drop_unneeded_offload(job, machine)
    if why_no_figure(job) or fit_as_given(job, machine) is Fit.DOES_NOT_FIT:
        return None
    if job.task is not Task.INFERENCE:
        return Speed.about(training_rate(job, fit), SPREAD_OTHERWISE)
    spread = SPREAD_ON_THE_CARD if job.offload is Offload.NONE else SPREAD_OTHERWISE
    return Speed.about(1 / _seconds_a_token(job, machine, fit), spread)


def why_no_figure(job: ResolvedWorkload) -> str:
    """What nobody's published measurement covers, or an empty string."""
    is_inference, name = job.task is Task.INFERENCE, job.found.name
    # A size with no name is taken to be a dense model's, but a strange name could be anything.
    is_strange = bool(name.words) and not job.found.matches
    may_be_mixture = job.mixture or job.params_b > USUALLY_MIXTURE_B or is_strange
    if may_be_mixture and not (job.has_known_dimensions or name.active_b):
        return "a model whose layers and experts we do not know"
    if job.precision is Precision.FP32:
        return "32-bit arithmetic"
    gaps = _gaps_in_inference(job) if is_inference else _gaps_in_training(job)
    return next((what for what, applies in gaps.items() if applies), "")


def _gaps_in_inference(job: ResolvedWorkload) -> dict[str, bool]:
    is_split = job.offload is Offload.LAYERS
    return {
        "several answers at once": job.batch_size > 1,
        "this way of splitting a model": job.offload is not Offload.NONE
        and (not is_split or bool(uncertainty_reason(job))),
        "quantised weights in this software": _runs_from_python(job)
        and job.formats[0].is_quantised,
    }


def _gaps_in_training(job: ResolvedWorkload) -> dict[str, bool]:
    measured = (Offload.NONE, Offload.ZERO2, *[Offload.ZERO3] * (job.task is Task.FULL))
    return {
        "this kind of training": job.objective is not Objective.SFT or job.images,
        "training a mixture of experts": job.mixture,
        "training a hybrid model": bool(job.bounds.most.state_bytes),
        "this kind of offload": job.offload not in measured,
    }


def _runs_from_python(job: ResolvedWorkload) -> bool:
    return job.software not in (None, Software.LLAMA_CPP, Software.OLLAMA, Software.VLLM)


def ram_bytes_a_second(machine: MachineSpec, fit: Constants = FITTED) -> float:
    peak = machine.memory_speed_mts * 1e6 * BYTES_PER_TRANSFER
    return min(fit.ram_share * peak, fit.most_ram_bytes_a_second)


def _seconds_a_token(job: ResolvedWorkload, machine: MachineSpec, fit: Constants) -> float:
    """Each token reads the weights that it uses once, and the whole of the cache."""
    model, stored = job.bounds.typical, job.formats[0]
    experts, share = model.expert_params, model.experts_used
    # One row of the input table is read, and none of an image encoder.
    head = min(model.table_params, job.params)
    attention = min(model.attention_params, job.params)
    mlp = max(0, job.params - model.embedding_params - attention - experts)
    if not job.has_known_dimensions and (active_b := job.found.name.active_b):
        experts, share, head, attention, mlp = job.params, min(1, active_b / job.params_b), 0, 0, 0
    mlp_bits = likely_bits(stored.mlp, USUAL_GGUF_BITS)
    other_bits = USUAL_GGUF_BITS if stored.is_gguf else 8.5
    parts = (
        (mlp + experts * share, mlp_bits),
        (attention, likely_bits(stored.attention, other_bits)),
        (head, likely_bits(stored.embeddings, other_bits)),
    )
    read = sum(params * max(bits, fit.fewest_useful_bits) / 8 for params, bits in parts)
    cache, from_ram = _cache_bytes(job), 0.0
    if job.offload is Offload.LAYERS:
        whole = job.params * job.bits_per_weight / 8 + cache + CUDA_CONTEXT
        spilt = max(0, whole - machine.vram_gib * GIB)
        # The experts go to RAM first, because a token reads so few of them.
        spilt_experts = min(spilt, experts * mlp_bits / 8)
        from_ram = spilt_experts * share + spilt - spilt_experts
    each_layer = fit.seconds_a_hybrid_layer if model.state_bytes else fit.seconds_a_layer
    seconds = max(0, read + cache - from_ram) / fit.card_bytes_a_second + model.layers * each_layer
    seconds += from_ram / ram_bytes_a_second(machine, fit)
    return max(seconds, model.layers * fit.seconds_a_python_layer * _runs_from_python(job))


def likely_bits(span: Span, usual: float) -> float:
    """The middle of a narrow span. A wide one means that the name does not say."""
    low, high = span
    return (low + high) / 2 if high - low < 2 else min(max(usual, low), high)


def _cache_bytes(job: ResolvedWorkload) -> float:
    model = job.bounds.typical
    held = model.kv_bytes * job.seq_len + model.windowed_kv_bytes * min(job.seq_len, model.window)
    return held * CACHE_SHARE[job.kv_cache][1]


def training_rate(job: ResolvedWorkload, fit: Constants = FITTED) -> float:
    """The likeliest figure, which needs no machine because every model has the same card."""
    model = job.bounds.typical
    # Attention takes longer the further back a token can look.
    attended = model.layers * model.hidden * job.seq_len
    work = 6 * (job.params - model.off_card_params + attended) * job.tokens / fit.flops
    work += UNPACKING_BYTES * job.params / fit.card_bytes_a_second * (job.task is Task.QLORA)
    launching = model.layers * fit.seconds_a_python_layer * LAUNCHES_IN_TRAINING
    # ZeRO-3 fetches the next layer's weights while the card works on this one.
    streaming = fit.streaming_seconds_a_billion * job.params_b * (job.offload is Offload.ZERO3)
    trained = job.params if job.task is Task.FULL else job.lora_rank * model.adapter_params
    on_cpu = fit.cpu_step_seconds_a_billion * trained / 1e9 * (job.offload is not Offload.NONE)
    step = job.grad_accumulation * max(work, launching, streaming) + on_cpu
    return job.grad_accumulation * job.tokens / step


def offload_cost(job: ResolvedWorkload) -> float:
    """How many times longer it trains than it would on a card that held all of it."""
    return training_rate(replace(job, offload=Offload.NONE)) / training_rate(job)
