"""The choices that a workload's fields offer, and their labels."""

from enum import StrEnum


class Task(StrEnum):
    INFERENCE = "inference"
    FULL = "full"
    LORA = "lora"
    QLORA = "qlora"
    TRAINING = "training"  # the method is not known
    OTHER = "other"  # not a language model


class Precision(StrEnum):
    FP32 = "fp32"
    FP16 = "fp16"
    BF16 = "bf16"
    PURE_BF16 = "pure_bf16"
    BITS_8 = "8bit"
    BITS_4 = "4bit"
    MIXED_4 = "mixed4"  # attention may be in 8 bits


class Optimizer(StrEnum):
    ADAM = "adam"
    ADAM_8BIT = "adam_8bit"
    ADAFACTOR = "adafactor"
    SGD = "sgd"


class Offload(StrEnum):
    NONE = "none"
    ZERO2 = "zero2"
    ZERO3 = "zero3"
    FSDP = "fsdp"
    LAYERS = "layers"
    ZERO3_PARAMS = "zero3_params"  # the optimiser stays on the card
    AUTO = "auto"  # whatever makes it run


class Software(StrEnum):
    LLAMA_CPP = "llama.cpp"
    OLLAMA = "ollama"
    VLLM = "vllm"
    TRANSFORMERS = "transformers"
    UNSLOTH = "unsloth"
    AXOLOTL = "axolotl"
    LLAMAFACTORY = "llamafactory"
    TORCHTUNE = "torchtune"


class KvCache(StrEnum):
    BITS_16 = "16bit"
    BITS_8 = "8bit"
    BITS_4 = "4bit"


class Objective(StrEnum):
    SFT = "sft"
    DPO = "dpo"  # and the other ways of training on pairs of answers
    GRPO = "grpo"  # and the other ways of training on answers that the model generates
    DISTILLATION = "distillation"


class Kind(StrEnum):
    LANGUAGE = "language"
    IMAGE = "image"
    VIDEO = "video"
    SPEECH = "speech"
    VISION = "vision"


FOUR_BIT = (Precision.BITS_4, Precision.MIXED_4)
QUANTISED = (Precision.BITS_8, *FOUR_BIT)
INFERENCE_SOFTWARE = (Software.LLAMA_CPP, Software.OLLAMA, Software.VLLM)
TRAINING_SOFTWARE = (Software.AXOLOTL, Software.LLAMAFACTORY, Software.TORCHTUNE)
PARAMETER_OFFLOADS = (Offload.ZERO3, Offload.ZERO3_PARAMS, Offload.FSDP)
TRAINING_OFFLOADS = (Offload.ZERO2, *PARAMETER_OFFLOADS)

LABELS: dict[StrEnum, str] = {
    Task.INFERENCE: "Inference",
    Task.FULL: "Full training",
    Task.LORA: "LoRA fine-tuning",
    Task.QLORA: "QLoRA fine-tuning",
    Task.TRAINING: "Training (method not known)",
    Task.OTHER: "Other work (not a language model)",
    Precision.FP32: "fp32",
    Precision.FP16: "fp16",
    Precision.BF16: "bf16",
    Precision.PURE_BF16: "pure bf16",
    Precision.BITS_8: "8-bit weights",
    Precision.BITS_4: "4-bit weights",
    Precision.MIXED_4: "4-bit weights, some in 8",
    Optimizer.ADAM: "Adam",
    Optimizer.ADAM_8BIT: "8-bit Adam",
    Optimizer.ADAFACTOR: "Adafactor",
    Optimizer.SGD: "SGD",
    Offload.NONE: "no offload",
    Offload.ZERO2: "ZeRO-2 offload",
    Offload.ZERO3: "ZeRO-3 offload",
    Offload.FSDP: "FSDP offload",
    Offload.LAYERS: "part of the model in system RAM",
    Offload.ZERO3_PARAMS: "ZeRO-3 offload of the weights only",
    Offload.AUTO: "offload if it is needed",
    Software.LLAMA_CPP: "llama.cpp",
    Software.OLLAMA: "Ollama",
    Software.VLLM: "vLLM",
    Software.TRANSFORMERS: "Transformers",
    Software.UNSLOTH: "Unsloth",
    Software.AXOLOTL: "Axolotl",
    Software.LLAMAFACTORY: "LLaMA-Factory",
    Software.TORCHTUNE: "torchtune",
    Objective.SFT: "supervised",
    Objective.DPO: "DPO",
    Objective.GRPO: "GRPO",
    Objective.DISTILLATION: "distillation",
}
# How the forms word each choice of offload, which the refusals repeat.
OFFLOAD_ANSWERS = {
    Offload.NONE: "No, the graphics card only",
    Offload.LAYERS: "Yes, part of the model",
    **{each: LABELS[each] for each in (Offload.ZERO2, Offload.ZERO3, Offload.ZERO3_PARAMS)},
    Offload.FSDP: LABELS[Offload.FSDP],
}
# These are apart because a cache's "4bit" and a precision's "4bit" would be one key.
CACHE_LABELS = {each: f"{each.removesuffix('bit')}-bit KV cache" for each in KvCache}
CHOICES: dict[str, type[StrEnum]] = {
    "task": Task,
    "precision": Precision,
    "optimizer": Optimizer,
    "offload": Offload,
    "software": Software,
    "kv_cache": KvCache,
    "objective": Objective,
    "kind": Kind,
}
