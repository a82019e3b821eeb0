import pytest

from tests.orders.webshops.payloads import PAYLOADS
from tests.orders.webshops.webhooks import SECRET, WebShop


@pytest.fixture(autouse=True)
def secrets(settings):
    settings.SHOPIFY_WEBHOOK_SECRET = settings.WOOCOMMERCE_WEBHOOK_SECRET = SECRET


@pytest.fixture(params=PAYLOADS)
def web(request, shop):
    return WebShop(request.param)
