"""Dispatches, as each web shop comes to show them."""

from decimal import Decimal

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building, calls, dispatching, orders, placing, returns
from harness.fake_shopify import FakeShopify
from harness.fake_woocommerce import FakeWooCommerce
from notifications.models import Call
from orders.drafts import ItemDraft
from orders.models import Order, Webhook
from shipping.models import WriteBack
from tests.orders.webshops.payloads import (
    line,
    shopify,
    shopify_shipping,
    woocommerce,
    woocommerce_shipping,
)
from tests.orders.webshops.webhooks import send_webhook
from tests.shipping.helpers import ONE, TWO
from tests.support.forms import open_action, press
from tests.support.shop import builds_of, fresh, messages, open_calls

pytestmark = pytest.mark.slow
WHY = {"reason": "Because"}


@pytest.fixture
def fake(web, settings):
    with {"shopify": FakeShopify, "woocommerce": FakeWooCommerce}[web.source]() as fake:
        for name, value in fake.settings.items():
            setattr(settings, name, value)
        yield fake


@pytest.fixture
def packed(shop, web, fake):
    """The two packed machines of a web order."""
    fake.add_order(body := web.payload(lines=[line(quantity=2)]))
    send_webhook(web.source, body)
    shop.cards(2)
    return [shop.advance(build, Stage.READY) for build in builds_of(Order.objects.get())]


def dispatch(shop, build, number):
    dispatching.dispatch(build.pk, shop.act, carrier="dpd", tracking_number=number)


def shown(shop, fake, minutes=0):
    shop.wait(minutes=minutes)
    shop.sweep("write_backs")
    found = fake.fulfilments(int(Order.objects.get().external_id))
    return [(each.lines["cobalt"], each.tracking_numbers) for each in found]


def test_a_dispatch_a_correction_and_an_undo_are_each_written_back(shop, fake, packed):
    first, second = packed
    dispatch(shop, first, ONE)
    assert shown(shop, fake) == [(1, [ONE])]
    dispatching.correct_tracking(first.pk, shop.act, carrier="dpd", tracking_number=TWO)
    assert shown(shop, fake) == [(1, [TWO])]
    building.undo(first.pk, shop.act, **WHY)
    assert shown(shop, fake) == []
    dispatching.dispatch_order(first.order.pk, shop.act, carrier="dpd", tracking_numbers=[ONE])
    assert shown(shop, fake) == [(2, [ONE])]
    building.undo(second.pk, shop.act, **WHY)
    assert shown(shop, fake) == [(1, [ONE])]
    assert set(fake.emails) <= {"Completed order"}


def test_a_machine_that_staff_added_is_not_written_back(shop, fake, packed):
    order = packed[0].order
    placing.add_machines(order.pk, shop.act, items=[ItemDraft("cobalt-max", price=Decimal(0))])
    shop.cards(1)
    added = shop.advance(builds_of(fresh(order))[-1], Stage.READY)
    dispatch(shop, added, TWO)
    assert shown(shop, fake) == []
    dispatching.dispatch_order(order.pk, shop.act, carrier="dpd", tracking_numbers=[ONE])
    assert shown(shop, fake) == [(2, [ONE])]
    assert not WriteBack.objects.exclude(reason="").exists()


def test_a_line_whose_sku_has_changed_is_still_written_back(shop, web, fake):
    fake.add_order(web.payload(lines=[line("renamed", id=7)]))
    web.sends(lines=[line(id=7)])
    shop.cards(1)
    dispatch(shop, shop.advance(builds_of(Order.objects.get())[0], Stage.READY), ONE)
    shop.sweep("write_backs")
    assert fake.fulfilments(int(Order.objects.get().external_id))[0].lines == {"renamed": 1}


@pytest.mark.parametrize("trouble", ["drop", "hang up", "502", "html", "throttle", (503, "<html>")])
def test_it_is_tried_again_and_never_doubled(shop, fake, packed, owner, trouble):
    fake.script.append(trouble)
    dispatch(shop, packed[0], ONE)
    shown(shop, fake)
    assert "Still trying" in owner.get("/admin/").text
    assert shown(shop, fake, minutes=4) == [(1, [ONE])]
    assert (WriteBack.objects.get().status, "Still trying" in owner.get("/admin/").text) == (
        "done",
        False,
    )


def test_nothing_is_written_to_an_order_while_an_unclear_attempt_may_land(shop, fake, packed):
    fake.script.append("hang up")
    dispatch(shop, packed[0], ONE)
    shown(shop, fake)
    building.undo(packed[0].pk, shop.act, **WHY)
    dispatch(shop, packed[0], TWO)
    assert shown(shop, fake, minutes=2) == [(1, [ONE])]
    assert shown(shop, fake, minutes=2) == [(1, [TWO])]


def test_a_failure_is_shown_until_someone_deals_with_it(shop, fake, packed, owner):
    fake.fulfil_by_hand(int(packed[0].order.external_id), {"cobalt": 2}, TWO)
    dispatch(shop, packed[0], ONE)
    assert shown(shop, fake) == [(2, [TWO])]
    job = WriteBack.objects.get()
    assert (job.status, "has not been told of" in owner.get("/admin/").text) == ("failed", True)
    press("Dismiss", open_action(owner, job, "dismiss"))
    assert "has not been told of" not in owner.get("/admin/").text
    building.undo(packed[0].pk, shop.act, **WHY)
    assert fresh(job).status == "dismissed"


def test_a_web_shop_that_stays_down_ends_as_a_failure_that_can_be_tried_again(
    shop, fake, packed, api
):
    fake.script.extend([(503, "<html>")] * 10)
    dispatch(shop, packed[0], ONE)
    for _ in range(12):
        shown(shop, fake, minutes=800)
    [job] = api.get("/api/v1/write-backs/").json()["results"]
    assert (job["status"], job["attempts"]) == ("failed", 10)
    api.post(f"/api/v1/write-backs/{job['id']}/retry/")
    assert shown(shop, fake) == [(1, [ONE])]


def test_its_own_webhook_coming_back_changes_nothing(shop, web, fake, packed):
    order = packed[0].order
    dispatching.dispatch_order(order.pk, shop.act, carrier="dpd", tracking_numbers=[ONE])
    shown(shop, fake)
    before = fresh(order).version, order.messages.count(), len(fake.writes)
    done = (
        {"fulfillment_status": "fulfilled"} if web.source == "shopify" else {"status": "completed"}
    )
    web.sends(minute=30, lines=[line(quantity=2)], **done)
    shown(shop, fake)
    assert (fresh(order).version, order.messages.count(), len(fake.writes)) == before
    assert not Webhook.objects.held().exists()


def test_a_repair_is_not_a_second_fulfilment(shop, fake, packed):
    dispatch(shop, packed[0], ONE)
    orders.cancel_machine(packed[1].item_id, shop.act, **WHY)
    found = returns.book(packed[0].pk, shop.act, kind="warranty", **WHY)
    returns.receive(found.pk, shop.act), returns.decide(found.pk, shop.act, outcome="repair")
    shop.advance(fresh(found).work, Stage.DISPATCHED)
    assert shown(shop, fake) == [(1, [ONE])]


def test_refunding_a_returned_machine_there_leaves_the_other_alone(shop, web, packed):
    dispatch(shop, packed[0], ONE)
    returns.book(packed[0].pk, shop.act, kind="changed_mind", **WHY)
    web.sends(minute=30, lines=[line(quantity=1)])
    order = Order.objects.get()
    assert (order.paid_amount, bool(order.paid_at), open_calls()) == (8400, True, [])
    assert "nothing was cancelled here" in Webhook.objects.held().get().reason


def test_a_machine_is_not_to_be_collected_while_its_order_may_be_cancelled(shop, web, packed):
    order = packed[0].order
    orders.change_details(order.pk, shop.act, details={"delivery_method": "collection"})
    assert fresh(packed[0]).collectable_at
    web.sends(minute=30, lines=[line(quantity=1)])
    assert (open_calls(), fresh(packed[0]).collectable_at) == (["cancellation"], None)
    calls.resolve_call(Call.objects.open().get().pk, shop.act, outcome=Call.Outcome.DONE)
    assert fresh(packed[0]).collectable_at


def test_with_nothing_set_nothing_is_written(shop, web):
    web.sends()
    shop.cards()
    shop.advance(builds_of(Order.objects.get())[0], Stage.DISPATCHED)
    assert (WriteBack.objects.count(), len(messages("dispatched"))) == (0, 2)


def woocommerce_by(method, **more):
    return woocommerce(shipping_lines=[woocommerce_shipping() | {"method_id": method}], **more)


def shopify_by(title, **more):
    return shopify(shipping_lines=[shopify_shipping(title)], **more)


@pytest.mark.parametrize(
    ("source", "body", "method"),
    [
        ("woocommerce", woocommerce_by("local_pickup"), "collection"),
        ("woocommerce", woocommerce_by("pickup_location", postcode="75001"), "collection"),
        ("woocommerce", woocommerce_by("flat_rate"), "courier"),
        ("shopify", shopify_by("Leeds workshop", shipping_address=None), "collection"),
        ("shopify", shopify_by("Local pickup"), "collection"),
        ("shopify", shopify_by("DPD Pickup point"), "courier"),
    ],
)
def test_a_pickup_order_arrives_as_a_collection(shop, source, body, method):
    send_webhook(source, body)
    assert Order.objects.get().delivery_method == method


def test_a_pickup_that_becomes_a_delivery_gets_its_address(shop):
    send_webhook("shopify", shopify_by("Leeds workshop", shipping_address=None))
    send_webhook("shopify", shopify(minute=5))
    order = Order.objects.get()
    assert (order.delivery_method, order.postcode, Webhook.objects.held().count()) == (
        "courier",
        "LS1 4AP",
        0,
    )
