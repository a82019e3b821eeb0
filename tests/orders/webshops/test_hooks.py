import pytest
from django.db import OperationalError
from django.utils import timezone

from cobaltshop.workflows.steps import new_orders
from cobaltshop.workflows.webshops import process_inbox
from orders.models import Order, Webhook
from tests.orders.webshops.payloads import shopify
from tests.orders.webshops.webhooks import post, send_webhook


def test_a_published_signature_is_accepted(shop, client):
    headers = {"Shopify-Hmac-SHA256": "sEqC/m4E+uKBk9xItivhG8mqfRtog5Awq7qlnhyu1ro="}
    reply = client.post("/hooks/shopify/", b'{"id":1001}', "application/json", headers=headers)
    assert reply.status_code == 200


@pytest.mark.postgres
def test_a_webhook_is_stored_once_and_left_for_the_sweep(web):
    replies = [post(web.source, web.payload(), slash=slash) for slash in ("/", "")]
    assert [reply.status_code for reply in replies] == [200, 200]
    assert (Webhook.objects.waiting().count(), Order.objects.count()) == (1, 0)


def test_a_wrong_signature_stores_nothing(web):
    assert post(web.source, web.payload(), secret="another").status_code == 403
    assert not Webhook.objects.exists()


def test_a_hook_with_no_secret_refuses_everything(web, settings):
    settings.SHOPIFY_WEBHOOK_SECRET = settings.WOOCOMMERCE_WEBHOOK_SECRET = ""
    for body in (web.payload(), b"webhook_id=12"):
        assert post(web.source, body, secret="").status_code == 403


def test_woocommerce_s_unsigned_ping_is_answered(shop, client):
    reply = client.post("/hooks/woocommerce/", "webhook_id=12", "application/x-www-form-urlencoded")
    assert (reply.status_code, Webhook.objects.count()) == (200, 0)


@pytest.mark.parametrize("topic", ["customers/create", "orders/edited", "product.updated"])
def test_other_topics_are_answered_and_not_kept(web, topic):
    assert post(web.source, web.payload(), topic).status_code == 200
    assert not Webhook.objects.exists()


@pytest.mark.postgres
@pytest.mark.parametrize("body", [b"", b"\0\xff<xml>", b"[1]", b"[" * 5000], ids=range(4))
def test_a_signed_body_that_is_no_order_is_held_with_the_reason(web, body, owner):
    send_webhook(web.source, body)
    held = Webhook.objects.held().get()
    assert held.reason in owner.get(f"/admin/orders/webhook/{held.pk}/change/").text.replace(
        "&#x27;", "'"
    )


def test_an_idle_sweep_is_one_query(web, django_assert_num_queries):
    web.sends()
    with django_assert_num_queries(1):
        process_inbox(timezone.now())


@pytest.fixture
def first_order_raises(shop, monkeypatch):
    def arrange(error):
        confirm, errors = new_orders.confirm, [error]

        def fail_once(*args):
            if errors:
                raise errors.pop()
            confirm(*args)

        monkeypatch.setattr(new_orders, "confirm", fail_once)
        post("shopify", shopify(id=1))
        post("shopify", shopify(id=2))

    return arrange


@pytest.mark.postgres
def test_a_webhook_that_raises_is_rolled_back_and_held_and_the_next_is_processed(
    first_order_raises,
):
    first_order_raises(KeyError())
    process_inbox(timezone.now())
    assert (Webhook.objects.held().get().external_id, Order.objects.get().external_id) == ("1", "2")


@pytest.mark.postgres
def test_a_webhook_is_retried_after_a_database_error(first_order_raises):
    first_order_raises(OperationalError())
    with pytest.raises(OperationalError):
        process_inbox(timezone.now())
    process_inbox(timezone.now())
    assert Order.objects.filter(status="confirmed").count() == 2
