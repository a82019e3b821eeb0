from types import SimpleNamespace

import pytest
from django.utils import timezone

from cobaltshop.workflows.sweeps import SWEEPS, Sweep, run_sweep


def sweep_all():
    return [name for name in SWEEPS if not run_sweep(name, timezone.now())]


def test_health_follows_the_age_of_the_last_sweep(shop, client):
    assert client.get("/healthz").json()["status"] == "degraded"
    sweep_all()
    shop.wait(seconds=90)
    report = {"status": "ok", "database": "ok", "broker": "not_used", "last_sweep_age_seconds": 90}
    report |= {"mailbox": "not_used", "backup": "not_set_up"}
    report |= {"disk": "ok", "outbox": "ok", "oldest_unsent_age_seconds": 0}
    assert client.get("/healthz").json() == report
    shop.wait(minutes=5)
    assert client.get("/healthz").json()["status"] == "degraded"


def test_a_sweep_that_has_never_worked_is_reported_and_stops_no_other(shop, client, monkeypatch):
    monkeypatch.setitem(SWEEPS, "dates", Sweep(lambda now: 1 / 0))
    for _ in range(2):
        shop.wait(minutes=6)
        assert sweep_all() == ["dates"]
    assert client.get("/healthz").json()["status"] == "degraded"


def test_a_shop_without_its_broker_is_degraded_but_open(shop, client, settings, redis):
    settings.REDIS_URL = redis.url
    sweep_all()
    assert client.get("/healthz").json()["broker"] == "ok"
    redis.stop()
    reply = client.get("/healthz")
    assert reply.status_code == 200
    assert (reply.json()["status"], reply.json()["broker"]) == ("degraded", "down")


@pytest.mark.parametrize("trouble", ["never tried", "keeps failing"])
def test_an_ageing_outbox_shows_in_health_and_on_today(shop, client, owner, mail, trouble):
    shop.order()
    mail.script.extend(["RCPT 450"] * 9)
    for minutes, outbox in [(0, "ok"), (4, "ok"), (2, "stuck")]:
        shop.wait(minutes=minutes)
        for name in SWEEPS:
            channel = "sms" if (name, trouble) == ("messages", "never tried") else ""
            run_sweep(name, timezone.now(), channel)
        report = client.get("/healthz").json()
        assert (report["outbox"], report["status"] == "ok") == (outbox, outbox == "ok")
    assert "Some messages have not gone yet" in owner.get("/admin/").text


def test_a_text_that_waits_for_the_morning_is_not_stuck(shop, client, twilio):
    shop.go_to(2027, 3, 1, 22)
    shop.order(customer={"name": "Ada", "phone": "07700 900001"})
    shop.send()
    shop.wait(hours=5)
    assert client.get("/healthz").json()["outbox"] == "ok"


@pytest.mark.parametrize(
    ("free_mb", "room", "said"),
    [
        (600, "ok", "background jobs have stopped"),
        (400, "low", "nearly full"),
        (0, "full", "is full"),
    ],
)
def test_today_and_health_name_a_disk_that_is_filling(owner, monkeypatch, free_mb, room, said):
    usage = SimpleNamespace(total=10**10, free=free_mb * 10**6)
    monkeypatch.setattr("shutil.disk_usage", lambda folder: usage)
    page = owner.get("/admin/").text
    assert (owner.get("/healthz").json()["disk"], said in page) == (room, True)
    assert ("Restart" in page) == (room != "full")
