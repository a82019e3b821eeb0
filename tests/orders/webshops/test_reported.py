"""Real payloads that release 1.0 got wrong. They are other people's, so they are not kept here."""

import json

import pytest

from builds.models import Build
from cobaltshop.selectors import search
from cobaltshop.selectors.bills import bill_of
from cobaltshop.workflows.webshops import dismiss
from orders.models import Order, Webhook
from tests.orders.webshops.payloads import shopify, woocommerce, woocommerce_fee
from tests.orders.webshops.webhooks import send_webhook
from tests.support.needs import shared_file
from tests.support.shop import open_calls

pytestmark = pytest.mark.usefixtures("shop")


def body_of(name):
    return shared_file(f"reported/web-shops/{name}.json").read_bytes()


def send(name):
    send_webhook("woocommerce" if name.startswith("woo") else "shopify", body_of(name))


def test_shopifys_own_sample_is_known_by_its_name():
    send("shopify-number-as-published")
    assert str(Webhook.objects.get()) == "Shopify #9999"


@pytest.mark.postgres
def test_a_shopify_order_is_found_by_its_name_and_keeps_its_purchase_order():
    send("shopify-number-and-po")
    order = Order.objects.get()
    assert (search.order_ids("#1001"), order.po_number) == ([order.pk], "PO-77812")
    assert order.shipping_method == "Generic Shipping (£10.00)"


@pytest.mark.parametrize("name", ["woo-checkout-draft", "woo-checkout-draft-empty"])
def test_a_checkout_draft_makes_no_work(name):
    send(name)
    assert (Order.objects.count(), open_calls(), Webhook.objects.held().count()) == (0, [], 0)


def test_global_attributes_hold_the_build():
    send("woo-global-attributes")
    build = Build.objects.get()
    assert build.item.sizing.workload == {"task": "full", "params_b": 70}
    assert build.held_for_sizing


def test_a_pickup_is_named():
    send("woo-pickup")
    assert Order.objects.get().shipping_method == "Pickup (Leeds workshop)"


def test_a_negative_fee_comes_off_the_price():
    send("woo-negative-fee")
    assert Order.objects.get().items.get().price == 4500


def test_staff_are_told_to_recreate_the_webhook_each_time(shop):
    for _ in range(2):
        send("woo-cannot-view")
        webhook = Webhook.objects.held().get()
        assert "recreate" in webhook.reason
        dismiss(webhook.pk, shop.act)


def paths(value, prefix=""):
    if isinstance(value, list):
        return {path for each in value for path in paths(each, prefix)}
    children = value.items() if isinstance(value, dict) else []
    return {prefix}.union(*(paths(child, f"{prefix}.{name}") for name, child in children))


@pytest.mark.parametrize(
    ("name", "made_up"),
    [
        ("shopify-number-as-published", shopify()),
        ("woo-global-attributes", woocommerce()),
        ("woo-negative-fee", woocommerce(fee_lines=[woocommerce_fee("Discount", -6)])),
    ],
)
def test_the_made_up_payloads_have_every_field_of_a_real_one(name, made_up):
    assert paths(json.loads(body_of(name))) - paths(made_up) == set()


def figures():
    order = Order.objects.get()
    return order.status, order.total, bill_of(order).totals.vat, order.paid_amount, order.balance


def test_a_changed_sku_cancels_nothing():
    send("woo-sku-before"), send("woo-sku-after")
    assert figures() == ("confirmed", 4800, 800, 4800, 0)
    assert (Build.objects.open().count(), Webhook.objects.held().count()) == (1, 0)


def test_an_order_without_vat_has_none():
    send("shopify-no-vat")
    assert figures() == ("confirmed", 3500, 0, 3500, 0)


def test_delivery_is_charged_and_a_refund_of_money_keeps_the_machine():
    send("shopify-delivery-charge")
    assert figures() == ("confirmed", 4860, 810, 4860, 0)
    send("shopify-delivery-charge-then-refund")
    assert figures() == ("confirmed", 4860, 810, 4360, 0)
    assert Build.objects.open().count() == 1
