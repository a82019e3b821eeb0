"""The tracking page gives the cause that really delayed a machine, in the right tense."""

from datetime import date

import pytest

from builds.delays import Cause, Delays
from builds.stages import Stage
from cobaltshop.demo import bench
from cobaltshop.workflows import building, checking, sizing, stock
from cobaltshop.workflows.shop import add_time_off
from tests.support.pages import page
from tests.support.shop import builds_of, fresh

LATE = (
    "We are sorry: it is running late, and will leave after the date that we promised. The reason: "
)


def march(day):
    return date(2027, 3, day)


@pytest.mark.parametrize("swept_daily", [True, False])
def test_a_late_card_is_the_reason_before_during_and_after_the_work(shop, client, swept_daily):
    delivery = shop.delivery(1, march(2))
    [build] = builds_of(shop.order())
    for day in range(2, 16):
        shop.go_to(2027, 3, day, 10)
        if swept_daily:
            shop.sweep("dates")
    if swept_daily:
        assert f"{LATE}it is waiting for a late delivery of graphics cards" in page(
            client, build.order
        )
    shop.cards(1, delivery)
    reason = "we had to wait longer than planned for its graphics card."
    for stage in (Stage.QUEUED, Stage.STRESS_TEST, Stage.READY):
        assert LATE + reason in page(client, shop.advance(build, stage).order)
    left = page(client, shop.advance(build, Stage.DISPATCHED).order)
    assert f"We are sorry that it left later than we promised. The reason: {reason}" in left


def test_a_card_swap_is_in_the_present_until_the_pass_and_in_the_past_after_it(shop, client):
    build = shop.build(at=Stage.READY)
    stock.swap_card(build.pk, shop.act, reason="Dead")
    shop.go_to(2027, 3, 10, 10)
    shop.cards()
    reasons = {
        Stage.ASSEMBLY: "its graphics card was faulty, so the machine has to be built and checked",
        Stage.STRESS_TEST: "its graphics card was faulty, so the machine has to be checked again.",
        Stage.READY: "its graphics card was faulty and had to be replaced.",
    }
    for stage, reason in reasons.items():
        assert LATE + reason in page(client, shop.advance(build, stage).order)


def hold_for_a_fortnight(shop, build):
    building.hold(build.pk, shop.act, reason="Unpaid")
    shop.wait(days=14)
    building.release(build.pk, shop.act, reason="Paid")


def close_the_shop(shop, build):
    add_time_off(
        shop.act, changes={"first_date": march(2), "last_date": march(12), "whole_shop": True}
    )
    shop.go_to(2027, 3, 15, 9)


def leave_it(shop, build):
    shop.wait(days=14)


def fail_then_pass(shop, build):
    shop.run_test(build, "failed", hours=7 * 24)
    shop.advance(build, Stage.FINAL_CHECK)


def fail_by_mistake(shop, build):
    shop.run_test(build, "failed", hours=14 * 24)
    checking.take_back_result(fresh(build).latest_test.pk, shop.act, reason="Wrong machine")


def switch_late(shop, build):
    shop.go_to(2027, 3, 4, 10)
    shop.sweep("dates")
    shop.go_to(2027, 3, 9, 10)
    sizing.switch_machine(build.item_id, shop.act, machine="cobalt-max")


@pytest.mark.parametrize(
    ("stage", "mishap", "reason"),
    [
        (Stage.QUEUED, hold_for_a_fortnight, "the build was on hold."),
        (Stage.QUEUED, close_the_shop, "a closure of the workshop has put its date back."),
        (Stage.QUEUED, leave_it, "we did not start it as soon as we had planned."),
        (Stage.ASSEMBLY, leave_it, "the work took longer than we planned."),
        (Stage.READY, leave_it, "it was packed, but did not leave on the day that we had planned."),
        (Stage.STRESS_TEST, fail_then_pass, "its stress test had to be run again."),
        (Stage.STRESS_TEST, fail_by_mistake, "the work took longer than we planned."),
        (Stage.READY, switch_late, "the model was changed, so the machine has to be built"),
    ],
)
def test_each_delay_is_put_down_to_its_own_cause(shop, client, stage, mishap, reason):
    build = shop.build(at=stage)
    mishap(shop, build)
    shop.sweep("dates")
    assert LATE + reason in page(client, build.order)


def test_a_held_machine_is_called_late_once_its_day_has_passed(shop, client):
    build = shop.build()
    building.hold(build.pk, shop.act, reason="Unpaid")
    shop.go_to(2027, 3, 8, 17)
    assert "sorry" not in page(client, build.order)
    shop.go_to(2027, 3, 9, 9)
    assert f"{LATE}the build is on hold." in page(client, build.order)


def test_a_new_promise_does_not_change_why_a_machine_is_being_built_again(shop, client):
    build = shop.build(at=Stage.FINAL_CHECK)
    sizing.switch_machine(build.item_id, shop.act, machine="cobalt-max")
    building.hold(build.pk, shop.act, reason="Asked to wait", until=march(22))
    assert fresh(build).promised_dispatch_date > march(22)
    building.release(build.pk, shop.act, reason="Wanted now")
    assert "The model was changed, so the machine has to be built" in page(client, build.order)


def test_a_machine_that_is_on_time_gets_no_apology(shop, client):
    assert "sorry" not in page(client, shop.build(at=Stage.DISPATCHED).order)


def test_an_estimate_that_has_passed_is_not_shown_if_the_sweeps_have_stopped(shop, client):
    build = shop.build()
    shop.wait(days=5)
    assert "Expected to leave No date yet" in page(client, build.order)


@pytest.mark.parametrize(
    ("address", "answer", "told"),
    [("", "", False), ("b@example.com", "RCPT 550", False), ("b@example.com", "", True)],
)
def test_the_builders_are_said_to_know_only_if_their_alert_was_sent(
    shop, client, mail, address, answer, told
):
    shop.set(builders_email=address)
    build = shop.build(at=Stage.MEMORY_CHECK)
    bench.start(build, shop.act.now)
    shop.send(hours=1)
    shop.sweep("benches")
    assert "stopped reaching us." in page(client, build.order)
    mail.script.extend(filter(None, [answer]))
    shop.send()
    assert fresh(build).running_test.silent
    assert ("our builders have been told" in page(client, build.order)) == told


CARD, HOLD, CLOSED = Cause.LATE_CARD, Cause.HOLD, Cause.CLOSED


@pytest.mark.parametrize(
    ("replans", "causes"),
    [
        pytest.param([(4, CARD, 1)], [], id="no change"),
        pytest.param([(18, CARD, 1), (19, CLOSED, 1)], [CARD], id="a small cause is left out"),
        pytest.param([(8, CARD, 1), (11, CLOSED, 1)], [CLOSED, CARD], id="two of a size"),
        pytest.param([(18, CARD, 1), (22, CLOSED, 1), (8, CARD, 1)], [CLOSED], id="one is undone"),
        pytest.param([(18, CARD, 1), (2, HOLD, 1)], [], id="all regained"),
        pytest.param([(None, HOLD, 1), (18, CARD, 15)], [HOLD], id="a gap with no date"),
        pytest.param([(None, HOLD, 1), (None, CARD, 24), (25, CARD, 24)], [HOLD], id="two gaps"),
    ],
)
def test_days_are_put_down_to_causes(replans, causes):
    delays = Delays(last_estimate=march(4))
    for estimate, cause, today in replans:
        delays = delays.after_replan(estimate and march(estimate), cause, march(today))
        assert Delays.from_dict(delays.as_dict()) == delays
    assert delays.main_causes == causes


def test_a_closure_is_given_from_its_first_day_to_its_last(shop, client):
    build = shop.build()
    add_time_off(
        shop.act, changes={"first_date": march(2), "last_date": march(14), "whole_shop": True}
    )
    assert f"{LATE}the workshop is closed from Tuesday 2 March to Friday 12 March." in page(
        client, build.order
    )


def test_days_spent_waiting_to_test_again_belong_to_the_failed_test(shop, client):
    build = shop.build(at=Stage.STRESS_TEST)
    shop.run_test(build, "failed", hours=2)
    for _ in range(8):
        shop.wait(days=1)
        shop.sweep("dates")
    assert f"{LATE}its stress test had to be run again." in page(
        client, shop.advance(build, Stage.READY).order
    )
