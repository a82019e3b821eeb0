"""Migrating takes seconds, so tests share its result wherever it is not what they test."""

import sqlite3
from contextlib import closing, contextmanager
from importlib import import_module
from io import StringIO

import time_machine
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from harness.processes import Deployment


def migrate_once(folder):
    """Returns a new shop's SQLite file. The first process to ask makes it, while others wait."""
    file = folder / "migrated.sqlite3"
    with closing(sqlite3.connect(folder / "migrated.lock", timeout=600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        if not file.exists():
            Deployment(folder / "migrating").command("migrate", "--skip-checks")
            with closing(sqlite3.connect(folder / "migrating/data/shop.sqlite3")) as database:
                database.execute("VACUUM INTO ?", [str(file)])
    return file


def open_the_shop():
    """A test that commits ends by emptying every table, the migrations' rows included."""
    import_module("orders.migrations.0002_catalogue").open_the_shop(apps, None)


@contextmanager
def restored(backup, at, blocker):
    """Holds a backup in the database for a whole module, whose tests each roll back to it."""
    with blocker.unblock(), time_machine.travel(at, tick=False):
        open_the_shop()
        call_command("restore", backup, stdout=StringIO())
    yield
    with blocker.unblock():
        call_command("flush", interactive=False, verbosity=0)
        open_the_shop()
        connection.close()
