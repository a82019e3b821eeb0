import json
import re

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building, checking, orders
from harness.samples import COBALT, OFFLOAD_30B, UNDERSIZED
from notifications.models import Call
from orders.models import Order
from tests.support.pages import page, words
from tests.support.shop import builds_of, fresh, messages, open_calls


def test_the_page_follows_the_machine(shop, client):
    build = shop.build()
    assert "Expected to leave Thursday 4 March Promised by Monday 8 March" in page(
        client, build.order
    )
    shop.advance(build, Stage.STRESS_TEST)
    checking.start_test(build.pk, shop.act)
    shop.wait(hours=9, minutes=50)
    assert "Running its stress test 9 of 24 hours done" in page(client, build.order)
    shop.advance(build, Stage.DISPATCHED)
    reply = client.get(build.order.tracking_path)
    assert "On its way to you" in words(reply)
    assert 'reference=15501234567890" rel="noreferrer"' in reply.text


def test_a_machine_that_goes_back_to_assembly_says_why(shop, client):
    build = shop.build(at=Stage.FINAL_CHECK)
    building.swap_part(build.pk, shop.act, reason="Noisy fan")
    assert "Being built A part was changed" in page(client, build.order)


def test_it_counts_the_machines_ahead_but_not_held_ones(shop, client):
    shop.build(at=Stage.ASSEMBLY), shop.build(UNDERSIZED), shop.build()
    assert "2 machines are ahead of it" in page(client, shop.order())


def test_it_says_when_to_call_kevin_and_when_not_to(shop, client):
    held = page(client, shop.build(UNDERSIZED).order)
    assert "Please call Kevin on 01902 714533 to make sure that this is the right machine" in held
    assert "Please call" not in page(client, shop.build().order)


def test_it_shows_nothing_private(shop, client):
    build = shop.build(notes="Gate code 4321", po_number="PO-77")
    building.hold(build.pk, shop.act, reason="Cheque bounced")
    orders.add_note(build.order.pk, shop.act, note="Rude on the phone")
    text = client.get(build.order.tracking_path).text
    assert "to hear why your build is on hold" in text
    for private in ("High Street", "LS1", "900123", "buyer123", "Gate code", "Cheque", "Rude"):
        assert private not in text


def test_it_is_kept_from_robots_caches_and_couriers(shop, client):
    headers = client.get(shop.order().tracking_path).headers
    assert "noindex" in headers["X-Robots-Tag"]
    assert {"private", "no-store"} <= set(headers["Cache-Control"].split(", "))
    assert headers["Referrer-Policy"] == "no-referrer"


def test_a_wrong_secret_looks_like_a_missing_order(shop, client):
    order = shop.order()
    wrong, missing = (client.get(f"/track/{ref}/{'0' * 24}/") for ref in (order, "CB-000000"))
    assert (wrong.status_code, wrong.text) == (404, missing.text)


def test_a_replaced_link_stops_working_and_the_new_one_is_sent(shop, client):
    order = shop.order()
    orders.replace_link(order.pk, shop.act)
    assert client.get(order.tracking_path).status_code == 404
    assert client.get(fresh(order).tracking_path).status_code == 200
    assert fresh(order).tracking_url in messages("link")[0].body


def test_find_my_order_answers_alike_and_writes_only_to_the_orders_own_address(shop, client):
    order = shop.order()
    asked = [
        {"contact": "Buyer123@example.com"},
        {"contact": "+44 7700 900123", "reference": order.reference.lower()},
        {"contact": "stranger@example.com", "reference": order.reference},
        {"contact": "buyer123@example.com", "reference": "CB-000000"},
    ]
    assert len({client.post("/track/", form).text for form in asked}) == 1
    assert [m.recipient for m in messages("link")] == ["buyer123@example.com", "+447700900123"]


def test_the_customer_declares_a_workload_from_the_email_and_is_assessed_at_once(shop, client):
    build = shop.build({"machine": "cobalt"})
    url = re.search(r"\S+/workload/", messages("confirmed")[0].body)[0]
    assert client.post(url, {}).status_code == 400
    assert "We will not build it until we have spoken" in words(client.post(url, OFFLOAD_30B))
    assert (fresh(build).is_held, len(messages("call"))) == (True, 1)


def test_a_link_to_one_order_cannot_declare_for_another(shop, client):
    mine, theirs = (shop.build({"machine": "cobalt"}) for _ in range(2))
    client.post(f"{mine.order.tracking_path}workload/", OFFLOAD_30B | {"item": theirs.item_id})
    assert (fresh(mine).is_held, fresh(theirs).is_held) == (False, False)


def test_the_sizing_answer_has_a_link_that_gives_the_same_answer(shop, client):
    shop.cards()
    answer = client.post("/sizing/", {"task": "inference", "model": "llama 3.1 8b"}, follow=True)
    text = words(answer)
    assert "G6 Cobalt: fits" in text
    assert "the earliest dispatch is Thursday 4 March" in text
    assert words(client.get(answer.context["share_url"])) == text
    assert (Order.objects.count(), open_calls()) == (0, [])


def test_a_job_that_will_not_run_leads_with_kevin_and_links_to_what_would(shop, client):
    answer = client.get("/sizing/", OFFLOAD_30B)
    assert re.search(r"<h1[^>]*>Call Kevin before ordering", answer.text)
    assert "Offload always slows training" in answer.text
    for _, link in answer.context["alternatives"]:
        assert not client.get(link).context["advice"].will_not_run


def test_a_pasted_config_fills_in_the_form(shop, client):
    config = {"hidden_size": 4096, "num_hidden_layers": 32, "intermediate_size": 14336}
    config |= {"num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256}
    config["tie_word_embeddings"] = False
    typed = {"task": "qlora", "model": "Qwen3-32B", "config": json.dumps(config)}
    form = client.post("/sizing/", typed, follow=True).context["form"]
    assert (form["model"].value(), form["hidden"].value()) == (None, "4096")
    assert float(form["params_b"].value()) == pytest.approx(8.03, abs=0.01)


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"params_b": "NaN"}, "params_b"),
        ({"params_b": "30000000000"}, "params_b"),
        ({"model": "mistral"}, "model"),
        ({"batch_size": "0"}, "batch_size"),
        ({"config": "{not json"}, "config"),
        ({"config": json.dumps({"a": "x" * 100_001})}, "config"),
    ],
)
def test_a_doubtful_question_is_sent_back_beside_its_field(shop, client, typed, field):
    reply = client.post("/sizing/", {"task": "full"} | typed)
    assert (reply.status_code, list(reply.context["form"].errors)) == (400, [field])


def test_an_enquiry_becomes_an_order_without_retyping(shop, client, staff_as):
    ask = client.get("/sizing/", OFFLOAD_30B).context["call_url"]
    client.post(ask, {"name": "Test Caller", "phone": "07700 900555"})
    call, kevin = Call.objects.get(reason="enquiry"), staff_as("sales")
    assert "503 to 671 GiB" in kevin.get(f"/admin/notifications/call/{call.pk}/change/").text

    url = f"/admin/phone-order/?enquiry={call.pk}"
    form = kevin.get(url).context["values"] | {
        "line1": "1 A St",
        "town": "T",
        "postcode": "B1 1AA",
    }
    seen = kevin.post(url, form | {"do": "check"}, follow=True).context["preview"].verdicts_key
    kevin.post(url, form | {"do": "confirm", "seen": seen})
    order = Order.objects.get()
    [build] = builds_of(order)
    assert (order.name, order.phone, build.item.machine.slug) == (
        "Test Caller",
        "+447700900555",
        "cobalt-max",
    )
    assert build.item.sizing.workload == OFFLOAD_30B
    assert (fresh(call).order, fresh(call).status) == (order, "closed")


def test_a_page_with_two_machines_is_under_50_kb_with_all_that_it_loads(shop, client):
    shop.cards(2)
    reply = client.get(shop.order(COBALT, COBALT).tracking_path)
    files = [client.get(path) for path in re.findall(r'"(/static/[^"]+)"', reply.text)]
    assert len(files) == 4
    assert len(reply.content) + sum(len(file.getvalue()) for file in files) < 50_000
