import pytest

from sizing.workload import Workload, parse_workload
from tests.sizing.helpers import workload_from
from workshop.errors import Invalid


def errors(data):
    with pytest.raises(Invalid) as refusal:
        parse_workload(data)
    return refusal.value.errors


@pytest.mark.parametrize(
    ("field", "typed", "read"),
    [
        *(("params_b", each, 30) for each in (30, "30", "30B", " 30 billion parameters", "30bn")),
        ("params_b", "1,5B", 1.5),
        ("params_b", "0,125", 0.125),
        ("params_b", "700M", 0.7),
        ("params_b", "1,500M", 1.5),
        ("params_b", "1T", 1000),
        *(("seq_len", each, 8192) for each in (8192.0, "8,192", "8 192", "8k", "8192 tokens")),
        ("task", "QLoRA", "qlora"),
        ("task", "Fine-tuning", "training"),
        ("offload", "ZeRO-2", "zero2"),
        ("offload", False, "none"),
        ("optimizer", "AdamW", "adam"),
        ("optimizer", "paged_adamw_8bit", "adam_8bit"),
        ("precision", "16bit", "bf16"),
        ("precision", "q4_k_m", "4bit"),
        ("offload", "Don't know", "auto"),
        ("software", "LLaMA-Factory", "llamafactory"),
        ("software", "LM Studio", "llama.cpp"),
        ("kv_cache", "q8_0", "8bit"),
        ("bits_per_weight", "4.25 bpw", 4.25),
        ("grad_checkpointing", "Yes", True),
        ("grad_checkpointing", "no", False),
        ("grad_checkpointing", 0, False),
    ],
)
def test_values_are_read_as_people_type_them(field, typed, read):
    assert parse_workload({field: typed}).as_dict() == {field: read}


@pytest.mark.parametrize("data", [None, {}, "", {"model": " ", "params_b": None, "task": ""}])
def test_blank_values_leave_the_workload_undeclared(data):
    assert parse_workload(data) == Workload()
    assert not parse_workload(data).declared


@pytest.mark.parametrize("field", ["params_b", "seq_len", "batch_size", "lora_rank", "vocab"])
@pytest.mark.parametrize(
    "value",
    [
        *(0, -1, "-3", float("nan"), float("inf"), "NaN", "inf", "1e999", 1e15),
        *(True, [8], {"n": 8}, "lots", "8\x00", "9" * 5000, pytest.param(10**5000, id="huge")),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_impossible_numbers_are_refused(field, value):
    assert list(errors({field: value})) == [field]


@pytest.mark.parametrize(
    ("data", "field", "words"),
    [
        ({"params_b": 30_000_000_000}, "params_b", "Did you mean 30?"),
        ({"params_b": "30,000,000,000"}, "params_b", "Did you mean 30?"),
        ({"model": "Llama-3.1-8B", "params_b": 70}, "params_b", "has 8.03 billion"),
        ({"model": "llama 70b", "params_b": 7}, "params_b", "not 7"),
        ({"model": "Llama 4 Scout 17B", "params_b": 30}, "params_b", "has 108.58 billion"),
        ({"bits_per_weight": 0.5}, "bits_per_weight", "from 1 to 32"),
        ({"software": "excel"}, "software", "llama.cpp, ollama"),
        ({"model": "giant-9000T"}, "model", "over 3,000 billion"),
        ({"model": "a\x00b"}, "model", "control"),
        ({"model": "a\ud800"}, "model", "control"),
        ({"model": "a" * 201}, "model", "200 characters"),
        ({"model": 7}, "model", "text"),
        ({"seq_len": 1.5}, "seq_len", "whole number"),
        ({"offload": True}, "offload", "zero2"),
        ({"task": "full", "precision": "4bit"}, "precision", "QLoRA"),
        ({"task": "lora", "offload": "layers"}, "offload", "for running a model"),
        ({"task": "inference", "offload": "zero2"}, "offload", "for training"),
        ({"parms_b": 8}, "parms_b", "not a workload field"),
        ({"\ud800": 8}, "'\\ud800'", "not a workload field"),
        ([8], "workload", "object"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_refusal_names_the_field_and_the_cause(data, field, words):
    assert words in errors(data)[field]


def test_every_bad_field_is_reported_at_once():
    data = {"params_b": 0, "task": "full", "precision": "8bit", "seq_len": "x", "colour": "red"}
    assert errors(data).keys() == {"params_b", "precision", "seq_len", "colour"}


@pytest.mark.parametrize(("model", "size"), [("llama", 405), ("Llama-3.2-1B", 1), ("mine", 3)])
def test_a_size_resolves_an_ambiguous_name_and_may_be_rounded(model, size):
    assert parse_workload({"model": model, "params_b": size}) == Workload(model, size)


@pytest.mark.parametrize(
    ("workload", "line"),
    [
        (
            "params_b=30 task=full precision=fp16 offload=zero2",
            "Full training of a 30B model, fp16, ZeRO-2 offload",
        ),
        ("params_b=8 task=inference seq_len=8k", "Inference with an 8B model, 8,192 tokens"),
        ("", "No workload declared"),
    ],
)
def test_a_workload_describes_itself_in_one_line(workload, line):
    assert workload_from(workload).describe() == line


@pytest.mark.parametrize(
    ("label", "read"),
    [
        ("gptq4", {"precision": "4bit"}),
        ("AWQ-INT4", {"precision": "4bit"}),
        ("W4A16", {"precision": "4bit"}),
        ("FP8-dynamic", {"precision": "8bit"}),
        ("mixed4", {"precision": "mixed4"}),
        ("compressed-tensors (NVFP4+FP8)", {"precision": "mixed4"}),
        ("NVFP4 modelopt-mixed W4A16+FP8", {"precision": "mixed4"}),
        ("UD-Q4_K_XL-QAT", {"bits_per_weight": pytest.approx(4.9, abs=0.1)}),
        ("Unsloth-Dynamic-IQ4_XS", {"bits_per_weight": pytest.approx(4.4, abs=0.1)}),
        ("Q4_K_M or Q8_0", None),
        ("Q4_K_M, Q8_0", None),
        ("not Q6_K", None),
        ("dynamic", None),
    ],
)
def test_a_precision_is_read_as_a_models_page_gives_it(label, read):
    if read:
        assert parse_workload({"precision": label}).as_dict() == read
    else:
        assert "precision" in errors({"precision": label})
