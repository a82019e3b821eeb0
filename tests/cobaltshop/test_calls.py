from datetime import UTC, date, datetime

import pytest

from builds.stages import Stage
from cobaltshop.workflows import orders, stock
from harness.samples import INFERENCE_8B, OFFLOAD_3B, OFFLOAD_30B, PARCEL, UNDERSIZED
from notifications.models import Call
from tests.support.shop import fresh, messages, open_calls
from workshop.models import User


def resolve(api, **body):
    return api.post(f"/api/v1/calls/{Call.objects.open()[0].pk}/resolve/", body)


def test_keep_lifts_the_hold_and_records_what_was_agreed(shop, api):
    build = shop.build(UNDERSIZED)
    assert resolve(api, outcome="keep", note="Will use QLoRA").json()["status"] == "closed"
    shop.sweep()
    build = fresh(build)
    assert (build.is_held, build.item.sizing.agreed, open_calls()) == (False, "Will use QLoRA", [])


def test_switching_to_a_machine_that_cannot_run_it_either_keeps_the_hold(shop, api, owner):
    build = shop.build(UNDERSIZED)
    call = Call.objects.get()
    assert "runs on neither machine" in call.script
    assert resolve(api, outcome="done").status_code == 409
    assert (
        "still held"
        in owner.post(f"/admin/do/call/{call.pk}/switch/", {"anyway": "no"}, follow=True).text
    )
    assert (fresh(build).is_held, open_calls()) == (True, ["sizing"])
    resolve(api, outcome="keep")
    assert "Advised: will not run" in owner.get("/admin/board/").text
    assert not fresh(build).is_held


def test_switch_changes_the_machine_and_asks_for_no_second_call(shop, api):
    build = shop.build({"machine": "cobalt", "workload": OFFLOAD_3B})
    assert "machine" in resolve(api, outcome="switch", machine="cobalt").json()
    assert open_calls() == ["sizing"]
    resolve(api, outcome="switch", machine="cobalt-max")
    item = fresh(build).item
    assert (item.machine.slug, item.sizing.assessment["match"]) == ("cobalt-max", "ok")
    assert (item.build.is_held, open_calls()) == (False, [])


def test_no_answer_keeps_the_hold_and_sets_a_later_time(shop, api):
    build = shop.build(UNDERSIZED)
    due_at = Call.objects.get().due_at
    assert resolve(api, outcome="no_answer").json()["status"] == "open"
    assert fresh(build).is_held
    assert Call.objects.get().due_at > due_at


def test_a_changed_workload_is_assessed_again_and_the_agreement_lapses(shop, api):
    build = shop.build(UNDERSIZED)
    url = f"/api/v1/items/{build.item_id}/workload/"
    resolve(api, outcome="keep")
    api.post(url, {"workload": OFFLOAD_3B})
    assert (fresh(build).is_held, open_calls()) == (True, ["sizing"])
    api.post(url, {"workload": INFERENCE_8B})
    assert (fresh(build).is_held, open_calls()) == (False, [])


def test_a_customer_already_advised_is_neither_held_nor_rung(shop):
    assert (shop.build(UNDERSIZED, advised=True).is_held, open_calls()) == (False, [])


def test_by_the_guide_alone_the_estimate_holds_nothing_and_only_staff_see_it(shop, api, client):
    shop.set(guide_only=True)
    assert not shop.build({"machine": "cobalt-max", "workload": OFFLOAD_30B}).is_held
    asked = "/api/v1/sizing/", {"workload": OFFLOAD_30B}
    assert client.post(*asked, content_type="application/json").json()["estimate"] is None
    assert api.post(*asked).json()["estimate"]["ram_gib"]["floor"] > 500
    assert "GiB" not in client.get("/sizing/", OFFLOAD_30B).text


def test_with_no_workload_the_call_waits_a_working_day(shop):
    shop.go_to(2027, 3, 5, 11)
    shop.build({"machine": "cobalt"})
    assert Call.objects.get().due_at == datetime(2027, 3, 8, 11, tzinfo=UTC)


def test_an_island_holds_up_dispatch_until_the_call_or_a_new_address(shop, api):
    build = shop.build(at=Stage.READY, postcode="PO30 1AA")
    dispatch, address = (
        f"/api/v1/builds/{build.pk}/dispatch/",
        f"/api/v1/orders/{build.order}/address/",
    )
    assert "not UK mainland" in api.post(dispatch, PARCEL).json()["detail"]
    assert (fresh(build).stage, messages("dispatched")) == (Stage.READY, [])
    seen = []
    for postcode in ("IV1 1AA", "BT1 1AA"):
        api.post(address, {"address": {"line1": "1 Quay", "town": "T", "postcode": postcode}})
        seen.append(open_calls())
    assert seen == [[], ["delivery_zone"]]
    resolve(api, outcome="done")
    shop.advance(build, Stage.READY)
    assert api.post(dispatch, PARCEL).status_code == 200


def test_a_closed_call_comes_back_only_if_its_cause_does(shop, api):
    shop.order()
    resolve(api, outcome="done")
    shop.wait(days=2)
    shop.sweep()
    assert open_calls() == []
    delivery = shop.delivery(1, date(2027, 3, 8))
    stock.save_delivery(delivery.pk, shop.act, changes={"cancelled": True})
    assert open_calls() == ["stock"]


def test_a_second_failure_raises_a_call_that_a_pass_closes(shop):
    build, seen = shop.build(at=Stage.STRESS_TEST), []
    for result, hours in [("failed", 1), ("interrupted", 1), ("failed", 1), ("passed", 24)]:
        shop.run_test(build, result, hours)
        seen.append(open_calls())
    assert seen == [[], [], ["test_failed"], []]


@pytest.mark.parametrize(
    ("needed_by", "calls"), [("2027-03-04", ["date_at_risk"]), ("2027-03-05", [])]
)
def test_a_needed_by_date_allows_a_day_for_the_courier(shop, needed_by, calls):
    shop.build(needed_by=needed_by)
    assert open_calls() == calls


@pytest.mark.parametrize(("organisation", "warned"), [("", True), ("Example Ltd", False)])
def test_a_consumers_30_days_are_watched(shop, owner, organisation, warned):
    shop.order(customer={"name": "X", "email": "x@example.com", "organisation": organisation})
    shop.wait(days=24)
    shop.sweep("dates")
    assert ("date_at_risk" in open_calls()) == warned
    owner.force_login(User.objects.get(role="owner"))
    assert ("may miss a consumer's 30 days" in owner.get("/admin/").text) == warned


def test_cancelling_closes_every_call(shop):
    order = shop.order({"machine": "cobalt"}, postcode="JE2 3AA", needed_by="2027-03-02")
    assert open_calls() == ["date_at_risk", "delivery_zone", "sizing", "stock"]
    orders.cancel_order(order.pk, shop.act, reason="No")
    assert open_calls() == []


def test_kevin_hears_at_once_of_a_held_build_and_of_the_rest_each_morning(shop, mail, owner):
    shop.set(adviser_email="kevin@example.com")
    held, island = shop.order(UNDERSIZED, UNDERSIZED, n=1), shop.order(n=2, postcode="ZE1 0AA")
    for hours in (0, 1, 21, 1, 1, 24):
        shop.wait(hours=hours)
        shop.sweep()
    to_kevin = [email for email in mail.emails if email["To"] == "kevin@example.com"]
    assert [email["Subject"] for email in to_kevin] == [
        f"A build is held until you ring: {held}",
        "2 calls to make today",
        "2 calls to make today",
    ]
    assert f"{island}, by Mon 1 Mar" in to_kevin[1].get_body(["plain"]).get_content()
    assert owner.get("/admin/calls/").text.count('href="tel:') == 2
