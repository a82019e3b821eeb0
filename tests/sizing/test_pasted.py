import json

import pytest

from sizing.pasted import merge, read_config
from tests.sizing.configs import LLAMA_8B, QWEN_32B, QWEN_32B_AWQ
from tests.sizing.helpers import workload_from
from workshop.errors import Invalid


def read(config):
    return read_config(json.dumps(config))


CPU = {"device": "cpu"}


@pytest.mark.parametrize(
    ("zero", "offload"),
    [
        ({"stage": 2, "offload_optimizer": CPU}, "zero2"),
        ({"stage": 2, "cpu_offload": True}, "zero2"),
        ({"stage": 3, "offload_optimizer": CPU}, "zero2"),
        ({"stage": 3, "offload_optimizer": CPU, "offload_param": CPU}, "zero3"),
        ({"stage": 3, "offload_param": CPU}, "zero3_params"),
        ({"stage": 3, "offload_param": {"device": "none"}}, "none"),
        ({"stage": 0, "offload_optimizer": CPU}, "none"),
        ({"stage": "auto", "offload_optimizer": {"device": "auto"}}, None),
    ],
)
def test_a_deepspeed_config_gives_its_offload(zero, offload):
    assert read({"zero_optimization": zero}).get("offload") == offload


def test_a_deepspeed_config_gives_what_it_states_and_skips_auto():
    stated = {
        "fp16": {"enabled": True},
        "optimizer": {"type": "AdamW"},
        "train_batch_size": 32,
        "gradient_accumulation_steps": 8,
    }
    assert read(stated) == {
        "precision": "fp16",
        "optimizer": "adam",
        "offload": "none",
        "batch_size": 4,
        "grad_accumulation": 8,
    }
    assert read({"bf16": {"enabled": "auto"}, "train_batch_size": "auto"}) == {"offload": "none"}


AXOLOTL = """\
base_model: Qwen/Qwen3-32B
adapter: qlora
load_in_4bit: true
lora_r: 32
sequence_len: 4096
micro_batch_size: 2
optimizer: paged_adamw_8bit
gradient_checkpointing: offload
"""
LLAMAFACTORY = "model_name_or_path: Qwen/Qwen3-4B\nstage: sft\ncutoff_len: 1024\n"
TORCHTUNE = """\
model:
  _component_: torchtune.models.qwen2_5.lora_qwen2_5_1_5b_instruct
  lora_rank: 64
loss: {_component_: torchtune.modules.loss.LinearCrossEntropyLoss}
tokenizer: {max_seq_len: null}
batch_size: 2
dtype: bf16
"""
ACCELERATE = "compute_environment: LOCAL_MACHINE\nmixed_precision: bf16\n"
ZERO2 = json.dumps({"bf16": {"enabled": True}, "zero_optimization": {"offload_optimizer": CPU}})
CUT_LOSS = "plugins: [axolotl.integrations.cut_cross_entropy.CutCrossEntropyPlugin]"
LAUGHS = "a0: &a0 [ha, ha]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(9)
)


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (AXOLOTL, "software=axolotl task=qlora lora_rank=32 seq_len=4096 batch_size=2"),
        (AXOLOTL, "optimizer=adam_8bit grad_checkpointing=yes offload=none"),
        (AXOLOTL, "chunked_loss=no quantised_experts=no"),
        (AXOLOTL + CUT_LOSS, "chunked_loss=yes"),
        (AXOLOTL + "rl: grpo", "objective=grpo"),
        (AXOLOTL + "processor_type: AutoProcessor", "images=yes"),
        (AXOLOTL + "deepspeed: configs/zero3_bf16_cpuoffload_params.json", "offload=zero3_params"),
        ("base_model: Qwen3-4B", "task=full grad_checkpointing=no"),
        ("base_model: &name Qwen3-4B\ntokenizer_config: *name", "model=Qwen3-4B"),
        (LLAMAFACTORY, "software=llamafactory task=lora lora_rank=8 seq_len=1024 batch_size=8"),
        (LLAMAFACTORY + "quantization_bit: 4\nuse_unsloth: true", "task=qlora software=unsloth"),
        (LLAMAFACTORY + "finetuning_type: full\npure_bf16: true", "task=full precision=pure_bf16"),
        (LLAMAFACTORY + "deepspeed: examples/ds_z2_offload_config.json", "offload=zero2"),
        (LLAMAFACTORY + "deepspeed: mine.json", "offload=auto"),
        (LLAMAFACTORY + "deepspeed: examples/ds_z3_config.json", "offload=none"),
        (LLAMAFACTORY + "finetuning_type: full\nuse_galore: true", "task=training"),
        ("base_model: Qwen3-8B\nunfrozen_parameters: [lm_head]", "task=training"),
        (AXOLOTL + "lora_modules_to_save: [lm_head]", "trains_embeddings=yes"),
        (TORCHTUNE + "teacher_model: {}", "objective=distillation"),
        (LLAMAFACTORY.replace("sft", "dpo"), "objective=dpo"),
        (TORCHTUNE, "model=qwen2_5_1.5b_instruct task=lora lora_rank=64 chunked_loss=yes"),
        (TORCHTUNE.replace("lora_qwen2_5_1_5b", "qlora_llama3_1_8b"), "task=qlora precision=4bit"),
        (ACCELERATE + "fsdp_config: {fsdp_offload_params: true}", "offload=fsdp precision=bf16"),
        (ACCELERATE + "fsdp_config: {fsdp_offload_params: false}", "offload=none"),
        (ACCELERATE + "deepspeed_config: {offload_optimizer_device: cpu}", "offload=zero2"),
        # Two files, in either order and however they were joined.
        (AXOLOTL + ZERO2, "task=qlora precision=4bit offload=zero2"),
        (ZERO2 + "\n" + AXOLOTL, "task=qlora precision=4bit offload=zero2"),
        (json.dumps(QWEN_32B_AWQ) + ZERO2, "params_b=32.761 precision=4bit offload=zero2"),
        (ZERO2 + json.dumps(QWEN_32B_AWQ), "params_b=32.761 precision=4bit offload=zero2"),
        (f"{LLAMAFACTORY}---\n{ACCELERATE}fsdp_config: {{offload_params: true}}", "offload=fsdp"),
        (f"{AXOLOTL}deepspeed: z2_offload.json\n---\n{ACCELERATE}", "offload=zero2"),
        (f"ds.json\n```json\n{ZERO2}\n```\nrun.yaml:\n```\n{AXOLOTL}```", "offload=zero2"),
        (AXOLOTL.replace("\n", "\r").replace("32\r", "'32'\r"), "lora_rank=32 batch_size=2"),
        ('{"train_batch_size": 4.0}', "batch_size=4"),
        # JSON as people edit and copy it.
        ('// mine\n{"train_batch_size": 4, /* } */ "url": "http://x//y", # why\n}', "batch_size=4"),
        ('\ufeff{\r\n\xa0"train_batch_size": 4\r\n} // end', "batch_size=4"),
        ("{\u201ctrain_batch_size\u201d: 4}", "batch_size=4"),
    ],
    ids=lambda value: value[-30:],
)
def test_researchers_files_are_read(text, fields):
    assert workload_from(fields).as_dict().items() <= read_config(text).items()


@pytest.mark.parametrize(
    ("given", "kept", "gone"),
    [
        ("task=inference seq_len=8k", "seq_len=8k precision=4bit layers=64", ""),
        ("model=Qwen3-32B", "model=Qwen3-32B precision=4bit", ""),
        ("precision=bf16", "precision=bf16 layers=64", "bits_per_weight"),
        ("params_b=70", "params_b=70", "layers bits_per_weight precision"),
        ("model=Yi-34B", "model=Yi-34B", "layers params_b bits_per_weight precision"),
    ],
)
def test_given_fields_win_and_never_mix_two_models(given, kept, gone):
    merged = merge(workload_from(given), read(QWEN_32B_AWQ)).as_dict()
    assert workload_from(kept).as_dict().items() <= merged.items()
    assert not merged.keys() & gone.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "neither"),
        ('{"hidden_size": 4096,', "line 1"),
        ("[1]", "whole file"),
        ('{"name": "left-pad"}', "neither"),
        (json.dumps(LLAMA_8B | {"notes": "é" * 100_000}), "100 kB"),
        ('{"a":' + "[" * 50_000, "nested"),
        ('{"a":' * 30 + "1" + "}" * 30, "nested"),
        ('{"hidden_size": ' + "9" * 5000 + "}", "over-long number"),
        (json.dumps(LLAMA_8B | {"hidden_size": float("nan")}), "hidden_size must be"),
        ('{"hidden_size": 4096}', "does not give num_hidden_layers"),
        (json.dumps(LLAMA_8B | {"num_attention_heads": 0}), "num_attention_heads must be"),
        (json.dumps(LLAMA_8B | {"num_hidden_layers": 10**6}), "over 300 layers"),
        (json.dumps(LLAMA_8B | {"hidden_size": 10**6}), "cannot use"),
        ('{"model_type": "t5", "is_encoder_decoder": true}', "encoder-decoder"),
        ('{"zero_optimization": {"stage": 7}}', "stage"),
        ("base_model: a\n  adapter: [", "check line 2"),
        ("base_model: !!python/object/apply:os.getpid []", "not valid JSON or YAML"),
        ("base_model: a\nseed: !!int x", "not valid JSON or YAML"),
        ("base_model: a\nseed: " + "1:" * 40_000 + "1", "over-long"),
        ("base_model: a\n#" + "x" * 100_000, "100 kB"),
        ("a: " + "[" * 30 + "]" * 30, "nested"),
        ("a: &a [*a]", "nested"),
        ("a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(25)), "nested"),
        ("a: " + "1:" * 400 + "1.5", "not valid JSON or YAML"),
        ("base_model: x\nload_in_4bit: 0x" + "f" * 3900, "over-long"),
        (AXOLOTL + "base_model: Qwen/Qwen3-32B\nadapter: lora", "different training runs"),
        (json.dumps(LLAMA_8B | {"hybrid_override_pattern": "*" * 95_000}), "over 300 layers"),
        (LAUGHS, "aliases written out"),
        (json.dumps(LLAMA_8B) + json.dumps(QWEN_32B), "different models"),
        ("base_model: Qwen3-8B\n" + json.dumps(LLAMA_8B), "different models"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_a_clear_refusal(text, words):
    with pytest.raises(Invalid) as refusal:
        read_config(text)
    assert words in refusal.value.errors["config"]


@pytest.mark.parametrize(
    "text",
    [
        "base_model: Qwen3-8B\ngradient_accumulation_steps: 4",
        "model_name_or_path: Qwen3-8B\nstage: sft\ngradient_accumulation_steps: 4",
        "model_name_or_path: Qwen3-8B\ngradient_accumulation_steps: 4",
        "model:\n  _component_: torchtune.models.qwen3.qwen3_8b\ngradient_accumulation_steps: 4",
        "distributed_type: DEEPSPEED\ndeepspeed_config:\n  gradient_accumulation_steps: 4",
        '{"train_batch_size": 8, "train_micro_batch_size_per_gpu": 2}',
    ],
)
def test_gradient_accumulation_is_read_from_every_kind_of_file(text):
    assert read_config(text)["grad_accumulation"] == 4
