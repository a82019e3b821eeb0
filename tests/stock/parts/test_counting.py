"""A part's count, and its ledger."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from django.db import IntegrityError, connection, transaction

from builds.stages import Stage
from cobaltshop.workflows import building, catalogue, extras, orders, parts, sizing
from harness.samples import COBALT, MAX
from stock.models import Part
from tests.stock.parts.helpers import ledger, march, one
from tests.support.forms import form_with, open_action, press
from tests.support.shop import fresh
from workshop.errors import Invalid, Refused

WHY = {"reason": "Because"}


def test_a_part_is_used_when_assembly_starts(shop, case):
    build = one(shop, MAX)
    assert ledger(case) == [("counted", 1)]
    shop.advance(build, Stage.DELIVERED)
    assert ledger(case) == [("counted", 1), ("used", -1)]


@pytest.mark.parametrize(
    "change",
    [
        lambda build, act: orders.cancel_order(build.order.pk, act, **WHY),
        lambda build, act: sizing.switch_machine(build.item_id, act, machine="cobalt"),
        lambda build, act: building.undo(build.pk, act, **WHY),
    ],
    ids=["cancelled", "switched", "undone"],
)
def test_a_used_part_is_given_back(shop, case, change):
    change(shop.advance(one(shop, MAX), Stage.ASSEMBLY), shop.act)
    assert ledger(case)[1:] == [("used", -1), ("given_back", 1)]


def test_a_build_started_before_the_part_was_counted_gives_back_the_one_inside_it(shop):
    build = shop.build(MAX, at=Stage.MEMORY_CHECK)
    case = shop.part("APNX", 2, cobalt_max=1)
    orders.cancel_order(build.order.pk, shop.act, **WHY)
    assert ledger(case) == [("counted", 2), ("given_back", 1)]


def test_a_part_is_set_aside_for_the_front_of_the_queue(shop, case):
    first, second = one(shop, MAX), one(shop, MAX)
    with pytest.raises(Refused, match="part"):
        building.start(second.pk, shop.act)
    building.move_up(second.order.pk, shop.act, **WHY)
    building.start(second.pk, shop.act)
    assert fresh(first).waiting_for == ["part"]


def test_a_started_build_that_is_switched_waits_for_the_new_part(shop, case):
    parts.count_part(case.pk, shop.act, on_hand=0, **WHY)
    build = shop.advance(one(shop, COBALT), Stage.STRESS_TEST)
    sizing.switch_machine(build.item_id, shop.act, machine="cobalt-max")
    extras.read_change(build.pk, shop.act, parts_change=False)
    with pytest.raises(Refused, match="part"):
        shop.advance(build, Stage.FINAL_CHECK)
    parts.receive_parts(shop.delivery(2, march(1), case).pk, shop.act, quantity=2)
    assert ledger(case)[-2:] == [("received", 2), ("used", -1)]
    shop.advance(build, Stage.READY)


def test_an_extra_uses_its_part(shop):
    ssd = shop.part("SSD", 1)
    fields = {"sku": "SSD-4TB", "name": "Second SSD", "price": Decimal(300)}
    catalogue.add_extra(shop.act, changes=fields, part="ssd")
    build = shop.build(COBALT | {"extras": ["SSD-4TB"]}, at=Stage.ASSEMBLY)
    assert fresh(ssd).on_hand == 0
    extras.change_extras(build.item_id, shop.act, extras=[])
    assert ledger(ssd)[-1] == ("given_back", 1)


def test_a_faulty_part_is_replaced_from_the_shelf_and_does_not_go_back(shop):
    memory = shop.part("KIT", 3, cobalt_max=2)
    build = shop.build(MAX, at=Stage.STRESS_TEST)
    building.swap_part(build.pk, shop.act, part="KIT", **WHY)
    assert ledger(memory)[1:] == [("used", -2), ("used", -1)]


def test_a_receipt_cannot_be_taken_back_once_it_is_used(shop, case):
    delivery = shop.delivery(1, march(1), case)
    parts.receive_parts(delivery.pk, shop.act, quantity=1)
    for _ in range(2):
        shop.advance(one(shop, MAX), Stage.ASSEMBLY)
    with pytest.raises(Refused, match="the shop has 0"):
        parts.take_back_receipt(delivery.pk, shop.act, quantity=1)
    assert (fresh(delivery).received, fresh(case).on_hand) == (1, 0)


@pytest.mark.postgres
def test_the_database_refuses_a_count_below_zero(case):
    with pytest.raises(IntegrityError), transaction.atomic():
        Part.objects.update(on_hand=-1)


@pytest.mark.postgres
def test_the_ledger_cannot_be_rewritten(case):
    for change in (lambda: case.ledger.update(change=5), case.ledger.all().delete):
        with pytest.raises(Refused):
            change()


@pytest.mark.postgres
@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_builders_who_start_at_once_do_not_share_one_case(shop, case):
    builds = [one(shop, MAX) for _ in range(4)]

    def start(build):
        try:
            building.start(build.pk, shop.act)
        except Refused:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, builds)) == [True, False, False, False]
    assert ledger(case) == [("counted", 1), ("used", -1)]


def test_the_whole_round_through_the_api(shop, api):
    made = api.post("/api/v1/parts/", {"sku": "KIT", "name": "64GB kit", "on_hand": 1})
    assert (made.status_code, made.json()["on_hand"]) == (201, 1)
    needs = [{"sku": "KIT", "quantity": 2}]
    assert api.patch("/api/v1/machines/cobalt-max/", {"parts": needs}).json()["parts"] == needs
    url = f"/api/v1/builds/{shop.build(MAX).pk}/"
    assert api.get(url).json()["waiting_for"] == ["part"]
    on_order = {"supplier": "S", "quantity": 4, "expected_date": "2027-03-08", "part": "KIT"}
    delivery = api.post("/api/v1/supplier-deliveries/", on_order).json()
    received = api.post(f"/api/v1/supplier-deliveries/{delivery['id']}/receive/", {"quantity": 3})
    assert (received.json()["part"], received.json()["received"]) == ("KIT", 3)
    assert api.get(url).json()["waiting_for"] == []
    counted = api.post("/api/v1/parts/KIT/count/", {"on_hand": 2, "reason": "Two were bent"})
    assert counted.json()["on_hand"] == 2
    entries = api.get("/api/v1/ledger/?part=kit").json()["results"]
    assert sorted(entry["change"] for entry in entries) == [-2, 1, 3]


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("parts/", {"sku": "apnx", "name": "Another"}, "sku"),
        ("parts/", {"sku": "B", "name": "apnx c1  case"}, "name"),
        ("parts/", {"sku": "a/b", "name": "Another"}, "sku"),
        ("parts/", {"sku": "B", "name": "Another", "on_hand": -1}, "on_hand"),
        ("parts/APNX/count/", {"on_hand": -1, "reason": "Why"}, "on_hand"),
        ("parts/APNX/count/", {"on_hand": 3}, "reason"),
        ("extras/", {"sku": "X", "name": "X", "price": "1", "part": "NONE"}, "part"),
        (
            "supplier-deliveries/",
            {"supplier": "S", "quantity": 1, "expected_date": "2027-03-08", "part": "NONE"},
            "part",
        ),
    ],
)
def test_bad_input_names_its_field_and_changes_nothing(case, api, path, body, field):
    reply = api.post(f"/api/v1/{path}", body)
    assert (reply.status_code, list(reply.json())) == (400, [field])
    assert (Part.objects.count(), ledger(case)) == (1, [("counted", 1)])


def test_cards_and_parts_are_not_received_against_each_others_deliveries(shop, case, api):
    of_cards, of_cases = shop.delivery(1, march(1)), shop.delivery(1, march(1), case)
    reply = api.post(f"/api/v1/supplier-deliveries/{of_cards.pk}/receive/", {"quantity": 1})
    assert "by its serial" in reply.text
    with pytest.raises(Invalid, match="not of cards"):
        shop.cards(1, of_cases)


def test_a_double_tap_receives_once(shop, case, owner):
    form = form_with("Receive", open_action(owner, shop.delivery(9, march(1), case), "receive"))
    form.fill(quantity=4).press("Receive"), form.press("Receive")
    assert fresh(case).on_hand == 5


def test_a_stock_take_is_questioned_if_a_part_was_used_while_counting(shop, case, owner):
    page = open_action(owner, case, "count")
    shop.advance(one(shop, MAX), Stage.ASSEMBLY)
    press("Stock take", page, on_hand=7, reason="Monthly")
    assert fresh(case).on_hand == 0


def test_more_than_was_ordered_is_questioned(shop, case, owner):
    page = open_action(owner, shop.delivery(2, march(1), case), "receive")
    page = press("Receive", page, quantity=50)
    assert ("Only 2 are on order" in page.text, fresh(case).on_hand) == (True, 1)
    press("Receive", page, more_came="on")
    assert fresh(case).on_hand == 51


def test_the_order_form_says_what_was_just_recorded(shop, case, owner):
    shop.delivery(3, march(9), case)
    assert "Just recorded: 3 x APNX" in open_action(owner, case, "order").text
    shop.wait(hours=1)
    assert "Just recorded" not in open_action(owner, case, "order").text
