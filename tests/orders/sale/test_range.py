import pytest

from cobaltshop.workflows import quotes, sizing
from harness.samples import COBALT, INFERENCE_8B, MAX, OFFLOAD_3B, UNDERSIZED, order_body
from orders.model_rules import is_one_rtx_5090, memory_figures
from orders.models import Machine
from sizing.assessor import Assessor
from sizing.workload import parse_workload
from tests.orders.sale.selling import add_model, change_model, quoted
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import fresh
from workshop.errors import Invalid
from workshop.models import Workshop

OFFLOAD_7B = {"params_b": 7, "task": "full", "offload": "fsdp"}
SPLIT_235B = {"model": "Qwen3-235B-A22B-Q4_K_M", "task": "inference", "offload": "auto"}
SPLIT_AIR = {"model": "GLM-4.5-Air-Q6_K", "task": "inference", "offload": "auto"}


def assess(workload, chosen=None):
    return Assessor(Workshop.objects.get())(parse_workload(workload), chosen)


@pytest.mark.parametrize(
    "gpu",
    [
        *("RTX 5090", "RTX 5090 32GB", "NVIDIA GeForce RTX5090 32 GB GDDR7", "1x RTX 5090"),
        *("MSI RTX 5090 Ventus 3X OC", "ASUS TUF Gaming RTX 5090 OC Edition", "RTX 5090 FE"),
    ],
)
def test_names_of_the_card(gpu):
    assert is_one_rtx_5090(gpu)


@pytest.mark.parametrize(
    "gpu",
    [
        *("RTX 4090", "RTX 5080 16GB", "RTX PRO 6000", "H100", "", "RTX 5090 D", "RTX 5090D V2"),
        *("2x RTX 5090", "RTX 5090 x2", "Dual RTX 5090", "2 × RTX 5090", "RTX 5090 Laptop"),
        *("RTX 5090 24GB", "RTX 5090 + RTX 3090", "RTX 50900", "RTX 5090 + RTX A400"),
    ],
)
def test_names_of_other_cards(gpu):
    assert not is_one_rtx_5090(gpu)


def test_a_new_models_figures_follow_the_same_rule_as_the_first_two(shop):
    for machine in Machine.objects.all():
        assert memory_figures(machine.ram_gb).items() <= vars(machine).items()


def test_the_owner_adds_a_model_and_another_card_is_refused_with_the_reason(shop, api):
    body = {"name": "Cobalt Ultra", "cpu": "Ryzen 9", "case": "Tower", "ram_gb": 192, "price": 5600}
    for wrong in ({"gpu": "RTX PRO 6000"}, {"vram_gib": 96}, {"vram_gib": 24}):
        [[why]] = api.post("/api/v1/machines/", body | wrong).json().values()
        assert "built round that card" in why
    assert api.patch("/api/v1/machines/cobalt/", {"gpu": "RTX 4090"}).status_code == 400
    reply = api.post("/api/v1/machines/", body)
    assert (reply.status_code, reply.json()["slug"]) == (201, "cobalt-ultra")
    for wrong, field in [
        ({}, "name"),
        ({"name": "???"}, "name"),
        ({"name": "B", "ram_gb": 4}, "ram_gb"),
    ]:
        assert list(api.post("/api/v1/machines/", body | wrong).json()) == [field]
    assert shop.order({"machine": "Cobalt Ultra"}).items.get().price == 5600


@pytest.mark.parametrize(
    ("ram_gb", "workload", "recommended"),
    [
        (192, INFERENCE_8B, "cobalt"),
        (192, OFFLOAD_3B, "cobalt-max"),
        (192, OFFLOAD_7B, "third"),
        (192, SPLIT_235B, "third"),
        (96, OFFLOAD_3B, "third"),
        (96, SPLIT_AIR, "third"),
        (96, OFFLOAD_7B, "cobalt-max"),
        (32, INFERENCE_8B, "third"),
        (32, OFFLOAD_3B, "cobalt-max"),
    ],
)
def test_the_smallest_model_that_suits_is_recommended(shop, ram_gb, workload, recommended):
    add_model(shop, "Third", ram_gb)
    assert assess(workload).recommended == recommended
    assert assess(workload, recommended).match == "ok"


@pytest.mark.parametrize(
    ("ram_gb", "workload", "flags"),
    [
        (192, OFFLOAD_7B, []),
        (192, INFERENCE_8B, ["More RAM than it needs"]),
        (64, INFERENCE_8B, []),
        (128, OFFLOAD_3B, []),
        (32, OFFLOAD_3B, ["Needs the Max"]),
    ],
)
def test_a_third_model_is_flagged_in_its_own_words(shop, ram_gb, workload, flags):
    add_model(shop, "Third", ram_gb)
    item = shop.place({"machine": "third", "workload": workload}).items.get()
    assert item.sizing.flags == flags
    assert flags or "The Third is the machine for this job" in item.sizing.assessed.headline


def test_a_retired_model_is_offered_nowhere_but_its_sales_carry_on(shop, api, owner, client):
    order = quoted(shop)
    change_model(shop, "cobalt", retired=True)
    assert assess(INFERENCE_8B).recommended == "cobalt-max"
    assert assess(INFERENCE_8B, "cobalt-max").match == "ok"
    for shown in (client.get("/"), owner.get("/admin/phone-order/")):
        assert "G6 Cobalt" not in words(shown)
    refusal = api.post("/api/v1/orders/", order_body(COBALT)).json()
    assert refusal == {"items.0.machine": ["The G6 Cobalt is no longer sold. Choose cobalt-max."]}
    with pytest.raises(Invalid, match="on sale"):
        sizing.switch_machine(shop.place(MAX).items.get().pk, shop.act, machine="cobalt")
    with pytest.raises(Invalid, match="only model on sale"):
        change_model(shop, "cobalt-max", retired=True)
    sizing.assess_again(order.items.get().pk, shop.act)
    quotes.accept_quote(order.pk, shop.act)
    assert order.items.get().sizing.flags == []


def test_an_order_assessed_before_a_model_was_added_still_opens(shop, owner):
    order = shop.order()
    add_model(shop, "Third", 192)
    assert "is the machine for this job" in words(
        owner.get(f"/admin/orders/order/{order.pk}/change/?open=machine-1")
    )


def test_switching_asks_which_model_and_suggests_the_right_one(shop, owner):
    add_model(shop, "Third", 192, price=5600)
    item = shop.order({"machine": "cobalt", "workload": OFFLOAD_7B}).items.get()
    press("Switch model", open_action(owner, item, "switch"), reason="It needs the RAM")
    assert (fresh(item).machine.slug, fresh(item).price) == ("third", 5600)
    typed = {"machine": "cobalt-max", "price": "4700", "reason": "Too dear"}
    press("Switch model", open_action(owner, item, "switch"), **typed)
    assert (fresh(item).machine.slug, fresh(item).price) == ("cobalt-max", 4700)


def test_a_switch_from_a_call_asks_which_model_first(shop, owner):
    add_model(shop, "Third", 192)
    order, label = shop.order(UNDERSIZED), "Customer switches model"
    call = order.calls.get(reason="sizing")
    asked = owner.post(f"/admin/do/call/{call.pk}/switch/", {"version": call.version})
    assert order.items.get().machine.slug == "cobalt"
    form_with(label, asked).fill(machine="cobalt-max").press(label)
    assert order.items.get().machine.slug == "cobalt-max"


def test_a_change_of_ram_carries_its_other_figures_with_it(shop):
    change_model(shop, "cobalt", ram_gb=32, ram_budget_gib=54)
    assert Machine.objects.get(slug="cobalt").ram_budget_gib == 23.5
    with pytest.raises(Invalid, match="more RAM than Linux shows"):
        change_model(shop, "cobalt", ram_budget_gib=4000)
