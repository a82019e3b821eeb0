"""Migrating takes seconds, so tests share its result wherever it is not what they test."""

import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from importlib import import_module
from io import StringIO

import time_machine
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.models.signals import post_init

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


@contextmanager
def models_made():
    """Counts the rows that are turned into models, by the model's name."""
    made = Counter()

    def count(sender, **_):
        made[sender.__name__] += 1

    post_init.connect(count)
    try:
        yield made
    finally:
        post_init.disconnect(count)


@contextmanager
def rows_fetched():
    """Counts every row that PostgreSQL returns. SQLite cannot say, so there it counts models."""
    rows = Counter()

    def count(execute, sql, params, many, context):
        result = execute(sql, params, many, context)
        rows[sql.partition(" FROM ")[2].split(" ")[0]] += max(context["cursor"].rowcount, 0)
        return result

    with connection.execute_wrapper(count), models_made() as made:
        yield rows if connection.vendor == "postgresql" else made
