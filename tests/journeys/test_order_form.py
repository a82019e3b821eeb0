"""New quote or order, in Chromium, while the customer talks."""

import pytest
from playwright.sync_api import expect

from orders.models import Order

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]
FORM, PREVIEW = "/admin/phone-order/", "**/phone-order/preview/"
ADDRESS = {"Address": "1 High Street", "Town": "Leeds", "Postcode": "LS1 4AP"}
BUYER = {"Name": "Test Buyer", "Phone": "07700 900123", **ADDRESS}
TOO_BIG = {"What will the machine do?": "Full training", "Or how big is it?": "30B"}
FITS = {"What will the machine do?": "Run a model (inference)", "Or how big is it?": "8B"}
PRICE = "#id_m0-price"


def at_the_form(sign_in, width=1280):
    kevin = sign_in("sales", viewport={"width": width, "height": 800})
    kevin.page.goto(FORM)
    return kevin, kevin.page


def test_the_panel_follows_the_typing_and_ignores_a_late_answer(shop, sign_in):
    shop.cards(2)
    kevin, page = at_the_form(sign_in)
    panel, held = page.locator("#summary"), []
    expect(panel).to_contain_text("Promise")
    expect(page.get_by_text("Check sizing and date")).to_be_hidden()
    page.route(PREVIEW, lambda route: held.append(route), times=1)
    with page.expect_request(PREVIEW):
        page.locator(PRICE).press_sequentially("10")
    page.keyboard.type("00")
    expect(panel).to_contain_text("Total with VAT: £1,000.00")
    with page.expect_response(PREVIEW):
        held[0].continue_()
    page.wait_for_timeout(200)
    assert "£1,000.00" in panel.inner_text()
    expect(page.locator(PRICE)).to_be_focused()
    kevin.fill(TOO_BIG)
    expect(panel).to_contain_text("it will be held for a sizing call")
    expect(page.locator(".errorlist")).to_have_count(0)
    kevin.fill(BUYER)
    kevin.press("Save and confirm")
    kevin.sees("Saved as CB-")
    page.go_back()
    kevin.sees("That form was saved as CB-")
    expect(page.get_by_label("Name", exact=True)).to_have_value("")
    assert Order.objects.count() == 1


@pytest.mark.parametrize(
    ("job", "said"), [(TOO_BIG, "Read the verdicts, then save"), (FITS, "Saved as CB-")]
)
def test_a_save_that_outruns_its_verdict_is_stopped_only_by_a_warning(shop, sign_in, job, said):
    kevin, page = at_the_form(sign_in)
    held = []
    page.route(PREVIEW, lambda route: held.append(route))
    kevin.fill(BUYER | job)
    kevin.press("Save and confirm")
    page.wait_for_timeout(300)
    held[-1].continue_()
    kevin.sees(said)
    assert Order.objects.exists() == (job == FITS)


@pytest.mark.parametrize("width", [1280, 360])
def test_neither_a_press_nor_a_detour_loses_the_place(shop, sign_in, width):
    shop.order(n=1), shop.order(n=2)
    kevin, page = at_the_form(sign_in, width)

    def detour(note):
        kevin.fill({"Notes": note})
        page.goto("/admin/stock/")
        page.go_back()
        expect(page.get_by_label("Notes", exact=True)).to_have_value(note)
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.locator(PRICE).fill("1000")
    detour("Before any press")
    expect(page.locator("#summary")).to_contain_text("£1,000.00")
    page.get_by_placeholder("Name, phone or email").fill("Mr Buyer")
    page.keyboard.press("Enter")
    kevin.sees("Which of these do you mean?")
    page.get_by_role("button", name="Test Buyer 1").click()
    kevin.sees("Filled in from CB-")
    detour("After Find")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Test Buyer 1")
    kevin.press("Add a different machine")
    expect(page.locator("#id_m1-machine")).to_be_focused()
    expect(page.locator("#id_m1-machine")).to_be_in_viewport()
    if width == 360:
        expect(page.locator(".glance")).to_be_in_viewport()
        page.locator(".glance").click()
    expect(page.get_by_role("button", name="Save and confirm")).to_be_in_viewport()
    detour("After adding")
    kevin.fill({"Postcode": "LS1"})
    kevin.press("Save and confirm")
    kevin.sees("Some details need correcting")
    detour("After a refusal")
    expect(page.locator("#line-2")).to_be_visible()
