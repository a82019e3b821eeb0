import io
import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import load_workbook

from builds.stages import Stage
from cobaltshop.import_export.uploads import Upload
from orders.models import Order
from stock.models import Card
from tests.import_export.samples import ADA, BEN, run_card_import, sheet
from tests.support.forms import press
from workshop.models import User

PAGE = "/admin/import/"
LISTS = ["/admin/orders/order/", "/admin/builds/build/", "/admin/stock/card/"]


@pytest.fixture(autouse=True)
def uploads(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return tmp_path / "uploads"


def preview(client, data, kind="orders", **fields):
    return client.post(
        PAGE, {"kind": kind, "file": SimpleUploadedFile("queue.csv", data), **fields}
    )


def hidden_fields(page):
    found = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return {name: unescape(value) for name, value in found}


def test_orders_are_previewed_and_then_imported(staff_as, uploads):
    sales = staff_as("sales")
    page = preview(sales, sheet(ADA | {"name": "<b>Ada</b>"}, BEN), confirm="on")
    assert "Would add 2 orders, 2 confirmed." in page.text
    assert "The file was read as UTF-8." in page.text
    assert "&lt;b&gt;Ada" in page.text
    assert not Order.objects.exists()

    assert "Added 2 orders, 2 confirmed." in press("Import", page).text
    assert list(uploads.iterdir()) == []
    assert "has been imported" in press("Import", page).text
    assert Order.objects.count() == 2


def test_a_builder_imports_cards(staff_as):
    builder = staff_as("builder")
    press("Import", preview(builder, b"serial\nGX-1\n", "cards"))
    assert Card.objects.get().serial == "GX-1"


def test_a_bad_sheet_shows_its_problems_and_cannot_be_imported(owner):
    page = preview(owner, sheet(ADA, BEN | {"postcode": "LS1"}))
    assert "Row 3, column postcode" in page.text
    assert 'value="import"' not in page.text


def test_the_preview_asks_what_it_cannot_guess_and_imports_only_what_was_seen(owner):
    data = sheet(ADA | {"status": "With Dave", "Gone?": "no"})
    page = preview(owner, data)
    assert page.text.count("Needs an answer") == 2
    answers = {"ask:status:withdave": "confirmed", "ask:column:gone": "shipped"}
    page = press("Preview again", page, **answers)
    mapping = press("Download the answers", page).json()
    assert (mapping["columns"]["Gone?"], mapping["words"]["status"]) == (
        "shipped",
        {"With Dave": "confirmed"},
    )
    page = press("Import", page, **{"ask:status:withdave": "received"})
    assert ("You changed something" in page.text, Order.objects.count()) == (True, 0)
    press("Import", page)
    assert Order.objects.get().status == "received"
    assert "Needs an answer" not in preview(owner, data).text


@pytest.mark.parametrize(("role", "kind"), [("builder", "orders"), ("sales", "cards")])
def test_each_role_imports_only_its_own_kind(staff_as, role, kind):
    assert f'value="{kind}"' not in staff_as(role).get(PAGE).text
    assert preview(staff_as(role), sheet(ADA), kind).status_code == 403


def test_a_preview_belongs_to_one_user_and_expires_after_an_hour(shop, owner, staff_as, uploads):
    fields = hidden_fields(preview(owner, sheet(ADA)))
    assert "Choose a file" in staff_as("sales").post(PAGE, fields).text
    shop.wait(minutes=61)
    assert "over an hour old" in owner.post(PAGE, fields).text
    assert (Order.objects.count(), list(uploads.iterdir())) == (0, [])


def test_progress_can_be_asked_for_by_another_request(owner):
    Upload(User.objects.get(username="owner").pk, "abc").note_progress("Storing", 500, 900)
    asked = [owner.get(f"{PAGE}progress/?watch={watch}").json() for watch in ("abc", "other")]
    assert asked == [{"step": "Storing", "done": 500, "total": 900}, {}]


def download(client, address):
    return b"".join(client.get(address).streaming_content)


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("address", "query"),
    list(zip(LISTS, ["q=Buyer+777", "stage__exact=assembly", "status__exact=fitted"], strict=True)),
)
def test_a_list_is_exported_as_it_is_filtered(shop, owner, address, query):
    shop.build(n=111)
    wanted = shop.build(n=777, at=Stage.ASSEMBLY).order.reference
    assert f'href="{address}export.xlsx?{query}"' in owner.get(f"{address}?{query}").text

    _, row = download(owner, f"{address}export.csv?{query}").decode().splitlines()
    book = load_workbook(io.BytesIO(download(owner, f"{address}export.xlsx?{query}")))
    _, cells = book.active.values
    assert wanted in row
    assert wanted in str(cells)


@pytest.mark.parametrize("address", LISTS)
def test_only_the_owner_exports(staff_as, address):
    assert "Export to" not in staff_as("sales").get(address).text
    for role in ("sales", "builder"):
        assert staff_as(role).get(f"{address}export.csv").status_code == 403


def test_exported_cards_can_be_imported(shop, owner):
    shop.cards(2)
    data = download(owner, "/admin/stock/card/export.xlsx")
    Card.objects.all().delete()
    assert run_card_import(data).summary == "Added 2 cards."
