"""Someone at a browser, and the authenticator app on their phone."""

import base64
import hmac
import re
import time

from django.test import Client

from tests.support.forms import press

PASSWORD = "a long enough one"


def sign_in(password=PASSWORD, *, name="kevin", address="192.0.2.1", going_to="/admin/"):
    page = Client(REMOTE_ADDR=address).get(going_to, follow=True)
    return press("Sign in", page, username=name, password=password)


def is_in(page):
    return page.client.get("/admin/").status_code == 200


class App:
    """RFC 6238, written here so that the tests do not take the library's word for it."""

    def __init__(self, page):
        self.key = base64.b32decode(re.search(r"secret=(\w+)", page.text)[1])

    @property
    def code(self):
        digest = hmac.digest(self.key, int(time.time() // 30).to_bytes(8), "sha1")
        start = digest[-1] % 16
        return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"


def codes_on(page):
    return re.findall(r'<li><code class="key">(\w+)<', page.text)
