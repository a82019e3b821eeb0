"""Upgrading a shop whose webhooks were misread. Release 1.0 itself wrote `web-shops-1.0.backup`.

Shopify's #1001 and #1002 each have one Cobalt and two Maxes of an unmapped SKU. The owner has since
mapped #1002's. #1003 has a mouse mat, and #1004 was cancelled. WooCommerce's #5 is an abandoned
checkout, and its last webhook is an error that was dismissed.
"""

from pathlib import Path

import pytest

from cobaltshop.selectors import search
from cobaltshop.workflows import webshops
from notifications.models import Message
from orders.models import Order, Webhook
from tests.orders.webshops.payloads import woocommerce, woocommerce_error
from tests.orders.webshops.webhooks import SECRET, send_webhook
from tests.support.databases import restored
from tests.support.shop import MONDAY

pytestmark = [pytest.mark.slow, pytest.mark.postgres, pytest.mark.xdist_group("web_shops")]


@pytest.fixture(scope="module")
def backup(django_db_setup, django_db_blocker):
    with restored(Path(__file__).with_name("web-shops-1.0.backup"), MONDAY, django_db_blocker):
        yield


@pytest.fixture(autouse=True)
def upgraded(backup, shop, settings):
    settings.WOOCOMMERCE_WEBHOOK_SECRET = SECRET


def numbered(number):
    return Order.objects.get(pk__in=search.order_ids(number))


def test_numbers_and_dropped_details_are_recovered_and_nobody_is_messaged():
    order = numbered("#1001")
    assert (order.po_number, order.shipping_method) == ("PO-7", "Before noon (£25.00)")
    assert order.events.get(text__startswith="This is").text == "This is Shopify #1001."
    assert numbered("#5").shipping_method == "Next day (£12.00)"
    assert list(Message.objects.values_list("kind", flat=True)) == ["confirmed"] * 3


def test_machines_that_were_dropped_can_be_added(shop):
    unmapped, mapped_too_late = Webhook.objects.held().exclude(unknown_lines=[])
    assert (unmapped.number, mapped_too_late.number) == ("1001", "1002")
    webshops.map_sku(shop.act, code="CM-128", machine="cobalt-max")
    webshops.replay(mapped_too_late.pk, shop.act)
    assert [numbered(number).items.count() for number in ("#1001", "#1002")] == [3, 3]
    assert not Webhook.objects.held().exclude(unknown_lines=[]).exists()


def test_orders_whose_money_differs_are_listed_until_the_owner_takes_the_web_shops(shop):
    listed = Webhook.objects.held().filter(money_differs=True)
    assert "Total: " in listed.get(number="1003").reason
    was, sent = numbered("#1003").total, Message.objects.count()
    assert webshops.use_their_figures(listed.get(number="1003").pk, shop.act) == ""
    assert (numbered("#1003").total > was, numbered("#1003").balance) == (True, 0)
    webshops.use_all_their_figures(shop.act)
    assert Message.objects.count() == sent
    # This one still lacks the machines whose SKU was mapped too late.
    webshops.replay(listed.get(number="1002").pk, shop.act)
    assert (listed.count(), numbered("#1002").balance) == (0, 0)


def test_an_order_that_was_made_from_a_draft_follows_the_finished_checkout():
    send_webhook("woocommerce", woocommerce(minute=5, id=5, number="5", street="2 Low Road"))
    assert (numbered("#5").status, numbered("#5").line1) == ("confirmed", "2 Low Road")


def test_an_error_that_was_dismissed_is_shown_when_it_comes_again():
    send_webhook("woocommerce", woocommerce_error())
    assert "recreate" in Webhook.objects.held().last().reason


def test_payments_and_other_goods_are_recovered():
    assert [bool(numbered(f"#100{n}").paid_at) for n in (1, 3, 4)] == [True, True, False]
    assert numbered("#1003").paid_amount == numbered("#1003").items.get().price
    assert "mat" in numbered("#1003").other_goods.lower()
    assert numbered("#1003").other_goods.startswith("1 x ")
