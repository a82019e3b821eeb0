"""Backs the shop up, on demand and every day, and restores it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError

from builds.models import LeadTime
from cobaltshop.backups import archive, schema, tables
from notifications.models import Mailbox
from notifications.services import outbox
from orders.models import Event, Machine, Order
from workshop import services as workshop_services
from workshop.calendar import local_date
from workshop.errors import Invalid, Refused
from workshop.models import Submission, SweepRun, Tally, User, Workshop

HELD_BACK = "It was waiting when the backup was made, and may have gone since. Check, then resend."
ABANDONED_AFTER = timedelta(hours=6)
# These tables have rows even in an unused shop. A change to its settings shows up as an event.
_SEEDED = (Mailbox, Workshop, Machine, LeadTime, Submission, SweepRun, Tally, User, Event)
_HOUSEKEEPING_APPS = ("admin", "auth", "axes", "contenttypes", "knox", "sessions")


@dataclass(frozen=True)
class Restored:
    taken_at: datetime
    held_back: int
    replaced_shop: Path | None


def back_up(path: Path, now: datetime) -> None:
    with _file_errors_as_invalid(path), tables.snapshot():
        if path.exists() and not _may_be_replaced(path):
            raise Invalid({str(path): "It exists and is not a backup, so it was left alone."})
        if schema.unknown_migrations(migrations := schema.applied_migrations()):
            raise Refused("A newer release of cobaltshop has run this shop. Back it up with that.")
        rows = tables.dump(schema.models_at(migrations))
        archive.write(path.resolve(), archive.Header(now, migrations), rows)


def back_up_by_hand(path: Path, now: datetime) -> int:
    """Returns the number of orders.

    An empty shop never overwrites a file, because it probably means that the data folder is wrong.
    """
    orders = Order.objects.count()
    if not orders and path.is_file() and path.stat().st_size:
        raise Refused(
            f"This shop has no orders, so {path} was left alone. "
            "Check COBALTSHOP_DATA_DIR and DATABASE_URL, or name a new file."
        )
    back_up(path, now)
    return orders


def _may_be_replaced(path: Path) -> bool:
    return path.is_file() and (path.stat().st_size == 0 or archive.is_backup(path))


def back_up_daily(now: datetime) -> None:
    """If two run at once, each writes a complete file and the later one replaces the other."""
    path = settings.BACKUP_DIR / f"{local_date(now)}.backup"
    # Backups of an empty shop would rotate out the real ones that are needed to restore it.
    if settings.BACKUPS_KEPT and not path.exists() and has_data():
        settings.BACKUP_DIR.mkdir(mode=0o700, exist_ok=True)
        _delete_abandoned_temp_files(now)
        back_up(path, now)
        for old in sorted(path.parent.glob("????-??-??*.backup"))[: -settings.BACKUPS_KEPT]:
            if old != path:
                old.unlink(missing_ok=True)


def _delete_abandoned_temp_files(now: datetime) -> None:
    for temp_file in settings.BACKUP_DIR.glob(f".*{archive.TEMP_SUFFIX}"):
        with suppress(FileNotFoundError):
            if temp_file.stat().st_mtime < (now - ABANDONED_AFTER).timestamp():
                temp_file.unlink()


def has_data() -> bool:
    """Says whether the shop holds anything but its initial rows, first owner and API tokens."""
    others = (
        model._base_manager.all()
        for model in tables.models_with_tables(apps).values()
        if model not in _SEEDED and model._meta.app_label not in _HOUSEKEEPING_APPS
    )
    return (
        Event.objects.exclude(kind=Event.Kind.TOKEN).exists()
        or User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).count() > 1
        or any(rows.exists() for rows in others)
    )


def restore(path: Path, now: datetime, *, replace: bool = False) -> Restored:
    with _file_errors_as_invalid(path):
        header = archive.verify(path)
    if schema.unknown_migrations(header.migrations):
        raise Invalid({str(path): archive.NEWER_RELEASE_MESSAGE})
    with schema.atomic_schema_change():
        workshop_services.lock()
        replaced_shop = _back_up_before_replacing(replace, now)
        _load(path, header)
        schema.migrate_forward()
        return Restored(header.taken_at, outbox.mark_unsent_as_failed(HELD_BACK), replaced_shop)


def _back_up_before_replacing(replace: bool, now: datetime) -> Path | None:
    if not has_data():
        return None
    if not replace:
        raise Refused("This shop has data, so nothing was restored. Add --replace to overwrite it.")
    path: Path = settings.BACKUP_DIR / f"{local_date(now)}-replaced-{now:%H%M%S%f}.backup"
    with _file_errors_as_invalid(path):
        path.parent.mkdir(mode=0o700, exist_ok=True)
    back_up(path, now)
    return path


def _load(path: Path, header: archive.Header) -> None:
    models = schema.rebuild(header.migrations)
    try:
        tables.load(models, archive.read(path))
    except (DataError, IntegrityError, ValidationError, KeyError, TypeError, ValueError) as error:
        why = str(error).partition("\n")[0]
        raise Invalid({str(path): f"Its rows do not fit, so nothing was restored: {why}"}) from None


@contextmanager
def _file_errors_as_invalid(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Invalid({str(path): f"{error.strerror}."}) from None
