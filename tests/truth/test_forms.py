"""Customers' forms keep their answers, and say what will really happen."""

import re

import pytest
from django.test import Client

from builds.stages import Stage
from harness.samples import INFERENCE_8B, OFFLOAD_3B, OFFLOAD_30B
from notifications.models import Call
from tests.support.pages import page, words
from tests.support.shop import builds_of, fresh, messages, open_calls

UNKNOWN = {"machine": "cobalt"}
CALLER = {"name": "Test Caller", "phone": "07700 900555", "email": "caller@example.com"}


def workload_links(client, order):
    return re.findall(r'href="([^"]*workload/[^"]*)"', client.get(order.tracking_path).text)


def test_each_machines_link_saves_to_that_machine(shop, client):
    shop.cards(2)
    order = shop.order(UNKNOWN, UNKNOWN)
    first_link, second_link = workload_links(client, order)
    assert "G6 Cobalt (2 of 2)" in words(client.get(second_link))
    answer = client.post(second_link, OFFLOAD_30B)
    assert [build.is_held for build in builds_of(order)] == [False, True]
    assert re.search(rf'href="{first_link}">\s*Now the next machine', answer.text)


@pytest.mark.parametrize(
    ("typed", "fields"),
    [
        ({}, ["task", "model"]),
        ({"task": "inference"}, ["model"]),
        ({"params_b": "8"}, ["task"]),
        ({"task": "qlora", "model": "Our own model"}, ["params_b"]),
        ({"task": "other"}, []),
        ({"task": "qlora", "model": "Qwen3-14B", "offload": "auto"}, []),
        ({"task": "inference", "model": "FLUX.1-dev", "offload": "auto"}, []),
        ({"task": "inference", "model": "mistral"}, ["model"]),
    ],
)
def test_an_answer_that_cannot_be_sized_is_sent_back_and_not_saved(shop, client, typed, fields):
    build = shop.build(UNKNOWN)
    reply = client.post(workload_links(client, build.order)[0], typed)
    assert list(reply.context["form"].errors if reply.status_code == 400 else []) == fields
    assert fresh(build).item.sizing.workload == ({} if fields else typed)


def test_an_answer_is_shown_and_can_be_corrected_until_assembly(shop, client):
    build = shop.build(UNKNOWN)
    [link] = workload_links(client, build.order)
    client.post(link, OFFLOAD_30B)
    assert "What you will run: Full training of a 30B model" in page(client, build.order)
    assert client.get(link).context["form"]["params_b"].value() == "30"
    client.post(link, INFERENCE_8B)
    assert (fresh(build).is_held, open_calls()) == (False, [])


@pytest.mark.parametrize("stage", [Stage.ASSEMBLY, Stage.DISPATCHED])
def test_an_answer_sent_after_assembly_began_becomes_one_call(shop, client, stage):
    build = shop.build()
    [link] = workload_links(client, build.order)
    shop.advance(build, stage)
    for _ in range(2):
        assert "Kevin will call you about this" in words(client.post(link, OFFLOAD_30B))
    call = Call.objects.open().get()
    assert (call.order, call.said.count("30B"), call.script.count("Workload:")) == (
        build.order,
        1,
        1,
    )
    assert (fresh(build).item.sizing.workload, fresh(build).is_held) == (INFERENCE_8B, False)


def test_someone_who_has_ordered_is_not_told_to_call_before_ordering(shop, client, owner):
    build = shop.build(UNKNOWN)
    answer = words(client.post(workload_links(client, build.order)[0], OFFLOAD_30B))
    assert "Call Kevin: as described, this job will not run" in answer
    assert "before ordering" not in answer + words(owner.get("/admin/calls/"))


@pytest.mark.parametrize(("job", "promised"), [(INFERENCE_8B, True), (OFFLOAD_30B, False)])
def test_a_job_that_would_be_held_is_shown_no_promise(shop, client, job, promised):
    shop.cards()
    assert ("we would promise" in words(client.get("/sizing/", job))) == promised


def ask_for_call(client, job, **more):
    return client.post("/sizing/call/", CALLER | more, query_params=job)


@pytest.mark.parametrize(
    ("job", "second", "calls"),
    [
        (OFFLOAD_3B, {}, 1),
        ({}, {"email": "", "said": "Mornings"}, 1),
        (OFFLOAD_30B, {}, 2),
        (OFFLOAD_3B, {"name": "A Colleague", "email": "colleague@example.com"}, 2),
    ],
)
def test_a_second_call_me_from_one_number_erases_nothing(
    shop, client, owner, api, job, second, calls
):
    ask_for_call(client, OFFLOAD_3B, said="Afternoons")
    ask_for_call(client, job, **second)
    listed = owner.get("/admin/calls/")
    for typed in [
        "Llama-3.2-3B",
        "Test Caller",
        "caller@example.com",
        "Afternoons",
        *second.values(),
    ]:
        assert typed in words(listed)
    assert ("30B" in words(listed)) >= (job == OFFLOAD_30B)
    assert listed.text.count('href="tel:') == 1
    found = api.get("/api/v1/calls/").json()["results"]
    assert (len(found), found[-1]["email"]) == (calls, "caller@example.com")


def find(client, contact):
    return words(client.post("/track/", {"contact": contact}))


@pytest.mark.parametrize("has_an_order", [True, False])
def test_find_my_order_says_what_will_happen_whoever_asks(shop, client, mail, has_an_order):
    if has_an_order:
        shop.order(), shop.order(customer={"name": "L", "phone": "0113 496 0000"})
    assert "We can text only UK mobiles" in find(client, "0113 496 0000")
    assert "Nothing has been sent. Please call Kevin" in find(client, "07700 900123")
    answers = [find(client, "buyer123@example.com") for _ in range(4)]
    assert ["in the next few minutes" in answer for answer in answers] == [True, True, True, False]
    assert "We have not sent it again" in answers[-1]


def test_find_my_order_says_when_a_text_will_go_at_night(shop, client, twilio):
    shop.go_to(2027, 3, 1, 23)
    assert "Check your messages after 08:00" in find(client, "07700 900123")


def test_one_request_sends_the_links_of_all_four_orders(shop, client, mail):
    placed = [shop.place() for _ in range(4)]
    find(client, "buyer123@example.com")
    assert {message.order for message in messages("link")} == set(placed)


def test_errors_are_listed_at_the_top_with_links_to_their_fields(shop, client):
    reply = client.post("/sizing/", {"task": "full", "config": "{not json"})
    above_the_heading = reply.text.partition("<h1")[0]
    assert 'href="#id_config"' in above_the_heading
    assert "<title>Error: " in above_the_heading


@pytest.fixture
def no_cookies():
    return Client(enforce_csrf_checks=True)


def test_a_customers_form_works_without_cookies(shop, no_cookies):
    reply = no_cookies.post("/sizing/call/", CALLER, headers={"Origin": "http://testserver"})
    assert (reply.status_code, open_calls()) == (200, ["enquiry"])


@pytest.mark.parametrize("headers", [{}, {"Origin": "https://other.example.org"}])
def test_a_form_from_elsewhere_stores_nothing_but_keeps_the_answers(shop, no_cookies, headers):
    reply = no_cookies.post("/sizing/call/", CALLER, headers=headers)
    assert (reply.status_code, open_calls(), "CSRF" in reply.text) == (403, [], False)
    again = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', reply.text))
    no_cookies.post("/sizing/call/", again)
    assert Call.objects.get().email == "caller@example.com"


def test_the_admin_never_takes_a_form_without_its_cookie(shop, no_cookies):
    form = {"username": "owner", "password": "secret"}
    reply = no_cookies.post("/admin/login/", form, headers={"Origin": "http://testserver"})
    assert (reply.status_code, "That was not sent" in reply.text) == (403, True)
    assert "secret" not in reply.text


def test_each_request_for_a_link_sends_one_unless_the_last_is_still_waiting(shop, client, mail):
    shop.place()
    find(client, "buyer123@example.com"), find(client, "buyer123@example.com")
    shop.send(seconds=5)
    find(client, "buyer123@example.com")
    shop.send(seconds=5)
    assert len(mail.emails) == 2


def test_the_page_acknowledges_an_answer_that_became_a_call(shop, client):
    build = shop.build(UNKNOWN, at=Stage.ASSEMBLY)
    client.post(workload_links(client, build.order)[0], INFERENCE_8B)
    assert "We have your message, and Kevin will call you about it" in page(client, build.order)
