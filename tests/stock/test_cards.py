from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from threading import Barrier

import pytest
from django.db import IntegrityError, connection

from builds.models import Build
from builds.stages import Stage
from cobaltshop.workflows import building, orders, placing, stock
from harness.samples import COBALT, UNDERSIZED
from stock.models import Card
from stock.queries import buying
from stock.queries.levels import stock_levels
from tests.support.shop import builds_of, fresh
from workshop.errors import Refused
from workshop.models import Workshop


def cards_of(*orders):
    return [build.card and build.card.serial for order in orders for build in builds_of(order)]


@pytest.mark.postgres
def test_cards_go_oldest_first_and_a_cancelled_orders_is_passed_on(shop):
    first, second, third = shop.order(), shop.order(), shop.order()
    assert builds_of(first)[0].waiting_for == ["gpu"]
    shop.cards(2)
    assert cards_of(first, second, third) == ["SN-0001", "SN-0002", None]
    orders.cancel_order(first.pk, shop.act, reason="No budget")
    assert cards_of(first, second, third) == [None, "SN-0002", "SN-0001"]


def test_a_fitted_card_is_free_only_once_someone_has_taken_it_out(shop, owner):
    build, waiting = shop.build(at=Stage.ASSEMBLY), shop.order()
    orders.cancel_order(build.order.pk, shop.act, reason="No budget")
    assert cards_of(waiting) == [None]
    assert "Mark card as taken out" in owner.get("/admin/").text
    stock.take_out_card(build.card.pk, shop.act)
    assert cards_of(waiting) == ["SN-0001"]


@pytest.mark.parametrize("stage", [Stage.QUEUED, Stage.STRESS_TEST, Stage.READY])
def test_a_build_whose_card_is_faulty_is_first_in_line_for_the_next(shop, stage):
    shop.cards(2)
    older, unlucky = shop.order(), shop.order()
    shop.advance(builds_of(unlucky)[0], stage)
    for order in (older, unlucky):
        stock.swap_card(builds_of(order)[0].pk, shop.act, reason="Xid 79")
    behind = shop.order()
    shop.cards(2)
    assert None not in cards_of(older, unlucky)
    assert cards_of(behind) == [None]
    assert Card.objects.filter(status="quarantined", fault="Xid 79").count() == 2


def test_a_faulty_card_goes_back_to_its_supplier_and_may_return_mended(shop, api):
    url = f"/api/v1/gpus/{shop.cards()[0].pk}/"
    assert api.post(f"{url}send-back/").status_code == 409
    why = {"reason": "Fan"}
    steps = [api.post(f"{url}quarantine/", why), api.post(f"{url}send-back/")]
    waiting = shop.order()
    assert cards_of(waiting) == [None]
    steps.append(api.post(f"{url}restock/", why))
    assert [step.json()["status"] for step in steps] == ["quarantined", "returned", "reserved"]


def test_a_held_build_keeps_its_card_until_staff_pass_it_on_and_is_next_again(shop):
    held = shop.build(UNDERSIZED)
    with pytest.raises(Refused, match="No other build"):
        stock.pass_card_on(held.pk, shop.act)
    second, third = shop.order(), shop.order()
    assert cards_of(held.order, second) == ["SN-0001", None]
    stock.pass_card_on(held.pk, shop.act)
    shop.cards()
    assert cards_of(held.order, second, third) == ["SN-0002", "SN-0001", None]


def test_an_order_moved_up_takes_an_unfitted_card_from_the_back(shop):
    started, middle, last = shop.build(at=Stage.ASSEMBLY), shop.build(), shop.build()
    urgent = shop.order()
    building.move_up(urgent.pk, shop.act, reason="Grant deadline")
    found = cards_of(started.order, middle.order, last.order, urgent)
    assert found == ["SN-0001", "SN-0002", None, "SN-0003"]


@pytest.mark.parametrize("again", ["abc-123", " ABC-123\r\n"])
def test_a_serial_seen_before_is_named(api, again):
    api.post("/api/v1/gpus/", {"serial": " abc-123 "})
    reply = api.post("/api/v1/gpus/", {"serial": again})
    assert reply.status_code == 400
    assert reply.json()["serial"][0].startswith("abc-123 was already received on Monday 1 March")


def test_a_mistyped_serial_is_corrected_and_a_card_that_never_was_is_struck_off(shop, api):
    order, delivery = shop.order(), shop.delivery(2, date(2027, 3, 1))
    url = f"/api/v1/gpus/{shop.cards(2, delivery)[0].pk}/"
    assert api.post(f"{url}serial/", {"serial": "sn-0002"}).status_code == 400
    api.post(f"{url}serial/", {"serial": "SN-1002"})
    assert cards_of(order) == ["SN-1002"]
    assert api.delete(url).status_code == 204
    assert (cards_of(order), fresh(delivery).outstanding) == (["SN-0002"], 1)
    fitted = shop.advance(builds_of(order)[0], Stage.ASSEMBLY).card
    assert api.delete(f"/api/v1/gpus/{fitted.pk}/").status_code == 409


@pytest.mark.postgres
def test_the_database_itself_refuses_a_second_card_for_a_machine(shop):
    build, [spare] = shop.build(), shop.cards()
    with pytest.raises(IntegrityError):
        Card.objects.filter(pk=spare.pk).update(item=build.item, status="reserved")


def test_goods_in_takes_one_scan_after_another(shop, staff_as):
    builder, delivery = staff_as("builder"), shop.delivery(3, date(2027, 3, 1))
    for serial, said in [("A1", "Received A1"), ("a1", "A1 was already"), ("A2", "Received A2")]:
        scan = {"serial": serial, "delivery": delivery.pk}
        page = builder.post("/admin/stock/goods-in/", scan, follow=True).text
        assert said in page
        assert f'value="{delivery.pk}" selected' in page
    assert fresh(delivery).outstanding == 1


def test_a_delivery_in_parts_then_short(shop, api):
    delivery = shop.delivery(5, date(2027, 3, 1))
    url = f"/api/v1/supplier-deliveries/{delivery.pk}/"
    shop.cards(2, delivery)
    assert api.get(url).json()["status"] == "due"
    shop.wait(days=1)
    assert api.get(url).json()["status"] == "overdue"
    assert api.patch(url, {"quantity": 1}).json() == {"quantity": ["2 have already arrived."]}
    assert api.patch(url, {"cancelled": True}).json()["status"] == "short"


def test_the_number_to_buy_does_not_count_on_an_overdue_delivery(shop):
    shop.cards()
    shop.order(*[COBALT] * 7)
    shop.delivery(2, date(2027, 3, 5))
    shop.delivery(3, date(2027, 2, 26))
    counted = stock_levels(date(2027, 3, 1))
    assert (counted.reserved, counted.waiting, counted.due, counted.overdue) == (1, 6, 2, 3)
    (cards,) = buying.advice(Workshop.objects.get(), counted, shop.act.now)
    assert replace(cards.cover, weekly_use=0).order_now == 4


@pytest.mark.postgres
@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_twenty_orders_confirmed_at_once_share_three_cards(shop):
    shop.cards(3)
    placed, together = [shop.place(n=n) for n in range(20)], Barrier(20)

    def confirm(order):
        together.wait()
        try:
            placing.confirm_order(order.pk, shop.act)
        finally:
            connection.close()

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(confirm, placed))
    assert [bool(build.card) for build in Build.objects.open()] == [True] * 3 + [False] * 17
    assert Build.objects.filter(waiting_for=["gpu"]).count() == 17
