"""Simulated staff, who take orders through to dispatch over the API and retry failed requests."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import psycopg
import requests

from benchmarks.drill.stack import Stack
from harness.samples import email_from, order_body
from harness.servers import wait_for

TIMEOUT_SECONDS = 180
_MOVES = {
    "queued": ("start", None),
    "assembly": ("assembled", None),
    "memory_check": ("memory-check", {"installed_gb": 64, "speed_mts": 6000}),
    "stress_test": ("stress-tests", None),
    "final_check": ("pack", None),
}


class SimulatedStaff:
    def __init__(self, stack: Stack) -> None:
        self.stack, self.pool = stack, ThreadPoolExecutor(3)
        self.begun = 0
        self.from_web_shop: set[int] = set()
        self.acknowledged: list[str] = []
        self.failed_requests: list[str] = []
        self.work: list[Future[None]] = []

    def begin(self, orders: int, *, from_web_shop: bool = False) -> None:
        numbers = range(self.begun, self.begun + orders)
        self.from_web_shop.update(numbers if from_web_shop else ())
        self.work += [self.pool.submit(self._take_to_dispatch, n) for n in numbers]
        self.begun += orders

    def finish(self) -> None:
        while self.work:
            self.work.pop().result()

    def _take_to_dispatch(self, n: int) -> None:
        """Each buyer writes once, and pays a deposit by phone.

        Of every ten machines, one is collected and another comes back for a repair.
        """
        self._send("POST", "gpus/", {"serial": f"DRILL-{n:04}"})
        order = self._web_order(n) if n in self.from_web_shop else self._phone_order(n)
        self.acknowledged.append(order["reference"])
        if n not in self.from_web_shop:
            path = f"orders/{order['reference']}/payments/"
            self._send("POST", path, {"amount": "1000"}, Idempotency_Key=f"{n}").raise_for_status()
        email = email_from(f"buyer{n}@example.com", "Thank you")
        self.stack.dovecot.deliver(email.as_bytes(), datetime.now(UTC))
        self._see_off(build := order["items"][0]["build"], n, is_collection=self._collects(n))
        if n % 10 == 7:
            self._see_off(self._repair(build), n + 1000)

    def _collects(self, n: int) -> bool:
        return n % 10 == 3 and n not in self.from_web_shop

    def _phone_order(self, n: int) -> Any:
        body = order_body(
            n=n, delivery={"method": "collection" if self._collects(n) else "courier"}
        )
        placed = self._send("POST", "orders/", body, Idempotency_Key=f"drill-{n}")
        placed.raise_for_status()
        path = f"orders/{placed.json()['reference']}/"
        self._send("POST", f"{path}confirm/")
        return self._send("GET", path).json()

    def _web_order(self, n: int) -> Any:
        self.stack.send_web_order(n)

        def placed() -> Any:
            return self._send("GET", f"orders/?q=buyer{n}@example.com").json()["results"]

        wait_for(placed, "a web order to be placed", TIMEOUT_SECONDS)
        return placed()[0]

    def _repair(self, build: dict[str, Any]) -> Any:
        self._send("POST", f"builds/{build['id']}/returns/", {"kind": "warranty", "reason": "Fan"})
        [found] = self._send("GET", f"returns/?order={build['order']}").json()["results"]
        self._send("POST", f"returns/{found['id']}/receive/")
        decided = self._send("POST", f"returns/{found['id']}/decide/", {"outcome": "repair"})
        return self._send("GET", f"builds/{decided.json()['work']}/").json()

    def _see_off(self, build: dict[str, Any], n: int, *, is_collection: bool = False) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not build["dispatched_at"]:
            if is_collection and build["stage"] == "ready":
                reply = self._send(
                    "POST", f"builds/{build['id']}/collected/", {"collected_by": "Driver"}
                )
            else:
                reply = self._move(build, n)
            if time.monotonic() > deadline:
                raise TimeoutError(f"{build['order']} is stuck: {reply.text}")
            # After a lost reply the move may have been made already, and is then refused.
            build = (reply if reply.ok else self._send("GET", f"builds/{build['id']}/")).json()

    def _move(self, build: dict[str, Any], n: int) -> requests.Response:
        if build["stage"] == "stress_test" and (test := build["stress_test"]):
            self._let_a_day_pass(test["id"])
            return self._send("POST", f"stress-tests/{test['id']}/result/", {"passed": True})
        parcel = {"carrier": "dpd", "tracking_number": f"1550{n:010}"}
        move, body = _MOVES.get(build["stage"], ("dispatch", parcel))
        return self._send("POST", f"builds/{build['id']}/{move}/", body)

    def _let_a_day_pass(self, test_id: int) -> None:
        with suppress(psycopg.OperationalError):
            self.stack.sql(
                "UPDATE builds_stresstest SET started_at = now() - interval '25h' WHERE id = %s",
                test_id,
            )

    def _send(self, method: str, path: str, body: Any = None, **headers: str) -> requests.Response:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            with suppress(requests.RequestException):
                if (reply := self.stack.api.send(method, path, body, **headers)).status_code < 500:
                    return reply
            self.failed_requests.append(path)
            time.sleep(0.5)
        raise TimeoutError(f"{method} {path} never got an answer.")
