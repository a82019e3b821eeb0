"""The client for each web shop that the settings say how to reach."""

from functools import cache

from orders.models import Webhook
from shipping.webshops.shopify import Shopify
from shipping.webshops.woocommerce import WooCommerce
from workshop.connections import Connections


def client_for(source: str, given: Connections | None = None) -> Shopify | WooCommerce | None:
    given = given or Connections()
    if source == Webhook.Source.SHOPIFY and (url := given["SHOPIFY_STORE_URL"]):
        app = given["SHOPIFY_CLIENT_ID"], given["SHOPIFY_CLIENT_SECRET"]
        if (token := given["SHOPIFY_ACCESS_TOKEN"]) or all(app):
            return _shopify(url, token, *app)
    if source == Webhook.Source.WOOCOMMERCE:
        url, key, secret = (given[f"WOOCOMMERCE_{name}"] for name in ("URL", "KEY", "SECRET"))
        return WooCommerce(url, key, secret) if url and key and secret else None
    return None


# The client keeps the token that it was given, which lasts for a day.
@cache
def _shopify(url: str, token: str, client_id: str, secret: str) -> Shopify:
    return Shopify(url, access_token=token, client_id=client_id, client_secret=secret)
