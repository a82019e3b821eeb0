import socket
import sqlite3
from contextlib import closing

import pytest
import requests

from cobaltshop.logs import redact
from harness.processes import CELERY, Deployment
from harness.servers import wait_for

LINK = "/track/CB-ABC123/hunter2hunter2hunter2/"


@pytest.mark.parametrize(
    ("said", "logged"),
    [
        (f"GET {LINK}workload/", "GET /track/CB-ABC123/[link]/workload/"),
        ("to +447700900123 or 07700 900123", "to [phone] or [phone]"),
        ("?To=%2B447700900123&PageSize=50", "?To=[phone]&PageSize=50"),
        ("{'zoe+shop@example.com': 550}", "{'[email]': 550}"),
        ("redis://:hunter2@redis:6379/0", "redis://:[password]@redis:6379/0"),
        ("Authorization: Bearer abc123", "Authorization: Bearer [token]"),
        ("token fake-token", "token [secret]"),
        ("DETAIL:  Failing row contains (1, Ada).", "DETAIL: [row]"),
        ("2027-03-01 10:00:00,123 Message 41 of CB-ABC123",) * 2,
    ],
)
def test_secrets_and_personal_data_are_masked(settings, said, logged):
    settings.TWILIO_AUTH_TOKEN = "fake-token"
    assert redact(said) == logged


@pytest.mark.usefixtures("migrated")
@pytest.mark.slow
def test_gunicorn_logs_no_link_even_when_things_go_wrong(tmp_path):
    with Deployment(tmp_path, {"LOG_LEVEL": "INFO"}) as shop:
        shop.command("setup")
        shop.gunicorn()
        requests.get(f"{shop.url}/admin/?q=hunter2", timeout=30)
        with socket.create_connection(("127.0.0.1", shop.port)) as client:
            client.sendall(f"GET{LINK}\r\n\r\n".encode())
            client.recv(1000)
        # The page then fails, and the failure is logged with its address.
        [file] = tmp_path.rglob("*.sqlite3")
        with closing(sqlite3.connect(file)) as database:
            database.execute("DROP TABLE orders_order")
        assert requests.get(f"{shop.url}{LINK}", timeout=30).status_code >= 500
        assert "/track/CB-ABC123/[link]" in shop.output("web")
        assert "hunter2" not in shop.output("web")


@pytest.mark.usefixtures("migrated")
@pytest.mark.slow
def test_celery_logs_no_link_even_in_a_traceback(tmp_path, redis):
    with Deployment(tmp_path, {"REDIS_URL": redis.url, "LOG_LEVEL": "INFO"}) as shop:
        shop.command("setup")
        shop.worker()
        shop.start("call", *CELERY, "call", "sweep", f'--args=["{LINK}"]')
        wait_for(lambda: "KeyError" in shop.output("worker"), "the task to fail")
        assert "/track/CB-ABC123/[link]" in shop.output("worker")
        assert "hunter2" not in shop.output("worker")
