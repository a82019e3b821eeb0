"""The production stack on loopback, with fake providers and a clock that skips the waiting."""

import hmac
import json
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag

import psycopg
import requests

from harness.dovecot import Dovecot
from harness.fake_shopify import FakeShopify
from harness.fakes import FakeMail, FakeTwilio
from harness.processes import Deployment
from harness.samples import order_body
from harness.servers import Postgres, Redis

WORKERS = ("worker-1", "worker-2")
# Longer than a provider's time-out, so that a lease is never taken from a live sender.
SENDER_GONE_SECONDS = 20
WEBHOOK_SECRET = "only-for-the-drill"
FIRST_WEB_ID = 5000


class Stack:
    def __init__(self, folder: Path, running: ExitStack) -> None:
        self.postgres, self.redis = (
            running.enter_context(Postgres()),
            running.enter_context(Redis()),
        )
        self.twilio, self.mail = (
            running.enter_context(FakeTwilio()),
            running.enter_context(FakeMail()),
        )
        self.dovecot = running.enter_context(Dovecot())
        self.database = self.postgres.new_database()
        settings = {"DATABASE_URL": self.database, "REDIS_URL": self.redis.url}
        settings |= {
            "EMAIL_URL": self.mail.url,
            "IMAP_URL": self.dovecot.url,
            **self.twilio.settings,
        }
        self.shopify = running.enter_context(FakeShopify())
        settings |= {"SHOPIFY_WEBHOOK_SECRET": WEBHOOK_SECRET, **self.shopify.settings}
        self.shop = running.enter_context(Deployment(folder, settings))
        self.shop.env["PUBLIC_URL"] = self.shop.url
        self.api = self.shop.api()
        self.closing = threading.Event()
        self.waiting_since: dict[tuple[Any, ...], float] = {}
        self.reported = 0

    def open(self) -> None:
        self.start_workers()
        self.shop.beat()
        self.start_web()
        always = {"quiet_from": "00:00", "quiet_until": "00:00"}
        self.api.call("PATCH", "workshop/", {"builders": 20, "benches": 20, **always})
        self.api.call("PATCH", "machines/cobalt/", {"price": "4200.00"})
        for task in (self.skip_waits, self.send_status_callbacks):
            threading.Thread(target=self._repeat, args=[task], daemon=True).start()

    def start_web(self) -> None:
        self.shop.gunicorn("--env=PGAPPNAME=web")

    def start_workers(self) -> None:
        for name in WORKERS:
            self.shop.worker(name)

    def sql(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        with psycopg.connect(self.database, connect_timeout=5) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else []

    def unfinished(self) -> list[tuple[Any, ...]]:
        return self.sql(
            "SELECT id, due_at, reason FROM notifications_message"
            " WHERE status IN ('pending', 'sending')"
        )

    def unwritten(self) -> list[tuple[Any, ...]]:
        """The last column says whether an attempt has ended, and set a time for the next."""
        return self.sql(
            "SELECT id, attempts, due_at > now() FROM shipping_writeback WHERE status = 'pending'"
        )

    def send_web_order(self, n: int) -> None:
        """It has only the fields that the shop reads. The tests send whole ones."""
        sample = order_body(n=n)
        customer, address = sample["customer"], sample["address"]
        line = {"id": n, "sku": "cobalt", "name": "G6 Cobalt", "title": "G6 Cobalt", "quantity": 1}
        order = {
            "id": FIRST_WEB_ID + n,
            "financial_status": "paid",
            "cancelled_at": None,
            **customer,
            "shipping_address": {
                "name": customer["name"],
                "address1": address["line1"],
                "city": address["town"],
                "zip": address["postcode"],
            },
            "line_items": [line | {"current_quantity": 1}],
        }
        self.shopify.add_order(order)
        body = json.dumps(order).encode()
        signature = b64encode(hmac.digest(WEBHOOK_SECRET.encode(), body, "sha256")).decode()
        headers = {"X-Shopify-Hmac-SHA256": signature, "X-Shopify-Topic": "orders/paid"}
        url = f"{self.shop.url}/hooks/shopify/"
        requests.post(url, body, headers=headers, timeout=30).raise_for_status()

    def skip_waits(self) -> None:
        """The shop has no switch that shortens a retry or a lease, so they end in the database."""
        for row in self.unfinished():
            pk, due_at, reason = row
            waited = time.monotonic() - self.waiting_since.setdefault(row, time.monotonic())
            # A recorded reason shows that the attempt to send has finished.
            if waited > (2 if reason else SENDER_GONE_SECONDS):
                self.end_waits("id = %s AND due_at = %s", pk, due_at)
        for row in self.unwritten():
            waited = time.monotonic() - self.waiting_since.setdefault(row, time.monotonic())
            self.sql(
                "UPDATE shipping_writeback SET due_at = now(), busy_until = NULL"
                " WHERE id = %s AND attempts = %s AND %s",
                *row[:2],
                waited > (2 if row[2] else SENDER_GONE_SECONDS),
            )

    def end_waits(self, where: str, *values: object) -> None:
        update = "UPDATE notifications_message SET due_at = now() WHERE due_at > now()"
        self.sql(f"{update} AND {where}", *values)

    def send_status_callbacks(self) -> None:
        """Sends a status callback for every second text. The shop must poll for the rest."""
        while self.reported < len(self.twilio.texts):
            text = self.twilio.texts[self.reported]
            text["status"] = "delivered"
            self.reported += 1
            if self.reported % 2 == 0:
                url = urldefrag(text["callback"]).url
                fields = {"MessageSid": text["sid"], "MessageStatus": "delivered"}
                requests.post(url, fields, headers=self.twilio.signed(url, fields), timeout=30)

    def _repeat(self, task: Callable[[], None]) -> None:
        while not self.closing.wait(1):
            with suppress(psycopg.OperationalError, requests.RequestException):
                task()


@contextmanager
def running_stack(folder: Path) -> Iterator[Stack]:
    with ExitStack() as running:
        stack = Stack(folder, running)
        running.callback(stack.closing.set)
        stack.open()
        yield stack
