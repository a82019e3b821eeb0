from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from builds import keys
from builds.evidence.report import Sample
from builds.evidence.series import chart_series
from builds.stages import Stage
from cobaltshop.workflows import checking
from harness.samples import PARCEL
from tests.burnin import output
from tests.support.shop import fresh, messages
from workshop.models import User

CLEAN = output.progress(50, 1000) + output.progress(100, 2000) + output.burn_end()
FAULTY = output.progress(100, 2000, errors=4) + output.burn_end("FAULTY")
NO_WORK = output.progress(100, 0) + output.burn_end()
PROFILE_OFF = output.dmidecode(None, output.dimm(), None, output.dimm())


def bench(shop, build):
    return APIClient(headers={"Authorization": f"Bearer {key_for(shop, build)}"})


def key_for(shop, build):
    builder, _ = User.objects.get_or_create(username="builder", role="builder")
    return keys.issue(build.pk, builder, shop.act.now)


def start(client, **changes):
    identity = {
        "boot_id": str(uuid4()),
        "nvidia_smi": output.card(),
        "dmidecode": output.COBALT_MEMORY,
        "cpu": "AMD Ryzen 9 9950X",
        "mem_total_kb": 65_452_224,
    }
    return client.post("/api/v1/bench/start/", identity | changes)


@pytest.fixture
def test(shop):
    return checking.start_test(shop.build(at=Stage.STRESS_TEST).pk, shop.act)


def add_log(api, test, text):
    return api.post(f"/api/v1/stress-tests/{test.pk}/logs/", {"tool": "gpu-burn", "text": text})


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("text", "finding", "result"),
    [
        (CLEAN, "clean", ""),
        (NO_WORK, "incomplete", ""),
        ("", "incomplete", ""),
        (FAULTY, "failed", "failed"),
        (FAULTY + "\0\0\0", "failed", "failed"),
    ],
)
def test_only_a_fault_in_a_pasted_log_decides_the_run(api, test, text, finding, result):
    assert add_log(api, test, text).json()["finding"] == finding
    assert fresh(test).result == result


def test_a_hand_entry_cannot_pass_a_run_whose_log_shows_a_fault(shop, api, test):
    add_log(api, test, FAULTY)
    shop.wait(hours=25)
    result = f"/api/v1/stress-tests/{test.pk}/result/"
    assert api.post(result, {"passed": True}).status_code == 409
    assert api.post(result, {"passed": False, "note": "Smelt hot."}).status_code == 200
    assert (fresh(test).by_hand, fresh(test).note) == (False, "Smelt hot.")


def test_a_fault_found_after_a_pass_stops_the_dispatch(shop, api, test):
    build = shop.advance(test.build, Stage.READY)
    add_log(api, test, FAULTY)
    assert (fresh(build).stage, fresh(test).result) == (Stage.STRESS_TEST, "failed")
    assert api.post(f"/api/v1/builds/{build.pk}/dispatch/", PARCEL).status_code == 409


def test_a_hand_entry_says_so_wherever_it_is_shown(shop, test, client, owner, api):
    build = shop.advance(test.build, Stage.DISPATCHED)
    link = build.order.tracking_path
    pages = [client.get(link), client.get(f"{link}certificate/1/")]
    pages += [
        owner.get(f"/admin/{path}/")
        for path in (f"tests/{test.pk}", f"print/{build.pk}/packing-note")
    ]
    assert all("entered by hand" in page.text.lower() for page in pages)
    assert "entered by hand" in messages("dispatched", channel="email")[0].body
    assert api.get(f"/api/v1/builds/{build.pk}/").json()["stress_test"]["by_hand"]


def test_there_is_no_certificate_before_a_pass(test, client):
    assert client.get(f"{test.build.order.tracking_path}certificate/1/").status_code == 404


@pytest.mark.slow
def test_a_log_of_megabytes_is_read_and_one_past_the_limit_is_refused(api, owner, test):
    assert add_log(api, test, output.progress(1, 5) * 60_000 + CLEAN).status_code == 200
    assert "limit of 10 MB" in add_log(api, test, "x" * 10_000_001).json()["text"][0]
    assert add_log(api, test, "x" * 20_000_001).status_code == 413
    upload = {"tool": "gpu-burn", "file": SimpleUploadedFile("big.log", b"x" * 10_000_001)}
    assert "limit of 10 MB" in owner.post(f"/admin/do/stresstest/{test.pk}/log/", upload).text
    assert test.logs.count() == 1


def test_an_uploaded_windows_log_is_read(owner, test):
    upload = {"tool": "gpu-burn", "file": SimpleUploadedFile("a.log", FAULTY.encode("utf-16"))}
    page = owner.post(f"/admin/do/stresstest/{test.pk}/log/", upload, follow=True)
    assert "reads as failed" in page.text


def test_a_key_opens_its_own_build_and_nothing_else_until_it_expires(shop):
    mine, other = (shop.build(at=Stage.MEMORY_CHECK) for _ in range(2))
    run = start(bench(shop, other)).json()["run"]
    client = bench(shop, mine)
    report = {"run": run, "boot_id": str(uuid4())}
    assert client.post("/api/v1/bench/report/", report).status_code == 404
    assert client.get("/api/v1/builds/").status_code == 401
    altered = key_for(shop, mine).replace(f"{mine.pk}-", f"{other.pk}-", 1)
    assert start(APIClient(headers={"Authorization": f"Bearer {altered}"})).status_code == 401
    shop.wait(days=15)
    assert "expired" in start(client).json()["detail"]


@pytest.mark.parametrize("change", [{"is_active": False}, {"role": "sales"}])
def test_a_key_stops_when_whoever_printed_it_is_no_longer_a_builder(shop, change):
    client = bench(shop, shop.build(at=Stage.MEMORY_CHECK))
    assert start(client).status_code == 200
    User.objects.update(**change)
    reply = start(client)
    assert (reply.status_code, "Print a new ticket" in reply.json()["detail"]) == (401, True)


def test_a_signed_key_that_names_no_builder_is_refused(shop, settings):
    settings.SECRET_KEY = "the key of a shop"
    with pytest.raises(ValueError, match="not a bench key"):
        keys.verify("7-20270315-xqajpzmu5ht5bt5t", shop.act.now)


def test_a_staff_token_is_not_a_bench_key_and_sales_print_no_key(shop, api, staff_as):
    build = shop.build(at=Stage.MEMORY_CHECK)
    assert start(api).status_code == 401
    assert "burnin.pyz" not in staff_as("sales").get(f"/admin/print/{build.pk}/ticket/").text


def test_a_card_known_from_another_build_is_named(shop):
    first, second = (shop.build(at=Stage.MEMORY_CHECK) for _ in range(2))
    start(bench(shop, first))
    assert f"machine is {first.card}, but" in start(bench(shop, second)).json()["detail"]
    assert not second.memory_checks.exists()


@pytest.mark.parametrize("stage", [Stage.MEMORY_CHECK, Stage.STRESS_TEST])
def test_slow_memory_refuses_the_start_and_overrules_a_typed_pass(shop, stage):
    build = shop.build(at=stage)
    reply = start(bench(shop, build), dmidecode=PROFILE_OFF)
    assert (reply.status_code, "3600" in reply.json()["detail"]) == (409, True)
    build = fresh(build)
    assert (build.stage, build.latest_memory_check.result) == (Stage.MEMORY_CHECK, "failed")


def test_the_memory_check_stands_when_no_bench_is_free(shop, test):
    shop.set(benches=1)
    build = shop.build(at=Stage.MEMORY_CHECK)
    assert "bench is in use" in start(bench(shop, build)).json()["detail"]
    assert fresh(build).stage == Stage.STRESS_TEST


def test_a_machine_that_joins_a_run_opened_by_hand_counts_from_its_own_start(shop, test):
    shop.wait(hours=3)
    assert start(bench(shop, test.build)).json()["run"] == test.pk
    assert fresh(test).started_at == shop.act.now


def test_the_owners_thresholds_are_the_ones_applied(shop, api):
    build = shop.build(at=Stage.MEMORY_CHECK)
    lowered = output.card(limit=500, default=500)
    assert start(bench(shop, build), nvidia_smi=lowered).status_code == 409
    api.patch("/api/v1/workshop/thresholds/", {"min_power_limit_w": 500})
    assert start(bench(shop, build), nvidia_smi=lowered).status_code == 200


def test_a_chart_keeps_the_hottest_moment_and_leaves_a_gap_empty():
    def sample(minute, temp):
        return Sample("b", minute, 60 * minute, "", None, "", temp, *[None] * 6, "")

    series = chart_series([sample(0, 70), sample(10, 89), sample(65, 72)])
    assert series["gpu_temp_c"] == [89, None, 72]
    assert series["power_w"] == [None, None, None]
