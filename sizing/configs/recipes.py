"""Reads the YAML of Axolotl, LLaMA-Factory and torchtune, which describes a whole training run."""

import re

from sizing.choices import Objective, Offload, Precision, Software, Task
from sizing.configs.launchers import Fields, fsdp_offload, offload_in_file_name, optimizer_named
from sizing.configs.section import Section

_GENERATES = re.compile(r"grpo|ppo|gspo|gdpo|rloo|ebft")
# In qwen2_5_1_5b the size is 1.5B, but in llama3_1_8b the 1 belongs to the version.
_DECIMAL_SIZE = re.compile(r"(?:(?<=qwen[23])|(?<=qwen2_5))_([01])_(\db)")
_STOCK_DEEPSPEED = re.compile(r"(ds_z\d_config|zero\d(_bf16|_torch_compile)?)\.json$")
_SAVES_MEMORY = re.compile(r"galore|apollo|lomo|badam")
# These need less than full training and more than QLoRA, as an undecided method does.
_PARTLY_TRAINED: Fields = {"task": Task.TRAINING}
_QUANTISED = {4: Precision.BITS_4, 8: Precision.BITS_8}
_PAIRS = re.compile(r"dpo|orpo|kto|ipo|simpo|preference|^rm$")


def read_recipe(config: Section) -> Fields | None:
    """Returns None if the file is from none of these programs."""
    if config.has("base_model"):
        return _axolotl(config)
    if config.has("model_name_or_path"):
        # TRL's scripts name the model in the same way.
        return _llamafactory(config) if config.has("stage", "template") else _trl(config)
    if config.section("model").has("_component_"):
        return _torchtune(config)
    return None


def _axolotl(config: Section) -> Fields:
    bits = _bits(config)
    adapter = config.text("adapter")
    chunking = ("cut_cross_entropy", "chunked_cross_entropy", "liger_fused_linear_cross_entropy")
    method = _method(is_adapter=bool(adapter), bits=bits or (4 if adapter == "qlora" else 0))
    saves_memory = config.has("unfrozen_parameters", "lisa_n_layers") or _SAVES_MEMORY.search(
        config.text("optimizer")
    )
    has_plugin = "CutCrossEntropy" in str(config.items("plugins"))
    return {
        "software": Software.AXOLOTL,
        "model": config.text("base_model"),
        **(_PARTLY_TRAINED if saves_memory and not adapter else method),
        "trains_embeddings": bool(config.items("lora_modules_to_save")) or None,
        "lora_rank": config.count("lora_r") if adapter else None,
        "seq_len": config.count("sequence_len"),
        "batch_size": config.count("micro_batch_size"),
        "grad_accumulation": config.count("gradient_accumulation_steps"),
        "optimizer": optimizer_named(config.text("optimizer")),
        # Its value may also be "offload", and it is off unless the file turns it on.
        "grad_checkpointing": bool(config.get("gradient_checkpointing")),
        "offload": _offload(config),
        "objective": _objective(config.text("rl")),
        "images": config.has("processor_type", "image_size") or None,
        "chunked_loss": any(config.flag(key) for key in chunking)
        or (has_plugin and config.flag("cut_cross_entropy") is not False),
        "quantised_experts": bool(config.flag("quantize_moe_experts")) if bits else None,
    }


def _llamafactory(config: Section) -> Fields:
    if not config.has("stage"):
        precision = _QUANTISED.get(config.count("quantization_bit"))
        name = config.text("model_name_or_path")
        return {"model": name, "task": Task.INFERENCE, "precision": precision}
    is_adapter = config.text("finetuning_type") not in ("full", "freeze")
    method = _method(is_adapter=is_adapter, bits=config.count("quantization_bit"))
    saves_memory = any(config.flag(f"use_{each}") for each in ("galore", "apollo", "badam"))
    if config.text("finetuning_type") == "freeze" or (saves_memory and not is_adapter):
        method = _PARTLY_TRAINED
    media = config.has("image_max_pixels", "video_max_pixels") or "mllm" in config.text("dataset")
    return {
        "software": Software.UNSLOTH if config.flag("use_unsloth") else Software.LLAMAFACTORY,
        "model": config.text("model_name_or_path"),
        "precision": Precision.PURE_BF16 if config.flag("pure_bf16") else None,
        **method,
        "lora_rank": (config.count("lora_rank") or 8) if is_adapter else None,
        "seq_len": config.count("cutoff_len"),
        "batch_size": _trainer_batch(config),
        "grad_accumulation": config.count("gradient_accumulation_steps"),
        "optimizer": optimizer_named(config.text("optim")),
        "grad_checkpointing": not config.flag("disable_gradient_checkpointing"),
        # KTransformers keeps a mixture's experts in RAM.
        "offload": Offload.AUTO if config.flag("use_kt") else _offload(config),
        "trains_embeddings": config.has("additional_target") or None,
        "objective": _objective(config.text("stage")),
        "images": media or None,
        "chunked_loss": config.flag("enable_liger_kernel") or None,
    }


def _trl(config: Section) -> Fields:
    is_adapter = bool(config.flag("use_peft"))
    generates, pairs = config.has("num_generations"), config.has("beta", "max_prompt_length")
    return {
        "software": Software.TRANSFORMERS,
        "model": config.text("model_name_or_path"),
        **_method(is_adapter=is_adapter, bits=_bits(config)),
        "lora_rank": config.count("lora_r") if is_adapter else None,
        "seq_len": config.count("max_length", "max_seq_length"),
        "batch_size": _trainer_batch(config),
        "grad_accumulation": config.count("gradient_accumulation_steps"),
        "optimizer": optimizer_named(config.text("optim")),
        "grad_checkpointing": config.flag("gradient_checkpointing"),
        "offload": _offload(config),
        "objective": Objective.GRPO if generates else Objective.DPO if pairs else None,
    }


def _torchtune(config: Section) -> Fields:
    model = config.section("model")
    loss = (config.section("loss") or config.section("training").section("loss")).text(
        "_component_"
    )
    # The builder is named like qlora_llama3_1_8b.
    builder = model.text("_component_").rpartition(".")[2]
    prefix = re.match(r"(q?)[ld]ora_", builder)
    is_quantised = bool(prefix and prefix[1]) or model.flag("quantize_base")
    name = builder[prefix.end() :] if prefix else builder
    return {
        "software": Software.TORCHTUNE,
        "model": _DECIMAL_SIZE.sub(r"_\1.\2", name),
        "precision": Precision.FP32 if config.text("dtype") == "fp32" else Precision.PURE_BF16,
        **_method(is_adapter=bool(prefix), bits=4 if is_quantised else 0),
        "lora_rank": model.count("lora_rank") if prefix else None,
        "seq_len": config.section("tokenizer").count("max_seq_len"),
        "batch_size": config.count("batch_size"),
        "grad_accumulation": config.count("gradient_accumulation_steps"),
        "optimizer": optimizer_named(config.section("optimizer").text("_component_")),
        "grad_checkpointing": config.flag("enable_activation_checkpointing"),
        "offload": Offload.FSDP if config.flag("fsdp_cpu_offload") else Offload.NONE,
        "objective": Objective.DISTILLATION
        if config.has("teacher_model")
        else _objective(loss.lower()),
        "images": "multimodal" in str(config.get("dataset")) or None,
        "chunked_loss": bool(re.search("Linear|Chunked", loss)) if loss else None,
    }


def _method(*, is_adapter: bool, bits: int) -> Fields:
    if not is_adapter:
        return {"task": Task.FULL}
    if not bits:
        return {"task": Task.LORA}
    return {"task": Task.QLORA, "precision": Precision.BITS_4 if bits <= 4 else Precision.BITS_8}


def _bits(config: Section) -> int:
    return next((bits for bits in (4, 8) if config.flag(f"load_in_{bits}bit")), 0)


def _trainer_batch(config: Section) -> int:
    """Transformers' Trainer takes 8 at a time unless it is told otherwise."""
    return config.count("per_device_train_batch_size") or 8


def _offload(config: Section) -> Offload:
    """A DeepSpeed file that we are not shown may offload, unless it is a known stock one."""
    path = config.text("deepspeed")
    otherwise = Offload.AUTO if path and not _STOCK_DEEPSPEED.search(path) else Offload.NONE
    return fsdp_offload(config) or offload_in_file_name(path) or otherwise


def _objective(name: str) -> Objective | None:
    if _GENERATES.search(name):
        return Objective.GRPO
    return Objective.DPO if _PAIRS.search(name) else None
