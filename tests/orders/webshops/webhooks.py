"""Sends made-up web shop orders as webhooks."""

import base64
import hmac
import json

from django.test import Client
from django.utils import timezone

from cobaltshop.workflows.webshops import process_inbox
from tests.orders.webshops.payloads import PAYLOADS

SECRET = "test-secret"
# Shared, because each new client loads the middleware again.
_CLIENT = Client(enforce_csrf_checks=True)
_HEADERS = {
    "shopify": ("X-Shopify-Hmac-SHA256", "X-Shopify-Topic", "orders/updated"),
    "woocommerce": ("X-WC-Webhook-Signature", "X-WC-Webhook-Topic", "order.updated"),
}


def post(source, payload, topic=None, *, secret=SECRET, slash="/"):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    signature, topic_header, usual_topic = _HEADERS[source]
    headers = {
        signature: base64.b64encode(hmac.digest(secret.encode(), body, "sha256")).decode(),
        topic_header: topic or usual_topic,
    }
    return _CLIENT.post(f"/hooks/{source}{slash}", body, "application/json", headers=headers)


def send_webhook(source, payload, topic=None):
    assert post(source, payload, topic).status_code == 200
    process_inbox(timezone.now())


class WebShop:
    def __init__(self, source):
        self.source, self.payload = source, PAYLOADS[source]

    def sends(self, *args, **kwargs):
        send_webhook(self.source, self.payload(*args, **kwargs))
