import json

import pytest

from sizing.pasted import read_config
from workshop.errors import Invalid


def model(layers, hidden, intermediate, heads, kv_heads, vocab, **others):
    return {
        "num_hidden_layers": layers,
        "hidden_size": hidden,
        "intermediate_size": intermediate,
        "num_attention_heads": heads,
        "num_key_value_heads": kv_heads,
        "vocab_size": vocab,
        "tie_word_embeddings": False,
        **others,
    }


def read(config):
    return read_config(json.dumps(config))


LLAMA = model(32, 4096, 14336, 32, 8, 128256)
QWEN_MIXTURE = model(
    48,
    2048,
    6144,
    32,
    4,
    151936,
    head_dim=128,
    num_experts=128,
    num_experts_per_tok=8,
    moe_intermediate_size=768,
)
GPT2_XL = {
    "model_type": "gpt2",
    "n_layer": 48,
    "n_embd": 1600,
    "n_head": 25,
    "n_inner": None,
    "vocab_size": 50257,
}
GEMMA = {
    "text_config": {
        "model_type": "gemma3_text",
        "hidden_size": 2560,
        "intermediate_size": 10240,
        "num_hidden_layers": 34,
    },
    "vision_config": {"hidden_size": 1152, "intermediate_size": 4304, "num_hidden_layers": 27},
}


@pytest.mark.parametrize(
    ("config", "size"),
    [
        (LLAMA, 8.03),
        (model(32, 4096, 14336, 32, 8, 32000, num_local_experts=8, num_experts_per_tok=2), 46.7),
        (QWEN_MIXTURE, 30.53),
        (GPT2_XL, 1.556),
        (GEMMA, 4.3),
    ],
)
def test_parameters_are_counted_from_the_dimensions(config, size):
    assert read(config)["params_b"] == pytest.approx(size, rel=0.005)


def test_a_mixtures_dimensions_are_those_of_one_expert():
    fields = read(QWEN_MIXTURE)
    assert (fields["experts"], fields["experts_active"], fields["intermediate"]) == (128, 8, 768)


@pytest.mark.parametrize(
    ("quantisation", "precision"),
    [
        ({"quant_method": "gptq", "bits": 8}, "8bit"),
        ({"quant_method": "awq"}, "4bit"),
        ({"quant_method": "fp8"}, "8bit"),
        ({"load_in_4bit": True, "load_in_8bit": False}, "4bit"),
        ({"config_groups": {"group_0": {"weights": {"num_bits": 4}}}}, "4bit"),
        (None, None),
    ],
)
def test_quantisation_sets_the_precision(quantisation, precision):
    assert read(LLAMA | {"quantization_config": quantisation}).get("precision") == precision


CPU = {"device": "cpu"}


@pytest.mark.parametrize(
    ("zero", "offload"),
    [
        ({"stage": 2, "offload_optimizer": CPU}, "zero2"),
        ({"stage": 2, "cpu_offload": True}, "zero2"),
        ({"stage": 3, "offload_optimizer": CPU}, "zero2"),
        ({"stage": 3, "offload_optimizer": CPU, "offload_param": CPU}, "zero3"),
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
    }
    assert read({"bf16": {"enabled": "auto"}, "train_batch_size": "auto"}) == {"offload": "none"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not valid JSON"),
        ('{"hidden_size": 4096,', "line 1"),
        ("[1]", "whole file"),
        ('{"name": "left-pad"}', "neither"),
        (json.dumps(LLAMA | {"notes": "é" * 100_000}), "100 kB"),
        ("[" * 50_000, "nested"),
        ('{"a":' * 30 + "1" + "}" * 30, "nested"),
        ('{"hidden_size": ' + "9" * 5000 + "}", "over-long number"),
        ('{"hidden_size": NaN}', "hidden_size must be"),
        ('{"hidden_size": 4096}', "does not give num_hidden_layers"),
        (json.dumps(LLAMA | {"num_attention_heads": 0}), "num_attention_heads must be"),
        (json.dumps(LLAMA | {"num_hidden_layers": 10**6}), "cannot use"),
        ('{"model_type": "t5", "is_encoder_decoder": true}', "encoder-decoder"),
        ('{"zero_optimization": {"stage": 7}}', "stage"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_a_clear_refusal(text, words):
    with pytest.raises(Invalid) as refusal:
        read_config(text)
    assert words in refusal.value.errors["config"]
