"""Finding the backup that is to be restored, and checking all of it before the shop is touched."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from cobaltshop.backups import archive, sealed, tables
from cobaltshop.backups.place import ERASED, FILES, Place
from workshop.connections import Connections
from workshop.errors import Invalid, Refused


@dataclass
class Source:
    """A plain backup, with any files that were kept beside it."""

    path: Path
    header: archive.Header
    place: Place | None = None
    key: sealed.Key | None = None
    # How many newer copies could not be opened.
    passed_over: int = 0
    lost_files: list[str] = field(default_factory=list)

    def erasures(self) -> set[str]:
        return self.place.names(ERASED) if self.place else set()

    def fetch_files(self) -> None:
        """One file that is missing or damaged must not cost the whole shop, so it is only noted."""
        there = self.place.names(FILES) if self.place and self.header.files else set()
        for digest in self.header.files:
            data = b""
            if self.place and self.key and (name := f"{self.key.name_for(digest)}.age") in there:
                with suppress(sealed.Damaged):
                    data = self.key.decrypt(self.place.get(f"{FILES}/{name}"))
            if hashlib.sha256(data).hexdigest() != digest:
                self.lost_files.append(digest)
            self._file(digest).write_bytes(data)

    def tables(self) -> Iterator[archive.Table]:
        rows = ([d, b64encode(self._file(d).read_bytes()).decode()] for d in self.header.files)
        files = [archive.Table(tables.BLOBS, ["digest", "data"], rows)] * bool(self.header.files)
        return chain(archive.read(self.path), files)

    def _file(self, digest: str) -> Path:
        return self.path.with_name(hashlib.sha256(digest.encode()).hexdigest())


def find(address: str, given: Connections, scratch: Path) -> Source:
    """A backup, encrypted or not, or the newest whole copy in a second place."""
    path, is_remote = Path(address).expanduser(), address.startswith("s3://")
    if not (is_remote or path.is_dir()):
        with archive.file_errors_as_invalid(path):
            if not sealed.is_sealed(path):
                return Source(path, archive.verify(path))
        source = _open(path, given, scratch)
        source.place = Place(str(path.parent), given)
    elif is_remote and address.endswith(".zip"):
        folder, _, name = address.rpartition("/")
        source = _first_whole(Place(folder, given), [name], given, scratch)
    else:
        place = Place(address, given)
        if not (names := [copy.name for copy in place.copies()]):
            raise Invalid({address: "There are no copies there."})
        source = _first_whole(place, names, given, scratch)
    source.fetch_files()
    return source


def _open(path: Path, given: Connections, scratch: Path) -> Source:
    if not (passphrase := given["BACKUP_PASSPHRASE"]):
        raise Refused("It is encrypted, so its passphrase is needed (BACKUP_PASSPHRASE).")
    key = sealed.unlock(sealed.locked_key(path), passphrase)
    key.unseal(path, plain := scratch / "plain")
    try:
        return Source(plain, archive.verify(plain), key=key)
    except Invalid as error:
        raise Refused(" ".join(error.errors.values())) from None


def _first_whole(place: Place, names: list[str], given: Connections, scratch: Path) -> Source:
    """An old passphrase is refused, although it would open older copies, or it would lose days."""
    for passed_over, name in enumerate(names):
        place.fetch(name, fetched := scratch / "sealed")
        with suppress(sealed.Damaged):
            return replace(_open(fetched, given, scratch), place=place, passed_over=passed_over)
    raise sealed.Damaged
