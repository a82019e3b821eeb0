"""Details arrive as people paste them, by every way in."""

import pytest

from harness.samples import order_body
from notifications.models import Call
from orders.models import Order
from tests.import_export.samples import ADA, run_import, sheet
from tests.orders.webshops import payloads, webhooks
from tests.support.forms import open_action, press
from tests.support.shop import messages

# The last value is what is stored, or None if the detail must be refused.
PASTED = [
    ("email", "Test Buyer <buyer@example.com>", "buyer@example.com"),
    ("email", "mailto:buyer@example.com", "buyer@example.com"),
    ("email", "buyer@\u200bexample.com", "buyer@example.com"),
    ("email", "buyer@example.com;", "buyer@example.com"),
    ("email", "one@example.com; two@example.com", None),
    ("phone", "\u202a+44 7700 900123\u202c", "+447700900123"),
    ("phone", "tel:+447700900123", "+447700900123"),
    ("name", "\u200eTest Buyer", "Test Buyer"),
    ("postcode", "LS1-4AP", "LS1 4AP"),
    ("postcode", "LS1\u200b 4AP", "LS1 4AP"),
]
OTHER = {"name": "Other", "email": "other@example.com", "phone": "07700 900999"}
ADDRESS = {"line1": "1 High Street", "town": "York", "postcode": "YO1 7HH"}


def by_api(field, typed, api, **_):
    body = order_body()
    body["address" if field == "postcode" else "customer"][field] = typed
    api.post("/api/v1/orders/", body)


def by_phone_order(field, typed, owner, **_):
    given = OTHER | ADDRESS | {field: typed}
    checked = press("Check sizing and date", owner.get("/admin/phone-order/"), **given)
    press("Save unconfirmed", checked)


def by_import(field, typed, **_):
    run_import(sheet(ADA | {field: typed}))


def by_shopify(field, typed, **_):
    payload = payloads.shopify()
    part = payload if field == "email" else payload["shipping_address"]
    part["zip" if field == "postcode" else field] = typed
    webhooks.send_webhook("shopify", payload)


def by_woocommerce(field, typed, **_):
    payload = payloads.woocommerce()
    payload["billing"] |= (
        {"first_name": typed, "last_name": ""} if field == "name" else {field: typed}
    )
    webhooks.send_webhook("woocommerce", payload)


@pytest.mark.parametrize("way", [by_api, by_phone_order, by_import, by_shopify, by_woocommerce])
@pytest.mark.parametrize(("field", "typed", "stored"), PASTED)
def test_a_new_order(owner, api, settings, way, field, typed, stored):
    settings.SHOPIFY_WEBHOOK_SECRET = settings.WOOCOMMERCE_WEBHOOK_SECRET = webhooks.SECRET
    way(field, typed, api=api, owner=owner)
    assert list(Order.objects.values_list(field, flat=True)) == [stored] * bool(stored)


@pytest.mark.parametrize(("field", "typed", "stored"), PASTED)
def test_a_correction_in_the_admin(shop, owner, field, typed, stored):
    order = shop.place(customer=OTHER, address=ADDRESS)
    name = "address" if field == "postcode" else "contact"
    press(f"Change {name}", open_action(owner, order, name), **{field: typed})
    assert getattr(Order.objects.get(), field) == (stored or OTHER[field])


@pytest.mark.parametrize(("field", "typed", "stored"), PASTED[:-2])
def test_asking_for_a_call(shop, client, field, typed, stored):
    client.post("/sizing/call/", OTHER | {field: typed})
    assert list(Call.objects.values_list(field, flat=True)) == [stored] * bool(stored)


@pytest.mark.parametrize(("field", "typed", "stored"), PASTED[:-3])
def test_asking_for_a_lost_link(shop, client, field, typed, stored):
    shop.order(customer={"name": "Buyer", "email": "buyer@example.com", "phone": "07700 900123"})
    client.post("/track/", {"contact": typed})
    assert [message.recipient for message in messages("link")] == [stored] * bool(stored)
