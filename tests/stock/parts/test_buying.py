"""What to buy, and the lead time that a web shop shows."""

import pytest

from harness.samples import COBALT, MAX
from stock.cover import Cover
from tests.orders.sale.selling import quoted, stock_the_catalogue
from tests.stock.parts.helpers import march, one


@pytest.mark.parametrize(
    ("cover", "weeks", "order_now", "runs_out"),
    [
        pytest.param(Cover(1, 0, 10, 5), 0.1, 19, True, id="one left and ten sales a week"),
        pytest.param(Cover(1, 0, 10, 5, [(2, 20)]), 2.1, 0, False, id="enough is due"),
        pytest.param(Cover(1, 0, 10, 5, [(30, 20)]), 2.1, 19, True, id="it is due too late"),
        pytest.param(Cover(15, 0, 10, 5), 1.5, 5, False, id="time to order"),
        pytest.param(Cover(15, 0, 10, 20), 1.5, 35, True, id="a slow supplier"),
        pytest.param(Cover(1, 3, 0, 5), None, 2, True, id="sold already"),
        pytest.param(Cover(0, 0, 0.125, 5), 0, 0, False, id="a slow seller"),
    ],
)
def test_cover(cover, weeks, order_now, runs_out):
    assert (cover.weeks, cover.order_now, cover.runs_out) == (weeks, order_now, runs_out)


def test_advice_counts_sales_confirmed_machines_and_open_quotes(shop, api, owner):
    stock_the_catalogue(shop)
    shop.part("KIT", 9, "64GB kit", cobalt=1, cobalt_max=2)
    shop.cards(4)
    shop.order(COBALT, COBALT, MAX), quoted(shop, MAX)
    names = ("part", "on_hand", "needed", "weekly_use", "in_open_quotes", "order_now", "runs_out")
    assert [[row[name] for name in names] for row in api.get("/api/v1/buying/").json()] == [
        [None, 1, 0, 3, 1, 8, True],
        ["KIT", 9, 4, 4, 2, 3, False],
    ]
    assert "64GB kit" in owner.get("/admin/stock/buying/").text
    assert "64GB kit" not in owner.get("/admin/").text
    shop.order(MAX)
    assert "64GB kit" in owner.get("/admin/").text


def test_each_model_has_its_own_lead_time_which_any_page_may_read(shop, case, client):
    shop.delivery(5, march(18), case)
    one(shop, MAX)

    def promised(query):
        reply = client.get(
            "/api/v1/availability/", query, headers={"Origin": "https://example.com"}
        )
        assert reply["Access-Control-Allow-Origin"] == "*"
        return reply.json().get("promised_dispatch_date", reply.status_code)

    assert promised({"machine": "cobalt"}) == "2027-03-08"
    assert promised({"machine": "cobalt-max"}) == promised({}) == "2027-03-30"
    assert promised({"machine": "toaster"}) == 400
    assert str(one(shop, MAX).promised_dispatch_date) == "2027-03-30"
