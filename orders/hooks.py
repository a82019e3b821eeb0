"""Shopify and WooCommerce. Both sign the raw body, and neither signs its headers."""

import base64
import hmac
import re

from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from cobaltshop.workflows import webshops
from orders.models import Webhook
from workshop.connections import Connections

# `orders/edited` carries a list of changes, not an order. `orders/updated` follows it.
_ABOUT_AN_ORDER = re.compile(r"(orders/(?!edited)|order\.)[a-z_]{1,40}|")
_PING = re.compile(rb"webhook_id=\d+")


@csrf_exempt
@require_POST
def shopify(request: HttpRequest) -> HttpResponse:
    signature = _header(request, "Shopify-Hmac-SHA256")
    if not _is_signed(request.body, Connections()["SHOPIFY_WEBHOOK_SECRET"], signature):
        return _refusal()
    return _accept(Webhook.Source.SHOPIFY, _header(request, "Shopify-Topic"), request.body)


@csrf_exempt
@require_POST
def woocommerce(request: HttpRequest) -> HttpResponse:
    secret = Connections()["WOOCOMMERCE_WEBHOOK_SECRET"]
    # WooCommerce tries a new webhook with an unsigned ping, which must get a 200.
    if secret and _PING.fullmatch(request.body):
        return HttpResponse()
    if not _is_signed(request.body, secret, _header(request, "WC-Webhook-Signature")):
        return _refusal()
    return _accept(Webhook.Source.WOOCOMMERCE, _header(request, "WC-Webhook-Topic"), request.body)


def _header(request: HttpRequest, name: str) -> str:
    return request.headers.get(f"X-{name}") or request.headers.get(name, "")


def _is_signed(body: bytes, secret: str, signature: str) -> bool:
    expected = base64.b64encode(hmac.digest(secret.encode(), body, "sha256"))
    return bool(secret) and constant_time_compare(expected, signature)


def _refusal() -> HttpResponse:
    why = "The signature is wrong, or this shop has no secret set for the hook."
    return HttpResponseForbidden(why, content_type="text/plain")


def _accept(source: Webhook.Source, topic: str, body: bytes) -> HttpResponse:
    """Whatever is signed gets a 200, because both shops switch off a webhook that fails."""
    if _ABOUT_AN_ORDER.fullmatch(topic):
        webshops.receive(source, topic, body, timezone.now())
    return HttpResponse()
