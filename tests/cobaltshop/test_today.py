"""Each role's day starts and ends on Today."""

import re
from datetime import date
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from builds.stages import Stage
from cobaltshop.workflows import building, calls, invoices, stock
from harness.samples import COBALT, PARCEL, UNDERSIZED
from notifications.models import Call
from tests.orders.sale.selling import WITH_SSD, stock_the_catalogue
from tests.returns.test_returns import come_back
from tests.shipping.helpers import COLLECTION
from tests.support.forms import open_action, press
from tests.support.pages import words
from tests.support.shop import builds_of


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
    invoices.record_invoice(order.pk, shop.act, invoice_number="INV-1")
    seen = sections(owner)
    assert ("Money" in seen, card.serial in seen["Workshop"]) == (False, False)
    assert card.serial in seen["Cards, parts and backups"].partition("What suppliers owe")[2]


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
@pytest.mark.parametrize("path", ["/admin/", "/admin/board/", "/admin/builds/build/"])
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


def sections(client):
    """The words under each heading."""
    _, *parts = re.split(r'class="panel">\s*<h2>(.*?)</h2>', client.get("/admin/").text)
    return {
        name: words(SimpleNamespace(text=text))
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    }


def test_a_builder_sees_the_next_job_first_and_no_calls_or_money(shop, staff_as):
    shop.build(at=Stage.DISPATCHED), shop.build(at=Stage.READY)
    job = shop.build(at=Stage.ASSEMBLY)
    shop.order(needed_by="2027-03-03"), shop.place()
    seen = sections(staff_as("builder"))
    assert list(seen) == ["Next job", "Leaving today", "Late or at risk", "Workshop"]
    assert str(job) in seen["Next job"]
    assert list(sections(staff_as("sales"))) == [
        *("Waiting for an answer", "Leaving today", "Late or at risk", "Money"),
        *("Workshop", "Cards, parts and backups"),
    ]


def test_empty_lists_are_hidden(shop, staff_as):
    assert list(sections(staff_as("sales"))) == ["Workshop"]


def test_a_packed_machine_that_waits_for_the_rest_of_its_order_is_listed(shop, owner):
    shop.cards()
    packed, _ = builds_of(shop.order(COBALT, COBALT, delivery={"together": True}))
    shop.advance(packed, Stage.READY)
    leaving = sections(owner)["Leaving today"]
    assert str(packed) in leaving
    assert "Waiting for the rest of its order Edit" in leaving


def test_what_blocks_a_machine_comes_with_the_button_that_clears_it(shop, owner):
    shop.set(require_payment=True)
    build = shop.build(at=Stage.READY, postcode="ZE1 0AA")
    building.hold(build.pk, shop.act, reason="A scratch")
    assert "On hold Release" in sections(owner)["Leaving today"]
    building.release(build.pk, shop.act, reason="Polished")
    assert "The customer must be rung first Make the call" in sections(owner)["Leaving today"]
    calls.resolve_call(
        build.order.calls.open().get(reason=Call.Reason.DELIVERY_ZONE).pk,
        shop.act,
        outcome=Call.Outcome.DONE,
    )
    assert "Not paid Add payment" in sections(owner)["Leaving today"]
    invoices.record_invoice(build.order.pk, shop.act, paid=True)
    assert "Packed for the courier at 16:00 Dispatch" in sections(owner)["Leaving today"]


def test_cards_that_sold_machines_need_stand_apart_from_the_forecast(shop, owner):
    shop.cards(2)
    shop.order(*[COBALT] * 5)
    supplies = sections(owner)["Cards, parts and backups"]
    assert "Sold machines need 3 more" in supplies
    assert re.search(r"Forecast: \d+ more, if sales go on", supplies)


@pytest.mark.parametrize(
    ("who", "said"), [("no", "Builders in today: 1 of 2"), ("yes", "The shop is closed today")]
)
def test_anyone_can_say_who_is_off_and_must_say_whether_the_shop_is_closed(
    shop, staff_as, who, said
):
    builder = staff_as("builder")
    shop.set(builders=2)
    form = builder.get("/admin/do/calendar/new/time-off/")
    assert "checked" not in form.text
    days = {"first_date": "2027-03-01", "last_date": "2027-03-01"}
    assert "Say whether one builder is off" in builder.post(form.wsgi_request.path, days).text
    builder.post(form.wsgi_request.path, days | {"whole_shop": who})
    assert said in sections(builder)["Workshop"]


def test_a_machine_can_be_packed_while_it_waits_for_its_call(shop, staff_as):
    shop.build(at=Stage.FINAL_CHECK, postcode="ZE1 0AA")
    shop.go_to(2027, 3, 4, 10), shop.sweep("dates")
    seen = sections(staff_as("builder"))
    assert "must be rung first Mark as checked and packed" in seen["Leaving today"]
    assert "Mark as checked and packed" in seen["Next job"]
