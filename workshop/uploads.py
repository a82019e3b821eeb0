"""A file that someone has sent, made ready to store. This is slow, so it never holds the lock."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

from workshop.text import sanitise, without_invisibles

MOST_MB = 20
MOST_BYTES = MOST_MB * 2**20
MOST_AT_ONCE = 20
LONGEST_NAME = 150
PDF, UNKNOWN = "application/pdf", "application/octet-stream"


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    # It comes from the bytes, and never from the name or from what the sender claims.
    content_type: str
    thumbnail: bytes = b""


def prepare(name: str, data: bytes) -> Upload:
    """Raises ValueError, with words for whoever sent it."""
    # The picture library is loaded only by the process that needs it.
    from workshop import pictures  # noqa: PLC0415

    name = _plain_name(name)
    if not data:
        raise ValueError(f"{name} is empty.")
    if len(data) > MOST_BYTES:
        raise ValueError(f"{name} is over the limit of {MOST_MB} MB.")
    if data.startswith(b"%PDF-"):
        return Upload(name, data, PDF)
    try:
        photo = pictures.photo_from(data)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if photo is None:
        return Upload(name, data, UNKNOWN)
    stem, _, ending = name.rpartition(".")
    if ending.lower() not in photo.endings:
        name = f"{stem or name}.{photo.endings[0]}"
    return Upload(name, photo.data, photo.content_type, photo.thumbnail)


def _plain_name(name: str) -> str:
    """It loses its folders, and keeps its end, which says what it is."""
    words = PureWindowsPath(without_invisibles(sanitise(name[-1000:]))).name.split()
    return " ".join(words).lstrip(".")[-LONGEST_NAME:] or "file"
