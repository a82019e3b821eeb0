from dataclasses import replace

import pytest

from benchmarks import sizing_rates
from sizing.assessment import Assessment, assess
from sizing.catalogue import BUILT_IN
from sizing.machines import DEFAULT_MACHINES
from sizing.workload import Workload
from tests.sizing.helpers import verdict, workload_from


def speed(text, slug="cobalt-max", **options):
    return verdict(text, **options)["speed"][slug]


def test_most_published_speeds_are_in_range():
    rows = [row for row in sizing_rates.load() if row.is_5090]
    assert sum(row.is_in_range() for row in rows) >= 0.8 * len(rows) > 28


@pytest.mark.parametrize(
    "job", ["inference precision=4bit offload=auto", "inference offload=auto", "qlora"]
)
def test_every_models_range_is_narrow_and_absent_where_it_will_not_run(job):
    given = 0
    for model in BUILT_IN.models:
        answer = assess(replace(workload_from(f"task={job}"), model=model.name), DEFAULT_MACHINES)
        is_on_card = "inference" in job and dict(answer.understood)["Offload"] == "None"
        for slug, each in answer.speed.items():
            assert each is None or answer.fit[slug] != "does_not_fit"
            assert each is None or 0 < each.low < each.high <= each.low * (1.6 if is_on_card else 2)
            given += each is not None
    assert given > 100


def test_a_split_model_runs_at_each_machines_own_memory_speed():
    job = "model=Llama-3.3-70B task=inference precision=4bit offload=layers"
    assert speed(job, "cobalt-max")["high"] < speed(job, "cobalt")["high"] < 10
    faster = [replace(each, memory_speed_mts=5600) for each in DEFAULT_MACHINES]
    assert speed(job, "cobalt-max", machines=faster) == speed(job, "cobalt")


def test_accumulation_shrinks_the_cost_of_offload_and_changes_nothing_without_it():
    job = "model=Llama-3.2-3B task=full offload=zero2"
    once, often = verdict(job), verdict(f"{job} grad_accumulation=16")
    assert often["speed"]["cobalt-max"]["low"] > 2 * once["speed"]["cobalt-max"]["high"]
    assert often["estimate"] == once["estimate"]
    said = " ".join(once["speed_lines"])
    assert "15 to 28 minutes for a million tokens" in said
    assert "about 9.1 times as long" in said
    assert "accumulation of 16, in place of 1, would make it about 6.0 times faster" in said
    assert speed("params_b=8 task=qlora") == speed("params_b=8 task=qlora grad_accumulation=16")


@pytest.mark.parametrize(
    "job",
    [
        "model=Qwen3-8B task=inference batch_size=8",
        "model=Qwen3-8B task=inference software=transformers precision=4bit",
        "model=Llama-3.3-70B task=inference precision=4bit offload=layers software=vllm",
        "model=Novel-Instruct-9B task=inference",
        "model=Qwen3-8B task=qlora objective=grpo",
        "model=Qwen3-30B-A3B task=qlora software=axolotl",
        "model=Llama-3.2-3B task=full offload=fsdp",
    ],
)
def test_no_figure_is_given_where_none_is_published(job):
    answer = verdict(job)
    assert answer["speed"] == {"cobalt": None, "cobalt-max": None}
    assert answer["speed_lines"][0].startswith("We give no speed")


def test_each_alternative_has_the_speed_of_its_own_job():
    options = verdict("model=Qwen3-32B task=inference")["alternatives"]
    assert len(options) > 1
    for option in options:
        own = assess(Workload.from_dict(option["workload"]), DEFAULT_MACHINES).as_dict()
        assert option["speed"] == own["speed"][option["machine"]] is not None


def test_a_speed_is_stored_whole_and_is_hidden_with_the_estimate():
    answer = assess(workload_from("model=Qwen3-8B task=inference"), DEFAULT_MACHINES)
    assert Assessment.from_dict(answer.as_dict()).speed == answer.speed
    hidden = answer.without_estimate().as_dict()
    assert (hidden["speed"]["cobalt"], hidden["speed_lines"]) == (None, [])
