import re

import pytest
import requests

from cobaltshop.backups import archive
from harness.processes import Api, Deployment
from harness.samples import MAX, order_body

pytestmark = pytest.mark.slow


def test_a_running_embedded_shop_moves_to_postgres(tmp_path, postgres):
    first, second = tmp_path / "first.backup", tmp_path / "second.backup"
    with Deployment(tmp_path / "small") as small:
        small.serve()
        api = small.api()
        api.post("gpus/", {"serial": "SN-1"})
        reference = api.post("orders/", order_body(MAX, notes="Zoë\n🎉"))["reference"]
        link = api.post(f"orders/{reference}/confirm/")["tracking_url"].removeprefix(small.url)
        small.command("backup", str(first))
        password = re.search(r"password: (\S+)", small.output("web"))[1]

    with Deployment(tmp_path / "large", {"DATABASE_URL": postgres.new_database()}) as large:
        large.command("setup")
        large.gunicorn()
        large.command("restore", str(first))
        large.command("backup", str(second))
        assert _contents(second) == _contents(first)

        api = Api(large.url, api.headers["Authorization"].removeprefix("Bearer "))
        assert api.post("orders/", order_body(n=2))["reference"] != reference
        assert reference in requests.get(large.url + link, timeout=30).text
        assert _sign_in(large.url, "owner", password).url == f"{large.url}/admin/"


def _contents(path):
    """Each database sorts text keys in its own way, and a restore puts invoice numbers in doubt."""
    contents = {}
    for table in archive.read(path):
        rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        rows.sort(key=lambda row: row[table.columns[0]])
        contents[table.label] = [row | {"numbers_in_doubt_since": None} for row in rows]
    return contents


def _sign_in(url, username, password):
    with requests.Session() as browser:
        page = browser.get(f"{url}/admin/")
        form = {"username": username, "password": password}
        return browser.post(page.url, form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
