"""What Twilio and WooCommerce could not deliver while the shop was down."""

import json

import pytest

from cobaltshop.workflows import correspondence, webshops
from harness.fake_woocommerce import FakeWooCommerce
from notifications.models import Reply
from orders.models import Order, Webhook
from tests.orders.webshops import payloads


def text_to_the_shop(twilio, body):
    text = twilio.accept({"From": "+447700900123", "To": "+447700900000", "Body": body})
    text.update(direction="inbound", status="received")
    return text["sid"]


def test_a_text_whose_webhook_was_missed_is_heard_once(shop, twilio):
    order = shop.order()
    shop.sweep("catching_up")
    correspondence.hear_reply(text_to_the_shop(twilio, "One"), order.phone, "One", "", shop.act.now)
    text_to_the_shop(twilio, "Two")
    for can_list in (False, True, True):
        twilio.can_list = can_list
        shop.wait(minutes=15)
        shop.sweep("catching_up")
    assert list(order.replies.order_by("id").values_list("body", flat=True)) == ["One", "Two"]


def test_nothing_is_read_from_before_the_first_look(shop, twilio):
    text_to_the_shop(twilio, "Last year")
    shop.sweep("catching_up")
    assert not Reply.objects.exists()


@pytest.mark.parametrize("without_permalinks", [None, (404, "<html>")])
def test_an_order_whose_webhook_was_missed_is_taken_once(shop, settings, without_permalinks):
    with FakeWooCommerce() as fake:
        fake.without_permalinks = without_permalinks
        for name, value in (fake.settings | {"WOOCOMMERCE_WEBHOOK_SECRET": "secret"}).items():
            setattr(settings, name, value)
        shop.go_to(2027, 3, 1, 9)
        shop.sweep("catching_up")
        heard = payloads.woocommerce(minute=20)
        missed = payloads.woocommerce(minute=20, id=7, number="1002")
        old = payloads.woocommerce(id=8, number="900", date_modified_gmt="2027-02-01T09:00:00")
        for order in (heard, missed, old):
            fake.add_order(order)
        webshops.receive("woocommerce", "order.created", json.dumps(heard).encode(), shop.act.now)
        for _ in range(2):
            shop.wait(minutes=25)
            shop.sweep("catching_up", "webshops")
    assert sorted(Webhook.objects.values_list("number", flat=True)) == ["1001", "1002"]
    assert Order.objects.filter(status="confirmed").count() == 2
