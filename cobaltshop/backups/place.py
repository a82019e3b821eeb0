"""The second place: a folder or S3-compatible storage.

20270301T100000Z-SHOP.zip   a copy of everything but the files, as `sealed.py` describes
files/NAME.age              each photo or file, once
erased/HASH                 a mark for each record that has been erased
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from workshop.connections import Connections
from workshop.errors import Refused

FILES, ERASED = "files", "erased"
# Every copy is kept for the first of these, each day's last for the next, and then each month's.
ALL_FOR, DAILY_FOR, MONTHLY_FOR = timedelta(days=2), timedelta(days=30), timedelta(days=366)
ANOTHER_SHOPS = "It holds another shop's copies. Restore from it, or choose an empty place."
TIMEOUT = timedelta(seconds=60)
_COPY = re.compile(r"(\d{8}T\d{6}Z)-(\w{8})\.zip")


class Copy(NamedTuple):
    taken_at: datetime
    shop_id: str

    @property
    def name(self) -> str:
        return f"{self.taken_at.astimezone(UTC):%Y%m%dT%H%M%SZ}-{self.shop_id}.zip"


def to_thin_out(copies: Collection[Copy], now: datetime) -> list[Copy]:
    kept: dict[object, Copy] = {}
    for copy in sorted(copies):
        age, day = now - copy.taken_at, copy.taken_at.date()
        if age < MONTHLY_FOR:
            kept[copy if age < ALL_FOR else day if age < DAILY_FOR else (day.year, day.month)] = (
                copy
            )
    return [copy for copy in copies if copy not in kept.values()]


class Place:
    """Every failure is raised as `Refused`, in words that say what to check."""

    def __init__(self, address: str, given: Connections, *, create: bool = False) -> None:
        with _explained():
            self._store = _store(address, given, create)

    def copies(self) -> list[Copy]:
        """Newest first."""
        found = filter(None, map(_COPY.fullmatch, self.names()))
        return sorted((Copy(datetime.fromisoformat(m[1]), m[2]) for m in found), reverse=True)

    def names(self, folder: str | None = None) -> set[str]:
        with _explained():
            listed = self._store.list_with_delimiter(folder)["objects"]
        return {each["path"].rpartition("/")[2] for each in listed}

    def put(self, name: str, content: bytes | Path) -> None:
        """It appears whole or not at all."""
        with _explained():
            self._store.put(name, content, max_concurrency=2)

    def get(self, name: str) -> bytes:
        with _explained():
            return bytes(self._store.get(name).bytes())

    def fetch(self, name: str, into: Path) -> None:
        with _explained(), into.open("wb") as file:
            file.writelines(self._store.get(name).stream(min_chunk_size=1_000_000))

    def delete(self, name: str) -> None:
        with _explained():
            self._store.delete(name)

    def check(self) -> None:
        self.put("test", b"test")
        is_same = self.get("test") == b"test"
        self.delete("test")
        if not is_same:
            raise Refused("What was written there did not read back the same.")


def _store(address: str, given: Connections, create: bool) -> Any:
    # The library is loaded only by the process that needs it.
    from obstore.store import LocalStore, S3Store  # noqa: PLC0415

    if not address.startswith("s3://"):
        if "://" in address:
            raise Refused("Give a folder, or an address like s3://bucket/prefix.")
        folder = Path(address).expanduser()
        if create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return LocalStore(folder.resolve(strict=True))
    # With no keys, the library would go looking for some at a cloud's metadata address.
    if not (given["AWS_ACCESS_KEY_ID"] and given["AWS_SECRET_ACCESS_KEY"]):
        raise Refused("S3 storage needs an access key and its secret.")
    bucket, _, prefix = address.removeprefix("s3://").partition("/")
    endpoint: dict[str, Any] = (
        {"endpoint": given["AWS_ENDPOINT_URL"]} if given["AWS_ENDPOINT_URL"] else {}
    )
    return S3Store(
        bucket,
        prefix=prefix.strip("/") or None,
        access_key_id=given["AWS_ACCESS_KEY_ID"],
        secret_access_key=given["AWS_SECRET_ACCESS_KEY"],
        region=given["AWS_REGION"] or "us-east-1",
        client_options={
            "allow_http": True,
            "timeout": 5 * TIMEOUT,
            "read_timeout": TIMEOUT,
            "connect_timeout": TIMEOUT / 12,
        },
        retry_config={"max_retries": 1, "retry_timeout": TIMEOUT / 2},
        **endpoint,
    )


@contextmanager
def _explained() -> Iterator[None]:
    from obstore.exceptions import BaseError  # noqa: PLC0415

    try:
        yield
    except (BaseError, OSError, ValueError) as error:
        said = f"{type(error).__name__} {error}".lower()
        why = next((why for signs, why in _CAUSES if re.search(signs, said)), _OTHERWISE)
        raise Refused(why) from None


_CAUSES = [
    ("no space|quota|storagefull|insufficient storage", "It is full."),
    (
        "invalidaccesskey|signature|forbidden|unauthenticated",
        "It refused the access key or its secret.",
    ),
    ("permission|read-only", "The shop is not allowed to write there."),
    ("redirect|authorizationheadermalformed", "The bucket is in another region."),
    (
        "nosuchbucket|not ?found|notadirectory|not a directory|fileexists",
        "There is no such folder, bucket or file.",
    ),
]
_OTHERWISE = "It could not be reached, or did not answer in time. Check its address."
