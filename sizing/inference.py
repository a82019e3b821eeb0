"""The memory that running a language model takes."""

from sizing.choices import PARAMETER_OFFLOADS, KvCache, Offload, Software
from sizing.memory import CUDA_CONTEXT, GIB, HOST_PROCESS, NO_MEMORY, Estimate, MemoryRange
from sizing.resolved_workload import ResolvedWorkload
from sizing.software import HABITS, Habits
from sizing.training import frozen_in_ram, streamed_layers

# The margin is ours, checked by benchmarks/sizing_accuracy.py.
MARGIN = 1.03
# A cache's size against 16 bits: as plain integers, and with llama.cpp's scale for each 32.
CACHE_SHARE = {
    KvCache.BITS_16: (1, 1),
    KvCache.BITS_8: (8 / 16, 8.5 / 16),
    KvCache.BITS_4: (4 / 16, 4.5 / 16),
}
# A model is split between whole layers, so the last of the card is left empty.
UNFILLED = 2 * GIB


def estimate_inference(resolved: ResolvedWorkload, card: float) -> Estimate:
    habits = habits_of(resolved)
    streamed = resolved.offload in PARAMETER_OFFLOADS
    resident = kv_cache(resolved) + (streamed_layers(resolved) if streamed else resolved.weights)
    states = resolved.bounds.most.state_bytes * resolved.batch_size
    used = MARGIN * (resident.safe + states + _working(resolved, habits))
    # The part of the card that vLLM leaves alone holds the CUDA context.
    safe = max(used + CUDA_CONTEXT, (used + habits.least_overhead) / habits.card_share)
    total = MemoryRange(resident.floor + habits.least_overhead, safe)
    if streamed:
        return Estimate(total, frozen_in_ram(resolved.weights))
    if resolved.offload is Offload.LAYERS:
        on_card = MemoryRange(min(total.floor, card), min(total.safe, card))
        spilt = total.safe - on_card.safe + UNFILLED + HOST_PROCESS
        return Estimate(on_card, MemoryRange(total.floor - on_card.floor, spilt))
    return Estimate(MemoryRange(total.floor - _off_card(resolved), total.safe), NO_MEMORY)


def habits_of(resolved: ResolvedWorkload) -> Habits:
    """Someone who splits a model and names no software is taken to use llama.cpp."""
    is_assumed = resolved.offload is Offload.LAYERS and resolved.software is None
    return HABITS[Software.LLAMA_CPP] if is_assumed else resolved.habits


def kv_cache(resolved: ResolvedWorkload) -> MemoryRange:
    """Software that reads a prompt in one pass holds all of it, even in its sliding layers."""
    least, most = resolved.bounds.least, resolved.bounds.most
    length, chunk = resolved.seq_len, habits_of(resolved).prompt_chunk
    # llama.cpp also ignores the window of the older models in which every layer slides.
    longest_window = min(length, most.window + chunk) if chunk and most.kv_bytes else length
    low, high = CACHE_SHARE[resolved.kv_cache]
    floor = least.kv_bytes * length + least.windowed_kv_bytes * min(length, least.window)
    safe = most.kv_bytes * length + most.windowed_kv_bytes * longest_window
    return MemoryRange(
        floor * resolved.batch_size * low, safe * resolved.batch_size * high * resolved.width
    )


def _working(resolved: ResolvedWorkload, habits: Habits) -> float:
    most = resolved.bounds.most
    if habits.prompt_chunk is None:
        return resolved.tokens * most.prefill_bytes * resolved.width
    chunk = min(habits.prompt_chunk, resolved.tokens)
    working = chunk * most.prefill_bytes * resolved.width
    if habits.reads_gguf:
        # llama.cpp reserves fp32 logits for a chunk, an attention mask over the whole length, and
        # room to unpack one layer of a quantised cache.
        unpacked = 0 if resolved.kv_cache is KvCache.BITS_16 else most.layer_kv_bytes
        working += 4 * chunk * most.vocab + resolved.tokens * (8 * chunk + unpacked)
    return working


def _off_card(resolved: ResolvedWorkload) -> float:
    """llama.cpp leaves the input table in RAM, and loads an image encoder only when asked."""
    if not any(each.is_gguf for each in resolved.formats):
        return 0
    most = resolved.bounds.most
    return resolved.weights.floor * min(0.9, most.off_card_params / most.params)
