"""Throwaway HTTP, PostgreSQL, Redis and S3 servers on free loopback ports."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self, TypeVar

import psycopg

T = TypeVar("T")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(ready: Callable[[], T | None], what: str, seconds: float = 90) -> T:
    deadline = time.monotonic() + seconds
    while not (result := ready()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.1)
    return result


class FakeSite:
    """Its handler finds it as `self.fake`, and must stop stalling once `closing` is set."""

    def __init__(self, handler: type[BaseHTTPRequestHandler]) -> None:
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), type("H", (handler,), {"fake": self}))
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()


class Postgres:
    def __init__(self, *, durable: bool = True) -> None:
        self.port, self.durable = free_port(), durable
        self.folder = Path(tempfile.mkdtemp(prefix="cobaltshop-postgres-"))
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None

    @staticmethod
    def programs() -> Path | None:
        """Debian keeps the server's programs off the PATH."""
        found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
        return next((Path(initdb).parent for initdb in found if initdb), None)

    def __enter__(self) -> Self:
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--username=shop", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        if (self.folder / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}" + ("" if self.durable else " -F")
        self._run("pg_ctl", "start", "--wait", f"--log={self.folder}/log", "-o", options)

    def stop(self) -> None:
        """Stops the server as abruptly as a power cut would."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, name: str = "postgres") -> str:
        return f"postgres://shop@127.0.0.1:{self.port}/{name}"

    def new_database(self) -> str:
        name = f"shop_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program: str, *args: str) -> None:
        command = [f"{self.programs()}/{program}", f"--pgdata={self.folder}", *args]
        subprocess.run(command, check=True, capture_output=True, user=self.user, cwd=self.folder)


class Redis:
    """It keeps nothing on disk, so a restart also wipes it."""

    def __init__(self, certificate: Path | None = None) -> None:
        """With a certificate, which holds its key too, it speaks only TLS."""
        self.port, self.certificate = free_port(), certificate
        self.url = f"{'rediss' if certificate else 'redis'}://127.0.0.1:{self.port}/0"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def start(self) -> None:
        command = ["redis-server", "--bind", "127.0.0.1", "--save", ""]
        if self.certificate:
            command += ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            command += ["--tls-cert-file", str(self.certificate)]
            command += ["--tls-key-file", str(self.certificate)]
        else:
            command += ["--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port), "Redis")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


class S3:
    """rclone's S3 server, which checks signatures, with one bucket that is a folder."""

    def __init__(self, folder: Path) -> None:
        self.port, self.bucket = free_port(), folder / "bucket"
        self.settings = {
            "BACKUP_TO": "s3://bucket/shop",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "the-access-key",
            "AWS_SECRET_ACCESS_KEY": "the-secret-key",
        }

    def __enter__(self) -> Self:
        self.bucket.mkdir(parents=True)
        options = [f"--addr=127.0.0.1:{self.port}", "--auth-key=the-access-key,the-secret-key"]
        command = ["rclone", "serve", "s3", "--config=/dev/null", *options, str(self.bucket.parent)]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port), "rclone", 20)
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()
        self.process.wait()
