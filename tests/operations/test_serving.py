"""These tests need a real process, because settings are read only once, at start-up."""

import re

import pytest
import requests

from harness.fakes import FakeMail
from harness.processes import Deployment
from harness.servers import wait_for

pytestmark = pytest.mark.slow


def sign_in(shop, username, password):
    visitor = requests.Session()
    url = f"{shop.url}/admin/login/"
    token = visitor.get(url, timeout=30).cookies.values()[0]
    form = {"username": username, "password": password, "csrfmiddlewaretoken": token}
    return "Sign out" in visitor.post(url, form, timeout=30).text


def printed(shop, pattern):
    return wait_for(lambda: re.search(pattern, shop.output("web")), "the logins")[1]


@pytest.mark.usefixtures("migrated")
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_cookies_and_hsts_follow_the_public_address(tmp_path, scheme):
    with Deployment(tmp_path, {"PUBLIC_URL": f"{scheme}://shop.example.com"}) as shop:
        shop.serve()
        proxied = {"X-Forwarded-Proto": scheme}
        headers = requests.get(f"{shop.url}/admin/login/", headers=proxied, timeout=30).headers
    secure = "Secure" in headers["Set-Cookie"], "Strict-Transport-Security" in headers
    assert secure == (scheme == "https",) * 2


def test_the_demo_and_a_real_shop_share_nothing(tmp_path):
    with FakeMail() as mail, Deployment(tmp_path, {"EMAIL_URL": mail.url}) as shop:
        shop.serve("demo")
        demo_password = printed(shop, r"Password +(\S+)")
        assert sign_in(shop, "owner", demo_password)
        assert not (tmp_path / "data").exists()
        shop.kill("web")

        shop.serve()
        assert sign_in(shop, "owner", printed(shop, r"password: (\S+)"))
        assert not sign_in(shop, "owner", demo_password)
        assert shop.api().get("orders/")["results"] == []
        shop.kill("web")

        shop.serve()
        wait_for(lambda: shop.output("web").count("Ctrl-C") == 3, "the third start")
        assert shop.output("web").count("password:") == 1
    assert mail.emails == []
