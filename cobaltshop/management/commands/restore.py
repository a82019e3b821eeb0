from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from sqlite3 import SQLITE_CORRUPT, SQLITE_NOTADB
from tempfile import mkdtemp
from typing import Any

from django.db import DatabaseError, connection

from cobaltshop.backups import schema
from cobaltshop.management.base import ShopCommand, migrate_if_needed
from cobaltshop.workflows.restoring import restore


class Command(ShopCommand):
    help = "Makes this shop the one in a backup. If anything goes wrong, nothing changes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", help="A backup, or the folder or s3:// address of hourly copies."
        )
        parser.add_argument(
            "--replace",
            "--force",
            action="store_true",
            help="Overwrite a shop that has data, after backing it up.",
        )

    def prepare(self) -> None:
        """A shop that is to be replaced may be one that cannot be migrated."""

    def handle(self, *args: Any, file: str, replace: bool, **options: Any) -> None:
        if not replace and schema.applied_migrations():
            migrate_if_needed()
        with self._without_a_corrupt_file() if replace else nullcontext():
            remarks = restore(file, self.act.now, replace=replace).remarks
        self.stdout.write("\n".join(remarks))

    @contextmanager
    def _without_a_corrupt_file(self) -> Iterator[None]:
        """It is moved aside, and put back if the restore fails."""
        if not _is_corrupt():
            yield
            return
        connection.close()
        database = Path(connection.settings_dict["NAME"])
        aside = Path(mkdtemp(prefix="corrupt-", dir=database.parent))
        for part in list(database.parent.glob(f"{database.name}*")):
            part.rename(aside / part.name)
        try:
            yield
        except Exception:
            connection.close()
            for part in list(aside.iterdir()):
                part.replace(database.parent / part.name)
            aside.rmdir()
            raise
        self.stdout.write(f"The database file was corrupt. It is in {aside}.")


def _is_corrupt() -> bool:
    if connection.vendor != "sqlite":
        return False
    try:
        with connection.cursor() as cursor:
            return bool(cursor.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except DatabaseError as error:
        return getattr(error.__cause__, "sqlite_errorcode", 0) in (SQLITE_CORRUPT, SQLITE_NOTADB)
