"""What is inside a machine is what was tested, and what the shelf no longer has."""

from decimal import Decimal

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building, catalogue, checking, extras, sizing, stock
from harness.samples import COBALT, MAX
from orders.drafts import ExtraDraft
from stock.models import Card
from tests.support.forms import open_action, press
from tests.support.pages import words
from tests.support.shop import builds_of, fresh
from workshop.errors import Invalid, Refused

WHY = {"reason": "Cracked"}
UPGRADED = COBALT | {"extras": ["RAM-96"]}


@pytest.fixture
def upgrade(shop):
    fields = {"sku": "RAM-96", "name": "More memory", "price": Decimal(200), "ram_gb": 96}
    return catalogue.add_extra(shop.act, changes=fields)


@pytest.mark.parametrize(("installed", "stage"), [(96, Stage.STRESS_TEST), (64, Stage.ASSEMBLY)])
def test_the_memory_check_expects_the_upgrade(shop, upgrade, installed, stage):
    build = shop.build(UPGRADED, at=Stage.MEMORY_CHECK)
    speed = build.item.machine.memory_speed_mts
    checking.check_memory(build.pk, shop.act, installed_gb=installed, speed_mts=speed)
    assert (fresh(build).stage == Stage.STRESS_TEST) == (stage == Stage.STRESS_TEST)


def test_the_ticket_and_the_certificate_give_the_upgraded_memory(shop, upgrade, owner):
    build = shop.build(UPGRADED, at=Stage.READY)
    for paper in ("ticket", "certificate"):
        shown = words(owner.get(f"/admin/print/{build.pk}/{paper}/")).replace(" GB", "GB")
        assert "96GB" in shown
        assert "64GB" not in shown


def test_sizing_counts_the_upgraded_memory(shop, upgrade):
    job = {"workload": {"params_b": 120, "task": "inference", "precision": "q4_k_m"}}
    plain, upgraded = (shop.order(each | job).items.get().sizing for each in (COBALT, UPGRADED))
    assert plain.assessment != upgraded.assessment


@pytest.mark.parametrize(
    ("sku", "stage"), [("RAM-96", "assembly"), ("SSD", "assembly"), ("OS", "final_check")]
)
def test_a_known_part_that_goes_in_after_the_test_needs_it_again(shop, upgrade, sku, stage):
    shop.part("DRIVE", 5)
    catalogue.add_extra(shop.act, changes={"sku": "SSD", "name": "SSD", "price": 1}, part="DRIVE")
    catalogue.add_extra(shop.act, changes={"sku": "OS", "name": "Ubuntu", "price": 1})
    build = shop.build(at=Stage.READY)
    extras.change_extras(build.item_id, shop.act, extras=[ExtraDraft(sku)])
    extras.read_change(build.pk, shop.act, parts_change=False)
    assert fresh(build).stage == stage


@pytest.fixture
def failed(shop):
    build = shop.build(at=Stage.STRESS_TEST)
    shop.run_test(build, "failed", hours=1)
    return fresh(build)


def test_a_card_from_a_failed_test_reaches_no_other_machine(shop, failed, owner):
    card, other = failed.card, builds_of(shop.order(n=7))[0]
    while fresh(failed).stage != Stage.QUEUED:
        building.undo(failed.pk, shop.act, **WHY)
    with pytest.raises(Refused, match="failed test"):
        stock.fit_card(other.pk, shop.act, serial=card.serial)
    assert "Last test: failed" in words(owner.get("/admin/board/"))


def test_a_suspect_card_that_is_scanned_out_waits_for_a_verdict(shop, failed):
    card, [spare] = failed.card, shop.cards()
    while fresh(failed).stage != Stage.ASSEMBLY:
        building.undo(failed.pk, shop.act, **WHY)
    stock.fit_card(failed.pk, shop.act, serial=spare.serial)
    other = builds_of(shop.order(n=7))[0]
    assert (fresh(card).status, fresh(other).card) == (Card.Status.QUARANTINED, None)
    stock.restock_card(card.pk, shop.act, reason="It was the memory")
    assert fresh(other).card == card


def test_one_cracked_case_reported_twice_takes_one(shop):
    case = shop.part("CASE", 5, cobalt=1)
    build = shop.build(at=Stage.MEMORY_CHECK)
    building.swap_part(build.pk, shop.act, part="CASE", **WHY)
    with pytest.raises(Invalid, match="just been taken"):
        building.swap_part(build.pk, shop.act, part="CASE", **WHY)
    assert fresh(case).on_hand == 3
    building.swap_part(build.pk, shop.act, part="CASE", again=True, **WHY)
    assert fresh(case).on_hand == 2


def test_a_switch_gives_back_a_case_that_went_in_before_counting_and_tells_the_builder(shop):
    build = shop.build(at=Stage.MEMORY_CHECK)
    small, big = shop.part("SMALL", 2, cobalt=1), shop.part("BIG", 2, cobalt_max=1)
    sizing.switch_machine(build.item_id, shop.act, machine="cobalt-max")
    assert (fresh(small).on_hand, fresh(big).on_hand) == (3, 1)
    assert ["Model changed", "bad"] in fresh(build).flags


def test_the_pages_say_who_keeps_the_last_case(shop, owner):
    shop.cards(2)
    case = shop.part("CASE", 1, cobalt_max=1)
    held, waiting = (builds_of(shop.order(MAX, n=n))[0] for n in (1, 2))
    building.hold(held.pk, shop.act, reason="Asked to wait")
    for path in (
        "stock/parts/",
        f"stock/part/{case.pk}/change/",
        f"builds/build/{waiting.pk}/change/",
    ):
        assert f"{held} is on hold" in words(owner.get(f"/admin/{path}"))


def test_a_wrong_scan_says_where_it_went_and_can_be_removed(shop, owner):
    build = shop.build(at=Stage.MEMORY_CHECK)
    stock.swap_card(build.pk, shop.act, **WHY)
    page = owner.post("/admin/stock/goods-in/", {"serial": "WRONG-1", "delivery": ""}, follow=True)
    assert f"It is for {build}" in words(page)
    stock.strike_off_card(Card.objects.get(serial="WRONG-1").pk, shop.act)
    assert fresh(build).card is None


def test_correcting_a_serial_questions_a_product_barcode(shop, owner):
    [card] = shop.cards()
    asked = press("Correct serial", open_action(owner, card, "serial"), serial="4711377292597")
    assert ("product barcode" in words(asked), fresh(card).serial) == (True, card.serial)


def test_no_test_is_offered_while_the_benches_are_full(shop, owner):
    shop.set(benches=1)
    first, second = (shop.build(at=Stage.STRESS_TEST, n=n) for n in (1, 2))
    address = f"/admin/builds/build/{second.pk}/change/"
    checking.start_test(first.pk, shop.act)
    assert "Start stress test" not in words(owner.get(address))
    shop.run_test(first, "passed")
    assert "Start stress test" in words(owner.get(address))


@pytest.mark.parametrize(("ram_gb", "speed"), [(96, 5600), (192, 3600)])
def test_memory_that_takes_four_modules_is_checked_at_their_speed(shop, ram_gb, speed):
    extra = {"sku": "MORE", "name": "More memory", "price": 600, "ram_gb": ram_gb}
    catalogue.add_extra(shop.act, changes=extra)
    assert shop.build({"machine": "cobalt", "extras": ["MORE"]}).least_memory_speed == speed


def test_a_memory_upgrade_is_not_sold_twice_for_one_machine(shop, upgrade, staff_as):
    item = shop.build().item
    form = open_action(staff_as("sales"), item, "extras")
    shown = press("Change extras or note", form, **{f"extra{upgrade.pk}": "2"})
    assert ("can have at most 1" in words(shown), fresh(item).extras) == (True, [])


@pytest.mark.parametrize("is_new_machine", [False, True])
def test_one_machine_is_not_sold_two_memories(shop, upgrade, staff_as, is_new_machine):
    most = catalogue.add_extra(
        shop.act, changes={"sku": "RAM-192", "name": "Most memory", "price": 600, "ram_gb": 192}
    )
    item, both = shop.build().item, {f"extra{each.pk}": "1" for each in (upgrade, most)}
    form = open_action(
        staff_as("sales"), *((item.order, "add-machine") if is_new_machine else (item, "extras"))
    )
    shown = press("Add a machine" if is_new_machine else "Change extras or note", form, **both)
    assert "Choose one of More memory and Most memory" in words(shown)
    assert [each.extras for each in item.order.items.all()] == [[]]


def test_the_memory_form_says_what_to_expect(shop, upgrade, staff_as):
    build = shop.build(UPGRADED, at=Stage.MEMORY_CHECK)
    shown = words(open_action(staff_as("builder"), build, "memory"))
    assert ("It should have 96." in shown, "It should be 5600 or more." in shown) == (True, True)
