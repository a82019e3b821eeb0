"""The hourly encrypted copy, and what a restore must not undo."""

import gzip
import re
import signal
from datetime import UTC, datetime, timedelta
from io import BytesIO, StringIO
from zipfile import ZipFile

import pyrage
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from builds.stages import Stage
from cobaltshop.backups import place, sealed
from cobaltshop.workflows import calls, files, orders, privacy
from cobaltshop.workflows.shop import change_connection, open_account
from harness.samples import photo
from harness.servers import S3
from orders.drafts import Contact
from orders.models import File, Order
from sizing.workload import Workload
from tests.billing.books import invoice
from tests.orders.sale.selling import stock_the_catalogue
from tests.support.databases import open_the_shop
from tests.support.forms import form_with, press
from tests.support.needs import program
from tests.support.pages import words
from tests.support.shop import fresh
from workshop.connections import Connections
from workshop.errors import Refused
from workshop.models import Blob, Role
from workshop.uploads import prepare

pytestmark = pytest.mark.slow
commits = pytest.mark.django_db(transaction=True)
PASSPHRASE = "a long passphrase"


@pytest.fixture(scope="module")
def key():
    return sealed.Key.new(PASSPHRASE)


@pytest.fixture(autouse=True)
def folder(settings, tmp_path, key, monkeypatch):
    # Making a key takes over a second, on purpose.
    real = sealed.Key.new
    monkeypatch.setattr(
        sealed.Key, "new", lambda words: key if words == PASSPHRASE else real(words)
    )
    settings.BACKUP_DIR, settings.BACKUP_PASSPHRASE = tmp_path / "backups", PASSPHRASE
    settings.BACKUP_TO = str(tmp_path / "elsewhere")
    return tmp_path / "elsewhere"


def with_a_photo(shop, shade=1, **more):
    build = shop.build(**more)
    files.add_to_build(
        build.pk, shop.act, uploads=[prepare("a.jpg", photo(900, 600, shade=shade * 50))]
    )
    return build.order


def copy(shop, **after):
    shop.wait(**after), shop.sweep("copies")


def restore(*args):
    call_command("restore", *map(str, args), stdout=(output := StringIO()))
    return output.getvalue()


def lose_the_disk(settings):
    call_command("flush", interactive=False, verbosity=0)
    open_the_shop()
    settings.SECRET_KEY = "a new shop has another secret key"


def sign_in(client):
    open_account("boss", Role.OWNER, "the boss's password")
    client.post("/admin/login/", {"username": "boss", "password": "the boss's password"})
    return {"password": "the boss's password"}


def test_a_copy_is_hourly_encrypted_and_sends_each_photo_once(shop, folder, owner):
    with_a_photo(shop), copy(shop), copy(shop, minutes=30)
    sent = {file: file.stat().st_mtime_ns for file in folder.glob("files/*")}
    with_a_photo(shop, 2), copy(shop, minutes=30)
    assert (len([*folder.glob("*.zip")]), len(sent), len([*folder.glob("files/*")])) == (2, 2, 4)
    assert sent == {file: file.stat().st_mtime_ns for file in sent}
    everything = b"".join(file.read_bytes() for file in folder.rglob("*.*"))
    assert not re.search(rb"buyer123|JFIF|\x1f\x8b\x08\x00", everything)
    assert "The last good copy was made on Mon 1 Mar, 11:00" in words(
        owner.get("/admin/settings/backups/")
    )


def test_older_copies_thin_out():
    now = datetime(2028, 6, 15, 12, tzinfo=UTC)
    kept = []
    for hours in range(24 * 400, -1, -6):
        kept.append(place.Copy(at := now - timedelta(hours=hours), "shop"))
        kept = sorted({*kept} - {*place.to_thin_out(kept, at)})
    ages = [(now - each.taken_at).days for each in kept]
    assert [sum(low <= age < high for age in ages) for low, high in [(0, 2), (3, 29)]] == [8, 26]
    assert (11 <= sum(age >= 30 for age in ages) <= 13, max(ages) <= 366) == (True, True)


def test_today_is_red_with_no_second_place_or_a_day_old_copy(shop, folder, settings, owner, client):
    def state():
        return owner.get("/admin/").context["copy"].is_red, client.get("/healthz").json()["backup"]

    shop.order(), shop.sweep()
    assert state() == (False, "ok")
    folder.rename(folder.with_name("unplugged"))
    shop.wait(hours=2), shop.sweep()
    assert (state(), "no such folder" in words(owner.get("/admin/"))) == ((False, "ok"), True)
    shop.wait(hours=22), shop.sweep()
    assert (state(), client.get("/healthz").json()["status"]) == ((True, "old"), "degraded")
    settings.BACKUP_TO = ""
    assert state() == (True, "not_set_up")


def test_a_copy_that_does_not_read_back_is_not_counted(shop, folder, monkeypatch, owner):
    monkeypatch.setattr(place.Place, "fetch", lambda self, name, into: into.write_bytes(b"rot"))
    shop.order(), copy(shop)
    assert ("did not read back" in words(owner.get("/admin/")), [*folder.glob("*.zip")]) == (
        True,
        [],
    )


@commits
@pytest.mark.postgres
def test_a_new_shop_comes_back_from_s3_in_the_browser(shop, settings, tmp_path, client):
    program("rclone")
    with S3(tmp_path / "s3") as s3:
        settings.BACKUP_TO = settings.BACKUP_PASSPHRASE = ""
        given = s3.settings | {"BACKUP_PASSPHRASE": PASSPHRASE, "EMAIL_URL": "smtp://a:b@localhost"}
        change_connection(shop.act, title="All", changes=given)
        order = with_a_photo(shop)
        stored = Blob.read(File.objects.get().content_id)
        copy(shop), lose_the_disk(settings)
        typed = s3.settings | sign_in(client) | {"passphrase": PASSPHRASE}
        assert "Restore from a backup" in words(client.get("/admin/"))
        form = form_with("Restore from a backup", client.get("/admin/settings/backups/restore/"))
        for wrong, said in [
            ("passphrase", "not its passphrase"),
            ("AWS_SECRET_ACCESS_KEY", "refused the access key"),
        ]:
            assert said in words(
                form.fill(**typed | {wrong: "wrong"}).press("Restore from a backup")
            )
        assert "Restored the shop" in words(form.fill(**typed).press("Restore from a backup"))
        assert client.get(order.tracking_path).status_code == 200
        assert (Blob.read(File.objects.get().content_id), Connections()["EMAIL_URL"]) == (
            stored,
            given["EMAIL_URL"],
        )
        copy(shop, hours=1)
        assert len([*s3.bucket.glob("shop/*.zip")]) == 2


def test_a_store_that_hangs_holds_no_lock_and_is_reported(
    shop, settings, tmp_path, monkeypatch, owner
):
    program("rclone")
    monkeypatch.setattr(place, "TIMEOUT", timedelta(seconds=0.5))
    with S3(tmp_path / "s3") as s3:
        for name, value in s3.settings.items():
            setattr(settings, name, value)
        s3.process.send_signal(signal.SIGSTOP)
        shop.order()
        monkeypatch.setattr("workshop.services.lock", pytest.fail)
        monkeypatch.setattr("cobaltshop.workflows.copies._key", lambda given: None)
        copy(shop)
    assert "did not answer in time" in words(owner.get("/admin/"))


@commits
def test_the_newest_whole_copy_is_used_and_a_new_shop_buries_none(shop, folder, settings):
    first = with_a_photo(shop)
    copy(shop), shop.order(n=2), copy(shop, hours=1), lose_the_disk(settings)
    shop.cards(), copy(shop, hours=1)
    older, newest = sorted(folder.glob("*.zip"))
    newest.write_bytes(newest.read_bytes()[:-400] + bytes(400))
    max(folder.glob("files/*"), key=lambda file: file.stat().st_size).write_bytes(b"rot")
    said = restore(folder, "--replace")
    assert ("were damaged: 1" in said, "left out: 1" in said) == (True, True)
    older.write_bytes(older.read_bytes()[:1000] + b"rot" + older.read_bytes()[1003:])
    with pytest.raises(CommandError, match="damaged"):
        restore(folder, "--replace")
    assert Order.objects.get().reference == first.reference


@commits
@pytest.mark.parametrize("disk_dies", [True, False])
def test_an_erasure_outlives_a_restore(shop, folder, settings, tmp_path, api, disk_dies):
    order, other = with_a_photo(shop), shop.order(n=7)
    call = calls.ask_for_call(
        Contact("Pat Plain", "pat@example.com"), "Hi", Workload(), shop.act.now
    )
    copy(shop), call_command("backup", tmp_path / "plain", stdout=StringIO())
    [old] = folder.glob("*.zip")
    orders.cancel_order(order.pk, shop.act, reason="Gone")
    privacy.erase_customer(order.customer_id, shop.act), privacy.erase_enquirer(call.pk, shop.act)
    if disk_dies:
        copy(shop, minutes=1), lose_the_disk(settings)
    settings.BACKUP_TO = ""
    assert "erased again: 2" in restore(old if disk_dies else tmp_path / "plain", "--replace")
    assert (fresh(order).email, fresh(call).email, fresh(other).email) == ("", "", other.email)
    assert (Blob.objects.count(), {f.stat().st_size for f in folder.glob("erased/*")} <= {0}) == (
        0,
        True,
    )
    assert api.post(f"/api/v1/orders/{order}/cancel/", {"reason": "Gone"}).status_code == 200


@commits
def test_no_invoice_number_is_given_again_unasked(shop, folder, settings, client):
    stock_the_catalogue(shop)
    first, second = (shop.build(at=Stage.DISPATCHED, n=n).order for n in (1, 2))
    invoice(shop, first), copy(shop), invoice(shop, second), lose_the_disk(settings)
    restore(folder)
    with pytest.raises(Refused, match="which invoice"):
        invoice(shop, second)
    sign_in(client)
    assert "Say which numbers were used" in words(client.get("/admin/"))
    form = client.get("/admin/do/workshop/1/numbers/")
    assert "greater than or equal to 1" in words(press("Save", form, invoice="0", credit_note="0"))
    press("Save", form, invoice="2", credit_note="0"), invoice(shop, second)
    assert fresh(second).invoice_number == "INV-0003"


@commits
def test_a_download_needs_a_saved_passphrase_and_opens_without_the_shop(shop, settings, client):
    settings.BACKUP_TO = settings.BACKUP_PASSPHRASE = ""
    order, password = with_a_photo(shop), sign_in(client)
    shown = client.get("/admin/settings/backups/download/", follow=True)
    passphrase, asking = (
        shown.context["passphrase"],
        client.get(f"/admin/settings/backups/passphrase/?proof={shown.context['proof']}"),
    )
    assert "That is not it" in words(
        press("Use this passphrase", asking, passphrase="x", **password)
    )
    press(
        "Use this passphrase", asking, passphrase=passphrase.upper().replace("-", " "), **password
    )
    form = client.get("/admin/settings/backups/download/")
    assert "not your password" in words(press("Download now", form, password="guess"))
    content = press("Download now", form, **password).getvalue()

    with ZipFile(BytesIO(content)) as both:
        secret = pyrage.passphrase.decrypt(both.read("key.age"), passphrase).decode().strip()
        plain = pyrage.decrypt(
            both.read("shop.backup.age"), [pyrage.x25519.Identity.from_str(secret)]
        )
    assert order.email.encode() in gzip.decompress(plain)

    lose_the_disk(settings), sign_in(client)
    address = "/admin/settings/backups/restore/"
    for at in range(0, len(content), 5000):
        client.post(
            address, {"at": at, "piece": SimpleUploadedFile("piece", content[at : at + 5000])}
        )
    press(
        "Restore from a backup",
        client.get(address),
        sent_ahead="yes",
        passphrase=passphrase,
        **password,
    )
    assert File.objects.get().order == order
