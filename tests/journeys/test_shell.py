"""In Chromium: what every staff page owes its reader."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from builds.stages import Stage
from cobaltshop.admin.menu import MENU
from harness.samples import COBALT, MAX, UNDERSIZED
from tests.orders.sale.selling import quoted, stock_the_catalogue

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

LAPTOP = {"width": 1280, "height": 800}


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_nothing_scrolls_sideways(shop, sign_in, width, scheme):
    stock_the_catalogue(shop), shop.part("RAM-64", 3, "64GB memory kit", cobalt=1), quoted(shop)
    long = {"name": "Test Buyer-With-A-Very-Long-Name", "email": f"{'b' * 50}@example.com"}
    order = shop.build(
        COBALT, MAX, UNDERSIZED, at=Stage.READY, customer=long, po_number="P" * 40
    ).order
    page = sign_in("owner", viewport={"width": width, "height": 800}, color_scheme=scheme).page
    record = f"/admin/orders/order/{order.pk}/change/"
    checked_by_axe = ["/admin/", f"{record}?open=machine-3", "/admin/orders/order/"]
    for path in [*checked_by_axe, *(tab.path for tabs in MENU.values() for tab in tabs)]:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        if checked_by_axe and checked_by_axe.pop(0):
            violations = Axe().run(page).response["violations"]
            assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == [], (
                path
            )


def test_the_whole_menu_is_in_sight_on_a_laptop(shop, sign_in):
    menu = sign_in("owner", viewport=LAPTOP).page.get_by_role("navigation", name="Main")
    assert len(MENU) == 8
    for name in [*MENU, "New quote or order", "Account"]:
        expect(menu.get_by_role("link", name=name)).to_be_in_viewport(ratio=1)


def test_a_press_returns_to_where_it_was_and_back_keeps_what_was_typed(shop, sign_in):
    order = shop.order(*[COBALT] * 12)
    kevin = sign_in("sales", viewport={"width": 360, "height": 500})
    kevin.page.goto(f"/admin/orders/order/{order.pk}/change/")
    kevin.page.get_by_text("Add a note").scroll_into_view_if_needed()
    top = kevin.page.evaluate("scrollY")
    kevin.do("Add a note", {"Note": "Rang about the lift."})
    kevin.sees("Rang about the lift.")
    assert top > 500
    assert kevin.page.evaluate("scrollY") == pytest.approx(top, abs=100)

    kevin.press("Edit")
    kevin.fill({"Organisation": "Example Labs", "Postcode": "nowhere"})
    kevin.press("Save")
    kevin.page.goto("/admin/stock/")
    kevin.page.go_back()
    expect(kevin.page.get_by_label("Organisation")).to_have_value("Example Labs")
