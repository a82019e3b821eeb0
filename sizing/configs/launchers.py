"""Reads DeepSpeed and accelerate configs, which say where a training run keeps its state."""

from sizing.choices import Offload, Optimizer, Precision
from sizing.configs.section import Section, refusal

Fields = dict[str, object]

_OFF_CARD = ("cpu", "nvme")


def is_deepspeed(config: Section) -> bool:
    sections = ("zero_optimization", "fp16", "bf16", "bfloat16")
    batch = config.has("train_batch_size", "train_micro_batch_size_per_gpu")
    return batch or any(isinstance(config.get(key), dict) for key in sections)


def is_accelerate(config: Section) -> bool:
    return config.has("compute_environment", "distributed_type")


def read_deepspeed(config: Section) -> Fields:
    zero = config.section("zero_optimization")
    optimizer, params = (
        "cpu" if zero.flag(old) else zero.section(new).text("device")
        for new, old in (
            ("offload_optimizer", "cpu_offload"),
            ("offload_param", "cpu_offload_params"),
        )
    )
    return {
        "offload": _zero_offload(zero, optimizer, params),
        "precision": _deepspeed_precision(config),
        "optimizer": optimizer_named(config.section("optimizer").text("type")),
        "batch_size": _micro_batch(config),
        "grad_accumulation": _accumulation(config),
    }


def read_accelerate(config: Section) -> Fields:
    zero = config.section("deepspeed_config")
    devices = (zero.text(f"offload_{what}_device") for what in ("optimizer", "param"))
    offload = (
        fsdp_offload(config)
        or offload_in_file_name(zero.text("deepspeed_config_file"))
        or _zero_offload(zero, *devices)
    )
    precision = config.text("mixed_precision")
    return {
        "offload": offload,
        "precision": precision if precision in ("bf16", "fp16") else None,
        "grad_accumulation": zero.count("gradient_accumulation_steps"),
    }


def fsdp_offload(config: Section) -> Offload | None:
    offloads = config.section("fsdp_config").flag("fsdp_offload_params", "offload_params")
    return Offload.FSDP if offloads or "offload" in config.items("fsdp") else None


def offload_in_file_name(path: str) -> Offload | None:
    """Axolotl and LLaMA-Factory name their stock DeepSpeed files after what they offload."""
    name = path.lower().rpartition("/")[2]
    if "offload_params" in name:
        return Offload.ZERO3_PARAMS
    if "offload" in name:
        return Offload.ZERO3 if "3" in name else Offload.ZERO2
    return None


def optimizer_named(name: str) -> Optimizer | None:
    """Any other optimiser is left unstated, and so is sized as Adam."""
    name = name.lower()
    if "adam" in name:
        return Optimizer.ADAM_8BIT if "8bit" in name or "4bit" in name else Optimizer.ADAM
    return next((each for each in (Optimizer.ADAFACTOR, Optimizer.SGD) if each in name), None)


def _zero_offload(zero: Section, optimizer: str, params: str) -> Offload | None:
    """Stage 3 that offloads only the optimiser keeps the weights on the card, as stage 2 does."""
    is_stated = zero.get("stage", "zero_stage") not in (None, "auto")
    stage = zero.count("stage", "zero_stage") if is_stated else None
    if stage is not None and stage > 3:
        raise refusal("The ZeRO stage must be 0, 1, 2 or 3.")
    if stage in (3, None) and params in _OFF_CARD:
        return Offload.ZERO3 if optimizer in _OFF_CARD else Offload.ZERO3_PARAMS
    if stage != 0 and optimizer in _OFF_CARD:
        return Offload.ZERO2
    return None if "auto" in (optimizer, params) else Offload.NONE


def _deepspeed_precision(config: Section) -> Precision | None:
    enabled = {
        Precision.BF16: config.section("bf16", "bfloat16").flag("enabled"),
        Precision.FP16: config.section("fp16").flag("enabled"),
    }
    if all(flag is False for flag in enabled.values()):
        return Precision.FP32
    return next((precision for precision, flag in enabled.items() if flag), None)


def _micro_batch(config: Section) -> int | None:
    if micro := config.count("train_micro_batch_size_per_gpu", least=1):
        return micro
    total = config.count("train_batch_size", least=1)
    if not total or config.get("gradient_accumulation_steps") == "auto":
        return None
    return max(1, total // (config.count("gradient_accumulation_steps", least=1) or 1))


def _accumulation(config: Section) -> int:
    """DeepSpeed works out whichever of its three batch figures is left out."""
    micro = config.count("train_micro_batch_size_per_gpu")
    implied = config.count("train_batch_size") // micro if micro else 0
    return config.count("gradient_accumulation_steps") or implied
