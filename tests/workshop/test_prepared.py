"""A prepared query reaches into the ORM, so it is held to what the ORM itself gives."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.db.models import Count, Min

from builds.stages import Stage
from cobaltshop.selectors import records
from harness.samples import COBALT, MAX
from orders.models import Order, OrderItem
from tests.support.shop import MONDAY
from workshop.models import Workshop
from workshop.prepared import Daily, Given, Prepared, totals

pytestmark = pytest.mark.postgres


def columns(record):
    return record and {f.attname: getattr(record, f.attname) for f in record._meta.concrete_fields}


@pytest.mark.parametrize(
    ("lookup", "values"),
    [
        ("name", ["Test Buyer 1", "Test Buyer 2", "'; --", "%s"]),
        ("placed_at__gte", [MONDAY, MONDAY + timedelta(hours=1), MONDAY + timedelta(days=9)]),
        ("needed_by__lt", [MONDAY.date() + timedelta(days=days) for days in (30, 31, 32)]),
        ("total__gt", [Decimal("4199.99"), Decimal(4200)]),
    ],
)
@pytest.mark.parametrize("given", [Given, Daily])
def test_each_run_gives_what_the_orm_gives_for_its_value(shop, lookup, values, given):
    shop.place(COBALT | {"price": "4200"}, n=1, needed_by="2027-03-31")
    shop.wait(hours=1)
    shop.place(COBALT | {"price": "4800"}, n=2, needed_by="2027-04-01")
    orders = Order.objects.order_by("id")
    prepared = Prepared(orders.filter(**{lookup: given()}))
    answers = [list(map(columns, prepared(value))) for value in values]
    assert answers == [list(map(columns, orders.filter(**{lookup: value}))) for value in values]
    assert answers[0] != answers[1]


def test_an_order_comes_with_all_that_the_orm_would_fetch(shop, django_assert_num_queries):
    shop.build(COBALT, MAX, at=Stage.ASSEMBLY), shop.order()

    def whole(order):
        related = ("order", "machine", "sizing", "build", "card")
        return [[columns(getattr(i, name, None)) for name in related] for i in order.items.all()]

    for expected in records.orders():
        with django_assert_num_queries(2):
            assert whole(records.order(expected.pk)) == whole(expected)
    with pytest.raises(Order.DoesNotExist):
        records.order(0)


def test_totals_are_one_row_even_of_nothing(shop):
    prepared = totals(OrderItem.objects.all(), Count("pk"), Min("order__placed_at"))
    assert prepared() == [(0, None)]
    shop.place(COBALT, MAX)
    assert prepared() == [(2, MONDAY)]


@pytest.mark.django_db(transaction=True)
def test_each_thread_uses_its_own_connection(shop):
    def read():
        try:
            return Workshop.current().builders
        finally:
            connection.close()

    shop.set(builders=Workshop.current().builders + 1)
    with ThreadPoolExecutor(2) as pool:
        assert {pool.submit(read).result() for _ in range(4)} == {Workshop.objects.get().builders}


def test_postgresql_keeps_a_plan_for_each_cut_off_date(shop):
    if connection.vendor != "postgresql":
        pytest.skip("Only PostgreSQL keeps plans.")
    Prepared(Order.objects.filter(needed_by__lt=Daily(), name=Given(str)))(MONDAY.date())
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement FROM pg_prepared_statements ORDER BY prepare_time DESC")
        [kept] = cursor.fetchone()
    assert (f"'{MONDAY.date()}'" in kept, "$1" in kept) == (True, True)
