"""No page costs more than a fixed number of queries, however long the queue.

A transaction's two ends are counted: savepoints here, BEGIN and COMMIT in a real shop.
"""

import pytest

from builds.stages import Stage
from cobaltshop.workflows import checking
from harness.samples import COBALT, MAX, UNDERSIZED, order_body

pytestmark = pytest.mark.postgres


@pytest.fixture(
    params=[1, pytest.param(8, marks=pytest.mark.slow)], ids=["short queue", "long queue"]
)
def order(request, shop):
    """An order of two machines, one of them under test, with others around it."""
    shop.set(builders=10, benches=10)
    shop.cards(60)
    for n in range(request.param):
        shop.build(at=Stage.READY if n % 2 else Stage.STRESS_TEST, n=10 + n)
        shop.order(UNDERSIZED, COBALT, n=30 + n)
    order = shop.order(COBALT, MAX, n=1)
    checking.start_test(shop.advance(order.items.first().build, Stage.STRESS_TEST).pk, shop.act)
    return order


def test_pages(order, owner, django_assert_max_num_queries):
    for path, queries in {
        order.tracking_path: 6,
        "/admin/orders/order/": 4,
        f"/admin/orders/order/{order.pk}/change/": 9,
        "/admin/": 24,
        "/admin/board/": 5,
        "/admin/calls/": 5,
        "/admin/builds/build/": 6,
        "/admin/search/?q=buyer1@example.com": 7,
        "/admin/orders/order/?q=test+buyer": 10,
    }.items():
        with django_assert_max_num_queries(queries, info=path):
            assert owner.get(path).status_code in (200, 302)


def test_placing_and_confirming(order, api, django_assert_max_num_queries):
    with django_assert_max_num_queries(16):
        reference = api.post("/api/v1/orders/", order_body()).json()["reference"]
    with django_assert_max_num_queries(30):
        assert api.post(f"/api/v1/orders/{reference}/confirm/").status_code == 200


def test_the_dearest_order_to_place(order, api, django_assert_max_num_queries):
    body = order_body(UNDERSIZED, MAX, postcode="ZE1 0AA")
    with django_assert_max_num_queries(19):
        assert (
            api.post("/api/v1/orders/", body, headers={"Idempotency-Key": "k"}).status_code == 201
        )


def test_an_idle_sweep_asks_no_more_as_the_past_grows(shop, django_assert_max_num_queries):
    for _ in range(3):
        shop.build(at=Stage.DELIVERED)
        shop.sweep()
        with django_assert_max_num_queries(45):
            shop.sweep()
