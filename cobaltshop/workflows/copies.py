"""Encrypted backups: the hourly copy in a second place, and the one that the owner downloads.

No lock is held while the second place is being asked, so one that hangs or is full delays nothing.
"""

from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic
from typing import IO

from django.apps import apps
from django.conf import settings

from cobaltshop.backups import archive, schema, tables
from cobaltshop.backups.place import (
    ANOTHER_SHOPS,
    DAILY_FOR,
    ERASED,
    FILES,
    Copy,
    Place,
    to_thin_out,
)
from cobaltshop.backups.sealed import Damaged, Key
from cobaltshop.workflows import backups, privacy
from cobaltshop.workflows.sending import stopping
from cobaltshop.workflows.steps.locking import locked, locked_shop
from orders.models import Event
from orders.services import event_log
from workshop import services as workshop_services
from workshop.acts import Act
from workshop.calendar import local_date
from workshop.connections import Connections
from workshop.errors import Invalid, Refused
from workshop.models import Blob, Erasure, SecondPlace

# The sweep asks each minute, so this keeps the gap between two copies under an hour.
EVERY, RETRY_AFTER = timedelta(minutes=55), timedelta(minutes=5)
# A first copy of many photos is spread over several sweeps.
UPLOAD_SECONDS = 300
NO_PASSPHRASE = "There is no passphrase yet, and nothing leaves the shop without one."


def copy_if_due(now: datetime) -> None:
    given = Connections()
    # An empty shop is probably waiting to be restored from that very place.
    if not (address := given["BACKUP_TO"]) or not backups.has_data():
        return
    state = workshop_services.second_place(now)
    if state.place != address:
        afresh: dict[str, object] = {
            "tried_at": None,
            "good_at": None,
            "problem": "",
            "unwanted": {},
        }
        workshop_services.update_second_place(place=address, since=now, **afresh)
        state.refresh_from_db()
    wait = RETRY_AFTER if state.problem else EVERY
    has_erased = not state.problem and Erasure.objects.count() != state.erasures_sent
    if state.tried_at and timedelta() <= now - state.tried_at < wait and not has_erased:
        return
    try:
        if _copy(Place(address, given, create=not state.good_at), _key(given), state, now):
            workshop_services.update_second_place(tried_at=now, good_at=now, problem="")
    except (Invalid, Refused) as error:
        workshop_services.update_second_place(tried_at=now, problem=str(error))


def download(act: Act) -> IO[bytes]:
    """The whole shop, with its files, in one encrypted file."""
    key, file = _key(Connections()), TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115
    with archive.scratch(settings.BACKUP_DIR) as folder:
        _write(folder / "plain", act.now, with_files=True)
        key.seal(folder / "plain", file)
    with locked():
        event_log.record(act, None, Event.Kind.EXPORT, "A backup was downloaded.")
    file.seek(0)
    return file


def _key(given: Connections) -> Key:
    """A new passphrase gets a new key, so that the old one opens nothing that comes after."""
    if not (passphrase := given["BACKUP_PASSPHRASE"]):
        raise Refused(NO_PASSPHRASE)
    if given["BACKUP_KEY_FOR"] != passphrase:
        key = Key.new(passphrase)
        made = {
            "BACKUP_KEY": key.secret,
            "BACKUP_KEY_LOCKED": key.locked,
            "BACKUP_KEY_FOR": passphrase,
        }
        with locked():
            workshop_services.store_connections(locked_shop(), made)
        return key
    return Key(given["BACKUP_KEY"], given["BACKUP_KEY_LOCKED"])


def _write(path: Path, now: datetime, *, with_files: bool) -> archive.Header:
    with archive.file_errors_as_invalid(path), tables.snapshot():
        beside = [] if with_files else list(Blob.objects.values_list("pk", flat=True))
        header = archive.Header(now, schema.applied_migrations(), Connections().stored, beside)
        archive.write(path, header, tables.dump(apps, "" if with_files else tables.BLOBS))
    return header


def _copy(place: Place, key: Key, state: SecondPlace, now: datetime) -> bool:
    """False if there are files still to send. A copy is put there only after all of its files."""
    earlier = place.copies()
    if any(copy.shop_id != state.shop_id for copy in earlier):
        raise Refused(ANOTHER_SHOPS)
    _share_erasures(place, now)
    copy = Copy(now.replace(microsecond=0), state.shop_id)
    with archive.scratch(settings.BACKUP_DIR) as folder:
        plain, sealed = folder / "plain", folder / "sealed"
        wanted = {f"{key.name_for(d)}.age": d for d in _write(plain, now, with_files=False).files}
        there = place.names(FILES)
        if not _send_files(place, key, {name: wanted[name] for name in wanted.keys() - there}):
            return False
        with sealed.open("wb") as file:
            key.seal(plain, file)
        place.put(copy.name, sealed)
        _read_back(place, copy, key, folder)
    for old in to_thin_out([*earlier, copy], now):
        place.delete(old.name)
    _delete_unwanted(place, there - wanted.keys(), state, local_date(now))
    return True


def _share_erasures(place: Place, now: datetime) -> None:
    """Both ways, because the shop may have been restored from a file that knew of fewer."""
    there, here = place.names(ERASED), set(Erasure.objects.values_list("key", flat=True))
    for key in here - there:
        place.put(f"{ERASED}/{key}", b"")
    if unknown := {key for key in there - here if len(key) == 64}:
        privacy.erase_again(unknown, Act.of_the_shop(now))
    workshop_services.update_second_place(erasures_sent=len(here | unknown))


def _send_files(place: Place, key: Key, digests: dict[str, str]) -> bool:
    deadline = monotonic() + UPLOAD_SECONDS
    for name, digest in digests.items():
        if monotonic() > deadline or stopping.is_set():
            return False
        # One that has been deleted since the copy was written is not missed.
        for data in Blob.objects.filter(pk=digest).values_list("data", flat=True):
            place.put(path := f"{FILES}/{name}", sent := key.encrypt(bytes(data)))
            if place.get(path) != sent:
                place.delete(path)
                raise Refused("A file that was written there did not read back the same.")
    return True


def _read_back(place: Place, copy: Copy, key: Key, folder: Path) -> None:
    place.fetch(copy.name, folder / "sealed")
    try:
        key.unseal(folder / "sealed", folder / "plain")
        archive.verify(folder / "plain")
    except (Damaged, Invalid):
        place.delete(copy.name)
        raise Refused("The copy that was written there did not read back the same.") from None


def _delete_unwanted(place: Place, names: set[str], state: SecondPlace, today: date) -> None:
    """A file that has left the shop stays for as long as the daily copies that need it."""
    missed = {name: state.unwanted.get(name, today.isoformat()) for name in names}
    for name in [n for n, day in missed.items() if today - date.fromisoformat(day) > DAILY_FOR]:
        place.delete(f"{FILES}/{name}")
        del missed[name]
    workshop_services.update_second_place(unwanted=missed)
