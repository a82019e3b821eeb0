"""How each field of a workload is read, with the spellings that people use."""

from collections.abc import Callable
from typing import Any

from sizing.choices import Kind, KvCache, Objective, Offload, Optimizer, Precision, Software, Task
from sizing.field_parsers import (
    MAX_PARAMS_B,
    count_up_to,
    number_between,
    one_of,
    parse_bool,
    parse_size,
    parse_text,
)

_OBJECTIVES = {
    Objective.SFT: "supervised",
    Objective.DPO: "orpo kto ipo simpo cpo rm",
    Objective.GRPO: "ppo gspo gdpo rloo rl rlhf",
    Objective.DISTILLATION: "kd",
}
PARSERS: dict[str, Callable[[object], Any]] = {
    "model": parse_text,
    "params_b": parse_size,
    "task": one_of(
        {
            Task.INFERENCE: "infer serving serve run running chat generation",
            Task.FULL: "full-training full-fine-tune full-fine-tuning fft pretraining pretrain",
            Task.LORA: "lora-fine-tune lora-fine-tuning lora-training peft",
            Task.QLORA: "qlora-fine-tune qlora-fine-tuning qlora-training",
            Task.TRAINING: "train fine-tune fine-tuning sft",
            Task.OTHER: "",
        }
    ),
    "precision": one_of(
        {
            Precision.FP32: "float32 f32 32bit",
            Precision.FP16: "float16 f16 half mixed-fp16 fp16-mixed",
            Precision.BF16: "bfloat16 16bit mixed mixed-precision mixed-bf16 bf16-mixed",
            Precision.PURE_BF16: "bf16-true",
            Precision.BITS_8: "int8 fp8 q8 q8_0",
            Precision.BITS_4: "int4 nf4 fp4 mxfp4 nvfp4 awq gptq q4 q4_0 q4_k q4_k_s q4_k_m",
            Precision.MIXED_4: "mixed-4bit",
        }
    ),
    "optimizer": one_of(
        {
            Optimizer.ADAM: "adamw adamw_torch adamw_torch_fused fused-adam paged_adamw_32bit "
            "cpu-adam deepspeed-cpu-adam",
            Optimizer.ADAM_8BIT: "8bit-adam 8bit-adamw adamw_8bit adamw_bnb_8bit paged_adamw_8bit",
            Optimizer.ADAFACTOR: "",
            Optimizer.SGD: "sgd-momentum sgd-with-momentum",
        }
    ),
    "offload": one_of(
        {
            Offload.NONE: "no off false no-offload",
            Offload.ZERO2: "zero2-offload zero-offload zero-stage-2 stage-2 deepspeed-zero2",
            Offload.ZERO3: "zero3-offload zero-stage-3 stage-3 deepspeed-zero3",
            Offload.FSDP: "fsdp2 fsdp-offload fsdp-cpu-offload",
            Offload.LAYERS: "yes,-part-of-the-model split cpu-layers llama.cpp experts cpu-moe",
            Offload.ZERO3_PARAMS: "",
            Offload.AUTO: "don't-know unknown not-sure",
        }
    ),
    "seq_len": count_up_to(2**24),
    "batch_size": count_up_to(65_536),
    "grad_accumulation": count_up_to(65_536),
    "grad_checkpointing": parse_bool,
    "lora_rank": count_up_to(4096),
    "layers": count_up_to(1000),
    "hidden": count_up_to(65_536),
    "intermediate": count_up_to(524_288),
    "heads": count_up_to(1024),
    "kv_heads": count_up_to(1024),
    "head_dim": count_up_to(4096),
    "vocab": count_up_to(2_000_000),
    "experts": count_up_to(4096),
    "experts_active": count_up_to(4096),
    "tied_embeddings": parse_bool,
    "software": one_of(
        dict.fromkeys(Software, "")
        | {
            Software.LLAMA_CPP: "llama-server lm-studio koboldcpp ik_llama.cpp",
            Software.TRANSFORMERS: "hugging-face hf peft trl",
        }
    ),
    "kv_cache": one_of(
        {
            KvCache.BITS_16: "f16 fp16 bf16",
            KvCache.BITS_8: "fp8 int8 q8 q8_0",
            KvCache.BITS_4: "fp4 int4 q4 q4_0",
        }
    ),
    "bits_per_weight": number_between(1, 32),
    "objective": one_of(_OBJECTIVES),
    "images": parse_bool,
    "chunked_loss": parse_bool,
    "quantised_experts": parse_bool,
    "trains_embeddings": parse_bool,
    "kind": one_of(dict.fromkeys(Kind, "")),
    "kv_per_token": count_up_to(10**9, least=0),
    "windowed_kv_per_token": count_up_to(10**9, least=0),
    "window": count_up_to(2**24, least=0),
    "state_size": count_up_to(10**10, least=0),
    "expert_params_b": number_between(0, MAX_PARAMS_B),
    "encoder_params_b": number_between(0, MAX_PARAMS_B),
}
