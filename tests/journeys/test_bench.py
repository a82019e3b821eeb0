"""The real bench command against a live shop, with stand-in tools and a moved clock."""

import re

import pytest
import requests
from django.http import HttpResponse

from builds.api.bench import Report
from builds.stages import Stage
from harness.samples import MAX
from tests.burnin import output
from tests.burnin.rig import Rig
from tests.support.shop import fresh, messages, open_calls

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def build(shop):
    return shop.build(MAX, at=Stage.MEMORY_CHECK)


@pytest.fixture
def rig(tmp_path, shop):
    return Rig(tmp_path, advance=shop.clock.shift)


@pytest.fixture
def run(rig, build, live_server, settings, staff_as):
    """Does what the line on the bench ticket says."""
    settings.PUBLIC_URL = live_server.url
    ticket = staff_as("builder").get(f"/admin/print/{build.pk}/ticket/").text
    download, url, key = re.search(
        r"curl -fsS (\S+) .* burnin.pyz (\S+) (\S+)</code>", ticket
    ).groups()
    rig.zipapp.write_bytes(requests.get(download, timeout=30).content)
    return lambda: rig.run(url, key)


def results(build):
    return list(build.tests.order_by("id").values_list("result", flat=True))


def alerts():
    return [message.subject.split(" ", 1)[1] for message in messages("bench")]


def test_a_clean_day_passes_with_nobody_typing_and_earns_a_certificate(shop, build, run, client):
    assert run().exit_code == 0
    build = fresh(build)
    assert (build.stage, results(build)) == (Stage.FINAL_CHECK, ["passed"])
    assert (build.latest_test.by_hand, build.latest_memory_check.by_hand) == (False, False)
    assert alerts() == ["passed, and needs its final check"]

    tracking = client.get(build.order.tracking_path).text
    assert "GPU peak 76°C" in " ".join(tracking.split())
    shop.advance(build, Stage.DISPATCHED)
    [email] = messages("dispatched", channel="email")
    certificate = client.get(re.search(r"\S+/certificate/1/", email.body)[0]).text
    for fact in (build.card.serial, output.UUID, "4 x 32GB DDR5 at 3600", "peak 571W"):
        assert fact in " ".join(certificate.split())
    assert re.search(r"24 h [01]\d min", certificate)
    assert "by hand" not in certificate + email.body


@pytest.mark.parametrize(
    ("change", "result", "seen"),
    [
        pytest.param({"gpu_errors": 3}, "failed", "WARNING", id="a faulty card that exits 0"),
        pytest.param({"idle": True}, "incomplete", "without new work", id="an idle GPU"),
        pytest.param({"uuid": output.OTHER_UUID}, "failed", output.OTHER_UUID, id="a swapped card"),
    ],
)
def test_trouble_ends_the_run_and_tells_the_builders(build, rig, run, change, result, seen):
    rig.at(2, rig.set(**change))
    assert run().exit_code == 1
    assert (fresh(build).stage, results(build)) == (Stage.STRESS_TEST, [result])
    [alert] = messages("bench")
    assert seen in alert.body
    assert fresh(build).planned_test_at >= build.tests.get().ended_at


def test_a_card_swapped_between_runs_is_refused(build, rig, run):
    rig.at(0.5, rig.ctrl_c)
    run()
    rig.machine.uuid = output.OTHER_UUID
    outcome = run()
    assert (outcome.exit_code, results(build)) == (2, ["interrupted"])
    assert f"this build's card, {output.UUID}" in outcome.output


def test_a_reboot_at_hour_19_starts_again_from_zero(shop, build, rig, run):
    rig.at(19, rig.reboot)
    run()
    rig.at(19 + 6, rig.kill)
    run()
    assert (results(build), fresh(build).stage) == (["interrupted", ""], Stage.STRESS_TEST)
    assert fresh(build).running_test.hours_done(shop.act.now) == 6


def test_an_hour_out_of_reach_raises_an_alarm_that_late_samples_clear(shop, build, rig, run):
    silent = []

    def look():
        shop.sweep("benches")
        silent.append(build.tests.get().silent)

    with pytest.MonkeyPatch.context() as patch:
        # What a proxy answers when the shop behind it is down.
        rig.at(5, lambda: patch.setattr(Report, "dispatch", _bad_gateway))
        rig.at(6, patch.undo)
        for hour in (4.9, 5.9, 6.2):
            rig.at(hour, look)
        assert run().exit_code == 0
    assert (silent, results(build)) == ([False, True, False], ["passed"])
    assert alerts() == ["has stopped reporting from bench 1", "passed, and needs its final check"]
    test = build.tests.get()
    assert test.samples.count() == test.witness.ending["samples"]


def _bad_gateway(view, request):
    request.read()
    return HttpResponse(status=502)


@pytest.mark.parametrize("minutes", [-7, 7])
def test_a_day_by_the_machines_clock_survives_a_correction_to_the_shops(
    shop, build, rig, run, minutes
):
    rig.at(5, lambda: (shop.wait(minutes=minutes), shop.sweep("benches")))
    rig.at(6, lambda: silent.append(build.tests.get().silent))
    silent = []
    assert (run().exit_code, results(build), silent) == (0, ["passed"], [False])


def test_a_mistake_in_the_set_up_is_never_held_against_the_machine(build, rig, run):
    rig.machine.gpu_burn_trial = output.NO_KERNEL, 123
    for _ in range(2):
        assert "Keep compare.fatbin" in run().output
    assert (results(build), open_calls(), alerts()) == ([], [], [])
