"""The addresses that providers and web shops call."""

from django.urls import path, re_path

from notifications import hooks as notification_hooks
from orders import hooks as order_hooks

urlpatterns = [
    path("twilio/status/", notification_hooks.status, name="twilio_status"),
    path("twilio/inbound/", notification_hooks.inbound, name="twilio_inbound"),
    # The slash is optional: WooCommerce counts a redirect as delivered, and the order is lost.
    re_path(r"^shopify/?$", order_hooks.shopify, name="shopify_hook"),
    re_path(r"^woocommerce/?$", order_hooks.woocommerce, name="woocommerce_hook"),
]
