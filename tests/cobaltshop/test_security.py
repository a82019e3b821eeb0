import json
import re
from datetime import date
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client
from knox.models import AuthToken

from builds.stages import Stage
from cobaltshop.ip_addresses import client_ip
from cobaltshop.workflows import building, correspondence, orders, stock
from cobaltshop.workflows.shop import revoke_token
from notifications.models import Call, Message
from tests.support.shop import builds_of, messages

HOSTILE = '<img src=x onerror=alert(1)>"{{7*7}}'


def test_a_token_is_printed_alone_stored_hashed_and_revocable(shop, client):
    call_command("token", "till", "--role=sales", stdout=(out := StringIO()))
    token = re.fullmatch(r"(\w+)\n", out.getvalue())[1]
    headers = {"Authorization": f"Bearer {token}"}
    assert token not in str(AuthToken.objects.values().get())
    shop.wait(days=1000)
    assert client.get("/api/v1/orders/", headers=headers).status_code == 200
    revoke_token(AuthToken.objects.get().pk, shop.act)
    assert client.get("/api/v1/orders/", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("proxies", "forwarded", "caller"),
    [
        (0, "198.51.100.9", "192.0.2.1"),
        (1, "198.51.100.9", "198.51.100.9"),
        (1, "203.0.113.5, 198.51.100.9", "198.51.100.9"),
        (2, "203.0.113.5, 198.51.100.9", "203.0.113.5"),
        (1, "", "192.0.2.1"),
        (1, "2001:db8::1:2:3:4", "2001:db8::"),
        (1, "nonsense", "0.0.0.0"),
    ],
)
def test_only_our_own_proxies_are_believed(rf, settings, proxies, forwarded, caller):
    settings.PROXY_COUNT = proxies
    assert client_ip(rf.get("/", REMOTE_ADDR="192.0.2.1", HTTP_X_FORWARDED_FOR=forwarded)) == caller


@pytest.mark.postgres
def test_visitors_are_throttled_without_redis_and_staff_are_not(shop, client, api):
    def ask(n):
        headers = {"X-Forwarded-For": f"198.51.100.{n}"}
        return client.post("/api/v1/sizing/", {}, "application/json", headers=headers).status_code

    assert [ask(n) for n in range(61)] == [200] * 60 + [429]
    assert client.get("/sizing/?task=full").status_code == 429
    assert api.post("/api/v1/sizing/", {}).status_code == 200
    shop.wait(minutes=1)
    assert ask(0) == 200


def test_many_addresses_cannot_flood_a_customer_or_kevin(shop):
    shop.order()
    for n in range(20):
        visitor = Client(REMOTE_ADDR=f"192.0.2.{n}")
        visitor.post("/track/", {"contact": "buyer123@example.com"})
        visitor.post("/sizing/call/", {"name": "X", "phone": f"07700 9005{n // 2:02}"})
        shop.wait(minutes=2)
    assert (len(messages("link")), len(messages("call"))) == (3, 5)
    assert Call.objects.filter(reason="enquiry").count() == 10


@pytest.mark.postgres
def test_one_address_soon_runs_out_of_forms(shop, client):
    replies = [client.post("/track/", {"contact": "x@example.com"}).status_code for _ in range(11)]
    assert replies == [200] * 10 + [429]


@pytest.mark.parametrize("path", ["/", "/sizing/", "/track/", "/api/v1/docs/", "/nowhere"])
def test_the_content_policy_is_strict_outside_the_admin(shop, client, path):
    reply = client.get(path)
    assert "default-src 'self'" in reply["Content-Security-Policy"]
    assert "unsafe" not in reply["Content-Security-Policy"]
    assert not re.search(r"<script>|<style|style=|src=.http", reply.text)


def test_links_come_from_the_public_address_and_never_from_the_host_header(shop, api, settings):
    settings.PUBLIC_URL = "https://shop.example.com"
    shop.order(), shop.order()
    page = api.get("/api/v1/orders/?limit=1", HTTP_HOST="other.example.org").json()
    for link in (page["next"], page["results"][0]["tracking_url"]):
        assert link.startswith("https://shop.example.com/")


def test_a_post_that_lacks_its_last_slash_stays_a_post(api):
    reply = api.post("/api/v1/orders", {})
    assert (reply.status_code, reply["Location"]) == (308, "/api/v1/orders/")


@pytest.mark.postgres
def test_a_list_is_walked_to_its_end_by_next(shop, api):
    shop.cards(120)
    serials, url = [], "/api/v1/gpus/"
    while url:
        page = api.get(url).json()
        serials, url = serials + [card["serial"] for card in page["results"]], page["next"]
    assert len(set(serials)) == len(serials) == 120
    assert api.get("/api/v1/gpus/?limit=201").status_code == 400


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ("{", 400, "not valid JSON"),
        ("[]", 400, "must be a JSON object"),
        ('{"workload": {"params_b": NaN}}', 400, "not valid JSON"),
        ('{"workload": {"params_b": 1e999}}', 400, "params_b"),
        ('{"workload": {"seq_len": ' + "9" * 5000 + "}}", 400, "not valid JSON"),
        ('{"a":' * 11 + "1" + "}" * 11, 400, "more than 10 deep"),
        ("[" * 100_000, 400, "not valid JSON"),
        ('{"\\ud800": 1}', 400, "no such field"),
        (b'{"machine": "\xff"}', 400, "not valid JSON"),
        (json.dumps({"machine": "x" * 256_000}), 413, "256,000 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_gets_a_plain_refusal(shop, client, body, status, said):
    reply = client.post("/api/v1/sizing/", body, "application/json")
    assert (reply.status_code, said in reply.text) == (status, True)


def test_hostile_text_stays_text_on_every_page_and_in_every_message(shop, owner, client):
    shop.set(name=HOSTILE, adviser="<b>Kevin")
    stock.receive_cards([HOSTILE], shop.act)
    changes = {"supplier": HOSTILE, "quantity": 1, "expected_date": date(2027, 4, 1)}
    stock.save_delivery(None, shop.act, changes=changes)
    order = shop.order(
        {"machine": "cobalt-max", "workload": {"model": HOSTILE, "params_b": 7, "task": "qlora"}},
        customer={
            "name": HOSTILE,
            "organisation": HOSTILE,
            "email": "x@example.com",
            "phone": "07700900001",
        },
        address={"line1": HOSTILE, "town": HOSTILE, "postcode": "B1 1AA"},
        notes=HOSTILE,
        po_number=HOSTILE,
    )
    [build] = builds_of(order)
    orders.add_note(order.pk, shop.act, note=HOSTILE)
    correspondence.hear_reply("SM1", order.phone, HOSTILE, "", shop.act.now)
    shop.advance(build, Stage.READY)
    building.hold(build.pk, shop.act, reason=HOSTILE)

    lists = [
        "orders/order",
        "orders/customer",
        "orders/event",
        "builds/build",
        "stock/card",
        "stock/delivery",
    ]
    paths = ["", "board/", "calls/", "stock/", "stock/goods-in/", "settings/", "settings/messages/"]
    paths += [f"{name}/" for name in [*lists, "notifications/call", "notifications/reply"]]
    paths += [f"orders/order/{order.pk}/change/", f"builds/build/{build.pk}/change/"]
    paths += [f"print/{build.pk}/{paper}/" for paper in ("ticket", "packing-note", "certificate")]
    paths += [f"do/order/{order.pk}/{action}/" for action in ("contact", "address", "details")]
    paths += [f"notifications/call/{call.pk}/change/" for call in Call.objects.all()]
    paths += [f"notifications/message/{message.pk}/change/" for message in Message.objects.all()]
    pages = [owner.get(f"/admin/{path}") for path in paths]
    pages += [
        client.get(order.tracking_path),
        client.get("/sizing/", {"model": HOSTILE, "params_b": 7, "task": "lora"}),
    ]
    for page in pages:
        assert page.status_code == 200
        assert not re.search("<img src=x|<b>Kevin", page.text), page.request["PATH_INFO"]

    building.release(build.pk, shop.act, reason=HOSTILE)
    shop.advance(build, Stage.DISPATCHED)
    assert not any(re.search("<img src=x|<b>Kevin", m.html) for m in Message.objects.all())
    assert all(HOSTILE in message.body for message in messages("dispatched"))
