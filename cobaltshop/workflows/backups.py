"""Backs the shop up to its own disk: on demand, every day, and before anything drastic."""

import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX

from builds.models import LeadTime
from cobaltshop.backups import archive, schema, tables
from notifications.models import Mailbox, Reply
from orders.models import Event, File, Machine, Order
from workshop.calendar import local_date
from workshop.errors import Invalid, Refused
from workshop.models import Blob, SecondPlace, Submission, SweepRun, Tally, User, Workshop

ABANDONED_AFTER = timedelta(hours=6)
# These tables have rows even in an unused shop. A change to its settings shows up as an event.
_SEEDED = (
    SecondPlace,
    Mailbox,
    Workshop,
    Machine,
    LeadTime,
    Submission,
    SweepRun,
    Tally,
    User,
    Event,
)
# A new shop that reads a mailbox has these before anyone has worked in it.
_FROM_OUTSIDE = (Reply, File, Blob)
_HOUSEKEEPING_APPS = ("admin", "auth", "axes", "contenttypes", "knox", "sessions")


def back_up(path: Path, now: datetime) -> None:
    with archive.file_errors_as_invalid(path), tables.snapshot():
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
    _delete_abandoned(now)
    path = settings.BACKUP_DIR / f"{local_date(now)}.backup"
    # Backups of an empty shop would rotate out the real ones that are needed to restore it.
    if settings.BACKUPS_KEPT and not path.exists() and has_data():
        settings.BACKUP_DIR.mkdir(mode=0o700, exist_ok=True)
        back_up(path, now)
        for old in sorted(path.parent.glob("????-??-??*.backup"))[: -settings.BACKUPS_KEPT]:
            if old != path:
                old.unlink(missing_ok=True)


def _delete_abandoned(now: datetime) -> None:
    """What a backup or a restore that was killed has left behind."""
    for left in settings.BACKUP_DIR.glob(f".*{archive.TEMP_SUFFIX}"):
        with suppress(FileNotFoundError):
            if left.stat().st_mtime < (now - ABANDONED_AFTER).timestamp():
                shutil.rmtree(left) if left.is_dir() else left.unlink()


def has_data() -> bool:
    """Says whether the shop holds anything but its initial rows, first owner and API tokens."""
    others = (
        model._base_manager.all()
        for model in tables.models_with_tables(apps).values()
        if model not in (*_SEEDED, *_FROM_OUTSIDE)
        and model._meta.app_label not in _HOUSEKEEPING_APPS
    )
    return (
        Event.objects.exclude(kind=Event.Kind.TOKEN).exists()
        or User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).count() > 1
        or Reply.objects.exclude(channel=Reply.Channel.EMAIL, is_kept=False).exists()
        or any(rows.exists() for rows in others)
    )


def back_up_before(what: str, now: datetime) -> Path:
    """It is named like a daily backup, so it is deleted in its turn."""
    path: Path = settings.BACKUP_DIR / f"{local_date(now)}-{what}-{now:%H%M%S%f}.backup"
    with archive.file_errors_as_invalid(path):
        path.parent.mkdir(mode=0o700, exist_ok=True)
    back_up(path, now)
    return path
