import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import pytest
import requests

from harness.fakes import FakeTwilio
from harness.processes import Deployment
from harness.samples import order_body
from harness.servers import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("migrated")]


def test_kill_9_in_mid_send_and_mid_order_loses_nothing_and_repeats_nothing(tmp_path):
    with FakeTwilio() as twilio, Deployment(tmp_path, twilio.settings) as shop:
        shop.serve()
        api, acknowledged = shop.api(), []
        api.call("PATCH", "workshop/", {"quiet_from": "00:00", "quiet_until": "00:00"})
        twilio.script.append("stall")
        for n in (1, 2):
            by_text = order_body(customer={"name": "Ada", "phone": f"07700 90000{n}"})
            api.post(f"orders/{api.post('orders/', by_text)['reference']}/confirm/")
        wait_for(lambda: twilio.texts, "a text to stall")

        def keep_ordering():
            with suppress(requests.RequestException):
                for n in count(3):
                    acknowledged.append(api.post("orders/", order_body(n=n % 1000))["reference"])

        with ThreadPoolExecutor() as pool:
            ordering = pool.submit(keep_ordering)
            wait_for(lambda: len(acknowledged) > 5 or ordering.done(), "some orders")
            shop.kill("web")
        ordering.result()

        # The dead sender's three-minute lease runs out in the database.
        with closing(sqlite3.connect(tmp_path / "data/shop.sqlite3")) as database, database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            database.execute("UPDATE notifications_message SET due_at = created_at")
        shop.serve()

        def statuses():
            return [m["status"] for m in api.get("messages/?kind=confirmed")["results"]]

        wait_for(lambda: statuses() == ["sent", "sent"], "both texts to be accounted for")
        assert sorted(text["to"] for text in twilio.texts) == ["+447700900001", "+447700900002"]
        assert all(api.get(f"orders/{reference}/")["items"] for reference in acknowledged)
        assert shop.output("web").count("password:") == 1
