import subprocess

import pytest
from django.core.checks import run_checks

from cobaltshop import environment
from harness.processes import CELERY, COBALTSHOP, GUNICORN, Deployment

VALID_SETTINGS = {
    "PUBLIC_URL": "https://orders.example.com",
    "EMAIL_URL": "smtp+tls://shop%40example.com:pass%2Fword@smtp.example.com:587",
    "DEFAULT_FROM_EMAIL": "Cobalt Workstations <orders@example.com>",
    "TWILIO_ACCOUNT_SID": "AC" + "0" * 32,
    "TWILIO_AUTH_TOKEN": "0" * 32,
    "TWILIO_FROM": "+447700900000",
}


@pytest.mark.slow
def test_a_well_set_up_shop_gets_no_warning(tmp_path):
    done = Deployment(tmp_path, VALID_SETTINGS).command("check", "--deploy", "--fail-level=WARNING")
    assert "no issues" in done.stdout


def test_a_new_shop_is_told_of_each_setting_that_it_lacks(db):
    warnings = run_checks(include_deployment_checks=True)
    assert {w.msg.split()[0] for w in warnings if w.id.startswith("cobaltshop")} == set(
        VALID_SETTINGS
    )


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("SECRET_KEY", {"SECRET_KEY": "secret"}),
        ("PUBLIC_URL is not https", {"PUBLIC_URL_IS_SET": True}),
        ("PROXY_COUNT", {"PUBLIC_URL_IS_SET": True, "PUBLIC_URL": "https://example.com"}),
        ("EMAIL_URL is not encrypted", {"EMAIL_URL": "smtp://smtp.example.com"}),
        ("TWILIO_ACCOUNT_SID should", {"TWILIO_ACCOUNT_SID": "SK123"}),
        ("TWILIO_FROM should", {"TWILIO_FROM": "07700 900123"}),
        ("TWILIO_FROM should", {"TWILIO_FROM": "CobaltWorkstations"}),
        ("TWILIO_API_URL", {"TWILIO_API_URL": "http://127.0.0.1:8099"}),
        ("does not verify", {"REDIS_URL": "rediss://example.com/0?ssl_cert_reqs=none"}),
        ("BACKUPS_KEPT", {"BACKUPS_KEPT": 0}),
        ("SHOPIFY_WEBHOOK_SECRET", {"SHOPIFY_WEBHOOK_SECRET": "secret"}),
        ("TRACKING_URL_ROYAL_MAIL", {"TRACKING_URLS": {"royal-mail": "https://example.com"}}),
    ],
)
def test_an_unsafe_setting_is_named(db, settings, name, changes):
    def named():
        return any(name in warning.msg for warning in run_checks(include_deployment_checks=True))

    assert not named()
    for setting, value in changes.items():
        setattr(settings, setting, value)
    assert named()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "name", "value"),
    [
        ([*COBALTSHOP, "serve"], "PUBLIC_URL", "orders.example.com"),
        ([*COBALTSHOP, "check"], "DATABASE_URL", "mysql://shop:hunter2@localhost/shop"),
        ([*COBALTSHOP, "sweep"], "EMAIL_URL", "smtp://shop:hunter2/x@localhost"),
        ([*COBALTSHOP, "sweep"], "REDIS_URL", "localhost:6379"),
        ([*COBALTSHOP, "sweep"], "LOG_LEVEL", "loud"),
        (GUNICORN, "PROXY_COUNT", "-1"),
        ([*CELERY, "worker"], "PROXY_COUNT", "one"),
    ],
)
def test_an_unusable_setting_gets_a_one_line_error_that_hides_its_value(
    tmp_path, program, name, value
):
    env = Deployment(tmp_path, {name: value}).env
    done = subprocess.run(
        program, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=90
    )
    [line] = done.stderr.splitlines()
    assert (done.returncode, line.split()[0], "hunter2" in line) == (1, name, False)


@pytest.mark.parametrize(
    "value",
    [
        *("ftp://example.com", "https://", "https://[oops", "https://example.com:port"),
        *("https://example.com/shop", "https://example.com?x", "https://a b.example.com"),
    ],
)
def test_a_public_address_that_would_break_links_is_refused(monkeypatch, value):
    monkeypatch.setenv("PUBLIC_URL", value)
    with pytest.raises(SystemExit, match="PUBLIC_URL"):
        environment.public_url()


@pytest.mark.parametrize("value", ["shop", "postgres://", "postgres://h:port/shop", "sqlite://"])
def test_a_database_address_that_cannot_keep_orders_is_refused(tmp_path, value):
    with pytest.raises(SystemExit, match="DATABASE_URL"):
        environment.database(value, tmp_path)


@pytest.mark.slow
def test_a_corrupt_database_file_gets_a_one_line_error(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/shop.sqlite3").write_text("Not a database. " * 100)
    [line] = Deployment(tmp_path).command("sweep", check=False).stderr.splitlines()
    assert "database could not be used" in line
