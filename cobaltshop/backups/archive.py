"""The backup file: gzipped lines of JSON. docs/reference/operations.md describes it.

{"format": "cobaltshop backup", "version": 1, "taken_at": ..., "migrations": [...]}
{"table": "orders.order", "columns": ["id", ...]}
[1, ...]
{"sha256": the digest of every line above}
"""

import base64
import gzip
import hashlib
import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from io import BufferedWriter
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from django.utils.duration import duration_iso_string

from workshop.errors import Invalid

FORMAT, VERSION = "cobaltshop backup", 1
TEMP_SUFFIX = ".unfinished"
NEWER_RELEASE_MESSAGE = (
    "It was made by a newer release of cobaltshop. Upgrade first, then restore it."
)
DAMAGED_MESSAGE = "It is damaged or cut short. Try another copy, or an earlier backup."
_FILE_PREFIX = f'{{"format":"{FORMAT}",'.encode()
_TABLE_PREFIX = b'{"table":'


@dataclass(frozen=True)
class Header:
    taken_at: datetime
    migrations: frozenset[str]
    # Only a backup that is about to be encrypted has these. They are the settings that the owner
    # entered, for a shop with another secret key, and the files that are kept beside it.
    connections: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    """`rows` can be read once, and only until the next table is asked for."""

    label: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def write(path: Path, header: Header, tables: Iterable[Table]) -> None:
    digest = hashlib.sha256()
    with atomic_write(path) as file, BufferedWriter(gzip.GzipFile("", "wb", 6, file)) as packed:
        for line in map(_line, _records(header, tables)):
            digest.update(line)
            packed.write(line)
        packed.write(_line({"sha256": digest.hexdigest()}))


def is_backup(path: Path) -> bool:
    try:
        with gzip.open(path) as file:
            return file.read(len(_FILE_PREFIX)) == _FILE_PREFIX
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False


def verify(path: Path) -> Header:
    """Reads the whole file, so that a bad one is refused before the shop is touched."""
    if not is_backup(path):
        raise Invalid({str(path): "It is not a cobaltshop backup, or its start is damaged."})
    lines = _lines(path)
    line = next(lines, b"")
    try:
        first = json.loads(line)
        header = _header(first) if first["version"] <= VERSION else None
    except (ValueError, KeyError, TypeError):
        raise Invalid({str(path): DAMAGED_MESSAGE}) from None
    if header is None:
        raise Invalid({str(path): NEWER_RELEASE_MESSAGE})
    for _ in lines:
        pass
    return header


def _header(first: dict[str, Any]) -> Header:
    taken_at, migrations = datetime.fromisoformat(first["taken_at"]), frozenset(first["migrations"])
    return Header(taken_at, migrations, first.get("connections", {}), first.get("files", ()))


def read(path: Path) -> Iterator[Table]:
    heading: dict[str, Any] = {}
    for are_headings, lines in groupby(
        islice(_lines(path), 1, None), lambda line: line.startswith(_TABLE_PREFIX)
    ):
        if are_headings:
            # Consecutive headings mean that all but the last table are empty.
            heading = json.loads(list(lines)[-1])
        else:
            yield Table(heading["table"], heading["columns"], map(json.loads, lines))


def _lines(path: Path) -> Iterator[bytes]:
    """Yields every line but the last, which must hold the checksum of the others."""
    digest = hashlib.sha256()
    try:
        with gzip.open(path) as file:
            previous = file.readline()
            for line in file:
                digest.update(previous)
                yield previous
                previous = line
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Invalid({str(path): DAMAGED_MESSAGE}) from None
    if previous != _line({"sha256": digest.hexdigest()}):
        raise Invalid({str(path): DAMAGED_MESSAGE})


def _records(header: Header, tables: Iterable[Table]) -> Iterator[object]:
    migrations = sorted(header.migrations)
    yield {
        "format": FORMAT,
        "version": VERSION,
        "taken_at": header.taken_at,
        "migrations": migrations,
        **({"connections": dict(header.connections)} if header.connections else {}),
        **({"files": header.files} if header.files else {}),
    }
    for table in tables:
        yield {"table": table.label, "columns": table.columns}
        yield from table.rows


def _as_text(value: object) -> str:
    """This replaces Django's own encoder, which would drop the microseconds."""
    match value:
        case date() | time():
            return value.isoformat()
        case Decimal() | UUID():
            return str(value)
        case timedelta():
            return duration_iso_string(value)
        case bytes() | memoryview():
            return base64.b64encode(value).decode()
    raise TypeError(f"A backup has no form for a {type(value).__name__}.")


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_as_text)


def _line(record: object) -> bytes:
    return f"{_ENCODER.encode(record)}\n".encode()


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """The file is readable by its owner alone, and takes its name only once it is on the disk."""
    handle, temp_path = tempfile.mkstemp(TEMP_SUFFIX, ".", path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(temp_path).replace(path)
    finally:
        Path(temp_path).unlink(missing_ok=True)


@contextmanager
def file_errors_as_invalid(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Invalid({str(path): f"{error.strerror}."}) from None


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """A private folder for a backup that is not yet encrypted, or no longer is."""
    folder.mkdir(mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(TEMP_SUFFIX, ".", folder) as name:
        yield Path(name)
