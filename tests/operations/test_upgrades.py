"""An upgrade happens wholly or not at all, and a shop that cannot start can still be restored."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from benchmarks.drill import dead_disk
from harness.processes import ROOT, Deployment
from harness.servers import S3
from tests.support.needs import program

pytestmark = [pytest.mark.slow, pytest.mark.early]
BACKUP = next((ROOT / "tests/released/1.1").glob("*.backup"))
SET_UP = "import cobaltshop.wsgi"
AS_RELEASED = f"""{SET_UP}
from pathlib import Path
from cobaltshop.backups import archive, schema, tables
path = Path({str(BACKUP)!r})
with schema.atomic_schema_change():
    tables.load(schema.rebuild(archive.verify(path).migrations), archive.read(path))
"""
# Just before each migration is recorded, it stops and waits to be told to go on.
UPGRADE_IN_STEPS = f"""{SET_UP}
from django.core.management import call_command
from django.db.migrations.recorder import MigrationRecorder
record = MigrationRecorder.record_applied
MigrationRecorder.record_applied = lambda *given: (input("stopped\\n"), record(*given))
call_command("setup")
"""


def python(shop, script, **pipes):
    return subprocess.Popen([sys.executable, "-c", script], env=shop.env, cwd=shop.folder, **pipes)


def committed(shop):
    """What a kill at this instant would leave: the tables' columns, and the migrations recorded."""
    if url := shop.env.get("DATABASE_URL"):
        database, columns = psycopg.connect(url), "SELECT attrelid, attname FROM pg_attribute"
    else:
        database = sqlite3.connect(shop.folder / "data/shop.sqlite3")
        columns = "SELECT sql FROM sqlite_master"
    with closing(database):
        queries = (columns, "SELECT app, name FROM django_migrations")
        return [set(database.execute(query).fetchall()) for query in queries]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_kill_at_any_migration_leaves_the_old_shop_whole(tmp_path, request, database):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    shop = Deployment(tmp_path, {"DATABASE_URL": url})
    assert python(shop, AS_RELEASED).wait() == 0
    before, pending = committed(shop), shop.command("showmigrations").stdout.count("[ ]")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with python(shop, UPGRADE_IN_STEPS, **pipes) as upgrade:
        for step in range(pending):
            upgrade.stdin.write("\n" * bool(step))
            assert (upgrade.stdout.readline(), committed(shop)) == ("stopped\n", before)
        upgrade.kill()
    assert (pending > 10, committed(shop)) == (True, before)
    assert shop.command("export_orders", "orders.csv").returncode == 0
    saved = sorted(tmp_path.glob("data/backups/*-upgrade-*.backup"))
    assert {(file.stat().st_mode & 0o777, file.stat().st_size > 5000) for file in saved} == {
        (0o600, True)
    }


def half_upgrade(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("DELETE FROM django_migrations WHERE app = 'workshop' AND name >= '0010'")
        database.execute("ALTER TABLE workshop_workshop DROP COLUMN benches")
        database.execute("INSERT INTO workshop_logo VALUES (1, x'00')")


@pytest.mark.usefixtures("migrated")
@pytest.mark.parametrize("spoil", [half_upgrade, lambda file: file.write_bytes(b"rot" * 5000)])
def test_restore_replaces_a_shop_that_cannot_start(tmp_path, spoil):
    shop = Deployment(tmp_path)
    spoil(tmp_path / "data/shop.sqlite3")
    assert shop.command("setup", check=False).returncode == 1
    assert shop.command("restore", "missing", "--replace", check=False).returncode == 1
    assert " is in " in shop.command("restore", str(BACKUP), "--replace").stdout
    assert shop.command("setup").returncode == 0


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_new_shop_runs_from_the_second_place_after_a_dead_disk(tmp_path, request, database):
    program("rclone")
    postgres = request.getfixturevalue("postgres") if database == "postgres" else None
    with S3(tmp_path / "s3") as s3:
        place = s3.settings if postgres else {"BACKUP_TO": str(tmp_path / "elsewhere")}
        audit = dead_disk.drill(tmp_path / "shop", postgres, place, orders=3)
    assert ([*audit.figures.values()], any(audit.breaches.values())) == ([3], False)
