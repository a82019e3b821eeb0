from django.urls import path, re_path

from cobaltshop.hooks import webshops
from notifications import hooks as notification_hooks

urlpatterns = [
    path("twilio/status/", notification_hooks.status, name="twilio_status"),
    path("twilio/inbound/", notification_hooks.inbound),
    # The slash is optional: WooCommerce counts a redirect as delivered, and the order is lost.
    re_path(r"^shopify/?$", webshops.shopify, name="shopify_hook"),
    re_path(r"^woocommerce/?$", webshops.woocommerce, name="woocommerce_hook"),
]
