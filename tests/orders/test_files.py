"""Photos and files: what is stored, and who may see it."""

from base64 import b64decode, b64encode
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as Sent
from PIL import Image

from builds.stages import Stage
from cobaltshop.workflows import privacy
from harness.samples import photo
from orders.models import File
from tests.orders.sale.selling import history, quoted, stock_the_catalogue
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import fresh, open_calls
from workshop import pictures, uploads
from workshop.models import Blob

PDF = b"%PDF-1.4 a purchase order"


def add(api, path, name, data, **more):
    return api.post(
        f"/api/v1/{path}/files/", {"name": name, "file": b64encode(data).decode(), **more}
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_a_photo_is_turned_upright_scaled_down_and_loses_its_location(kind):
    assert pictures.PHOTO_SIDE == 2048
    upload = uploads.prepare("IMG.xyz", photo(3000, 300, kind))
    with Image.open(BytesIO(upload.data)) as stored:
        assert (stored.size, dict(stored.getexif())) == ((205, 2048), {})
    assert upload.name == ("IMG.png" if kind == "PNG" else "IMG.jpg")


def too_many_pixels():
    Image.new("1", (9000, 9000)).save(file := BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (bytes, "is empty"),
        (lambda: bytes(uploads.MOST_BYTES + 1), "over the limit of 20 MB"),
        (too_many_pixels, "over 64 megapixels"),
        (lambda: photo(900, 900)[:2000], "damaged or cut short"),
    ],
)
def test_a_file_past_a_limit_is_refused_and_nothing_is_stored(shop, api, make, said):
    reply = add(api, f"orders/{shop.order()}", "a.png", make())
    assert (reply.status_code, said in reply.text, Blob.objects.count()) == (400, True, 0)


@pytest.mark.parametrize(
    ("name", "data", "shown_as"),
    [
        ("po.txt", PDF, "application/pdf"),
        ("photo.jpg", b"<script>run()</script>", None),
        ('C:\\a\\"lo\r\ngo\u202e.svg', b"<svg onload='run()'/>", None),
    ],
)
def test_only_a_picture_or_a_pdf_is_shown(shop, api, name, data, shown_as):
    add(api, f"orders/{shop.order()}", name, data)
    reply = api.get(f"/api/v1/files/{File.objects.get().pk}/content")
    assert (reply.content, reply["Content-Type"]) == (data, shown_as or "application/octet-stream")
    assert reply["Content-Disposition"].startswith("inline" if shown_as else "attachment")


@pytest.mark.postgres
def test_a_file_is_served_only_to_its_roles_and_its_own_link(shop, api, api_as, staff_as, client):
    build, other = shop.build(), shop.order(n=7)
    add(api, f"orders/{build.order}", "po.pdf", PDF)
    for _ in range(2):
        add(api, f"builds/{build.pk}", "case.jpg", photo(), for_customer=True)
    paper, picture = File.objects.order_by("id")
    listed = [
        a.get(f"/api/v1/files/?order={build.order}").json()["results"]
        for a in (api, api_as("builder"))
    ]
    assert [len(each) for each in listed] == [2, 1]
    builder = staff_as("builder")
    for file, status in [(paper, 404), (picture, 200)]:
        assert builder.get(f"/admin/files/{file.pk}/").status_code == status
        assert api_as("builder").get(f"/api/v1/files/{file.pk}/content").status_code == status
        assert client.get(f"{build.order.tracking_path}files/{file.pk}/").status_code == status
        assert client.get(f"{other.tracking_path}files/{file.pk}/").status_code == 404
    assert builder.post(f"/admin/do/file/{paper.pk}/show/").status_code == 403
    builder.post(f"/admin/do/file/{picture.pk}/hide/")
    assert "case.jpg" not in client.get(build.order.tracking_path).text


def test_the_final_check_has_the_owners_list_and_two_photos(shop, owner, client):
    shop.set(final_checklist="Cables tied\n\nFeet on")
    build, label = shop.build(at=Stage.FINAL_CHECK), "Mark as checked and packed"
    form = open_action(owner, build, "pack")
    assert 'capture="environment"' in form.text
    unticked = press(label, form, done0="on", inside=Sent("a.jpg", photo()))
    assert ("choose your files again" in words(unticked), File.objects.count()) == (True, 0)
    press(
        label,
        unticked,
        done1="on",
        inside=Sent("a.jpg", photo()),
        boxed=Sent("b.jpg", photo(shade=9)),
    )
    assert fresh(build).stage == Stage.READY
    assert any("Ticked off: Cables tied; Feet on." in line for line in history(build.order))
    assert "Inside the case Boxed" in words(client.get(build.order.tracking_path))


def test_a_customer_attaches_a_large_purchase_order_to_a_quote(shop, client):
    stock_the_catalogue(shop)
    order, large = quoted(shop), PDF + bytes(5_000_000)
    accepted = press(
        "Accept the quote", client.get(order.tracking_path), uploads=Sent("po.pdf", large)
    )
    assert ("po.pdf" in words(accepted), order.files.get().size) == (True, len(large))
    wrong_link = f"/track/{order}/{'a' * 24}/files/"
    assert client.post(wrong_link, {"files": Sent("po.pdf", large)}).status_code == 413


def test_a_customer_adds_photos_to_a_return_up_to_the_links_limit(shop, client, monkeypatch):
    monkeypatch.setattr(File, "MOST_FROM_A_LINK", (2, 10**6))
    order = shop.build(at=Stage.DELIVERED).order
    asking = client.get(f"{order.tracking_path}return/1/")
    press("Send my request", asking, kind="damaged", reason="Dent", uploads=Sent("a.jpg", photo()))
    came_back = File.objects.get().came_back
    form = form_with("Send", client.get(f"{order.tracking_path}files/?return={came_back.pk}"))
    refused = form.fill(uploads=[Sent(f"{n}.jpg", photo(shade=n)) for n in (1, 2)]).press("Send")
    assert ("takes 2 files" in words(refused), File.objects.count()) == (True, 1)
    form.fill(uploads=Sent("b.jpg", photo(shade=200))).press("Send")
    assert (came_back.files.count(), open_calls()) == (2, ["enquiry", "return"])


@pytest.mark.postgres
def test_files_are_exported_and_erased_with_their_customer(shop, api):
    order, other = shop.build(at=Stage.DELIVERED).order, shop.order(n=7)
    add(api, f"orders/{order}", "po.pdf", PDF), add(api, f"orders/{order}", "a.jpg", photo())
    add(api, f"orders/{other}", "same.pdf", PDF)
    assert (
        b64decode(privacy.export_customer(order.customer_id, shop.act)["files"][0]["content"])
        == PDF
    )
    privacy.erase_customer(order.customer_id, shop.act)
    assert (File.objects.get().order, Blob.objects.count()) == (other, 1)
    assert add(api, f"orders/{order}", "po.pdf", PDF).status_code == 409
