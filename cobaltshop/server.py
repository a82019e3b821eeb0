"""The HTTP server: Waitress, which `serve` runs.

Waitress reads a whole request before it gives it a thread, so a stalled upload costs only a socket.
"""

import select
import time
from collections.abc import Callable
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask, ThreadedTaskDispatcher
from waitress.utilities import RequestEntityTooLarge

from cobaltshop.server_rules import (
    DOWNLOAD_PATIENCE_S,
    MAX_CONNECTIONS,
    MAX_REQUEST_BYTES,
    MAX_UNFINISHED_BYTES,
    MAX_UNREAD_BYTES,
    PATIENCE_S,
    POOLS,
    SLOWEST_BYTES_PER_S,
    THREADS_EACH,
    TOO_LARGE,
    pool_for,
)


class Refusal(ErrorTask):
    def execute(self) -> None:
        if isinstance(error := getattr(self.request, "error", None), RequestEntityTooLarge):
            error.body = TOO_LARGE
        super().execute()


class Connection(HTTPChannel):
    """Counts a request that trickles in as one that has stopped."""

    began_at, bytes_so_far = 0.0, 0
    error_task_class = Refusal

    def received(self, data: bytes) -> bool:
        if self.request is None:
            self.began_at, self.bytes_so_far = time.time(), 0
        self.bytes_so_far += len(data)
        earned_until = self.began_at + self.bytes_so_far / SLOWEST_BYTES_PER_S
        self.last_activity = min(self.last_activity, earned_until)
        return super().received(data)

    @property
    def waits_for_client(self) -> bool:
        return self.will_close or not self.requests

    def has_timed_out(self, now: float) -> bool:
        patience = DOWNLOAD_PATIENCE_S if self.total_outbufs_len else PATIENCE_S
        return self.waits_for_client and now - self.last_activity > patience


class ThreadPools(ThreadedTaskDispatcher):
    def __init__(self) -> None:
        super().__init__()
        self.pools = {name: ThreadedTaskDispatcher() for name in POOLS}
        for pool in self.pools.values():
            pool.set_thread_count(THREADS_EACH)

    def add_task(self, task: Any) -> None:
        # A client that asks for more without reading its replies would in the end block a thread.
        if task.total_outbufs_len > MAX_UNREAD_BYTES:
            task.will_close = True
            return
        # A request that could not be parsed has no method or path.
        method, path = (getattr(task.requests[0], name, "") for name in ("command", "path"))
        pool = pool_for(method, path, "AUTHORIZATION" in getattr(task.requests[0], "headers", {}))
        self.pools[pool].add_task(task)


class Server:
    def __init__(self, application: Any, host: str, port: int) -> None:
        self.sockets: dict[int, Any] = {}
        create_server(
            application,
            map=self.sockets,
            _dispatcher=ThreadPools(),
            connection_limit=MAX_CONNECTIONS,
            max_request_body_size=MAX_REQUEST_BYTES,
            max_request_header_size=32_768,
            # PROXY_COUNT decides how far these headers are trusted.
            clear_untrusted_proxy_headers=False,
            host=host,
            port=port,
        )
        self.listeners: list[Any] = [
            s for s in self.sockets.values() if isinstance(s, BaseWSGIServer)
        ]
        for listener in self.listeners:
            listener.channel_class = Connection

    @property
    def port(self) -> int:
        return int(self.listeners[0].effective_port)

    @property
    def connections(self) -> list[Connection]:
        return [each for each in self.sockets.values() if isinstance(each, Connection)]

    def run_while(self, wanted: Callable[[], object]) -> None:
        """`wanted` is asked at least once a second."""
        while wanted():
            wasyncore.loop(1, hasattr(select, "poll"), self.sockets, count=1)
            self._make_room()

    def finish(self, seconds: float) -> None:
        """Takes no more connections, and answers the requests that it already has."""
        for listener in self.listeners:
            listener.accepting = False
        deadline = time.monotonic() + seconds
        self.run_while(
            lambda: (
                time.monotonic() < deadline
                and any(each.requests or each.total_outbufs_len for each in self.connections)
            )
        )

    def _make_room(self) -> None:
        """Whoever has kept the shop waiting for longest gives way, so that others can connect."""
        now = time.time()
        for connection in self.connections:
            if connection.has_timed_out(now):
                connection.handle_close()
        waiting = [each for each in self.connections if each.waits_for_client]
        uploads = [each for each in waiting if each.request is not None]
        if sum(each.bytes_so_far for each in uploads) > MAX_UNFINISHED_BYTES:
            min(uploads, key=lambda each: each.began_at).handle_close()
        elif waiting and len(self.sockets) >= MAX_CONNECTIONS - 1:
            min(waiting, key=lambda each: each.last_activity).handle_close()
