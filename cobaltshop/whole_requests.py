"""WSGI middleware for gunicorn, whose threads would otherwise wait on an upload for ever.

gunicorn has many threads, which only read requests and write replies. The shop's own work is done
by a few others, each with its database connection, and they are given only whole requests.
"""

import socket
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from time import monotonic, sleep
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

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


class WholeRequests:
    def __init__(self, application: WSGIApplication, most_uploads: int) -> None:
        self.application, self.most_uploads = application, most_uploads
        self.pools = {name: ThreadPoolExecutor(rules.THREADS_EACH) for name in rules.POOLS}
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
            return pool.submit(self.application, environ, start_response).result()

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
