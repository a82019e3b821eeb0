"""Is this the right card, and is it set up to work flat out?"""

from collections.abc import Iterator

from builds.evidence.findings import Finding, prove, require, tidy, unknown
from builds.evidence.nvidia_smi import LOST, Gpu, read_gpus
from builds.evidence.thresholds import Thresholds


def judge_card(nvidia_smi: str, bound_uuid: str | None, limits: Thresholds) -> list[Finding]:
    """`bound_uuid` is None or empty until a card's first boot on the bench."""
    gpus = list(read_gpus(nvidia_smi))
    if len(gpus) != 1:
        seen = f"{len(gpus)} cards" if gpus else f'"{tidy(nvidia_smi)}"'
        judge = require if gpus or LOST.search(nvidia_smi) else prove
        return [judge("Card", False, seen, f"one {limits.gpu_name}")]
    return [*judge_model(gpus[0], limits), _uuid(gpus[0].uuid, bound_uuid)]


def judge_model(gpu: Gpu, limits: Thresholds) -> Iterator[Finding]:
    if gpu.name is None:
        yield unknown("Card", limits.gpu_name)
    else:
        yield require("Card", gpu.name == limits.gpu_name, gpu.name, limits.gpu_name)
    if gpu.memory_mib is not None:
        least = limits.min_gpu_memory_mib
        seen = f"{gpu.memory_mib} MiB"
        yield require("Card memory", gpu.memory_mib >= least, seen, f"at least {least} MiB")
    if gpu.power_limit_w is not None:
        watts = max(gpu.default_power_limit_w or 0, limits.min_power_limit_w)
        seen = f"{gpu.power_limit_w:g} W"
        yield prove("Power limit", gpu.power_limit_w >= watts, seen, f"at least {watts:g} W")


def _uuid(uuid: str | None, bound_uuid: str | None) -> Finding:
    expected = f"this build's card, {bound_uuid}" if bound_uuid else "a UUID to bind to the card"
    if uuid is None:
        return unknown("Card UUID", expected)
    return require("Card UUID", uuid == (bound_uuid or uuid), uuid, expected)
