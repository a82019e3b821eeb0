"""Sizing as people meet it: the public form, the API, and the staff's Sizing page."""

import json
import re

import pytest

from cobaltshop.workflows import shop as shop_workflows
from notifications.models import Call, Message
from orders.models import Order
from sizing.assessor import Assessor
from sizing.models import AddedModel, Sizing
from sizing.product_options import read_product_options
from tests.sizing.configs import LLAMA_8B, QWEN_32B, QWEN_32B_AWQ, QWEN_HYBRID
from tests.sizing.helpers import workload_from
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import fresh
from workshop.models import Workshop

RUNS = "has the memory to run it"
SHOW = "Show me"
QLORA = "base_model: Qwen3-32B\nadapter: qlora"
ZERO2 = '{"bf16": {"enabled": true}, "zero_optimization": {"offload_optimizer": {"device": "cpu"}}}'


def paste(config):
    return {"config": json.dumps(config)}


def ask(client, *steps):
    page = client.get("/sizing/")
    for typed in steps:
        page = press(SHOW, page, **typed)
    return page


def sized(page):
    sized_as = page.context["advice"].assessment.sized_as
    return round(sized_as.params_b), round(sized_as.bits_per_weight), sized_as.kv_cache_gib


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        (paste(QWEN_32B_AWQ), paste(QWEN_32B), (33, 16, 0.5)),
        (paste(LLAMA_8B), {"model": "Qwen3-32B"}, (33, 16, 0.5)),
        (paste(QWEN_32B_AWQ), {"model": "Qwen3-32B"}, (33, 16, 0.5)),
        (paste(QWEN_32B_AWQ), {"precision": "bf16"}, (33, 16, 0.5)),
        ({"model": "qwen3:8b"}, paste(QWEN_32B), (33, 16, 0.5)),
        ({"params_b": "8"}, {"model": "Qwen3-32B"}, (33, 16, 0.5)),
        ({"task": "", "config": QLORA}, {"task": "inference"}, (33, 16, 0.5)),
        # What the buyer chose themselves stays, and so does a config when only the job changes.
        ({"model": "Qwen3-8B", "precision": "4bit"}, paste(QWEN_32B), (33, 5, 0.5)),
        (paste(QWEN_32B) | {"precision": "4bit"}, {"seq_len": "4k"}, (33, 5, 1)),
        (paste(QWEN_32B_AWQ), {"seq_len": "4k"}, (33, 5, 1)),
    ],
)
def test_the_form_forgets_what_was_true_only_of_the_last_model(shop, client, first, then, expected):
    page = ask(client, {"task": "inference"} | first, then)
    assert sized(page) == expected
    assert (RUNS in page.text) == (expected[1] < 16)


def test_a_new_size_forgets_the_pasted_dimensions(shop, client):
    page = ask(client, {"task": "inference"} | paste(QWEN_HYBRID), {"params_b": "70"})
    assert page.context["advice"].workload.as_dict().keys() == {"task", "params_b", "offload"}


@pytest.mark.parametrize(
    "first", [paste(QWEN_32B_AWQ), {"model": "Qwen3-32B", "precision": "4bit"}]
)
def test_a_deepspeed_file_pasted_later_leaves_four_bits_alone(shop, client, first):
    page = ask(client, {"task": "lora"} | first, {"config": ZERO2})
    assert (sized(page)[1], page.context["advice"].workload.offload) == (5, "zero2")


def test_a_recipe_replaces_the_whole_earlier_job(shop, client):
    earlier = {"task": "inference", "kv_cache": "8bit", "seq_len": "128k"} | paste(QWEN_32B_AWQ)
    page = ask(client, earlier, {"config": "base_model: Qwen3-4B\nadapter: lora"})
    workload = page.context["advice"].workload
    assert (workload.seq_len, workload.kv_cache, sized(page)[:2]) == (None, None, (4, 16))


def test_a_training_files_settings_are_forgotten_when_the_job_becomes_running(shop, client):
    page = ask(client, {"config": QLORA}, {"task": "inference", "model": "gpt-oss:120b"})
    assert page.context["advice"].workload.as_dict().keys() == {"task", "model", "offload"}
    assert "its experts in system RAM" in page.text


def test_a_size_does_not_make_an_image_model_a_language_model(shop, client):
    unet = paste({"_class_name": "UNet2DConditionModel"})
    assert "an image model" in ask(client, {"task": "inference"} | unet, {"params_b": "8"}).text


def test_a_name_and_a_config_for_different_models_get_a_question_that_can_be_answered(shop, client):
    page = ask(client, {"task": "inference", "model": "Qwen3-32B"} | paste(LLAMA_8B))
    assert (page.status_code, list(page.context["form"].errors)) == (400, ["model"])
    assert sized(press(SHOW, page, model=""))[0] == 8


def test_the_phone_order_screen_forgets_in_the_same_way(shop, owner):
    check, page = "Check sizing and date", owner.get("/admin/phone-order/")
    page = press(check, page, **{"m0-task": "inference", "m0-config": json.dumps(QWEN_32B_AWQ)})
    assert RUNS in page.text
    page = press("Add a different machine", page, **{"m0-model": "Qwen3-32B"})
    assert "16-bit weights" in words(press(check, page))


def test_dont_know_is_auto_on_the_form_and_the_api_default_is_none(shop, client):
    job = {"task": "full", "params_b": 3}
    assert "The Cobalt Max is the machine" in ask(client, job).text
    answer = client.post("/api/v1/sizing/", {"workload": job}, "application/json").json()
    assert (answer["workload"], answer["fit"]["cobalt-max"]) == (job, "does_not_fit")


def test_the_answer_leads_with_what_matters_and_folds_the_reasons(shop, client):
    text = ask(client, {"task": "lora", "model": "Qwen3-14B"}).text
    parts = (
        "<h1",
        "Graphics memory",
        "What we understood",
        "What would fit",
        '<details class="why">',
    )
    places = [text.index(part) for part in (*parts, "Our guide</b>", "Copy link")]
    assert places == sorted(places)


def test_the_api_reads_a_config_and_given_fields_win(shop, api):
    asked = {"workload": {"task": "inference", "seq_len": 32_768}} | paste(QWEN_32B_AWQ)
    answer = api.post("/api/v1/sizing/", asked, format="json").json()
    expected = {"kind": "language", "params_b": 32.761, "bits_per_weight": 4.72, "kv_cache_gib": 8}
    assert (answer["sized_as"], answer["workload"]["precision"]) == (expected, "4bit")
    refused = api.post("/api/v1/sizing/", {"config": "{"}, format="json")
    assert (refused.status_code, "not valid JSON" in refused.text) == (400, True)


def test_the_owner_adds_a_model_and_everyone_can_then_name_it(shop, owner, client, api):
    job = {"task": "inference", "model": "newcomer Q4_K_M"}
    assert "We do not know this model" in ask(client, job).text
    add = "Add a language model"
    form = form_with(add, owner.get("/admin/do/languagemodel/new/add/"))
    form.fill(name="Newcomer", **paste(QWEN_HYBRID)).press(add)
    assert "Newcomer" in words(form.press(add))
    assert sized(ask(client, job))[:2] == (80, 5)
    item = shop.place({"machine": "cobalt", "workload": job}).items.get()
    assert item.sizing.assessment["sized_as"]["params_b"] == 79.668

    assert api.delete(f"/api/v1/language-models/{AddedModel.objects.get().pk}/").status_code == 204
    assert Sizing.objects.get().assessment == item.sizing.assessment
    [change] = api.get("/api/v1/sizing-changes/").json()
    assert (change["item"], change["today"]["sized_as"]) == (item.pk, None)


@pytest.mark.parametrize(
    ("name", "config", "words"),
    [
        ("qwen3 32b", QWEN_32B, "already knows this model, as Qwen3-32B"),
        ("Newcomer-70B", LLAMA_8B, "says 70B, but the config is of a 8.0B"),
        ("llama", LLAMA_8B, "could also mean"),
        ("8B", LLAMA_8B, "not only its size"),
        ("Newcomer", {"_class_name": "UNet2DModel"}, "not the config.json of a language model"),
        ("Newcomer", LLAMA_8B | {"num_zero_experts": 2}, "cannot count"),
    ],
)
def test_a_model_that_cannot_be_added_is_refused_with_the_cause(api, name, config, words):
    reply = api.post("/api/v1/language-models/", {"name": name} | paste(config), format="json")
    assert (reply.status_code, words in reply.text, AddedModel.objects.count()) == (400, True, 0)


@pytest.mark.parametrize("guide_only", [True, False])
def test_set_up_shows_the_contradiction_until_the_owner_chooses(shop, owner, client, guide_only):
    assert "Choose which customers are told" in words(owner.get("/admin/"))
    shown = words(owner.get("/admin/sizing/"))
    assert "A 30B model Our guide: the Max, and 120GB of RAM. The estimate: at least 540GB" in shown
    choose = "Choose what customers are told"
    press(choose, open_action(owner, Workshop.objects.get(), "basis"), guide_only=str(guide_only))
    assert "Choose which customers are told" not in words(owner.get("/admin/"))
    answer = ask(client, {"task": "full", "params_b": "30", "offload": "zero2"})
    assert ("will not run" in answer.text) != guide_only


@pytest.fixture
def promised_by_1_0(shop):
    """Release 1.0 took Llama 4 Scout for a 17B model, and accepted that size beside its name."""
    job = {"params_b": 17.0, "task": "inference", "precision": "4bit"}
    build = shop.build({"machine": "cobalt", "workload": job})
    workload = job | {"model": "Llama 4 Scout 17B"}
    given = build.item.sizing.assessment | {
        "workload": workload,
        "sized_as": None,
        "understood": [],
    }
    Sizing.objects.update(workload=workload, assessment=given | {"rule_version": 1})
    return fresh(build)


def test_old_advice_stands_until_staff_ask_for_todays(shop, owner, client, api, promised_by_1_0):
    build, sent = promised_by_1_0, Message.objects.count()
    shop.sweep()
    assert "Llama 4 Scout" in client.get(build.order.tracking_path).text
    assert RUNS in owner.get(f"/admin/orders/order/{build.order.pk}/change/?open=machine-1").text
    assert api.get(f"/api/v1/items/{build.item_id}/").json()["sizing"]["rule_version"] == 1
    listed = words(owner.get("/admin/sizing/"))
    assert f"{RUNS}. Today: Call Kevin: this will not run as it is" in listed
    assert (fresh(build).is_held, Call.objects.count(), Message.objects.count()) == (False, 0, sent)

    press("Assess by today's rules", open_action(owner, build.item, "assess"))
    assert (fresh(build).is_held, Call.objects.get().reason) == (True, "sizing")
    assert (
        str(Order.objects.get()) not in words(owner.get("/admin/sizing/")).split("differently")[-1]
    )


def test_saving_a_workload_unchanged_keeps_its_advice(shop, owner):
    item = shop.build().item
    press("Change workload", open_action(owner, item, "workload"))
    assert Sizing.objects.get().workload == item.sizing.workload


@pytest.mark.parametrize(
    ("options", "software", "rest"),
    [
        ({"Task": "inference", "Software": "vLLM"}, "vllm", []),
        (
            {"Task": "inference", "Software": "Ubuntu 24.04", "Window": "Glass"},
            None,
            ["Software", "Window"],
        ),
        ({"Software": "Ollama"}, None, ["Software"]),
    ],
)
def test_a_web_shops_own_software_option_does_not_spoil_the_workload(options, software, rest):
    workload, others = read_product_options(options)
    assert (workload.get("software"), list(others)) == (software, rest)
    assert ("task" in workload) == ("Task" in options)


@pytest.mark.parametrize(("first", "then"), [("inference", "qlora"), ("lora", "inference")])
def test_a_length_and_batch_left_in_their_boxes_are_sized_for_the_new_task(
    shop, client, first, then
):
    job = {"task": first, "model": "Qwen3-8B", "seq_len": "32k", "batch_size": "16"}
    page = ask(client, job, {"task": then})
    workload = page.context["advice"].workload
    assert (workload.task, workload.seq_len, workload.batch_size) == (then, 32_768, 16)
    assert RUNS not in page.text


@pytest.mark.parametrize(
    ("task", "offered"),
    [
        ("inference", ["auto", "none", "layers"]),
        ("full", ["auto", "none", "zero2", "zero3", "zero3_params", "fsdp"]),
    ],
)
def test_the_offloads_on_offer_suit_the_task(shop, client, task, offered):
    box = str(ask(client, {"task": task, "model": "Qwen3-8B"}).context["form"]["offload"])
    assert re.findall(r'<option value="(\w+)"(?![^>]*disabled)', box) == offered


def test_a_config_with_no_task_is_read_back_with_a_question(shop, client):
    page = ask(client, paste(LLAMA_8B))
    assert "We read this as a model of 8.03B parameters. Will you run it or train it?" in page.text
    assert "32 layers" in page.text


@pytest.mark.parametrize(
    "job",
    [
        {"params_b": 30, "task": "full", "offload": "zero2"},
        {"model": "FLUX.1-dev", "task": "inference"},
        {},
    ],
)
def test_stored_advice_follows_a_renamed_adviser(shop, job):
    shop.order({"machine": "cobalt", "workload": job})
    assert "Kevin" in str(Sizing.objects.get().assessment)
    shop_workflows.change_settings(shop.act, changes={"adviser": "Priya: Sales"})
    shop_workflows.change_settings(shop.act, changes={"adviser": "Sam"})
    stored = str([Sizing.objects.get().assessment, *Call.objects.values_list("script")])
    assert "Sam" in stored
    assert not re.search("Kevin|Priya|Sales", stored)


def test_the_call_script_has_the_speed(shop):
    shop.order({"machine": "cobalt", "workload": {"model": "Qwen3-32B", "task": "inference"}})
    script = Call.objects.get(reason="sizing").script
    assert re.search(r"Option: .* Estimated speed: \d+ to \d+ tokens", script)


@pytest.mark.parametrize(
    ("job", "is_unused"),
    [("params_b=8 task=inference", True), ("model=Llama-3.2-3B task=full offload=zero2", False)],
)
def test_more_memory_than_the_max_has_never_makes_the_max_the_match(shop, job, is_unused):
    answer = Assessor(Workshop.current())(workload_from(job), "cobalt", 192)
    assert (answer.recommended, answer.call_kevin) == ("cobalt", False)
    assert ("extra_memory_unused" in [each.code for each in answer.reasons]) == is_unused


def test_a_training_setting_means_nothing_to_a_job_that_is_only_run(shop, client):
    page = ask(client, {"task": "inference", "model": "Qwen3-8B", "grad_accumulation": "8"})
    assert page.context["advice"].workload.grad_accumulation is None
