"""Real servers, while a visitor, a provider or the disk misbehaves."""

import signal
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

import psycopg
import pytest
import requests

from benchmarks.drill import full_disk
from cobaltshop import server
from harness import stalls
from harness.fakes import FakeMail, FakeTwilio
from harness.processes import Deployment
from harness.samples import order_body
from harness.servers import free_port, wait_for

pytestmark = pytest.mark.slow
EACH_SERVER = pytest.mark.parametrize("start", [Deployment.serve, Deployment.gunicorn])


def status_of(url, **more):
    return requests.get(url, timeout=10, **more).status_code


@pytest.mark.early
@pytest.mark.usefixtures("migrated")
@EACH_SERVER
def test_uploads_that_stall_or_trickle_are_dropped_however_many_there_are(tmp_path, start):
    with Deployment(tmp_path) as shop:
        start(shop)
        with stalls.stalled_uploads(shop.port, server.MAX_CONNECTIONS + 20):
            assert status_of(f"{shop.url}/healthz") == 200
        with socket.create_connection(("127.0.0.1", shop.port)) as trickle:
            trickle.sendall(b"POST /sizing/ HTTP/1.1\r\nContent-Length: 100000\r\n\r\n")

            def is_dropped():
                with suppress(ConnectionError):
                    return not trickle.send(b"x")
                return True

            wait_for(is_dropped, "the shop to hang up", seconds=3 * server.PATIENCE_S)


@pytest.mark.usefixtures("migrated")
@EACH_SERVER
def test_clients_that_never_read_their_replies_hold_no_thread(tmp_path, start):
    path = b"/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui.css"
    ask = b"GET " + path + b" HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"
    with Deployment(tmp_path) as shop, ExitStack() as stack:
        start(shop)
        for _ in range(8):
            deaf = stack.enter_context(socket.create_connection(("127.0.0.1", shop.port)))
            deaf.sendall(ask * 110)
        assert [status_of(f"{shop.url}/healthz") for _ in range(200)] == [200] * 200


@pytest.mark.parametrize(
    ("unsent", "being_served", "silent_s", "closed"),
    [(0, False, 16, True), (0, True, 999, False), (1, False, 100, False), (1, False, 121, True)],
)
def test_a_download_is_given_longer_than_an_upload(unsent, being_served, silent_s, closed):
    connection = object.__new__(server.Connection)
    connection.total_outbufs_len, connection.requests = unsent, [object()] * being_served
    assert connection.has_timed_out(now=silent_s) == closed


@pytest.mark.usefixtures("migrated")
@EACH_SERVER
def test_customers_are_answered_while_every_change_waits_for_the_database(tmp_path, start):
    with Deployment(tmp_path) as shop, ThreadPoolExecutor(30) as pool:
        start(shop)
        api = shop.api()
        link = shop.url + urlsplit(api.post("orders/", order_body())["tracking_url"]).path
        with closing(sqlite3.connect(tmp_path / "data/shop.sqlite3", timeout=30)) as importer:
            importer.execute("BEGIN IMMEDIATE")
            waiting = [pool.submit(api.post, "orders/", order_body(n=n)) for n in range(30)]
            paths = ["healthz", "api/v1/availability/", "sizing/?task=full&params_b=7"]
            for url in [link, *(f"{shop.url}/{path}" for path in paths)] * 10:
                assert status_of(url) == 200
            assert requests.post(f"{api.url}sizing/", json={}, timeout=10).ok
            assert len(api.get("orders/")["results"]) == 1
            assert not any(order.done() for order in waiting)
        assert len({order.result()["reference"] for order in waiting}) == 30


@pytest.mark.early
def test_a_change_that_waits_too_long_for_postgres_is_told_to_try_again(tmp_path, postgres):
    with Deployment(tmp_path, {"DATABASE_URL": (url := postgres.new_database())}) as shop:
        api = shop.api()
        shop.gunicorn()
        with psycopg.connect(url) as holder:
            holder.execute("SELECT 1 FROM workshop_workshop FOR UPDATE")
            reply = api.send("POST", "orders/", order_body())
        assert (reply.status_code, "busy" in reply.json()["detail"]) == (503, True)
        assert api.get("orders/")["results"] == []


@pytest.mark.usefixtures("migrated")
def test_email_does_not_wait_for_a_twilio_that_hangs(tmp_path):
    with (
        FakeTwilio() as twilio,
        FakeMail() as mail,
        Deployment(tmp_path, {"EMAIL_URL": mail.url, **twilio.settings}) as shop,
    ):
        shop.serve()
        api = shop.api()
        api.call("PATCH", "workshop/", {"quiet_from": "00:00", "quiet_until": "00:00"})
        twilio.hanging.set()
        by_text = [{"name": "Ada", "phone": f"07700 90000{n}"} for n in range(5)]
        for body in [*(order_body(customer=each) for each in by_text), order_body()]:
            api.post(f"orders/{api.post('orders/', body)['reference']}/confirm/")
        wait_for(lambda: mail.emails, "the email")
        assert len(twilio.texts) < len(by_text)


@pytest.mark.usefixtures("migrated")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_stopping_finishes_the_email_in_hand_and_starts_no_other(tmp_path, number):
    with FakeMail() as mail, Deployment(tmp_path, {"EMAIL_URL": mail.url}) as shop:
        shop.serve()
        api, mail.stall_seconds = shop.api(), 3
        mail.script.extend(["slow", "slow"])
        for n in (1, 2):
            api.post(f"orders/{api.post('orders/', order_body(n=n))['reference']}/confirm/")
        wait_for(lambda: mail.emails, "a send to begin")
        shop.processes["web"].send_signal(number)
        assert shop.processes["web"].wait(60) == 0
        with closing(sqlite3.connect(tmp_path / "data/shop.sqlite3")) as database:
            statuses = database.execute("SELECT status FROM notifications_message ORDER BY id")
            assert (statuses.fetchall(), len(mail.emails)) == ([("sent",), ("pending",)], 1)


@pytest.mark.usefixtures("migrated")
def test_a_second_serve_leaves_the_first_ones_address(tmp_path):
    with Deployment(tmp_path) as shop:
        shop.serve()
        shop.start("second", *shop.program, "serve", f"--port={free_port()}")
        wait_for(lambda: "already running" in shop.output("second"), "the second to start")
        assert (tmp_path / "data/address").read_text() == shop.url


def test_a_full_disk_is_warned_of_and_named_and_loses_nothing(tmp_path):
    if not full_disk.can_make_a_disk():
        pytest.skip("This computer does not allow `unshare --user`")
    assert full_disk.drill(tmp_path).broken == {}


@pytest.mark.usefixtures("migrated")
@EACH_SERVER
def test_a_request_past_the_limit_is_refused_before_it_is_sent(tmp_path, start):
    with Deployment(tmp_path) as shop:
        start(shop)
        with socket.create_connection(("127.0.0.1", shop.port), timeout=10) as upload:
            upload.sendall(b"POST /admin/ HTTP/1.1\r\nHost: x\r\nContent-Length: 99000000\r\n\r\n")
            assert b" 413 " in upload.recv(1000)


@pytest.mark.usefixtures("migrated")
def test_a_graceful_restart_of_gunicorn_drops_no_request(tmp_path):
    def keep_asking():
        statuses = []
        while not done.is_set():
            statuses.append(status_of(f"{shop.url}/healthz"))
        return statuses

    done = threading.Event()
    with Deployment(tmp_path) as shop, ThreadPoolExecutor(8) as pool:
        shop.gunicorn()
        visitors = [pool.submit(keep_asking) for _ in range(8)]
        try:
            for restarts in range(1, 5):
                shop.processes["web"].send_signal(signal.SIGHUP)
                wait_for(
                    lambda n=restarts: shop.output("web").count("Worker exiting") >= 2 * n, "it"
                )
        finally:
            done.set()
        assert {status for each in visitors for status in each.result()} == {200}
