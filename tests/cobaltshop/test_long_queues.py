"""What must cost the same however many machines are open."""

import re
from datetime import date
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from builds.models import Build
from cobaltshop.selectors.queue import Queue
from cobaltshop.workflows import building
from cobaltshop.workflows.imports import ImportOptions, import_orders
from cobaltshop.workflows.steps import date_news
from notifications.models import Message
from stock.models import Delivery
from tests.support.forms import form_with, open_action, press
from tests.support.pages import words
from tests.support.shop import messages
from workshop.models import Workshop

pytestmark = pytest.mark.postgres


def fill(shop, machines):
    """Half of the buyers can be told only by text."""
    sheet = "reference,name,email,phone,address,town,postcode,machine\n" + "".join(
        f"{n},Buyer {n},{f'b{n}@example.com' * (n % 2)},07700 900{n:03},1 Rd,Ely,LS1 4AP,cobalt\n"
        for n in range(machines)
    )
    import_orders(sheet.encode(), shop.act, ImportOptions(confirm=True))


def queries_besides_inserts(change):
    with CaptureQueriesContext(connection) as queries:
        change()
    return sum(not query["sql"].startswith("INSERT") for query in queries)


@pytest.mark.parametrize("machines", [12, pytest.param(700, marks=pytest.mark.slow)])
def test_a_suppliers_date_moves_any_number_of_orders_in_a_few_queries(shop, api, twilio, machines):
    shop.set(builders=100, benches=100)
    fill(shop, machines)
    first = {"supplier": "Example", "quantity": machines, "expected_date": "2027-03-10"}
    counts = [queries_besides_inserts(lambda: api.post("/api/v1/supplier-deliveries/", first))]
    assert len(messages("scheduled")) == machines
    path = f"/api/v1/supplier-deliveries/{Delivery.objects.get().pk}/"
    unheard = queries_besides_inserts(lambda: api.patch(path, {"expected_date": "2027-03-11"}))
    assert (unheard <= 60, messages("delayed")) == (True, [])
    Message.objects.filter(status="pending").update(status="sent")
    for day, owed in [("2027-04-20", machines), ("2027-05-20", machines), ("2027-03-11", 0)]:
        counts.append(queries_besides_inserts(lambda: api.patch(path, {"expected_date": day})))  # noqa: B023
        assert len(messages("delayed", status="pending", channel="sms")) == owed
    assert max(counts) <= 40


def test_the_admin_previews_and_saves_such_a_move_in_a_few_queries_too(shop, owner):
    delivery = shop.delivery(60, date(2027, 3, 10))
    fill(shop, 60)
    form, pages = open_action(owner, delivery, "change"), []
    preview = queries_besides_inserts(
        lambda: pages.append(press("Change delivery", form, expected_date="2027-05-20"))
    )
    assert "And 10 more" in words(pages[0])
    saving = queries_besides_inserts(
        lambda: form_with("Save anyway", pages[0]).press("Save anyway", follow=False)
    )
    assert (Delivery.objects.get().expected_date, max(preview, saving) <= 60) == (
        date(2027, 5, 20),
        True,
    ), (preview, saving)


def test_news_that_was_left_unwritten_is_written_when_it_goes(shop, mail, twilio, monkeypatch):
    monkeypatch.setattr(date_news, "MOST_WRITTEN", 1)
    delivery = shop.delivery(2, date(2027, 3, 10))
    orders = [shop.order(n=n) for n in (1, 2)]
    shop.send()
    shop.move(delivery, expected_date=date(2027, 4, 20))
    assert [bool(message.body) for message in messages("delayed")] == [True, True, False, False]
    shop.send(minutes=31)
    for order, email, text in zip(orders, mail.emails[2:], twilio.texts, strict=True):
        assert "cards due 20 April" in email.get_body(["plain"]).get_content()
        assert order.reference in text["body"]
    assert not Message.objects.unfinished().exists()


@pytest.mark.parametrize("path", ["/api/v1/availability/", "/sizing/?task=full&params_b=3"])
def test_a_visitor_is_answered_without_the_queue_being_read(shop, client, path):
    shop.build()
    for minutes, reads in [(0, 0), (1, 0), (10, 1), (1, 0)]:
        shop.wait(minutes=minutes)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200
        assert sum('FROM "builds_build"' in query["sql"] for query in queries) == reads


def test_the_stored_lead_time_is_always_the_one_that_planning_now_would_give(shop, client):
    seen = set()
    for change in (
        lambda: shop.delivery(9, date(2027, 3, 22)),
        lambda: shop.cards(1),
        lambda: shop.order(),
        lambda: building.hold(Build.objects.get().pk, shop.act, reason="Ask"),
        lambda: shop.wait(days=30),
        lambda: shop.cards(1),
    ):
        change()
        [planned] = Queue(Workshop.objects.get(), shop.act.now).lead_times()
        given = client.get("/api/v1/availability/").json()["estimated_dispatch_date"]
        assert given == (planned.estimated_dispatch_date and str(planned.estimated_dispatch_date))
        seen.add(given)
    assert len(seen) >= 3


def test_the_board_shows_the_front_of_each_column_and_counts_the_rest(shop, owner):
    fill(shop, 40)
    building.move_up(Build.objects.latest("id").order.pk, shop.act, reason="Urgent")
    board = words(owner.get("/admin/board/"))
    assert ("Queued 40" in board, "15 more" in board) == (True, True)
    assert board.index("Buyer 39 ") < board.index("Buyer 0 ")
    assert "Buyer 24 " not in board
    shop.cards(40)
    link = re.search(r'href="([^"]+)">\s*15 more', owner.get("/admin/board/").text)[1]
    dates = [b.estimated_dispatch_date for b in owner.get(unescape(link)).context["cl"].result_list]
    assert (dates == sorted(dates), len(set(dates)) > 1) == (True, True)
