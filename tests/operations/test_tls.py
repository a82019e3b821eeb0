"""Real TLS to the mail server and to Redis, and the project's Caddyfile in front of the shop."""

import re
import ssl
import subprocess
import sys

import pytest
import requests
import trustme
from aiosmtpd.smtp import AuthResult

from harness.fakes import FakeMail, FakeTwilio
from harness.processes import Deployment
from harness.samples import order_body
from harness.servers import Redis, free_port, wait_for
from harness.stalls import stalled_uploads
from tests.support.needs import program

pytestmark = pytest.mark.slow


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.file = str(tmp_path / "authority.pem")
    authority.cert_pem.write_to_path(authority.file)
    return authority


@pytest.fixture
def certificate(tmp_path, authority):
    def issue(kind="right"):
        signer = trustme.CA() if kind == "untrusted" else authority
        issued = signer.issue_cert("other.example.com" if kind == "misnamed" else "127.0.0.1")
        issued.private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
        return tmp_path / "server.pem"

    return issue


def check_password(server, session, envelope, mechanism, given):
    right = (given.login, given.password) == (b"shop@example.com", b"pass/word")
    return AuthResult(success=right, handled=False)


def mail_server(scheme, certificate, authenticator=check_password):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    if scheme == "smtp+tls":
        options = {"tls_context": context, "require_starttls": True, "auth_required": True}
    else:
        # aiosmtpd counts only STARTTLS as encryption.
        options = {"ssl_context": context, "auth_require_tls": False}
    return FakeMail(authenticator=authenticator, **options)


@pytest.fixture
def send_through(shop, settings, authority, monkeypatch):
    def send(mail, scheme, password="pass%2Fword"):
        monkeypatch.setenv("SSL_CERT_FILE", authority.file)
        settings.EMAIL_URL = f"{scheme}://shop%40example.com:{password}@127.0.0.1:{mail.port}"
        order = shop.order()
        shop.send()
        return order.messages.get(channel="email")

    return send


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
@pytest.mark.parametrize(
    ("kind", "password", "why"),
    [
        ("right", "pass%2Fword", ""),
        ("right", "wrong", "refused the shop (535)"),
        ("untrusted", "pass%2Fword", "certificate"),
        ("misnamed", "pass%2Fword", "certificate"),
    ],
)
def test_email_goes_only_to_a_server_that_proves_who_it_is(
    send_through, certificate, scheme, kind, password, why
):
    with mail_server(scheme, certificate(kind)) as mail:
        message = send_through(mail, scheme, password)
    assert (message.status, len(mail.emails)) == (("failed", 0) if why else ("sent", 1))
    assert why in message.reason


def test_the_wrong_kind_of_encryption_is_named(send_through, certificate):
    with mail_server("smtp+tls", certificate()) as mail:
        assert "encryption" in send_through(mail, "smtp+ssl").reason


def test_microsofts_refusal_of_passwords_says_what_to_do(send_through, certificate):
    reply = "550 5.7.30 Basic authentication is not supported for Client Submission."
    refuse = AuthResult(success=False, handled=False, message=reply)
    with mail_server("smtp+tls", certificate(), lambda *given: refuse) as mail:
        message = send_through(mail, "smtp+tls")
    assert (message.status, "no longer takes a password" in message.reason) == ("failed", True)


CONNECT = "from cobaltshop.celery import app; app.connection().ensure_connection(max_retries=0)"


@pytest.mark.usefixtures("migrated")
@pytest.mark.parametrize(
    ("kind", "query", "connects"),
    [
        ("right", "", True),
        ("untrusted", "", False),
        ("misnamed", "", False),
        ("untrusted", "?ssl_cert_reqs=CERT_NONE", True),
    ],
)
def test_redis_must_prove_who_it_is_to_celery_and_to_the_health_check(
    tmp_path, authority, certificate, kind, query, connects
):
    program("redis-server")
    with Redis(certificate(kind)) as redis:
        env = {"REDIS_URL": redis.url + query, "SSL_CERT_FILE": authority.file}
        with Deployment(tmp_path, env) as shop:
            celery = subprocess.run(
                [sys.executable, "-c", CONNECT], env=shop.env, capture_output=True, text=True
            )
            shop.serve()
            broker = requests.get(f"{shop.url}/healthz", timeout=30).json()["broker"]
    assert (celery.returncode == 0, broker == "ok") == (connects, connects), celery.stderr
    assert ("CERTIFICATE_VERIFY_FAILED" in celery.stderr) != connects


@pytest.mark.usefixtures("migrated")
def test_the_shop_works_behind_caddy_which_logs_no_tracking_link(tmp_path, authority, certificate):
    program("caddy")
    port, visitor = free_port(), requests.Session()
    public = f"https://127.0.0.1:{port}"
    visitor.verify, visitor.trust_env = authority.file, False
    with (
        FakeTwilio() as twilio,
        Deployment(tmp_path, {"PUBLIC_URL": public, **twilio.settings}) as shop,
    ):
        password = re.search(r"password: (\S+)", shop.command("setup").stdout)[1]
        shop.gunicorn()
        shop.caddy(port, certificate())

        form = visitor.get(f"{public}/admin/login/")
        assert "Strict-Transport-Security" in form.headers
        token = form.cookies.values()[0]
        typed = {"username": "owner", "password": password, "csrfmiddlewaretoken": token}
        assert "Sign out" in visitor.post(form.url, typed, headers={"Origin": public}).text

        hook, text = (
            f"{public}/hooks/twilio/inbound/",
            {"MessageSid": "SM1", "From": "+447700900123", "Body": "STOP"},
        )
        assert visitor.post(hook, text, headers=twilio.signed(hook, text)).status_code == 200

        link = shop.api().post("orders/", order_body())["tracking_url"]
        assert link.startswith(public)
        with stalled_uploads(port, 16, ssl.create_default_context(cafile=authority.file)):
            assert visitor.get(link, timeout=10).status_code == 200
        shop.kill("web")
        assert visitor.get(link, headers={"Referer": link}).status_code == 502
        wait_for(lambda: '"status":502' in shop.output("caddy"), "Caddy to log the error")
        assert link.rstrip("/").rpartition("/")[2] not in shop.output("caddy")
