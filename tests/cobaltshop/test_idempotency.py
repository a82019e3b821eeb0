"""Any POST may be sent again with the same Idempotency-Key."""

from datetime import date

import pytest
from knox.models import AuthToken

from builds.stages import Stage
from cobaltshop.api import urls
from cobaltshop.api.idempotency import ShopView
from cobaltshop.workflows import privacy
from tests.orders.sale.selling import stock_the_catalogue
from tests.support.shop import fresh

KEY = {"Idempotency-Key": "till-1"}


def test_every_route_that_takes_a_post_takes_a_key():
    views = [pattern.callback for pattern in urls.urlpatterns]
    posting = [
        v.cls for v in views if hasattr(v.cls, "post") or "post" in getattr(v, "actions", ())
    ]
    assert len(posting) > 80
    assert [view for view in posting if not issubclass(view, ShopView)] == []


@pytest.mark.postgres
def test_a_repeat_gets_the_first_answer_and_does_nothing(shop, api):
    case = shop.part("CASE", 0)
    address = (
        f"/api/v1/supplier-deliveries/{shop.delivery(100, date(2027, 3, 1), case).pk}/receive/"
    )
    assert api.post(address, {"quantity": "lots"}, headers=KEY).status_code == 400
    first, second = (api.post(address, {"quantity": 40}, headers=KEY) for _ in range(2))
    assert (first.json(), fresh(case).on_hand) == (second.json(), 40)
    assert api.post(address, {"quantity": 41}, headers=KEY).status_code == 409
    assert api.post(address, {"quantity": 40}).status_code == 200
    AuthToken.objects.all().delete()
    assert (api.post(address, {"quantity": 40}, headers=KEY).status_code, fresh(case).on_hand) == (
        401,
        80,
    )


def test_a_payment_is_recorded_once_even_after_an_erasure(shop, api):
    stock_the_catalogue(shop)
    order = shop.build(at=Stage.DELIVERED).order
    address = f"/api/v1/orders/{order}/payments/"
    first = api.post(address, {"amount": "100"}, headers=KEY)
    privacy.erase_customer(order.customer_id, shop.act)
    again = api.post(address, {"amount": "100"}, headers=KEY)
    assert (again.status_code, order.payments.count()) == (first.status_code, 1)
    assert (order.email in first.text, order.email in again.text) == (True, False)
