"""Each role's day starts and ends on Today."""

from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from builds.stages import Stage
from cobaltshop.workflows import money, stock
from harness.samples import COBALT, PARCEL, UNDERSIZED
from notifications.models import Call
from tests.orders.sale.selling import WITH_SSD, stock_the_catalogue
from tests.returns.test_returns import come_back
from tests.shipping.helpers import COLLECTION
from tests.support.forms import open_action, press
from tests.support.pages import words


def test_a_delivery_is_there_from_the_day_that_it_is_due(shop, staff_as):
    shop.delivery(4, date(2027, 3, 2))
    assert "to come from" not in staff_as("builder").get("/admin/").text
    shop.wait(days=1)
    assert "Goods in" in words(staff_as("builder").get("/admin/"))
    shop.wait(days=1)
    assert "4 cards to come from Example Parts Overdue" in words(staff_as("sales").get("/admin/"))


def test_a_faulty_card_and_an_uninvoiced_order_are_there_until_dealt_with(shop, owner):
    order, [card] = shop.build(at=Stage.DISPATCHED).order, shop.cards()
    stock.quarantine_card(card.pk, shop.act, reason="Dead")
    page = owner.get("/admin/").text
    assert (str(order) in page, card.serial in page) == (True, True)
    stock.return_card(card.pk, shop.act)
    money.record_invoice(order.pk, shop.act, invoice_number="INV-1")
    page = owner.get("/admin/").text
    assert (str(order) in page, card.serial in page) == (False, False)


def test_a_call_that_was_opened_there_leads_back(shop, owner):
    shop.order(postcode="ZE1 0AA")
    call = Call.objects.open().first()
    link = f"/admin/notifications/call/{call.pk}/change/?next=/admin/"
    assert link in owner.get("/admin/").text
    assert f'/do/call/{call.pk}/done/?next=/admin/"' in owner.get(link).text


def test_a_repair_is_not_sent_with_the_first_parcels_number_unawares(shop, owner):
    work = shop.advance(come_back(shop, shop.build(at=Stage.DELIVERED), "repair").work, Stage.READY)
    page = press("Dispatch", open_action(owner, work, "dispatch"), **PARCEL)
    assert "which has arrived" in page.text


@pytest.mark.postgres
@pytest.mark.parametrize("path", ["/admin/", "/admin/board/"])
def test_no_kind_of_machine_costs_a_query_of_its_own(shop, owner, path):
    """The rows are read with only some of their columns."""
    stock_the_catalogue(shop), shop.set(require_payment=False, benches=9)

    def queries_with_one_more_of_each():
        come_back(shop, shop.build(at=Stage.DELIVERED), "repair")
        shop.build(WITH_SSD, at=Stage.READY, delivery=COLLECTION)
        shop.build(at=Stage.READY, shipping_method="Next day", needed_by="2027-03-02")
        shop.cards()
        shop.build(COBALT, UNDERSIZED, at=Stage.STRESS_TEST, delivery={"together": True})
        shop.set(require_payment=True)
        with CaptureQueriesContext(connection) as queries:
            assert owner.get(path).status_code == 200
        shop.set(require_payment=False)
        return len(queries)

    assert queries_with_one_more_of_each() == queries_with_one_more_of_each()
