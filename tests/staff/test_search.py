import pytest

from cobaltshop.selectors import search
from cobaltshop.workflows import calls, stock
from orders.drafts import Contact
from sizing.workload import parse_workload
from tests.support.pages import words

pytestmark = pytest.mark.postgres

SEAN = {"name": "Seán O'Brien", "email": "sean.lab@example.com", "phone": "07700 900456"}


@pytest.fixture
def order(shop):
    shop.build(n=1)
    stock.receive_cards(["GX-77ABCD"], shop.act)
    return shop.order(customer=SEAN, postcode="WV10 9RU")


@pytest.mark.parametrize(
    "typed",
    [
        *("900456", "456", "07700 9004", "+44 7700 9004"),
        *("77abc", "]C1GX-77ABCD"),
        *("sean.lab", "LAB@example"),
        *("wv10", "WV109", "9ru"),
        *("obrien", "o’brien", "sean obrien", "\u200eO'Brien"),
    ],
)
def test_part_of_a_detail_finds_the_order(order, typed):
    assert search.order_ids(typed) == [order.pk]


@pytest.mark.parametrize("typed", ["900456", "sean.lab"])
def test_a_builder_cannot_fish_for_contact_details(order, typed):
    assert search.order_ids(typed, by_contact=False) == []


@pytest.mark.parametrize("typed", ["%", "_", "___", ".*", "(", "\\", "45"])
def test_wildcards_and_scraps_find_nothing(order, typed):
    assert search.order_ids(typed) == []


@pytest.mark.parametrize("typed", ["darcy", "900777", "asker@"])
def test_an_enquirer_is_found_by_sales_alone(shop, staff_as, typed):
    who = Contact("Pat D'Arcy", "asker@example.com", "+447700900777")
    calls.ask_for_call(who, "", parse_workload({}), shop.act.now)
    for role, found in [("sales", True), ("builder", False)]:
        shown = staff_as(role).get("/admin/search/", {"q": typed}, follow=True)
        assert ("Pat D'Arcy" in words(shown)) == found
