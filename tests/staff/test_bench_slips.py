"""A builder's mistakes and surprises can be recorded, and cost no more than they must."""

from datetime import date

import pytest

from builds.stages import Stage
from cobaltshop.workflows import building, checking, stock
from harness.samples import PARCEL
from tests.support.forms import open_action, press
from tests.support.pages import page, words
from tests.support.shop import builds_of, fresh
from workshop.errors import Invalid, Refused


def cards_of(*builds):
    return [getattr(fresh(build).card, "serial", None) for build in builds]


@pytest.mark.parametrize("theirs_at", [Stage.QUEUED, Stage.ASSEMBLY])
def test_scanning_another_builds_card_swaps_the_two(shop, owner, theirs_at):
    mine, theirs = shop.build(at=Stage.ASSEMBLY, n=1), shop.build(at=theirs_at, n=2)
    reply = press("Scan its card", open_action(owner, mine, "fit-card"), serial="]C1sn-0002")
    assert f"was meant for {theirs}, which now has SN-0001" in words(reply)
    assert cards_of(mine, theirs) == ["SN-0002", "SN-0001"]
    assert fresh(mine).card.status == "fitted"
    assert fresh(theirs).card.status == ("fitted" if theirs.is_started else "reserved")
    assert (fresh(mine).stage, fresh(theirs).stage) == (Stage.ASSEMBLY, theirs_at)


def test_scanning_a_free_card_frees_the_reserved_one(shop, api):
    build = shop.build(at=Stage.ASSEMBLY)
    reserved, _ = build.card, shop.cards()
    reply = api.post(f"/api/v1/builds/{build.pk}/fit-card/", {"serial": "SN-0002"})
    assert reply.status_code == 200
    assert (cards_of(build), fresh(reserved).status) == (["SN-0002"], "free")


def test_a_card_that_cannot_be_the_one_is_refused_with_the_reason(shop):
    tested, build = shop.build(at=Stage.STRESS_TEST, n=1), shop.build(at=Stage.ASSEMBLY, n=2)
    [faulty] = shop.cards()
    stock.quarantine_card(faulty.pk, shop.act, reason="Dead")
    for target, serial, why in [
        (build, "SN-0001", "is recorded as fitted in"),
        (build, "SN-0003", "is quarantined"),
        (build, "SN-9999", "use Goods in first"),
        (build, "4006381333931", "is the product barcode"),
        (tested, "SN-0002", "is past its memory check"),
    ]:
        with pytest.raises((Refused, Invalid), match=why):
            stock.fit_card(target.pk, shop.act, serial=serial)
    assert cards_of(tested, build) == ["SN-0001", "SN-0002"]


def test_marking_a_packed_machines_card_faulty_warns_and_needs_a_tick(shop, owner):
    build = shop.build(at=Stage.READY)
    form = open_action(owner, build.card, "quarantine")
    assert "has passed its 24-hour test. The pass will no longer count" in words(form)
    unticked = press("Mark as faulty", form, reason="Fan")
    assert fresh(build).stage == Stage.READY
    press("Save anyway", press("Mark as faulty", unticked, understood="on"))
    assert fresh(build).stage == Stage.ASSEMBLY


def test_a_machine_whose_card_failed_is_offered_an_unstarted_builds_card(shop, owner):
    failed, younger = shop.build(at=Stage.STRESS_TEST, n=1), shop.build(n=2)
    shop.delivery(1, date(2027, 3, 22))
    warned = press("Card is faulty", open_action(owner, failed, "swap-card"), reason="Dead")
    offer = press("Save anyway", warned)
    assert f"{younger} has not been started, and can give up its card" in words(offer)
    slips = press("Take a waiting build's card", offer)
    assert "Test Buyer 2: from Thu 4 Mar to Wed 24 Mar. That breaks the promise" in words(slips)
    assert cards_of(failed, younger) == [None, "SN-0002"]
    press("Save anyway", slips)
    assert cards_of(failed, younger) == ["SN-0002", None]
    assert fresh(failed).estimated_dispatch_date < date(2027, 3, 9)


def test_a_fitted_card_is_never_offered(shop):
    failed, _ = shop.build(at=Stage.ASSEMBLY, n=1), shop.build(at=Stage.ASSEMBLY, n=2)
    stock.swap_card(failed.pk, shop.act, reason="Dead")
    with pytest.raises(Refused, match="no build behind it has one"):
        stock.take_spare_card(failed.pk, shop.act)


def test_undoing_a_wrong_start_keeps_the_memory_check(shop, client):
    build = shop.build(at=Stage.STRESS_TEST)
    checking.start_test(build.pk, shop.act)
    building.undo(build.pk, shop.act, reason="Wrong machine")
    assert (fresh(build).stage, fresh(build).running_test) == (Stage.STRESS_TEST, None)
    assert "again" not in page(client, build.order)
    assert shop.advance(build, Stage.READY).memory_checks.count() == 1


def test_a_mispicked_result_is_taken_back_and_the_hours_still_count(shop, owner, client):
    build = shop.build(at=Stage.STRESS_TEST)
    shop.run_test(build, "failed")
    test = fresh(build).latest_test
    press("Take back this result", open_action(owner, test, "take-back"), reason="Wrong line")
    assert "found a fault" not in page(client, build.order)
    press("Enter result", open_action(owner, test, "result"), result="passed")
    assert (fresh(build).stage, build.tests.count()) == (Stage.FINAL_CHECK, 1)
    assert build.item.events.filter(text__contains="failed").count() == 2


def test_a_result_stands_once_the_next_run_has_started(shop):
    build = shop.build(at=Stage.STRESS_TEST)
    shop.run_test(build, "failed", hours=3)
    failed = fresh(build).latest_test
    checking.start_test(build.pk, shop.act)
    with pytest.raises(Refused):
        checking.take_back_result(failed.pk, shop.act, reason="Slip")
    assert fresh(failed).result == "failed"


@pytest.mark.parametrize(("buyer", "warned"), [(1, False), (2, True)])
def test_a_tracking_number_on_another_customers_order_is_questioned(shop, owner, buyer, warned):
    first = shop.build(at=Stage.DISPATCHED, n=1)
    second = shop.build(at=Stage.READY, n=buyer)
    reply = press("Dispatch", open_action(owner, second, "dispatch"), **PARCEL)
    assert (f"is already on {first}, for another customer" in words(reply)) == warned
    assert fresh(second).is_shipped != warned
    if warned:
        press("Dispatch", reply, shared="on")
        assert builds_of(second.order)[0].is_shipped


def test_a_card_that_was_good_after_all_goes_back_into_its_own_machine(shop, owner, client):
    first, second = (shop.build(at=Stage.STRESS_TEST, n=n) for n in (1, 2))
    card = first.card
    for build in (first, second):
        stock.swap_card(build.pk, shop.act, reason="Dead")
    shop.wait(days=7), shop.sweep()
    form = open_action(owner, card, "restock")
    assert f"It goes back into {first}" in words(form)
    press("Put back in stock", form, reason="Wrong machine")
    assert cards_of(first, second) == ["SN-0001", None]
    for stage in (Stage.ASSEMBLY, Stage.DISPATCHED):
        shown = page(client, shop.advance(first, stage).order)
        assert ("took its graphics card out" in shown, "faulty" in shown) == (True, False)


def test_a_good_card_does_not_explain_away_a_later_faulty_one(shop, client):
    build = shop.build(at=Stage.ASSEMBLY)
    card, _ = build.card, shop.cards()
    for _ in range(2):
        stock.swap_card(build.pk, shop.act, reason="Dead")
    stock.restock_card(card.pk, shop.act, reason="Fine")
    assert "card was faulty" in page(client, build.order)
