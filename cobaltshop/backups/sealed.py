"""An encrypted backup: a zip of two age files, so that it can be opened without the shop.

`key.age` is a key, locked with the owner's passphrase, and `shop.backup.age` is locked with that
key. Trying a passphrase is slow on purpose, so this way only a restore has to.
"""

import errno
import hashlib
import hmac
import zipfile
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from cobaltshop.backups import archive
from workshop.errors import Refused

_KEY, _BACKUP = "key.age", "shop.backup.age"
_LARGEST_KEY = 10_000


class Damaged(Refused):
    def __init__(self) -> None:
        super().__init__(archive.DAMAGED_MESSAGE)


class WrongPassphrase(Refused):
    def __init__(self) -> None:
        super().__init__("That is not its passphrase, so nothing was restored.")


def _age() -> Any:
    # The library is loaded only by the process that needs it.
    import pyrage  # noqa: PLC0415

    return pyrage


@dataclass(frozen=True, repr=False)
class Key:
    secret: str
    # The same, encrypted with the passphrase, in base64.
    locked: str

    @classmethod
    def new(cls, passphrase: str) -> Self:
        secret = str(_age().x25519.Identity.generate())
        locked = _age().passphrase.encrypt(f"{secret}\n".encode(), passphrase)
        return cls(secret, b64encode(locked).decode())

    @property
    def _identity(self) -> Any:
        return _age().x25519.Identity.from_str(self.secret)

    def name_for(self, digest: str) -> str:
        """A file's own hash would let an onlooker check whether the shop holds a known file."""
        return hmac.new(self.secret.encode(), digest.encode(), hashlib.sha256).hexdigest()[:40]

    def encrypt(self, data: bytes) -> bytes:
        return bytes(_age().encrypt(data, [self._identity.to_public()]))

    def decrypt(self, data: bytes) -> bytes:
        try:
            return bytes(_age().decrypt(data, [self._identity]))
        except (_age().DecryptError, OSError):
            raise Damaged from None

    def seal(self, backup: Path, into: IO[bytes]) -> None:
        with zipfile.ZipFile(into, "w") as both, backup.open("rb") as plain:
            both.writestr(_KEY, b64decode(self.locked))
            with both.open(_BACKUP, "w", force_zip64=True) as encrypted:
                _age().encrypt_io(plain, encrypted, [self._identity.to_public()])

    def unseal(self, sealed: Path, into: Path) -> None:
        with _reading(sealed) as both, both.open(_BACKUP) as encrypted, into.open("wb") as plain:
            _age().decrypt_io(encrypted, plain, [self._identity])


def is_sealed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(30 + len(_KEY)).endswith(_KEY.encode())


def locked_key(sealed: Path) -> bytes:
    with _reading(sealed) as both, both.open(_KEY) as key:
        return key.read(_LARGEST_KEY)


def unlock(locked: bytes, passphrase: str) -> Key:
    try:
        secret = _age().passphrase.decrypt(locked, passphrase)
    except _age().DecryptError:
        raise WrongPassphrase from None
    return Key(secret.decode().strip(), b64encode(locked).decode())


@contextmanager
def _reading(sealed: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(sealed) as both:
            yield both
    except (
        zipfile.BadZipFile,
        KeyError,
        EOFError,
        NotImplementedError,
        RuntimeError,
        _age().DecryptError,
    ):
        raise Damaged from None
    except OSError as error:
        # The library reports a chunk that fails its check as an error with no number.
        if error.errno not in (None, errno.EINVAL):
            raise
        raise Damaged from None
