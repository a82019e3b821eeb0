"""Certificates and the report neither flatter nor change."""

from datetime import timedelta

import pytest

from builds.queries import certificates
from builds.stages import Stage
from cobaltshop.demo import bench
from cobaltshop.pages.report.promises import report
from cobaltshop.workflows import building, calls, orders, sizing
from cobaltshop.workflows.catalogue import change_machine
from harness.samples import COBALT, INFERENCE_8B, OFFLOAD_3B, OFFLOAD_30B, UNDERSIZED
from notifications.models import Call
from orders.models import Machine
from sizing.workload import parse_workload
from tests.support.pages import page, words
from tests.support.shop import fresh
from workshop.calendar import Calendar

NEXT_YEARS = {
    "name": "G7 Cobalt",
    "gpu": "RTX 5090 Founders",
    "cpu": "Ryzen 11",
    "case": "Glass",
    "ram_gb": 96,
    "memory_speed_mts": 8000,
}


def edit_the_cobalt(shop, **options):
    change_machine(Machine.objects.get(slug="cobalt").pk, shop.act, changes=NEXT_YEARS, **options)


def certificate(client, build):
    return words(client.get(f"{build.order.tracking_path}certificate/1/"))


def test_editing_a_model_changes_nothing_that_was_said_about_a_machine(shop, client, owner):
    build = shop.build(at=Stage.DISPATCHED)

    def papers():
        printed = [owner.get(f"/admin/print/{build.pk}/{p}/") for p in ("ticket", "packing-note")]
        printed.append(owner.get("/admin/orders/order/"))
        return [certificate(client, build), page(client, build.order), *map(words, printed)]

    before = papers()
    edit_the_cobalt(shop, unstarted_too=True)
    assert papers() == before
    assert "9950X" in before[0]
    assert shop.build().spec.cpu == "Ryzen 11"


@pytest.mark.parametrize(("tick", "ram_gb", "speed"), [(False, 64, 5600), (True, 96, 8000)])
def test_a_confirmed_machine_is_built_as_sold_unless_the_owner_says(shop, api, tick, ram_gb, speed):
    build = shop.build()
    edit_the_cobalt(shop, unstarted_too=tick)
    shop.advance(build, Stage.MEMORY_CHECK)
    figures = {"installed_gb": ram_gb, "speed_mts": speed}
    assert (
        api.post(f"/api/v1/builds/{build.pk}/memory-check/", figures).json()["stage"]
        == "stress_test"
    )


def test_a_switch_takes_the_other_models_specification(shop):
    build = shop.build()
    sizing.switch_machine(build.item_id, shop.act, machine="cobalt-max")
    assert (fresh(build).spec.name, fresh(build).spec.ram_gb) == ("Cobalt Max", 128)


def test_the_certificate_is_written_for_a_buyer(shop, client):
    build = shop.build(at=Stage.MEMORY_CHECK)
    bench.start(build, shop.act.now)
    shop.wait(hours=24, minutes=5)
    bench.finish(build, shop.act.now)
    test, text = fresh(build).latest_test, certificate(client, build)
    assert 85.5 < test.readings["peaks"]["cpu_temp_c"] < 86
    assert (text.count("85°C"), text.count("86°C"), text.count("RTX 5090")) == (1, 0, 1)
    assert len(certificates.certificate(fresh(build)).results) == len(certificates._RESULTS)
    for jargon in ("stressapptest", "gpu-burn", "verdict", "exit code", "UUID", "samples"):
        assert jargon not in text


def chart(shop, title, days=90):
    now = shop.act.now
    return next(c for c in report(now - timedelta(days=days), now, Calendar()) if c.title == title)


@pytest.mark.parametrize("days", [30, 365])
def test_a_promise_counts_once_it_has_fallen_due(shop, days):
    held, given_up, withdrawn = (shop.build() for _ in range(3))
    building.hold(held.pk, shop.act, reason="Unpaid")
    shop.go_to(2027, 3, 8, 17)
    orders.cancel_order(withdrawn.order.pk, shop.act, reason="No budget")
    assert chart(shop, "Promises kept").figure == "No data"
    shop.wait(weeks=12)
    orders.cancel_order(given_up.order.pk, shop.act, reason="Too slow")
    shop.build(at=Stage.DISPATCHED), shop.build()
    kept = chart(shop, "Promises kept", days)
    assert kept.figure == "33%"
    assert (kept.values["Overdue, still here"], kept.values["Cancelled when overdue"]) == (1, 1)


@pytest.mark.parametrize(
    ("day", "bar"),
    [
        (11, "Early"),
        (12, "On the day"),
        (13, "1 day late"),
        (15, "1 day late"),
        (16, "2 or more late"),
    ],
)
def test_a_saturday_dispatch_does_not_keep_fridays_promise(shop, day, bar):
    shop.go_to(2027, 3, 5, 10)
    build = shop.build(at=Stage.READY)
    shop.go_to(2027, 3, day, 10)
    shop.advance(build, Stage.DISPATCHED)
    assert [label for label, count in chart(shop, "Promises kept").values.items() if count] == [bar]


def test_mismatches_are_counted_by_machine(shop):
    def declare(build, workload):
        sizing.change_workload(build.item_id, shop.act, workload=parse_workload(workload))

    def resolve(build, outcome):
        call = Call.objects.open().get(item=build.item)
        calls.resolve_call(call.pk, shop.act, outcome=Call.Outcome(outcome))

    declare(shop.build({"machine": "cobalt"}), INFERENCE_8B), shop.build({"machine": "cobalt"})
    shop.build(COBALT)
    assert chart(shop, "Mismatches caught").figure == "0"

    rung_twice = shop.build({"machine": "cobalt", "workload": OFFLOAD_3B})
    resolve(rung_twice, "keep"), declare(rung_twice, OFFLOAD_30B), resolve(rung_twice, "keep")
    resolve(shop.build({"machine": "cobalt", "workload": OFFLOAD_3B}), "switch")
    declare(shop.build(UNDERSIZED), INFERENCE_8B)
    shop.build({"machine": "cobalt-max", "workload": INFERENCE_8B})
    ends = ["Kept, advised", "Switched machine", "Workload changed", "Not settled yet"]
    assert chart(shop, "Mismatches caught").values == dict.fromkeys(ends, 1)
