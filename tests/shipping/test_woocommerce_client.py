import json
import traceback

import pytest
import requests

from harness.fake_woocommerce import FakeWooCommerce
from shipping.webshops.woocommerce import WooCommerce
from tests.orders.webshops import payloads
from tests.shipping.test_shopify_client import COLLECTION, FIRST, SECOND, TROUBLES, EitherShop, Rig

pytestmark = pytest.mark.slow


@pytest.fixture
def web():
    with FakeWooCommerce() as fake:
        yield Rig(fake, WooCommerce(fake.url, fake.KEY, fake.SECRET), payloads.woocommerce)
        # WooCommerce sends this one whenever an order is completed.
        assert set(fake.emails) <= {"Completed order"}


@pytest.fixture
def plain(web):
    """A shop with the fulfilments feature turned off."""
    web.fake.has_fulfilments = False
    return web


def last_meta(web):
    return {m["key"]: m["value"] for m in json.loads(web.fake.writes[-1].body)["meta_data"]}


class TestWooCommerce(EitherShop):
    pass


def test_the_last_fulfilment_completes_the_order_and_leaves_no_note(web):
    web.order("cobalt", "cobalt")
    web.sync("cobalt")
    assert web.fake.status(web.order_id) == "processing"
    web.sync("cobalt", key="S2", is_last=True)
    assert (web.fake.status(web.order_id), web.fake.notes(web.order_id)) == ("completed", [])


def test_the_fake_refuses_a_new_fulfilment_whose_meta_data_has_no_ids(web):
    web.order("cobalt")
    items = [{"item_id": web.fake.orders[web.order_id]["line_items"][0]["id"], "qty": 1}]
    reply = requests.post(
        f"{web.fake.url}/wp-json/wc/v3/orders/{web.order_id}/fulfillments",
        json={"meta_data": [{"key": "_items", "value": items}]},
        auth=(web.fake.KEY, web.fake.SECRET),
        timeout=5,
    )
    assert (reply.status_code, web.shown()) == (400, [])


@pytest.mark.parametrize("answer", [(404, "<html>"), (200, "<html>"), (301, "")])
def test_a_site_with_plain_permalinks_is_reached(web, answer):
    web.order("cobalt")
    web.fake.without_permalinks = answer
    web.sync("cobalt")
    assert web.shown() == [({"cobalt": 1}, FIRST)]


def test_a_wrapped_list_of_fulfilments_is_read(web):
    web.order("cobalt")
    web.fake.wraps_lists = True
    web.sync("cobalt")
    web.sync("cobalt", number=SECOND)
    assert web.shown() == [({"cobalt": 1}, SECOND)]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {"_shipment_provider": "dpd", "_provider_name": ""}),
        ({"tracking_urls": ("https://example.com/1",)}, {"_tracking_url": "https://example.com/1"}),
        (
            {"carrier": "other", "courier": "Evri"},
            {"_shipment_provider": "other", "_provider_name": "Evri"},
        ),
        (COLLECTION, {"_shipping_option": "no-info", "_tracking_number": ""}),
    ],
)
def test_tracking_is_given_in_woocommerces_terms(web, changes, expected):
    web.order("cobalt")
    web.sync("cobalt", **changes)
    assert expected.items() <= last_meta(web).items()


def test_a_correction_keeps_woocommerces_own_meta_data(web):
    web.order("cobalt")
    web.sync("cobalt")
    web.sync("cobalt", number=SECOND)
    assert "_date_fulfilled" in last_meta(web)


def test_two_shipments_can_share_a_tracking_number(web):
    web.order("cobalt", "cobalt")
    web.sync("cobalt")
    web.sync("cobalt", key="S2")
    assert web.shown() == [({"cobalt": 1}, FIRST)] * 2


def test_someones_draft_is_reported(web):
    web.order("cobalt")
    web.by_hand({"cobalt": 1}, FIRST, draft=True)
    assert "draft" in str(web.failure("cobalt"))


def test_a_host_that_drops_the_header_gets_the_key_in_the_query(web):
    web.order("cobalt")
    web.fake.drops_authorization = True
    web.sync("cobalt")
    assert web.shown() == [({"cobalt": 1}, FIRST)]


@pytest.mark.parametrize(
    ("script", "is_permanent"),
    [
        ([(401, ""), (401, "")], True),
        (["accept", "drop"], False),
        ([(400, {"code": "bad", "message": "cs_fake is wrong in /1?consumer_key=ck_fake"})], True),
    ],
)
def test_no_error_gives_away_the_key(web, script, is_permanent):
    web.order("cobalt")
    web.fake.drops_authorization = True
    web.fake.script.extend(script)
    error = web.failure("cobalt")
    told = "".join(traceback.format_exception(error))
    assert error.is_permanent == is_permanent
    assert not any(word in told for word in (web.fake.KEY, web.fake.SECRET, "consumer_key="))


def test_each_change_gets_one_note(plain):
    plain.order("cobalt", "pro", "pro")
    steps = [
        ([], {"key": "never-told"}),
        (["pro"], {"key": "CB-7K2M9Q-S12", **COLLECTION}),
        (["cobalt", "pro"], {}),
        (["cobalt", "pro"], {"number": SECOND}),
        (["cobalt", "pro"], {}),
        (["pro"], {"carrier": "other", "courier": "A & B"}),
        ([], {}),
    ]
    for machines, changes in steps:
        plain.sync(*machines, **changes)
        plain.sync(*machines, **changes)
    assert plain.fake.notes(plain.order_id) == [
        "Shipment CB-7K2M9Q-S12: 1 machine collected.",
        f"Shipment CB-7K2M9Q-S1: 2 machines sent by DPD. Tracking: {FIRST}.",
        f"Shipment CB-7K2M9Q-S1: 2 machines sent by DPD. Tracking: {SECOND}.",
        f"Shipment CB-7K2M9Q-S1: 2 machines sent by DPD. Tracking: {FIRST}.",
        f"Shipment CB-7K2M9Q-S1: 1 machine sent by A &amp; B. Tracking: {FIRST}.",
        "Shipment CB-7K2M9Q-S1: the dispatch was undone.",
    ]


@pytest.mark.parametrize(
    ("before", "payment", "is_last", "after"),
    [
        ("processing", "stripe", True, "completed"),
        ("processing", "stripe", False, "processing"),
        ("processing", "cod", True, "processing"),
        ("on-hold", "bacs", True, "on-hold"),
        ("completed", "stripe", True, "completed"),
    ],
)
def test_an_order_is_completed_when_safe_and_an_undo_puts_it_back(
    plain, before, payment, is_last, after
):
    plain.order("cobalt", state=before, payment_method=payment)
    plain.sync("cobalt", is_last=is_last)
    assert plain.fake.status(plain.order_id) == after
    plain.sync()
    assert plain.fake.status(plain.order_id) == before


def test_undoing_an_earlier_shipment_reopens_the_order(plain):
    plain.order("cobalt", "pro")
    plain.sync("cobalt")
    plain.sync("pro", key="S2", is_last=True)
    plain.sync()
    assert plain.fake.status(plain.order_id) == "processing"


def test_a_lost_completion_does_not_claim_one_by_staff(plain):
    plain.order("cobalt")
    plain.fake.script.extend(["accept", "drop"])
    plain.failure("cobalt", is_last=True)
    plain.fake.orders[plain.order_id]["status"] = "completed"
    plain.sync()
    assert plain.fake.status(plain.order_id) == "completed"


@pytest.mark.parametrize("trouble", TROUBLES)
@pytest.mark.parametrize("accepted", [0, 1])
def test_an_unclear_note_or_completion_is_never_doubled(plain, accepted, trouble):
    plain.order("cobalt")
    plain.fake.script.extend(["accept"] * accepted + [trouble])
    assert plain.failure("cobalt", is_last=True).is_unclear
    plain.sync("cobalt", is_last=True)
    assert len(plain.fake.notes(plain.order_id)) == 1
    assert plain.fake.emails == ["Completed order"]
