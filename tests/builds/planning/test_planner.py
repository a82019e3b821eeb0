from datetime import date, datetime, time, timedelta

import pytest

from builds.planning import Capacity, plan, promise
from builds.stages import Stage
from tests.builds.planning.shop import CALENDAR, MONDAY, at, job, march, on_bench, planned
from workshop.calendar import Calendar, local_date
from workshop.errors import Invalid


@pytest.mark.parametrize("hour", [0, 9, 15, 23])
def test_an_idle_shop_confirming_before_easter_estimates_1_april_and_promises_5_april(hour):
    order = job(confirmed=march(25), has_card=False)
    [slot] = planned(order, cards=1, now=at(25, hour))
    assert (slot.dispatch_date, slot.waiting_for, slot.reason) == (date(2027, 4, 1), (), "")
    assert promise(order, slot, CALENDAR, march(25)) == date(2027, 4, 5)


def test_one_bench_starts_eight_tests_on_eight_different_working_days():
    slots = planned(*map(job, range(8)), benches=1)
    assert [local_date(slot.test_at).day for slot in slots] == [1, 2, 3, 4, 5, 8, 9, 10]
    assert slots[-1].reason == "the test benches are full until Wednesday 10 March"


def test_a_build_pauses_overnight_and_its_test_runs_through_the_weekend():
    [slot] = planned(job(), now=at(4, 15))
    assert [(each.step, each.starts_at, each.ends_at) for each in slot.bookings] == [
        ("assembly", at(4, 15), at(4, 17, 30)),
        ("assembly", at(5, 9), at(5, 10, 30)),
        ("memory_check", at(5, 10, 30), at(5, 11, 30)),
        ("stress_test", at(5, 11, 30), at(6, 11, 30)),
        ("final_check", at(8, 9), at(8, 10)),
    ]
    assert (slot.assembly_at, slot.test_at, slot.bench) == (at(4, 15), at(5, 11, 30), 1)


@pytest.mark.parametrize(
    ("stage", "now", "day"),
    [
        (Stage.FINAL_CHECK, at(1, 15), 1),
        (Stage.FINAL_CHECK, at(1, 15, 1), 2),
        (Stage.READY, at(1, 16), 1),
        (Stage.READY, at(5, 16, 1), 8),
        (Stage.READY, at(6, 10), 8),
    ],
)
def test_a_machine_goes_with_the_first_courier_after_it_is_packed(stage, now, day):
    [slot] = planned(job(stage=stage, since=now), now=now)
    assert slot.dispatch_date == march(day)


def test_a_courier_who_calls_after_closing_takes_that_days_machines():
    [slot] = planned(job(stage=Stage.READY), now=at(1, 17, 45), courier=time(18))
    assert slot.dispatch_date == march(1)


def test_only_a_ready_machine_is_estimated_before_day_three():
    slots = planned(
        job(1, Stage.READY, confirmed=march(1)), job(2, Stage.FINAL_CHECK, confirmed=march(1))
    )
    assert [slot.dispatch_date for slot in slots] == [march(1), march(4)]


def test_work_under_way_goes_first_and_needs_only_the_time_it_has_left():
    queued, begun = planned(job(1), job(2, Stage.ASSEMBLY), builders=1, now=at(1, 12))
    assert begun.test_at == at(1, 14)
    assert (queued.assembly_at, queued.waiting_for) == (at(1, 14), ("builder",))


def test_a_step_that_overruns_still_takes_a_quarter_of_an_hour():
    [slot] = planned(job(stage=Stage.MEMORY_CHECK), now=at(3, 10))
    assert slot.test_at == at(3, 10, 15)


def test_a_long_queue_blames_the_builders():
    slot = planned(*map(job, range(4)), builders=1)[-1]
    assert slot.reason == "our builders are busy until Tuesday 2 March"


@pytest.mark.parametrize("held", [False, True])
def test_a_running_test_keeps_its_bench_even_on_hold(held):
    waiting, running = planned(
        job(1, Stage.STRESS_TEST), on_bench(2, at(1, 10), held=held), now=at(1, 12), benches=1
    )
    assert (running.bench, running.test_at) == (1, at(1, 10))
    assert (waiting.test_at, waiting.waiting_for) == (at(2, 10), ("bench",))


def test_a_test_past_its_24_hours_keeps_its_bench_until_it_has_a_result():
    _, waiting = planned(on_bench(1, MONDAY), job(2, Stage.STRESS_TEST), now=at(4, 11), benches=1)
    assert (waiting.test_at, waiting.waiting_for) == (at(4, 11, 15), ("bench",))


def test_a_test_across_the_clock_change_lasts_24_real_hours():
    [slot] = planned(on_bench(1, at(27, 12)), now=at(27, 13))
    assert slot.bookings[0].ends_at == at(28, 13)


def test_a_test_on_a_bench_since_removed_still_finishes():
    [slot] = planned(on_bench(1, MONDAY, bench=3), benches=0)
    assert (slot.bench, slot.dispatch_date) == (3, march(2))


def test_a_held_build_has_no_date_and_blocks_nobody():
    held, behind = planned(job(1, Stage.ASSEMBLY, held=True), job(2), builders=1)
    assert (held.dispatch_date, held.waiting_for, held.bookings) == (None, ("hold",), ())
    assert behind.assembly_at == MONDAY


def test_a_builders_day_off_leaves_the_work_to_the_other():
    slots = planned(job(1), job(2), days_off={march(1): 1})
    assert [slot.assembly_at for slot in slots] == [at(1, 9), at(1, 14)]


def test_nothing_starts_on_a_day_with_every_builder_away():
    [slot] = planned(job(stage=Stage.STRESS_TEST), days_off={march(1): 2})
    assert (slot.test_at, slot.waiting_for) == (at(2, 9), ("builder",))


def test_a_closure_moves_the_date_and_is_given_as_the_reason():
    [slot] = planned(job(), calendar=Calendar(closures=frozenset({march(2)})))
    assert slot.dispatch_date == march(3)
    assert slot.reason == "the workshop is closed on Tuesday 2 March"


@pytest.mark.parametrize(("none", "wanted"), [("builders", "builder"), ("benches", "bench")])
def test_a_shop_without_builders_or_benches_dates_only_finished_machines(none, wanted):
    queued, ready = planned(job(1), job(2, Stage.READY), **{none: 0})
    assert (queued.dispatch_date, queued.waiting_for) == (None, (wanted,))
    assert ready.dispatch_date == march(1)


@pytest.mark.parametrize(("first", "last"), [(at(1, 10, 1), 14), (at(5, 17, 16), 3800)])
def test_the_plan_stands_still_within_a_quarter_hour_and_while_the_shop_is_shut(first, last):
    jobs = [on_bench(0, at(1, 9, 7)), job(1, Stage.ASSEMBLY, at(1, 9, 3)), *map(job, range(2, 9))]
    assert planned(*jobs, now=first) == planned(*jobs, now=first + timedelta(minutes=last))


def test_machines_that_have_left_get_no_slot():
    gone = [job(1, Stage.DISPATCHED), job(2, Stage.DELIVERED), job(3, Stage.CANCELLED)]
    assert plan(gone, Capacity(CALENDAR), 0, [], MONDAY) == {}


def test_a_negative_capacity_is_refused_by_name():
    with pytest.raises(Invalid) as refusal:
        Capacity(CALENDAR, benches=-1, assembly=timedelta(hours=-1))
    assert set(refusal.value.errors) == {"benches", "assembly"}


def test_a_time_without_a_zone_is_refused():
    with pytest.raises(Invalid, match="time zone"):
        planned(job(), now=datetime.fromisoformat("2027-03-01 09:00"))
