import gzip
import hashlib
import json
import os
import threading
from datetime import timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection, connections
from django.utils import timezone

from builds.stages import Stage
from cobaltshop.backups import archive, schema, tables
from cobaltshop.workflows import backups
from cobaltshop.workflows.shop import create_first_owner, issue_token, open_account
from harness.samples import MAX
from notifications.models import Message
from orders.models import Machine, Order
from workshop.models import Role, Workshop

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True), pytest.mark.postgres]


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"
    return settings.BACKUP_DIR


@pytest.fixture
def file(shop, tmp_path):
    """A backup of a shop that has done some of everything."""
    shop.wait(microseconds=123457)
    issue_token("robot", Role.SALES, shop.act)
    shop.build(at=Stage.DISPATCHED, notes='Zoë said "🎉"\n{"table": \\N')
    shop.order(MAX, n=2)
    run("backup", tmp_path / "shop.backup")
    return tmp_path / "shop.backup"


def run(*args):
    call_command(*map(str, args), stdout=(output := StringIO()))
    return output.getvalue()


def rows():
    """Reads every row through the real models, so as not to rely on the backup's own code."""
    models = apps.get_models(include_auto_created=True)
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models
    }


def kept(folder):
    return sorted(path.name for path in folder.iterdir())


def altered_backup(content, old, new):
    """Alters a backup and recomputes its checksum."""
    *lines, _ = gzip.decompress(content).splitlines(keepends=True)
    body = b"".join(lines).replace(old, new, 1)
    return gzip.compress(body + b'{"sha256":"%s"}\n' % hashlib.sha256(body).hexdigest().encode())


def test_a_restored_shop_matches_the_original_row_for_row_and_still_works(shop, file, client):
    # A test that commits may have emptied the table of permissions, which a restore would fill.
    schema.migrate_forward()
    run("backup", file)
    before, order = rows(), Order.objects.earliest("id")
    shop.order(n=3)
    run("restore", file, "--replace")
    Workshop.objects.update(numbers_in_doubt_since=None)
    assert rows() == before
    assert client.get(order.tracking_path).status_code == 200
    assert shop.order(n=4).pk > max(row["id"] for row in before["orders.Order"])


def test_a_shop_with_data_is_overwritten_only_on_request_and_is_backed_up_first(shop, file, folder):
    later = shop.order(n=3)
    with pytest.raises(CommandError, match="--replace"):
        run("restore", file)
    said = run("restore", file, "--replace")
    [replaced] = folder.iterdir()
    assert str(replaced) in said
    assert not Order.objects.filter(reference=later.reference).exists()
    shop.wait(seconds=1)
    run("restore", replaced, "--replace")
    assert Order.objects.filter(reference=later.reference).exists()


@pytest.mark.parametrize(
    "work",
    [
        lambda shop: shop.cards(),
        lambda shop: shop.set(benches=9),
        lambda shop: open_account("sam", Role.SALES, "a password"),
    ],
)
def test_a_shop_is_empty_until_someone_works_in_it(shop, work):
    create_first_owner()
    issue_token("robot", Role.OWNER, shop.act)
    shop.sweep()
    assert not backups.has_data()
    work(shop)
    assert backups.has_data()


def test_messages_that_were_waiting_are_shown_to_staff_and_not_sent(shop, mail, tmp_path):
    shop.order()
    run("backup", tmp_path / "b")
    shop.sweep("messages")
    assert "to check: 1" in run("restore", tmp_path / "b", "--replace")
    shop.sweep("messages")
    assert len(mail.emails) == 1
    assert Message.objects.needing_attention().get().can_be_resent


def test_a_bad_file_is_named_in_the_error_and_changes_nothing(file):
    good, before = file.read_bytes(), rows()
    text = gzip.decompress(good)
    middle, cobalt = len(good) // 2, b'[%d,1,"cobalt",'
    for content, why in [
        (b"", "not a cobaltshop backup"),
        (b"SQLite format 3\0", "not a cobaltshop backup"),
        (gzip.compress(b"name,email\n"), "not a cobaltshop backup"),
        *((good[:size], "damaged") for size in (1, 20, middle, len(good) - 1)),
        (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], "damaged"),
        (good + b"more", "damaged"),
        (gzip.compress(text.replace(b"Leeds", b"Derby")), "damaged"),
        (gzip.compress(text[: text.rindex(b'{"sha256"')]), "damaged"),
        (altered_backup(good, b'"taken_at":"', b'"taken_at":"x'), "damaged"),
        (altered_backup(good, b'"version":1', b'"version":2'), "newer release"),
        (
            altered_backup(good, b'"migrations":[', b'"migrations":["orders.9999_next",'),
            "newer release",
        ),
        (altered_backup(good, b'"Leeds"', b"null"), "do not fit"),
        (altered_backup(good, b'"table":"orders.order"', b'"table":"orders.other"'), "do not fit"),
        (altered_backup(good, cobalt % Machine.objects.first().pk, cobalt % 0), "do not fit"),
    ]:
        file.write_bytes(content)
        with pytest.raises(CommandError, match=f"shop.backup: .*{why}"):
            run("restore", file, "--replace")
        assert rows() == before


@pytest.mark.parametrize("command", ["backup", "restore"])
@pytest.mark.parametrize("name", ["missing/shop.backup", "."])
def test_a_path_that_cannot_be_used_is_named(shop, tmp_path, command, name):
    with pytest.raises(CommandError, match=str(tmp_path)):
        run(command, tmp_path / name)


def test_a_backup_is_private_and_replaces_nothing_but_another_backup(file):
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_text("The accounts")
    with pytest.raises(CommandError, match="left alone"):
        run("backup", file)
    assert file.read_text() == "The accounts"


def test_an_empty_shop_does_not_overwrite_a_backup(shop, tmp_path):
    run("backup", tmp_path / "shop.backup")
    with pytest.raises(CommandError, match="no orders"):
        run("backup", tmp_path / "shop.backup")


def test_a_backup_that_fails_part_way_leaves_the_last_one_intact(file, monkeypatch):
    def disk_full(handle):
        raise OSError(28, "No space left on device")

    before = file.read_bytes()
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(CommandError, match="No space left"):
        run("backup", file)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (before, [file])


def test_a_backup_from_before_a_migration_is_migrated_on_restore(file):
    AccessAttempt.objects.create(username="sam", ip_address="192.0.2.1", failures_since_start=2)
    now, before = schema.applied_migrations(), rows()
    call_command("migrate", "axes", "0006", verbosity=0)
    call_command("migrate", "sessions", "zero", verbosity=0)
    run("backup", file)
    header = json.loads(gzip.decompress(file.read_bytes()).splitlines()[0])
    assert "sessions.0001_initial" not in header["migrations"]
    run("restore", file, "--replace")
    assert schema.applied_migrations() == now
    assert all(rows()[label] == before[label] for label in ("axes.AccessAttempt", "orders.Order"))


def test_an_order_taken_during_a_backup_is_neither_blocked_nor_partly_backed_up(
    shop, file, monkeypatch
):
    def take_order():
        shop.order(n=3)
        connections.close_all()

    def interrupted(models, dump=tables.dump):
        for table in dump(models):
            if table.label == "orders.order":
                clerk = threading.Thread(target=take_order)
                clerk.start()
                clerk.join()
            yield table

    def contents():
        return {table.label: list(table.rows) for table in archive.read(file)}

    before = contents()
    monkeypatch.setattr(tables, "dump", interrupted)
    run("backup", file)
    assert (Order.objects.count(), contents()) == (3, before)


def test_the_sweep_keeps_one_backup_a_day_and_only_the_newest(shop, folder, settings):
    settings.BACKUPS_KEPT = 2
    shop.sweep("backup")
    assert not folder.exists()
    shop.order()
    shop.sweep("backup")
    (folder / "mine.backup").touch()
    (folder / ".crashed.unfinished").touch()
    os.utime(folder / ".crashed.unfinished", (0, 0))
    for _ in range(4):
        shop.wait(hours=12)
        shop.sweep("backup")
    assert kept(folder) == ["2027-03-02.backup", "2027-03-03.backup", "mine.backup"]


def test_an_idle_backup_sweep_makes_no_queries(shop, django_assert_num_queries):
    shop.order()
    shop.sweep("backup")
    with django_assert_num_queries(0):
        backups.back_up_daily(timezone.now() + timedelta(minutes=1))


def test_two_sweeps_at_once_leave_one_valid_backup(shop, folder):
    def sweep():
        together.wait()
        shop.sweep("backup")
        finished.append(connection.close())

    shop.order()
    together, finished = threading.Barrier(2), []
    threads = [threading.Thread(target=sweep) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(finished), kept(folder)) == (2, ["2027-03-01.backup"])
    assert archive.verify(folder / "2027-03-01.backup").taken_at == timezone.now()
