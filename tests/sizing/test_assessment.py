import json
from dataclasses import replace

import pytest

from sizing.assessment import Assessment, assess
from sizing.machines import DEFAULT_MACHINES, MachineSpec
from sizing.workload import parse_workload
from tests.sizing.helpers import verdict, workload_from
from workshop.errors import Invalid

EXAMPLE = "params_b=30 task=full precision=fp16 offload=zero2"


def codes(answer, source):
    return [reason["code"] for reason in answer["reasons"] if reason["source"] == source]


@pytest.mark.parametrize(
    ("workload", "recommended", "expected"),
    [
        ("params_b=8 task=inference", "cobalt", "fits_in_vram"),
        ("params_b=8 task=inference offload=layers", "cobalt", "offload_not_needed"),
        ("params_b=3 task=full offload=zero2", "cobalt-max", "offload_needs_ram"),
        ("params_b=20 task=lora offload=zero3", "cobalt-max", "offload_needs_ram"),
        (EXAMPLE, "cobalt-max", "offload_needs_ram confirm_with_kevin"),
        ("model=OPT-30B offload=fsdp", "cobalt-max", "offload_needs_ram confirm_with_kevin"),
        (
            "params_b=33 offload=zero2",
            "cobalt-max",
            "offload_needs_ram confirm_with_kevin beyond_guide",
        ),
        ("params_b=8 task=training", "cobalt-max", "offload_required"),
        ("params_b=60 precision=8bit offload=layers", "cobalt", "split_inference"),
        ("params_b=60 offload=layers", "cobalt-max", "split_inference"),
        ("params_b=405 offload=layers", None, "split_inference"),
        ("params_b=20 task=inference offload=zero3", "cobalt-max", "split_inference"),
        ("params_b=70 task=qlora", None, "exceeds_vram"),
        ("params_b=8 task=other", None, "workload_missing"),
        ("params_b=8", None, "workload_missing"),
        ("model=in-house task=lora", None, "workload_missing"),
        (
            "task=full offload=zero2",
            "cobalt-max",
            "offload_needs_ram workload_missing confirm_with_kevin",
        ),
    ],
)
def test_the_guide_gives_its_machine_and_reasons(workload, recommended, expected):
    answer = verdict(workload)
    assert (answer["recommended"], codes(answer, "guide")) == (recommended, expected.split())


def test_the_guides_example_shows_both_figures_and_its_headline_asks_for_a_call():
    answer = verdict(EXAMPLE, "cobalt-max", adviser="Priya")
    assert answer["guide"] == {"offload_ram_gb": 120}
    # DeepSpeed's own estimator gives 720GB of RAM and 60GB of VRAM.
    assert answer["estimate"]["ram_gib"]["safe"] == round(720e9 / 2**30, 1)
    assert answer["estimate"]["vram_gib"]["floor"] == round(60e9 / 2**30, 1)
    assert codes(answer, "estimate") == ["vram_too_small", "ram_too_small", "guide_differs"]
    assert answer["headline"].startswith("Call Priya before ordering")
    assert "Cobalt" not in answer["headline"]
    assert "Kevin" not in json.dumps(answer)
    assert "ZeRO-2" in answer["speed_note"]


def test_a_workload_that_fits_needs_no_call_or_alternatives_and_lists_its_defaults():
    answer = verdict("model=Qwen3-14B task=qlora")
    assert (answer["match"], answer["call_kevin"], answer["guide"]) == ("ok", False, None)
    assert (answer["alternatives"], answer["speed_note"]) == ([], "")
    said = " ".join(answer["assumptions"])
    for default in ("2,048 tokens", "batch size is 1", "checkpointing is on", "rank 16", "Adam"):
        assert default in said


def test_in_guide_only_mode_the_estimate_never_causes_a_hold():
    job = "params_b=13 task=full offload=zero2"
    assert verdict(job, "cobalt-max")["hold_recommended"]
    answer = verdict(job, "cobalt-max", guide_only=True)
    assert (answer["call_kevin"], answer["hold_recommended"]) == (False, False)
    assert answer["headline"] == "Our guide recommends the Cobalt Max for this job."
    assert answer["fit"]["cobalt-max"] == "does_not_fit"


def test_guide_only_mode_still_asks_for_a_call_at_30b_and_holds_an_undersized_machine():
    assert verdict(EXAMPLE, "cobalt-max", guide_only=True)["call_kevin"]
    assert verdict(EXAMPLE, "cobalt", guide_only=True)["hold_recommended"]


@pytest.mark.parametrize(
    "workload", [EXAMPLE, "", "params_b=8 task=inference", "params_b=70 task=lora"]
)
def test_a_stored_assessment_reads_back_as_it_was_written(workload):
    stored = json.loads(json.dumps(verdict(workload, "cobalt")))
    assert Assessment.from_dict(stored).as_dict() == stored


def test_the_customers_copy_has_nothing_from_the_estimate():
    stored = verdict(EXAMPLE, "cobalt-max")
    shown = Assessment.from_dict(stored).without_estimate().as_dict()
    assert shown.keys() == stored.keys()
    assert set(shown["fit"].values()) == {"unknown"}
    assert (shown["estimate"], shown["alternatives"]) == (None, [])
    assert "GiB" not in json.dumps(shown)
    assert "will not run" not in shown["headline"]
    assert stored == verdict(EXAMPLE, "cobalt-max")


@pytest.mark.parametrize(
    "workload",
    [
        "model=Qwen3-4B task=lora objective=grpo",
        "model=Qwen3-VL-4B task=qlora",
        "model=Gemma-3-4b task=lora images=yes",
        "model=gpt-oss-120b task=inference offload=layers software=vllm",
        "params_b=16 task=lora offload=zero3",
    ],
)
def test_some_workloads_are_never_promised_though_the_figures_fit(workload):
    answer = verdict(workload, "cobalt-max")
    assert answer["fit"]["cobalt-max"] == "tight"
    assert codes(answer, "estimate") == ["cannot_promise"]


@pytest.mark.parametrize(
    ("workload", "note"),
    [
        ("params_b=3 task=full offload=fsdp", "FSDP2"),
        ("model=Homemade-40B task=inference", "read from its name: 40 billion"),
        ("model=Homemade-40B params_b=7 task=inference", "The name suggests 40B"),
        ("model=Qwen3-32B-AWQ task=inference", "4-bit"),
        ("model=gpt-oss-20b task=inference", "4-bit"),
        ("params_b=7 task=lora precision=4bit", "QLoRA fine-tuning is assumed"),
        ("params_b=1 task=training", "Full training is assumed"),
    ],
)
def test_every_inferred_setting_is_listed_as_an_assumption(workload, note):
    assert note in " ".join(verdict(workload)["assumptions"])


def test_sliding_windows_lower_the_floor_but_not_the_safe_figure():
    answer = verdict("model=Gemma-3-27b task=inference precision=4bit seq_len=64k")
    assert answer["fit"]["cobalt"] == "tight"
    assert answer["estimate"]["vram_gib"]["safe"] > 16 + 31


@pytest.mark.parametrize(
    ("workload", "machine", "changes"),
    [
        ("model=Llama-3.2-3B task=full offload=zero2", "cobalt-max", {}),
        ("model=Llama-3.2-3B task=full", "cobalt-max", {"offload": "zero2"}),
        (
            "model=Qwen3-32B task=inference",
            "cobalt",
            {"bits_per_weight": 6.6, "software": "llama.cpp"},
        ),
        ("model=Qwen3-8B task=qlora batch_size=16", "cobalt", {"batch_size": 2}),
        ("model=Qwen3-8B task=lora grad_checkpointing=no", "cobalt", {"grad_checkpointing": True}),
        ("model=Qwen3-8B task=lora seq_len=32k", "cobalt", {"seq_len": 2048}),
        ("model=Qwen3-14B task=lora", "cobalt", {"task": "qlora", "precision": "4bit"}),
    ],
)
def test_the_first_alternative_is_the_smallest_change(workload, machine, changes):
    first = verdict(workload, "cobalt")["alternatives"][0]
    assert first["machine"] == machine
    assert first["workload"] == workload_from(workload).as_dict() | changes


@pytest.mark.parametrize(
    ("asked", "offered"),
    [
        ("model=Llama-3.1-70B task=full", [("full", None, 4), ("qlora", "unsloth", 32)]),
        ("params_b=30 task=full offload=auto", [("full", None, 4), ("qlora", "unsloth", 30)]),
        ("params_b=70 task=qlora", [("qlora", None, 24), ("qlora", "unsloth", 32)]),
    ],
)
def test_the_last_resort_is_the_largest_real_model_and_the_software_for_it(asked, offered):
    options = verdict(asked)["alternatives"]
    for option, (task, software, least_b) in zip(options, offered, strict=True):
        job = option["workload"]
        answer = assess(parse_workload(job), DEFAULT_MACHINES, option["machine"])
        assert (job["task"], job.get("software")) == (task, software)
        assert job["model"] in option["text"]
        assert answer.sized_as.params_b >= least_b
        assert answer.fit[option["machine"]] == "fits"


@pytest.mark.parametrize(
    ("asked", "machine"),
    [
        ("params_b=12 task=qlora offload=zero2", "cobalt"),
        ("model=Qwen2.5-1.5B task=full offload=zero2 batch_size=4", "cobalt"),
        ("model=Llama-3.2-3B task=full offload=zero2", "cobalt-max"),
        ("model=Qwen3-32B task=lora offload=zero3", "cobalt-max"),
    ],
)
def test_offload_calls_for_the_max_only_when_the_states_exceed_the_card(asked, machine):
    assert verdict(asked)["recommended"] == machine


@pytest.mark.parametrize(
    ("asked", "question"),
    [
        ("model=qwen3-8b", "We read this as Qwen3-8B. Will you run it or train it?"),
        ("task=lora", "Which model is it for, or how big is it?"),
        (
            "batch_size=4",
            "Which model is it for, or how big is it? And will you run it or train it?",
        ),
    ],
)
def test_half_a_question_is_asked_for_the_other_half(asked, question):
    answer = verdict(asked)
    assert answer["headline"] == question
    assert answer["understood"][0]["label"] == "Read so far"


def test_the_owners_catalogue_decides_the_fit():
    cobalt, cobalt_max = DEFAULT_MACHINES
    machines = (
        replace(cobalt, vram_gib=15),
        cobalt_max,
        MachineSpec("big", "Big", 256, 250, 240, 31.3),
    )
    assert verdict("params_b=8 task=inference", machines=machines)["fit"]["cobalt"] != "fits"
    for size, match in [(3, "oversized"), (8, "ok")]:
        answer = verdict(f"params_b={size} task=full offload=zero2", "big", machines)
        assert (answer["match"], answer["fit"]["big"]) == (match, "fits")


def test_a_machine_that_is_not_sold_is_refused():
    with pytest.raises(Invalid, match="machine: Choose one of: cobalt, cobalt-max"):
        verdict(EXAMPLE, "cray")


def test_a_length_that_the_model_cannot_read_is_warned_of_and_never_suggested():
    answer = verdict("model=Qwen3-8B task=inference seq_len=1000k")
    assert "longer_than_model" in [reason["code"] for reason in answer["reasons"]]
    shortened = [each["workload"]["seq_len"] for each in answer["alternatives"]]
    assert min(shortened) == 32_768


def test_a_job_that_runs_below_reading_speed_says_so_and_is_offered_a_faster_one():
    answer = verdict("model=llama3.3:70b offload=auto")
    assert answer["headline"].endswith("but slowly.")
    assert answer["alternatives"][0]["speed"]["low"] > 5 * answer["speed"]["cobalt"]["high"]
