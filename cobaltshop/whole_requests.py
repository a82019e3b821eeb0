"""WSGI middleware for gunicorn, whose threads would otherwise wait on an upload for ever.

gunicorn has many threads, and the shop has a few database connections. A thread borrows one only
when it has read a whole request, and gives it back before it writes the reply.
"""

import socket
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import LifoQueue
from tempfile import SpooledTemporaryFile
from time import monotonic, sleep
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from cobaltshop import server_rules as rules

_PIECE = 16_000


@dataclass(eq=False)
class _Upload:
    connection: socket.socket
    began_at: float = field(default_factory=monotonic)
    size: int = 0

    def is_behind(self, now: float) -> bool:
        return now > self.began_at + rules.PATIENCE_S + self.size / rules.SLOWEST_BYTES_PER_S

    def hang_up(self) -> None:
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)


def _pool() -> LifoQueue[BaseDatabaseWrapper]:
    """The connection that was used last is lent first, because its caches are warm."""
    pool = LifoQueue[BaseDatabaseWrapper]()
    for _ in range(rules.THREADS_EACH):
        connection = connections.create_connection(DEFAULT_DB_ALIAS)
        connection.inc_thread_sharing()
        pool.put(connection)
    return pool


class WholeRequests:
    def __init__(self, application: WSGIApplication, most_uploads: int) -> None:
        self.application, self.most_uploads = application, most_uploads
        self.pools = {name: _pool() for name in rules.POOLS}
        self.uploads: list[_Upload] = []
        self.lock = threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with SpooledTemporaryFile(500_000) as body:
            if refusal := self._read(environ, body):
                start_response(refusal[0], [("Content-Type", "text/plain")])
                return [refusal[1].encode()]
            method, path = environ["REQUEST_METHOD"], environ["PATH_INFO"]
            pool = self.pools[rules.pool_for(method, path, "HTTP_AUTHORIZATION" in environ)]
            connections[DEFAULT_DB_ALIAS] = borrowed = pool.get()
            try:
                return self.application(environ, start_response)
            finally:
                del connections[DEFAULT_DB_ALIAS]
                pool.put(borrowed)

    def _read(self, environ: WSGIEnvironment, body: IO[bytes]) -> tuple[str, str] | None:
        promised = int(environ.get("CONTENT_LENGTH") or 0)
        if not (promised or "HTTP_TRANSFER_ENCODING" in environ):
            return None
        upload, is_whole = _Upload(environ["gunicorn.socket"]), False
        self._make_room(upload)
        with suppress(OSError):
            while max(promised, upload.size) <= rules.MAX_REQUEST_BYTES and not is_whole:
                upload.size += (count := body.write(environ["wsgi.input"].read(_PIECE)))
                is_whole = not count
        with self.lock, suppress(ValueError):
            self.uploads.remove(upload)
        if max(promised, upload.size) > rules.MAX_REQUEST_BYTES:
            return "413 Content Too Large", rules.TOO_LARGE
        if not is_whole or upload.size < promised:
            upload.hang_up()
            return "408 Request Timeout", "The request stopped part way, so nothing was stored."
        body.seek(0)
        environ |= {"wsgi.input": body, "CONTENT_LENGTH": str(upload.size)}
        return None

    def _make_room(self, newcomer: _Upload | None = None) -> None:
        """Whoever has kept the shop waiting for longest gives way, so that others can connect."""
        with self.lock:
            self.uploads += filter(None, [newcomer])
            now, held = monotonic(), sum(each.size for each in self.uploads)
            is_crowded = len(self.uploads) > self.most_uploads or held > rules.MAX_UNFINISHED_BYTES
            for upload in {
                *self.uploads[:is_crowded],
                *(u for u in self.uploads if u.is_behind(now)),
            }:
                self.uploads.remove(upload)
                upload.hang_up()

    def _watch(self) -> None:
        while True:
            sleep(1)
            self._make_room()
