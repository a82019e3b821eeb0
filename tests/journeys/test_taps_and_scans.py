"""Double taps and a barcode scanner, in Chromium on a phone, against a shop that answers slowly."""

import time
from datetime import date

import pytest
from django.core.signals import request_started
from playwright.sync_api import expect

from builds.stages import Stage
from cobaltshop.workflows import stock
from stock.models import Card, Delivery
from tests.journeys.person import PHONE
from tests.support.shop import fresh, messages

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]
TOUCH = {"viewport": PHONE, "has_touch": True}


@pytest.fixture(autouse=True)
def slow_shop():
    """Each post takes longer than the gap between two scans or two taps."""

    def dawdle(environ, **_):
        time.sleep(0.8 * (environ["REQUEST_METHOD"] == "POST"))

    request_started.connect(dawdle)
    yield
    request_started.disconnect(dawdle)


def scan(page, *serials):
    for serial in serials:
        page.keyboard.type(f"{serial}\n", delay=10)
        page.wait_for_timeout(600)


def double_tap(page, label):
    button = page.locator("#content").get_by_role("button", name=label)
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 10, box["y"] + 10)
        page.wait_for_timeout(150)


def test_no_keystroke_is_lost_and_no_card_is_miscounted(shop, sign_in):
    ours, other = shop.delivery(3, date(2027, 3, 1)), shop.delivery(2, date(2027, 3, 1))
    builder = sign_in("builder", **TOUCH)
    builder.page.goto("/admin/stock/goods-in/")
    builder.fill({"Delivery": str(ours)})
    serials = [f"SN-{n}-ABCDEFGH" for n in range(5)]
    scan(builder.page, f"]C1{serials[0]}", f"*{serials[1]}*", "4006381333931", *serials[2:])
    builder.sees("2 of 3 from Example Parts", "looks like the product barcode")
    expect(builder.page.locator("#scans").get_by_text("Not received yet")).to_have_count(2)
    assert Card.objects.count() == 3
    builder.fill({"Delivery": str(other)})
    builder.sees("2 of 2 from Example Parts")
    counted = Card.objects.order_by("id").values_list("serial", "delivery")
    assert list(counted) == list(zip(serials, [ours.pk] * 3 + [other.pk] * 2, strict=True))


@pytest.mark.parametrize("guarded", [True, False], ids=["by the page", "by the shop alone"])
def test_a_double_tap_is_one_success(shop, sign_in, guarded):
    build, owner = shop.build(at=Stage.READY), sign_in("owner", **TOUCH)
    if not guarded:
        owner.page.route("**/admin.js", lambda route: route.fulfill(content_type="text/javascript"))
    owner.page.goto("/admin/do/stock/new/order-cards/")
    owner.fill({"Supplier": "Example Parts", "Quantity": "3", "Expected date": "2027-03-02"})
    double_tap(owner.page, "Record cards on order")
    owner.sees("Done: Record cards on order")
    owner.page.goto(f"/admin/do/build/{build.pk}/dispatch/")
    owner.fill({"Carrier": "UPS", "Tracking number": "1Z5R89390357567127"})
    double_tap(owner.page, "Dispatch")
    owner.sees("Done: Dispatch")
    expect(owner.page.locator("body")).not_to_contain_text("Someone changed")
    assert (Delivery.objects.count(), fresh(build).is_shipped) == (1, True)
    assert len(messages("dispatched")) == 2


@pytest.mark.parametrize("width", [1280, PHONE["width"]])
def test_a_card_that_needs_attention_is_readable(shop, sign_in, width):
    [card] = shop.cards()
    stock.quarantine_card(card.pk, shop.act, reason="No display")
    page = sign_in("builder", viewport={"width": width, "height": 800}).page
    page.goto("/admin/stock/")
    assert page.get_by_role("link", name=card.serial).bounding_box()["height"] <= 44
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_note_on_one_call_outlasts_a_press_on_another(shop, sign_in):
    shop.cards(2)
    for n in (1, 2):
        shop.order({"machine": "cobalt"}, n=n)
    kevin = sign_in("sales")
    kevin.go("Inbox", "Calls")
    boxes = kevin.page.get_by_label("What was agreed")
    boxes.first.fill("Ringing back.")
    boxes.last.fill("Voicemail.")
    kevin.page.get_by_role("button", name="No answer").last.click()
    kevin.sees("Noted: Voicemail.")
    expect(boxes.first).to_have_value("")
    expect(boxes.last).to_have_value("Ringing back.")


def test_back_after_a_phone_order_leads_to_an_empty_form(shop, sign_in):
    kevin = sign_in("sales")
    kevin.go("New quote or order")
    kevin.fill({"Name": "Test Buyer", "Phone": "07700 900123"})
    kevin.fill({"Address": "1 High Street", "Town": "Leeds", "Postcode": "LS1 4AP"})
    kevin.press("Save and confirm")
    kevin.sees("Saved as CB-")
    kevin.page.go_back()
    expect(kevin.page.get_by_label("Name", exact=True)).to_have_value("")
