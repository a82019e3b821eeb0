from datetime import date

from builds.planning import Supply, promise
from builds.stages import Stage
from tests.builds.planning.shop import CALENDAR, at, job, march, planned


def waiting(id=1, **more):
    return job(id, has_card=False, **more)


def test_cards_go_in_queue_order_from_the_shelf_and_then_each_delivery():
    supplies = [Supply(march(15), 1), Supply(march(8), 1)]
    slots = planned(*map(waiting, range(4)), cards=1, supplies=supplies)
    assert [(slot.dispatch_date, slot.waiting_for, slot.reason) for slot in slots] == [
        (march(2), (), ""),
        (march(10), ("gpu",), "waiting for the delivery of graphics cards due 8 March"),
        (march(17), ("gpu",), "waiting for the delivery of graphics cards due 15 March"),
        (None, ("gpu",), "waiting for a graphics card, with no delivery date yet"),
    ]


def test_a_held_build_keeps_its_place_in_line_for_a_card():
    held, behind = planned(waiting(1, held=True), waiting(2), cards=1)
    assert (held.waiting_for, behind.waiting_for) == (("hold",), ("gpu",))


def test_a_build_that_lost_its_card_starts_assembly_afresh_and_blocks_nobody_meanwhile():
    faulty, behind = planned(
        waiting(1, stage=Stage.ASSEMBLY), job(2), supplies=[Supply(march(8), 1)], builders=1
    )
    assert (faulty.assembly_at, faulty.test_at) == (at(9, 9), at(9, 14))
    assert behind.assembly_at == at(1, 9)


def test_a_delivery_due_today_is_not_yet_overdue():
    [slot] = planned(waiting(), supplies=[Supply(march(1), 1)], now=at(1, 17))
    assert slot.assembly_at == at(2, 9)


def test_an_overdue_delivery_gives_a_new_order_no_date():
    [slot] = planned(waiting(), supplies=[Supply(march(1), 5)], now=at(2, 9))
    assert (slot.dispatch_date, slot.card_due_date) == (None, None)


def test_a_promised_build_slips_further_the_later_its_delivery_is():
    order = waiting(promised=True)
    slots = [planned(order, supplies=[Supply(march(1), 1)], now=at(d, 9))[0] for d in (2, 3, 9)]
    assert [slot.dispatch_date for slot in slots] == [march(4), march(8), march(16)]
    assert slots[0].reason == "waiting for a late delivery of graphics cards, which was due 1 March"
    assert promise(order, slots[0], CALENDAR, march(2)) is None


def test_a_new_order_does_not_count_on_an_overdue_delivery_serving_those_ahead():
    supplies = [Supply(march(1), 1), Supply(march(8), 1), Supply(march(15), 1)]
    slots = planned(waiting(1, promised=True), waiting(2), supplies=supplies, now=at(2, 9))
    assert [slot.card_due_date for slot in slots] == [march(1), march(15)]


def test_a_promised_build_takes_a_card_from_the_shelf_rather_than_wait():
    [slot] = planned(waiting(promised=True), cards=1, supplies=[Supply(march(1), 1)], now=at(2, 9))
    assert slot.waiting_for == ()


def test_dates_mistyped_by_centuries_give_no_date():
    [slot] = planned(waiting(), supplies=[Supply(date.max, 10**9)], days_off={date.max: 1})
    assert slot.dispatch_date is None
