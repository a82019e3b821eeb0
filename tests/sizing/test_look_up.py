"""Looking a model up, with the real client against a fake Hub."""

import pytest
from django.db import connection

from harness.fake_hugging_face import FakeHub
from sizing import hugging_face
from sizing.models import AddedModel
from tests.sizing.configs import LLAMA_8B, QWEN_MIXTURE
from tests.support.forms import press
from workshop import limits

GIB = 2**30
NOVEL = "example/Novel-30B-4.75bit-vllm"
SHARDS = {f"model-0000{n}-of-00002.safetensors": 9 * GIB for n in (1, 2)}
COPIES = {
    "Novel-Q4_K_M.gguf": 17 * GIB,
    "Novel-UD-Q6_K_XL.gguf": 24 * GIB,
    "Q8_0/Novel-Q8_0-00001-of-00002.gguf": 20 * GIB,
    "Q8_0/Novel-Q8_0-00002-of-00002.gguf": 14 * GIB,
    "MTP/mtp-Novel-Q4_K_M.gguf": GIB,
    "mmproj-F16.gguf": GIB,
}


@pytest.fixture
def hub(settings, shop):
    with FakeHub() as fake:
        settings.HF_ENDPOINT = fake.url
        fake.publish(NOVEL, QWEN_MIXTURE, SHARDS | {"original/model.safetensors": 60 * GIB})
        fake.publish("example/Novel-GGUF", None, COPIES, base=NOVEL)
        yield fake


@pytest.fixture
def ask(client):
    def ask(model, look_up=True, **more):
        job = {"model": model, "task": "inference", "seq_len": 8192} | more
        body = {"workload": job, "look_up": look_up}
        return client.post("/api/v1/sizing/", body, content_type="application/json").json()

    return ask


def gib_of_weights(answer):
    sized = answer["sized_as"]
    return round(sized["params_b"] * 1e9 * sized["bits_per_weight"] / 8 / GIB)


def test_a_new_model_is_decided_once_it_is_looked_up_and_is_remembered(hub, ask, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    assert ask(NOVEL, look_up=False)["fit"]["cobalt"] == "tight"
    assert hub.requests == []
    answer = ask(f"https://huggingface.co/{NOVEL}/tree/main")
    assert (answer["fit"]["cobalt"], gib_of_weights(answer)) == ("fits", 18)
    assert answer["speed"]["cobalt"]["low"] > 100
    assert all("config.json" in path or "/api/models/" in path for path, _ in hub.requests)
    assert "hf_secret" not in str(hub.requests)
    asked = len(hub.requests)
    for look_up in (False, True):
        assert ask(NOVEL.lower(), look_up)["estimate"] == answer["estimate"]
    assert len(hub.requests) == asked


@pytest.mark.parametrize(
    ("name", "more", "gib"),
    [
        ("example/Novel-GGUF", {}, 17),
        ("example/Novel-GGUF", {"precision": "UD-Q6_K_XL"}, 24),
        ("example/Novel-GGUF", {"precision": "Q8_0"}, 34),
        ("hf.co/example/Novel-GGUF:Q8_0", {}, 34),
        ("https://huggingface.co/example/Novel-GGUF/blob/main/Novel-UD-Q6_K_XL.gguf", {}, 24),
    ],
)
def test_a_gguf_copy_has_its_base_models_config_and_its_own_files_size(hub, ask, name, more, gib):
    assert gib_of_weights(ask(name, **more)) == gib


def test_a_copy_of_a_gated_model_is_counted_from_the_catalogue(hub, ask):
    hub.publish("example/Copy", None, {"c-Q4_K_M.gguf": 5 * GIB}, "meta-llama/Llama-3.1-8B")
    assert gib_of_weights(ask("example/Copy")) == 5


def test_a_strangers_repository_changes_no_other_name(hub, ask):
    before = ask("Qwen3-32B", look_up=False), ask("other/Qwen3-32B", look_up=False)
    hub.publish("example/Qwen3-32B", LLAMA_8B, {"model.safetensors": 16 * 10**9})
    assert round(ask("example/Qwen3-32B")["sized_as"]["params_b"]) == 8
    assert (ask("Qwen3-32B", look_up=False), ask("other/Qwen3-32B", look_up=False)) == before


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("Novel-30B", "", "as Hugging Face has it"),
        ("https://example.com/a/Novel-30B", "", "as Hugging Face has it"),
        ("example/Missing-30B", "", "no public model called example/Missing-30B"),
        ("example/Gated-30B", "", "is gated"),
        ("example/Adapter-30B", "", "has no config.json"),
        ("example/Odd-30B", "", "cannot count"),
        ("example/Stub-30B", "", "not the size"),
        *((NOVEL, fault, "could not read") for fault in ("html", "trickle", "endless")),
    ],
)
def test_a_failure_gives_a_message_and_todays_answer(hub, ask, monkeypatch, name, fault, message):
    monkeypatch.setattr(hugging_face, "SECONDS", 0.5 if fault == "trickle" else 8)
    hub.publish("example/Gated-30B", QWEN_MIXTURE, SHARDS, gated=True)
    hub.publish("example/Adapter-30B", None, {"adapter_model.safetensors": GIB})
    hub.publish("example/Odd-30B", {"model_type": "odd"}, SHARDS)
    hub.publish("example/Stub-30B", QWEN_MIXTURE, {"model.safetensors": 1000})
    hub.fault = fault
    answer = ask(name)
    assert message in answer.pop("look_up")["message"]
    assert answer == ask(name, look_up=False)
    assert not AddedModel.objects.exists()


def test_a_redirect_to_another_host_is_not_followed(hub, ask):
    with FakeHub() as elsewhere:
        hub.fault = f"{elsewhere.url}/api/models/{NOVEL}"
        assert not ask(NOVEL)["look_up"]["found"]
        assert elsewhere.requests == []


def test_a_visitor_runs_out_of_look_ups(hub, ask):
    allowed = limits.LOOK_UPS_PER_VISITOR.times
    said = [ask(f"example/Missing-{n}")["look_up"]["message"] for n in range(allowed + 1)]
    assert "too many" in said[-1]
    assert len(hub.requests) == allowed


@pytest.mark.django_db(transaction=True)
def test_nothing_is_locked_while_the_hub_is_read(hub, ask, monkeypatch):
    in_transaction, fetch = [], hugging_face.fetch

    def watched(*args):
        in_transaction.append(connection.in_atomic_block)
        return fetch(*args)

    monkeypatch.setattr(hugging_face, "fetch", watched)
    assert ask(NOVEL)["look_up"]["found"]
    assert in_transaction == [False]


def test_the_public_button_keeps_what_was_typed_whether_it_finds_the_model_or_not(hub, client):
    button = "Look it up on Hugging Face"
    page = press(button, client.get("/sizing/"), task="inference", model="example/Missing-30B")
    assert "no public model" in page.text
    page = press(button, page, model=NOVEL)
    assert f"{NOVEL}, as Hugging Face has it" in page.text
    assert "tokens a second" in page.text


def test_the_button_on_other_forms_gets_a_message(hub, client):
    assert client.post("/sizing/look-up/", {"model": NOVEL}).json()["found"]
