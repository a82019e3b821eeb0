"""In Chromium: ten parcels go out with nothing typed, and a machine comes back for repair."""

import csv
from decimal import Decimal

import pytest

from builds.models import Build
from builds.stages import Stage
from returns.models import Return
from stock.models import Card
from tests.journeys.person import PHONE, Person
from tests.orders.sale.selling import change_model
from tests.stock.parts.helpers import last_email
from tests.support.shop import fresh

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def test_ten_parcels_go_out_with_no_address_or_number_typed(shop, sign_in, mail, tmp_path):
    change_model(shop, "cobalt", weight_kg=Decimal(18))
    for n in range(10):
        shop.build(at=Stage.READY, n=n)
    builder = sign_in("builder")
    builder.page.get_by_role("link", name="Labels for the courier").click()
    with builder.page.expect_download() as download:
        builder.press("Download the file")
    labels = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {(row["Postcode"], row["Weight (kg)"]) for row in labels} == {("LS1 4AP", "18.0")}

    numbers = {row["Reference"]: f"155000000000{n:02}" for n, row in enumerate(labels)}
    report = tmp_path / "report.csv"
    report.write_text("Customer Ref 1,Parcel No\n" + "\n".join(map(",".join, numbers.items())))
    builder.page.get_by_label("Its report").set_input_files(report)
    builder.press("Preview")
    builder.sees("Nothing is saved yet. Parcels to dispatch: 10.")
    builder.press("Save")
    builder.sees("Parcels dispatched: 10.")
    assert {str(build): build.tracking_number for build in Build.objects.all()} == numbers
    shop.send()
    assert sum("is on its way" in email["Subject"] for email in mail.emails) == 10


def test_a_machine_comes_back_after_five_months_and_leaves_with_a_new_card(
    shop, sign_in, visit, mail
):
    sold = shop.build(at=Stage.DELIVERED)
    shop.go_to(2027, 8, 2, 9)
    [new] = shop.cards()
    buyer = Person(visit(viewport=PHONE))
    buyer.page.goto(sold.order.tracking_path)
    buyer.page.get_by_role("link", name="Ask to send it back").click()
    buyer.fill({"Why?": "It has a fault", "Tell us what has happened": "No picture"}, "main")
    buyer.page.get_by_role("button", name="Send my request").click()
    buyer.sees("We have your request")

    kevin = sign_in("sales")
    kevin.press("Book this return")
    kevin.do("Mark as received", {})
    kevin.press("Decide what to do")
    kevin.page.get_by_label("Repair it").check()
    kevin.fill({"What was faulty, if you know?": "Graphics card"})
    kevin.press("Decide what to do")
    shop.send()
    assert "(repair): we will dispatch it by Monday 9 August" in last_email(mail)

    builder, work = sign_in("builder", viewport=PHONE), Return.objects.get().work
    builder.page.goto(f"/admin/builds/build/{work.pk}/change/")
    builder.sees("No picture")
    builder.press("Start assembly")
    builder.do("Card is faulty", {"Why?": "No output"})
    builder.sees(new.serial)
    shop.advance(work, Stage.READY)
    builder.page.reload()
    builder.do("Dispatch", {"Carrier": "DPD", "Tracking number": "15500000000099"})
    shop.send()
    assert "Your G6 Cobalt (repair) has passed its memory check" in last_email(mail)

    buyer.page.reload()
    buyer.sees("On its way to you", "15500000000099", sold.tracking_number, "Tuesday 2 March")
    assert [card.status for card in Card.objects.order_by("id")] == ["quarantined", "shipped"]
    assert (fresh(work).latest_test.card, fresh(sold).latest_test.card) == (new, sold.card)
